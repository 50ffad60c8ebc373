// A page's time limit. It runs from when the item shows until the page is sent, and through a reload.
export async function startClock(timer, form, draft, shown) {
  const limit = Number(timer.dataset.limit);
  const elapsed = () => Math.min((draft.spent ?? 0) + Math.max(Date.now() - (draft.since ?? Infinity), 0) / 1000, limit);
  const display = () => (timer.textContent = timer.dataset.wording.replace("{seconds}", Math.ceil(limit - elapsed())));
  let ticking;
  let sent = false;

  form.addEventListener("formdata", ({ formData }) => {
    sent = true;
    clearInterval(ticking);
    draft.save({ spent: elapsed(), since: null });
    formData.set("elapsed", draft.spent === limit ? limit : draft.spent.toFixed(3));
  });

  display();
  await shown;
  if (sent) return;
  draft.save({ since: draft.since ?? Date.now() });
  ticking = setInterval(() => {
    display();
    if (elapsed() === limit) form.requestSubmit();
  }, 100);
}
