// Marks words by click, tap, drag and keys. Each word is a checkbox, whose value is "its place:its label's place".
export function enableHighlights(form) {
  for (const question of form.querySelectorAll(".highlight")) {
    const text = new MarkedText(question);
    enableDragging(text);
    enableArrows(text);
    form.addEventListener("input", () => text.paint());
    text.paint();
    question.querySelector(".how").hidden = false;
  }
}

class MarkedText {
  constructor(question) {
    this.element = question.querySelector(".words");
    this.list = question.querySelector(".marked");
    this.words = [...this.element.querySelectorAll("input")];
    this.pens = [...question.querySelectorAll(".pens label")];
    this.element.addEventListener("input", ({ target }) => {
      // A click on a word of another label takes it over, and does not unmark it.
      if (this.words.includes(target)) this.mark(target, target.checked || this.labelOf(target) !== this.pen);
    });
  }

  get pen() {
    return Math.max(this.pens.findIndex((pen) => pen.control.checked), 0);
  }

  labelOf(word) {
    return Number(word.value.split(":")[1] ?? this.pen);
  }

  // A mark whose label is no longer on offer does not count.
  isMarked(word) {
    return word?.checked && !this.pens[this.labelOf(word)]?.hidden;
  }

  mark(word, on) {
    word.checked = on;
    word.value = `${parseInt(word.value)}:${this.pen}`;
  }

  changed() {
    this.element.dispatchEvent(new Event("input", { bubbles: true }));
  }

  paint() {
    if (this.pens[this.pen]?.hidden) {
      const offered = this.pens.find((pen) => !pen.hidden);
      if (offered) offered.control.checked = true;
    }
    const phrases = [];
    let continues = false;
    this.words.forEach((word, place) => {
      const [label, gap, next] = [word.parentElement, word.parentElement.nextElementSibling, this.words[place + 1]];
      const pen = this.pens[this.labelOf(word)];
      const colour = this.isMarked(word) ? (pen?.dataset.colour ?? "0") : "";
      if (colour && !continues) phrases.push({ colour, name: pen?.dataset.label, text: "" });
      continues = colour && this.isMarked(next) && this.labelOf(next) === this.labelOf(word);
      if (colour) phrases.at(-1).text += label.textContent + (continues ? gap.textContent : "");
      label.dataset.colour = colour;
      gap.dataset.colour = continues ? colour : "";
    });
    // Colour alone would not tell everyone which label a word has.
    const summary = JSON.stringify(phrases);
    if (this.pens.length && summary !== this.summary) this.list.replaceChildren(...phrases.map(listItem));
    this.summary = summary;
  }
}

function listItem({ colour, name, text }) {
  const [item, tag] = [document.createElement("li"), document.createElement("b")];
  tag.textContent = name;
  tag.dataset.colour = colour;
  item.append(tag, " ", text);
  item.dir = "auto";
  return item;
}

function enableDragging(text) {
  const placeAt = ({ clientX, clientY }) => text.words.indexOf(document.elementFromPoint(clientX, clientY));
  let drag = null;

  text.element.addEventListener("pointerdown", (event) => {
    const start = placeAt(event);
    const first = text.words[start];
    if (!first || first.matches(":disabled") || event.button) return (drag = null);
    const on = !(text.isMarked(first) && text.labelOf(first) === text.pen);
    drag = { start, on, before: text.words.map((word) => [word.checked, word.value]), moved: false, over: false };
  });
  text.element.addEventListener("pointermove", (event) => {
    const place = drag && !drag.over ? placeAt(event) : -1;
    if (place < 0 || (place === drag.start && !drag.moved)) return;
    drag.moved = true;
    text.words.forEach((word, n) => {
      [word.checked, word.value] = drag.before[n];
      if (n >= Math.min(place, drag.start) && n <= Math.max(place, drag.start)) text.mark(word, drag.on);
    });
    text.changed();
  });
  addEventListener("pointerup", () => {
    if (drag) drag.over = true;
    setTimeout(() => drag?.over && (drag = null)); // after the click that may follow
  });
  // The finger was scrolling.
  addEventListener("pointercancel", () => {
    if (drag?.moved) {
      text.words.forEach((word, n) => ([word.checked, word.value] = drag.before[n]));
      text.changed();
    }
    drag = null;
  });
  text.element.addEventListener("click", (event) => drag?.moved && event.preventDefault());
}

// The text is one stop for Tab. Arrows move within it, and with Shift they mark as they go.
function enableArrows(text) {
  const rove = (current) => text.words.forEach((word) => (word.tabIndex = word === current ? 0 : -1));
  rove(text.words[0]);
  text.element.addEventListener("focusin", ({ target }) => rove(target));
  text.element.addEventListener("keydown", (event) => {
    const place = text.words.indexOf(event.target);
    const forward = getComputedStyle(text.element).direction === "rtl" ? -1 : 1;
    const goals = {
      ArrowRight: () => place + forward,
      ArrowLeft: () => place - forward,
      ArrowDown: () => onNextLine(text.words, place, 1),
      ArrowUp: () => onNextLine(text.words, place, -1),
      Home: () => 0,
      End: () => text.words.length - 1,
    };
    const goal = event.altKey ? undefined : goals[event.key]?.();
    if (!text.words[goal]) return;
    event.preventDefault();
    text.words[goal].focus();
    if (!event.shiftKey) return;
    for (const word of text.words.slice(Math.min(place, goal), Math.max(place, goal) + 1)) text.mark(word, true);
    text.changed();
  });
}

// The first word of the line below, or the last of the line above.
function onNextLine(words, place, step) {
  const top = (word) => Math.round(word.getBoundingClientRect().top);
  let goal = place;
  while (words[goal] && top(words[goal]) === top(words[place])) goal += step;
  return goal;
}
