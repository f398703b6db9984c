// Every page works without this. It adds live figures, the / key, and Enter in the box for seeds.

const POLL_MILLISECONDS = 1000;
const PATIENCE_MILLISECONDS = 15000;
const CONTROLS = "a, button";

function keepFresh(live) {
  const offline = document.getElementById("offline");
  const identity = (control) => control.getAttribute("href") ?? control.value + control.textContent;
  let shown;

  function replace(html) {
    const focused = live.contains(document.activeElement) && identity(document.activeElement);
    live.innerHTML = shown = html;
    [...live.querySelectorAll(CONTROLS)].find((control) => identity(control) === focused)?.focus({ preventScroll: true });
  }

  function showUnknown() {
    const badge = live.querySelector(".state");
    if (badge) [badge.textContent, badge.dataset.tone, shown] = ["No connection", "idle", undefined];
  }

  async function poll() {
    if (!document.hidden) {
      const html = await fetch("/live", { signal: AbortSignal.timeout(PATIENCE_MILLISECONDS) }).then((answer) => (answer.ok ? answer.text() : null)).catch(() => null);
      offline.hidden = html !== null;
      if (html === null) showUnknown();
      // Replacing a button while it is pressed would swallow the click.
      if (html !== null && html !== shown && !live.querySelector(":active")) replace(html);
    }
    setTimeout(poll, POLL_MILLISECONDS);
  }

  setTimeout(poll, POLL_MILLISECONDS);
}

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input, textarea, select")) {
    event.preventDefault();
    document.querySelector("[type=search]").focus();
  }
});

document.getElementById("seeds")?.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    event.target.form.requestSubmit();
  }
});

const live = document.getElementById("live");
if (live) keepFresh(live);
// A page that Back restores from memory must not confirm an old action.
addEventListener("pagehide", () => document.querySelector(".toast")?.remove());
