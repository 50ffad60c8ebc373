// What the browser remembers of the open page, until the server shows another one.
const participant = new URLSearchParams(location.search).values().next().value ?? "";
const key = `descant ${location.pathname} ${participant}`;

export function openDraft(step) {
  const stored = JSON.parse(localStorage.getItem(key));
  const draft = stored?.step === step ? stored : { step };
  draft.save = (changes) => localStorage.setItem(key, JSON.stringify(Object.assign(draft, changes)));
  return draft;
}

export function forgetDraft() {
  localStorage.removeItem(key);
}
