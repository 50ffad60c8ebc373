// No member of a tuple is both the best and the worst: the later choice stands.
export function separateBestAndWorst(form) {
  form.addEventListener("input", ({ target }) => {
    for (const other of target.closest(".best-worst")?.querySelectorAll("input") ?? []) {
      if (other !== target && other.value === target.value) other.checked = false;
    }
  });
}
