// Gives each number a slider, which shows no position until it is touched.
export function enableSliders(form) {
  for (const slider of form.querySelectorAll(".slider")) {
    const [range, number] = slider.querySelectorAll("input");

    function show() {
      const unset = number.value === "";
      range.classList.toggle("unset", unset);
      range.ariaValueText = unset ? range.dataset.unsetText : null;
      range.value = number.value; // if that is empty, the middle
    }

    range.addEventListener("input", () => (number.value = range.value));
    // A click on the very middle moves nothing, so it brings no event of its own.
    range.addEventListener("click", () => range.dispatchEvent(new Event("input", { bubbles: true })));
    form.addEventListener("input", show);
    range.hidden = false;
    show();
  }
}
