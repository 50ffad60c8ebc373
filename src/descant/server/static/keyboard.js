// Keys choose within a group, which is a list of options or one scale. Enter goes on.
const OPTION_KEYS = "1234567890abcdefghijklmnopqrstuvwxyz";
const groups = [...document.querySelectorAll(".options, .scale")];
const boxes = (group) => [...group.querySelectorAll("input")];
const keyOf = (box) => box.closest("label").dataset.key ?? "";
const isScale = (group) => group.matches(".scale");
const isAnswered = (group) => group.querySelector(":checked") ?? group.closest(".question")?.querySelector("[data-alone]:checked");

// The start of a point that takes several keys, such as the 1 of 10 or the minus of -2.
let begun = "";

export function enableKeyboard() {
  for (const group of groups) {
    boxes(group).forEach((box, place) => {
      const key = isScale(group) ? box.value : OPTION_KEYS[place];
      if (key) box.closest("label").dataset.key = key;
    });
  }
  document.querySelector(".keys")?.removeAttribute("hidden");
  document.addEventListener("focusout", () => (begun = ""));
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (event.key === "Enter") {
      const hasOwnUse = event.target.matches("a, button, summary, audio, video, textarea, [type=text]");
      if (event.repeat || !hasOwnUse) event.preventDefault();
      if (!event.repeat && !hasOwnUse) goOn();
    } else if (event.key.length === 1 && !event.repeat && !event.target.matches("textarea, [type=text]")) {
      choose(currentGroup(), event.key.toLowerCase());
    }
  });
}

function inView(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > document.querySelector("header").getBoundingClientRect().bottom && top < innerHeight;
}

// Where the focus is, unless the person has scrolled away from it; else the first open group in view.
function currentGroup() {
  const focus = document.activeElement;
  const own = focus.closest(".options, .scale");
  if (own && inView(own)) return own;
  const question = focus.closest(".question");
  const near = groups.filter((group) => (question && inView(question) ? question.contains(group) : inView(group)));
  const candidates = near.length ? near : groups.filter((group) => inView(group.closest("fieldset")));
  return candidates.find((group) => !isAnswered(group)) ?? candidates[0] ?? (groups.length === 1 ? groups[0] : null);
}

function focusOn(group) {
  (group.querySelector(":checked") ?? group.querySelector("input")).focus({ preventScroll: true });
  group.closest("fieldset").scrollIntoView({ block: "nearest" });
}

function nextScale(group) {
  const next = group.nextElementSibling;
  return next && isScale(next) ? next : null;
}

function choose(group, key) {
  if (!group) return;
  const startingWith = (text) => boxes(group).filter((box) => keyOf(box).startsWith(text));
  if (begun && !startingWith(begun + key).length) {
    // The 1 was a rating in itself, so this key is for the next scale.
    begun = "";
    return choose((isAnswered(group) && nextScale(group)) || group, key);
  }
  const typed = begun + key;
  const matching = startingWith(typed);
  const box = matching.find((box) => keyOf(box) === typed);
  box?.focus();
  box?.click();
  begun = matching.some((other) => other !== box) ? typed : "";
  if (box && !begun && nextScale(group)) focusOn(nextScale(group));
}

function goOn() {
  const group = currentGroup();
  const open = groups.slice(groups.indexOf(group) + 1).find((later) => !isAnswered(later));
  const button = document.querySelector("main :is(button, .button)");
  if (group && isAnswered(group) && open) focusOn(open);
  else if (button?.closest(".consent")) button.focus(); // consent takes a second, deliberate Enter
  else button?.click();
}
