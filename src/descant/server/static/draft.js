// What the browser remembers of the open page, until the server shows another one.
const query = new URLSearchParams(location.search);
// A page that is being revised is open beside the present one.
const key = ["descant", location.pathname, query.values().next().value, query.has("answers")].join(" ");

export function openDraft(step) {
  const stored = JSON.parse(localStorage.getItem(key));
  const draft = stored?.step === step ? stored : { step };
  draft.save = (changes) => localStorage.setItem(key, JSON.stringify(Object.assign(draft, changes)));
  return draft;
}

export function forgetDraft() {
  localStorage.removeItem(key);
}

export const fieldsOf = (element) => [...element.querySelectorAll("input[name]:not([type=hidden]), textarea")];

export function restoreFields(form, draft) {
  const fields = fieldsOf(form);
  if (draft.fields?.length !== fields.length) return;
  fields.forEach((field, place) => ([field.checked, field.value] = draft.fields[place]));
}

export function saveFields(form, draft) {
  // A forced tick stands for failed media, which may load next time.
  const state = (field) => [field.checked && !field.dataset.forced, field.value];
  form.addEventListener("input", () => draft.save({ fields: fieldsOf(form).map(state) }));
}
