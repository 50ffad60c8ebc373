// Keys choose within a group: a list of options, one scale, a text to mark or a box to write in. Enter goes on.
import { scopeOf } from "./exclusive.js";

const OPTION_KEYS = "1234567890abcdefghijklmnopqrstuvwxyz";
const GROUP = ".options:not(.pens), .scale, .highlight, .writing";
const TYPED = "textarea, [type=text], [type=number]";
const shown = (element) => !element.closest("[hidden]");
const allGroups = () => [...document.querySelectorAll(GROUP)];
const groups = () => allGroups().filter(shown);
const boxes = (group) => [...group.querySelectorAll(".options input, [data-points] input")];
const keyOf = (box) => box.closest("label").dataset.key ?? "";
const frameOf = (group) => group.closest("fieldset") ?? group;
const isScale = (group) => group.matches(".scale");

function isAnswered(group) {
  const excluding = [...document.querySelectorAll("[data-alone]:checked")];
  const given = [...group.querySelectorAll(":checked")].filter((box) => shown(box) && !box.closest(".pens"));
  return given.length || group.querySelector(TYPED)?.value || excluding.some((box) => scopeOf(box).contains(group));
}

// The start of a point that takes several keys, such as the 1 of 10 or the minus of -2.
let begun = "";

export function enableKeyboard() {
  for (const group of allGroups()) {
    boxes(group).forEach((box, place) => {
      const key = isScale(group) ? box.value : OPTION_KEYS[place];
      if (key) box.closest("label").dataset.key = key;
    });
  }
  document.querySelector(".actions .keys")?.removeAttribute("hidden");
  document.addEventListener("focusout", () => (begun = ""));
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (event.key === "Enter") {
      const hasOwnUse = event.target.matches("a, button, summary, audio, video, textarea, [type=text]");
      if (!hasOwnUse || (event.repeat && !event.target.matches(TYPED))) event.preventDefault();
      if (!event.repeat && !hasOwnUse) goOn();
    } else if (event.key.length === 1 && event.key !== " " && !event.repeat && !event.target.matches(TYPED)) {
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
  const own = focus.closest(GROUP);
  if (own && inView(own)) return own;
  const question = focus.closest(".part, .question");
  const near = groups().filter((group) => (question && inView(question) ? question.contains(group) : inView(group)));
  const candidates = near.length ? near : groups().filter((group) => inView(frameOf(group)));
  return candidates.find((group) => !isAnswered(group)) ?? candidates[0] ?? (groups().length === 1 ? groups()[0] : null);
}

function focusOn(group) {
  const stops = [TYPED, ".words [tabindex='0']", ":checked", "input"];
  stops.flatMap((selector) => [...group.querySelectorAll(selector)]).find(shown).focus({ preventScroll: true });
  frameOf(group).scrollIntoView({ block: "nearest" });
}

function nextRow(group) {
  const next = groups()[groups().indexOf(group) + 1];
  return next?.parentElement === group.parentElement && next.matches(".scale, [data-advance]") ? next : null;
}

function choose(group, key) {
  if (!group) return;
  if (group.querySelector(TYPED)) return focusOn(group); // the key then lands in the box
  const startingWith = (text) => boxes(group).filter((box) => shown(box) && keyOf(box).startsWith(text));
  if (begun && !startingWith(begun + key).length) {
    // The 1 was a rating in itself, so this key is for the next scale.
    begun = "";
    return choose((isAnswered(group) && nextRow(group)) || group, key);
  }
  const typed = begun + key;
  const matching = startingWith(typed);
  const box = matching.find((box) => keyOf(box) === typed);
  if (!box?.closest(".pens")) box?.focus(); // choosing a label must not take the focus out of the text
  box?.click();
  begun = matching.some((other) => other !== box) ? typed : "";
  if (box && !begun && nextRow(group)) focusOn(nextRow(group));
}

function goOn() {
  const group = currentGroup();
  const open = groups().slice(groups().indexOf(group) + 1).find((later) => !isAnswered(later));
  const button = document.querySelector(".actions :is(button, .button)");
  if (group && open && (isAnswered(group) || group.closest("[data-optional]"))) focusOn(open);
  else if (button?.closest(".consent")) button.focus(); // consent takes a second, deliberate Enter
  else button?.click();
}
