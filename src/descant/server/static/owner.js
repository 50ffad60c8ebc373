const PERIOD = 5000;

// Swaps in a fresh copy of the page, keeping the reader's place in its tables.
async function refresh() {
  const response = await fetch(location.href, { signal: AbortSignal.timeout(PERIOD) });
  if (!response.ok) throw new Error(response.statusText);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  const scrolled = [...document.querySelectorAll(".scroll")].map((box) => [box.id, box.scrollLeft, box.scrollTop]);
  const focused = document.activeElement.id;
  document.querySelector("main").replaceWith(fresh.querySelector("main"));
  for (const [id, left, top] of scrolled) document.getElementById(id)?.scrollTo(left, top);
  document.getElementById(focused)?.focus({ preventScroll: true });
}

setInterval(() => {
  if (document.getElementById("live").checked && !document.hidden && getSelection().isCollapsed) {
    refresh().catch(() => (document.getElementById("offline").hidden = false));
  }
}, PERIOD);
