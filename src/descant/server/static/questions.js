// Conveniences only: every page also works without them, and the server checks everything again.
const form = document.querySelector("form");
const boxes = [...form.querySelectorAll(".question input")];
const questions = form.querySelectorAll(".question");
const page = `${location.pathname}${location.search} ${form.elements.step.value}`;

// Ticks not yet sent outlive a reload.
const draft = JSON.parse(sessionStorage.getItem("draft"));
if (draft?.page === page && draft.ticks.length === boxes.length) {
  boxes.forEach((box, n) => (box.checked = draft.ticks[n]));
}

form.addEventListener("change", ({ target }) => {
  for (const other of target.closest(".question").querySelectorAll("input")) {
    if (other !== target && ("alone" in target.dataset || "alone" in other.dataset)) other.checked = false;
  }
  sessionStorage.setItem("draft", JSON.stringify({ page, ticks: boxes.map((box) => box.checked) }));
});
form.addEventListener("submit", () => sessionStorage.removeItem("draft"));

document.querySelector(".keys")?.removeAttribute("hidden");
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.key === "Enter" && event.target === document.body) form.querySelector("button").click();
  if (/^\d$/.test(event.key)) {
    const question = event.target.closest(".question") ?? questions[0];
    const box = question.querySelectorAll(".options input")[(Number(event.key) + 9) % 10];
    box?.focus();
    box?.click();
  }
});

const timer = document.querySelector("[role=timer]");
if (timer) {
  const deadline = Date.now() + 1000 * timer.dataset.seconds;
  const ticking = setInterval(() => {
    const left = Math.max(Math.ceil((deadline - Date.now()) / 1000), 0);
    timer.textContent = timer.dataset.wording.replace("{seconds}", left);
    if (!left) form.requestSubmit();
  }, 200);
  form.addEventListener("submit", () => clearInterval(ticking));
}
