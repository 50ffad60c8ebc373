"use strict";

// The page can be read without this script, which adds shading, sorting, filtering, long tables' later rows and saving.
const ROWS_AT_ONCE = 200;
const ROWS_IN_PRINT = 25;
const ROWS_TO_FILTER = 9;
const palette = JSON.parse(document.querySelector("main").dataset.palette);
const colours = new Map(palette.labels);
const collator = new Intl.Collator(undefined, { numeric: true });
const fold = (text) => text.normalize("NFKC").toLowerCase().replace(/\s+/g, " ").trim();
const number = (text) => parseFloat(text.replaceAll(",", ""));
const rowCount = (count) => `${count.toLocaleString("en")} row${count === 1 ? "" : "s"}`;

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

// A cell holds one label, several with separators, or a JSON list where a label has the separator in it.
function chips(text) {
  const names = colours.has(text) ? [text] : /^\[(".*")?\]$/.test(text) ? JSON.parse(text) : text.split(palette.separator);
  return names.map((name) => {
    if (!colours.has(name)) return element("span", { className: "quiet", textContent: name });
    return element("span", { className: "chip", textContent: name, style: `--c: ${colours.get(name)}` });
  });
}

function cell(text, heading) {
  const td = element("td", { className: heading.className, textContent: text });
  if (td.matches(".prose")) td.dir = "auto";
  if (text && td.matches(".chips")) td.replaceChildren(...chips(text).flatMap((chip) => [chip, " "]));
  if (text && td.matches(".s")) {
    const strength = (number(text) - heading.dataset.zero) / heading.dataset.reach;
    td.style.setProperty("--c", strength < 0 ? palette.belowZero : heading.style.getPropertyValue("--c"));
    td.style.setProperty("--v", Math.min(Math.abs(strength), 1));
  }
  return td;
}

async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const json = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  // These controls are Windows punctuation that was read as Latin-1. The rest of the page restores them too.
  const restore = (control) => new TextDecoder("windows-1252").decode(Uint8Array.of(control.charCodeAt(0)));
  return Object.values(JSON.parse((await new Response(json).text()).replace(/[\x80-\x9f]/g, restore)));
}

// A name in the first column finds that row alone. Otherwise a row must hold every word, outside its numbers.
function matching(rows, query, texts) {
  const named = rows.filter((row) => texts[0][row] === query);
  const words = query.split(/[ …]/);
  return named.length ? named : rows.filter((row) => words.every((word) => texts.some((column) => column[row].includes(word))));
}

function sorted(rows, column, numeric, descending) {
  const keys = numeric ? column.map(number) : column;
  const compare = numeric ? (a, b) => a - b : collator.compare;
  // Empty cells go last either way.
  return rows.sort((a, b) => (column[a] && column[b] ? compare(keys[a], keys[b]) * (descending ? -1 : 1) : !column[a] - !column[b]));
}

async function enliven(block) {
  const body = block.querySelector("tbody");
  const headings = [...block.querySelectorAll("th")];
  let columns = headings.map((_, at) => [...body.rows].map((row) => row.cells[at].textContent));
  let order = [...columns[0].keys()];
  let limit = ROWS_AT_ONCE;
  let texts;
  const box = element("input", { type: "search", placeholder: "Filter" });
  const tally = element("output");
  const more = element("button", { className: "tool", textContent: "Show more", hidden: true });
  const printed = element("p", { className: "printed" });

  function show() {
    const query = fold(box.value);
    if (query) texts ??= columns.filter((_, at) => !at || !headings[at].matches(".n")).map((column) => column.map(fold));
    const found = query ? matching(order, query, texts) : order;
    body.replaceChildren();
    for (const row of found.slice(0, limit)) body.insertRow().append(...headings.map((heading, at) => cell(columns[at][row], heading)));
    more.hidden = found.length <= limit;
    tally.value = (query ? `${found.length.toLocaleString("en")} of ` : "") + rowCount(order.length) + (more.hidden ? "" : `, the first ${limit} shown`);
    printed.textContent = found.length > ROWS_IN_PRINT ? `Only the first ${ROWS_IN_PRINT} of ${rowCount(found.length)} are printed.` : "";
  }

  show();
  if (block.dataset.cells) {
    columns = await unpack(block.dataset.cells);
    order = [...columns[0].keys()];
    show();
  }
  for (const heading of headings) {
    const button = element("button");
    button.onclick = () => {
      const descending = heading.ariaSort ? heading.ariaSort === "ascending" : heading.matches(".n");
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
      order = sorted(order, columns[heading.cellIndex], heading.matches(".n"), descending);
      show();
    };
    button.append(...heading.childNodes);
    heading.append(button);
  }
  if (order.length < ROWS_TO_FILTER) return;
  box.setAttribute("aria-label", `Filter: ${block.querySelector("h3").textContent}`);
  box.oninput = show;
  more.onclick = () => {
    limit += ROWS_AT_ONCE;
    show();
  };
  const bar = element("div", { className: "tools" });
  bar.append(box, tally);
  block.querySelector(".scroll").before(bar);
  block.append(more, printed);
  block.classList.add("long");
}

document.querySelectorAll(".table").forEach(enliven);

for (const figure of document.querySelectorAll("figure")) {
  const chart = figure.querySelector("svg");
  const save = () => {
    const href = URL.createObjectURL(new Blob([new XMLSerializer().serializeToString(chart)], { type: "image/svg+xml" }));
    element("a", { href, download: `${figure.dataset.name}.svg` }).click();
  };
  figure.style.setProperty("--width", `${chart.getAttribute("width")}px`);
  figure.append(element("button", { className: "tool", textContent: "Save as SVG", onclick: save }));
}

// While a chart scrolls sideways, a copy of its left margin keeps the rows' names in sight.
function pinNames(box) {
  const chart = box.querySelector("svg");
  const plot = chart.querySelector(".role-scope.cell, .role-mark");
  const margin = element("div", { className: "names" });
  margin.style.width = `${plot.getBoundingClientRect().left - chart.getBoundingClientRect().left}px`;
  margin.append(chart.cloneNode(true));
  margin.firstChild.style.minWidth = `${chart.clientWidth}px`;
  margin.style.marginRight = `-${margin.style.width}`;
  box.prepend(margin);
}
for (const box of document.querySelectorAll(".chart")) {
  box.onscroll = () => {
    if (!box.scrollLeft) box.querySelector(".names")?.remove();
    else if (!box.querySelector(".names")) pinNames(box);
  };
}

const overflows = new ResizeObserver((boxes) => {
  for (const { target } of boxes) target.parentNode.classList.toggle("sideways", target.scrollWidth > target.clientWidth + 8);
});
for (const box of document.querySelectorAll(".chart, .scroll")) overflows.observe(box);

addEventListener("beforeprint", () => {
  for (const story of document.querySelectorAll("details")) story.open = true;
});

for (const passage of document.querySelectorAll(".passage")) {
  const button = element("button", { className: "tool", textContent: "Copy" });
  button.onclick = () => {
    // The selection stays for copying by hand where the browser refuses.
    getSelection().selectAllChildren(passage);
    navigator.clipboard?.writeText(passage.innerText).then(() => (button.textContent = "Copied"), () => {});
  };
  passage.after(button);
}
