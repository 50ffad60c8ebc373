// Counts characters as the server does. Nothing typed or pasted is cut off: the person shortens it themselves.
export function countCharacters(form) {
  for (const box of form.querySelectorAll("textarea[data-most]")) {
    const most = Number(box.dataset.most);
    const note = box.nextElementSibling;

    function show() {
      const length = [...box.value].length;
      note.firstElementChild.textContent = length ? `${length} / ` : "";
      note.classList.toggle("fault", length > most);
    }

    form.addEventListener("input", show);
    // One character too many is enough for the server to say so, and the draft holds the rest.
    form.addEventListener("formdata", ({ formData }) => formData.set(box.name, [...box.value].slice(0, most + 1).join("")));
    show();
  }
}
