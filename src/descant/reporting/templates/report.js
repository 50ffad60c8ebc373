"use strict";

// The page is complete without this script, which adds sorting, filtering and saving.
const ROWS_IN_PRINT = 25;
const ROWS_TO_FILTER = 9;
const collator = new Intl.Collator(undefined, { numeric: true });
const fold = (text) => text.normalize("NFKC").toLowerCase();

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

function sortBy(heading) {
  const table = heading.closest("table");
  const numeric = heading.classList.contains("n");
  const descending = heading.ariaSort ? heading.ariaSort === "ascending" : numeric;
  for (const other of table.tHead.rows[0].cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const number = (text) => parseFloat(text.replaceAll(",", ""));
  const compare = numeric ? (a, b) => number(a) - number(b) : collator.compare;
  const keyed = [...table.tBodies[0].rows].map((row) => [row.cells[heading.cellIndex].textContent, row]);
  // Empty cells go last either way.
  keyed.sort(([a], [b]) => (a && b ? compare(a, b) * (descending ? -1 : 1) : !a - !b));
  table.tBodies[0].replaceChildren(...keyed.map(([, row]) => row));
}

for (const block of document.querySelectorAll(".table")) {
  const body = block.querySelector("tbody");
  for (const heading of block.querySelectorAll("th")) {
    const button = element("button", { onclick: () => sortBy(heading) });
    button.append(...heading.childNodes);
    heading.append(button);
  }
  if (body.rows.length < ROWS_TO_FILTER) continue;
  const box = element("input", { type: "search", placeholder: "Filter" });
  box.setAttribute("aria-label", `Filter: ${block.querySelector("h3").textContent}`);
  const tally = element("output", { value: `${body.rows.length.toLocaleString("en")} rows` });
  box.oninput = () => {
    const words = fold(box.value).split(/\s+/);
    for (const row of body.rows) {
      const text = fold([...row.cells].map((cell) => cell.textContent).join(" "));
      row.hidden = !words.every((word) => text.includes(word));
    }
    const left = body.querySelectorAll("tr:not([hidden])").length;
    tally.value = `${left.toLocaleString("en")} of ${body.rows.length.toLocaleString("en")} rows`;
  };
  const bar = element("div", { className: "tools" });
  bar.append(box, tally);
  block.querySelector(".scroll").before(bar);
  if (body.rows.length > ROWS_IN_PRINT) {
    block.classList.add("long");
    block.append(element("p", { className: "printed", textContent: `Only the first ${ROWS_IN_PRINT} rows are printed.` }));
  }
}

for (const figure of document.querySelectorAll("figure")) {
  const chart = figure.querySelector("svg");
  const save = () => {
    const href = URL.createObjectURL(new Blob([new XMLSerializer().serializeToString(chart)], { type: "image/svg+xml" }));
    element("a", { href, download: `${figure.dataset.name}.svg` }).click();
  };
  figure.style.setProperty("--width", `${chart.getAttribute("width")}px`);
  figure.append(element("button", { className: "tool", textContent: "Save as SVG", onclick: save }));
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
