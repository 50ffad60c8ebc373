// Shows a question, or some of its labels, only after the answers that it depends on. What is hidden keeps its
// values, and the server ignores them.
export function followConditions(form) {
  const conditional = [...form.querySelectorAll(".part:has(.condition)")];

  function chosen(part, name) {
    const source = [...part.parentElement.children].find((other) => other.dataset.question === name);
    const ticked = source?.hidden === false ? source.querySelectorAll("[data-label]:not([hidden]):has(:checked)") : [];
    return [...ticked].map((option) => option.dataset.label);
  }

  function isMet(part, { dataset }) {
    const wanted = JSON.parse(dataset.labels);
    return chosen(part, dataset.question).some((label) => !wanted.length || wanted.includes(label));
  }

  function update() {
    for (const part of conditional) {
      part.hidden = ![...part.querySelectorAll(".condition")].every((condition) => isMet(part, condition));
      if (!part.dataset.labelsFrom) continue;
      const offered = chosen(part, part.dataset.labelsFrom);
      for (const option of part.querySelectorAll("[data-label]")) option.hidden = !offered.includes(option.dataset.label);
    }
  }

  for (const note of form.querySelectorAll(".condition")) note.hidden = true;
  form.addEventListener("input", update);
  update();
}
