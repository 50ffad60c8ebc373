// Nobody answers an item that they cannot see or hear. Gives a promise that is kept once all has shown or failed.
export function watchMedia(form) {
  const questions = [...form.querySelectorAll(".question")];
  const blockers = new Map(questions.map((question) => [question, 0]));

  function block(question, change) {
    blockers.set(question, blockers.get(question) + change);
    for (const box of question.querySelectorAll("input:not([value=media_failed]), textarea")) {
      box.disabled = blockers.get(question) > 0;
    }
  }

  async function watch(frame) {
    // Media in the narration bears on the question that follows it.
    const precedes = (question) => frame.compareDocumentPosition(question) & Node.DOCUMENT_POSITION_FOLLOWING;
    const question = frame.closest(".question") ?? questions.find(precedes) ?? questions.at(-1);
    const element = frame.querySelector("img, audio, video");
    const fail = () => {
      block(question, +1);
      frame.firstElementChild.hidden = true;
      frame.querySelector(".error").hidden = false;
      element.pause?.();
      forceTick(question.querySelector("[value=media_failed]"));
    };
    block(question, +1);
    frame.querySelector(".loading").hidden = false;
    if (await loads(element)) element.addEventListener("error", fail);
    else fail();
    frame.querySelector(".loading").hidden = true;
    block(question, -1);
  }

  for (const link of form.querySelectorAll(".media a")) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      if (!link.classList.toggle("enlarged")) link.scrollIntoView({ block: "nearest" });
    });
  }
  return Promise.all([...form.querySelectorAll(".media")].map(watch));
}

async function loads(element) {
  const settled = element.complete || element.error || element.readyState >= HTMLMediaElement.HAVE_FUTURE_DATA;
  if (!settled) {
    await new Promise((resolve) => ["load", "canplay", "error"].forEach((name) => element.addEventListener(name, resolve)));
  }
  if (element.localName === "img") return element.naturalWidth > 0 || element.decode().then(() => true, () => false);
  // A browser that lacks a video's codec may play its sound and report no error.
  return !element.error && element.videoWidth !== 0;
}

function forceTick(box) {
  if (!box) return; // an adjudicator has no such box
  for (const other of box.closest(".question").querySelectorAll("input")) other.checked = other === box;
  box.dataset.forced = true;
  box.addEventListener("click", (event) => event.preventDefault());
}
