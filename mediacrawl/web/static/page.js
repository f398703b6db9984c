// Every page works without this. It adds live figures, seeking, and the / key.

const POLL_MILLISECONDS = 1000;
const CONTROLS = "a, button";

function keepFresh(live) {
  const offline = document.getElementById("offline");
  const identity = (control) => control.getAttribute("href") ?? control.textContent;
  let shown;

  function replace(html) {
    const focused = live.contains(document.activeElement) && identity(document.activeElement);
    live.innerHTML = shown = html;
    [...live.querySelectorAll(CONTROLS)].find((control) => identity(control) === focused)?.focus({ preventScroll: true });
  }

  async function poll() {
    if (!document.hidden) {
      const html = await fetch("/live").then((answer) => (answer.ok ? answer.text() : null)).catch(() => null);
      offline.hidden = html !== null;
      // Replacing a button while it is pressed would swallow the click.
      if (html !== null && html !== shown && !live.querySelector(":active")) replace(html);
    }
    setTimeout(poll, POLL_MILLISECONDS);
  }

  setTimeout(poll, POLL_MILLISECONDS);
}

function connect(player) {
  document.addEventListener("click", (event) => {
    const target = event.target.closest("[data-seek]");
    if (!target || player.error) return;
    event.preventDefault();
    player.currentTime = Number(target.dataset.seek);
    player.scrollIntoView({ block: "nearest" });
  });

  const playhead = document.getElementById("playhead");
  player.addEventListener("timeupdate", () => {
    playhead?.setAttribute("x1", `${(100 * player.currentTime) / playhead.parentNode.dataset.length}%`);
    playhead?.setAttribute("x2", playhead.getAttribute("x1"));
  });

  const explain = () => (document.getElementById("unplayable").hidden = !player.error);
  player.addEventListener("error", explain);
  explain();

  const sought = location.hash.match(/^#t([\d.]+)$/);
  if (sought) player.currentTime = Number(sought[1]) || 0;
}

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input, textarea, select")) {
    event.preventDefault();
    document.querySelector("[type=search]").focus();
  }
});

const live = document.getElementById("live");
const player = document.getElementById("player");
if (live) keepFresh(live);
if (player) connect(player);
