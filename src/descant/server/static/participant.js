// Every page also works without scripts, and the server checks every answer again.
import { startClock } from "./clock.js";
import { separateBestAndWorst } from "./comparisons.js";
import { followConditions } from "./conditions.js";
import { forgetDraft, openDraft, restoreFields, saveFields } from "./draft.js";
import { enableClearing, enableExclusiveBoxes } from "./exclusive.js";
import { enableHighlights } from "./highlights.js";
import { enableKeyboard } from "./keyboard.js";
import { watchMedia } from "./media.js";
import { sendUntilAcknowledged } from "./sending.js";
import { watchSigns } from "./signs.js";
import { enableSliders } from "./sliders.js";
import { countCharacters } from "./text.js";

// Back and reload always fetch the current page: they never send a form again, or revive an old page.
history.replaceState(null, "");
addEventListener("pageshow", (event) => event.persisted && location.reload());

enableKeyboard();
const form = document.querySelector("form:has(.question)");
if (form) {
  const draft = openDraft(form.elements.step.value);
  const timer = document.querySelector("[role=timer]");
  restoreFields(form, draft);
  // Each of these follows the form's input events, and sees what those before it have changed.
  enableExclusiveBoxes(form, draft);
  enableClearing(form);
  separateBestAndWorst(form);
  followConditions(form);
  enableHighlights(form);
  enableSliders(form);
  countCharacters(form);
  saveFields(form, draft);
  form.addEventListener("input", ({ target }) => target.closest(".faulty")?.classList.add("revised"));
  if ("signs" in form.dataset) watchSigns(form, draft);

  const shown = watchMedia(form);
  sendUntilAcknowledged(form);
  if (timer) startClock(timer, form, draft, shown);
} else if (document.querySelector("form, .code")) {
  forgetDraft(); // the server has moved on; a notice, which has neither, may be only an interruption
}
