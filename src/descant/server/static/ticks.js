// Keeps ticks in the draft, and lets a box such as Skip exclude the others without destroying them.
const id = (box) => `${box.name}=${box.value}`;
const isAlone = (box) => "alone" in box.dataset;

export function keepTicks(form, draft) {
  const boxes = [...form.querySelectorAll(".question input")];
  if (draft.ticks) for (const box of boxes) box.checked = draft.ticks.includes(id(box));
  const displaced = new Set(draft.displaced);

  form.addEventListener("change", ({ target }) => {
    for (const other of target.closest(".question").querySelectorAll("input")) {
      if (other === target) continue;
      if (isAlone(other)) {
        other.checked = false;
      } else if (isAlone(target) && target.checked) {
        if (other.checked) displaced.add(id(other));
        other.checked = false;
      } else if (displaced.delete(id(other))) {
        // Unticking Skip brings everything back. A new rating brings back the other scales.
        other.checked = isAlone(target) || other.name !== target.name;
      }
    }
    displaced.delete(id(target));
    // A forced tick stands for failed media, which may load next time.
    draft.save({ ticks: boxes.filter((box) => box.checked && !box.dataset.forced).map(id), displaced: [...displaced] });
  });
}
