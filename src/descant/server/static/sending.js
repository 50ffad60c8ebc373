// Sends a page without leaving it, again and again, so that a cut connection or a restart loses nothing.
const PATIENCE_MS = 15_000;
const RETRY_MS = 3_000;

export function sendUntilAcknowledged(form) {
  const freeze = (frozen) => form.querySelectorAll(".question, button").forEach((part) => (part.disabled = frozen));

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const body = new URLSearchParams(new FormData(form, event.submitter));
    freeze(true);
    let response;
    while (!(response = await attempt(body))) {
      const message = form.querySelector(".not-sent");
      if (message.hidden) {
        message.hidden = false;
        message.scrollIntoView({ block: "nearest" });
      }
      await new Promise((resolve) => {
        setTimeout(resolve, RETRY_MS);
        addEventListener("online", resolve, { once: true });
      });
    }
    if (response.type === "opaqueredirect") return location.replace(form.dataset.then ?? location.pathname + location.search);
    // Refused: sent the ordinary way, it brings up the server's page that says why.
    freeze(false);
    form.submit();
  });
}

// The server's last word on the page, or null if it is worth sending again.
async function attempt(body) {
  const request = { method: "POST", body, redirect: "manual", signal: AbortSignal.timeout?.(PATIENCE_MS) };
  const response = await fetch(location.href, request).catch(() => null);
  return response && response.status < 500 && response.status !== 429 ? response : null;
}
