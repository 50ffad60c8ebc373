// Lets a box such as Skip exclude the others without destroying them.
import { fieldsOf } from "./draft.js";

const isAlone = (box) => "alone" in box.dataset;
const isPen = (box) => box.closest(".pens");
export const scopeOf = (box) => box.closest(".part, .question");

export function enableExclusiveBoxes(form, draft) {
  const fields = fieldsOf(form);
  // The places of the ticks that each such box has taken away, by its own place.
  const displaced = (draft.displaced ??= {});

  function restore(box, isWanted) {
    for (const place of displaced[fields.indexOf(box)] ?? []) fields[place].checked ||= isWanted(fields[place]);
    delete displaced[fields.indexOf(box)];
  }

  form.addEventListener("input", ({ target }) => {
    if (isPen(target)) return;
    // A new choice starts its own list afresh, and brings back everything else.
    const list = isAlone(target) ? null : target.closest(".options, .scale");
    const overruled = (box) => list?.contains(box) || (isAlone(box) && scopeOf(box).contains(target));
    for (const box of fields.filter((box) => isAlone(box) && box !== target && scopeOf(box).contains(target))) {
      box.checked = false;
      restore(box, (other) => !overruled(other));
    }
    if (!isAlone(target)) return;
    if (!target.checked) return restore(target, () => true);
    const ticked = fieldsOf(scopeOf(target)).filter((box) => box.checked && box !== target && !isPen(box));
    displaced[fields.indexOf(target)] = ticked.map((box) => fields.indexOf(box));
    for (const box of ticked) box.checked = false;
  });
}

// Radio buttons and sliders cannot otherwise be left blank again.
export function enableClearing(form) {
  for (const button of form.querySelectorAll(".part:has([type=radio], [type=range]) > .clear")) {
    button.hidden = false;
    button.addEventListener("click", () => {
      for (const field of fieldsOf(scopeOf(button)).filter((field) => !isPen(field))) {
        if (field.type === "number") field.value = "";
        field.checked = false;
      }
      button.dispatchEvent(new Event("input", { bubbles: true }));
    });
  }
}
