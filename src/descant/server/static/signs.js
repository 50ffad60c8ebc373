// Counts signs of a script or an agent. It runs only for people whose consent form disclosed that.
export function watchSigns(form, draft) {
  const counts = { ...draft.signs, automated: Number(navigator.webdriver === true) };
  const see = (sign) => draft.save({ signs: Object.assign(counts, { [sign]: (counts[sign] ?? 0) + 1 }) });

  // The keyboard's shortcuts click too, but only while a real key is being handled.
  let key;
  addEventListener("keydown", (event) => (key = event), true);
  form.addEventListener("click", ({ isTrusted }) => isTrusted || (key?.isTrusted && key.eventPhase) || see("scripted"));
  form.addEventListener("paste", ({ target }) => target.matches(".writing textarea") && see("pasted"));
  document.addEventListener("visibilitychange", () => document.hidden || see("left"));
  form.addEventListener("formdata", ({ formData }) => {
    for (const [sign, count] of Object.entries(counts)) formData.set(`sign.${sign}`, count);
  });
}
