// Ties a recording's player to its timeline, its transcript and the page's address.

// After the reader scrolls, the transcript stays where they put it for this long.
const HANDS_OFF_MILLISECONDS = 4000;

const player = document.getElementById("player");
const lines = [...document.querySelectorAll("[data-time]")];
// Times are rounded, so the start of a shot may lie in the last frame of the one before.
const nudge = player?.dataset.fps ? 0.5 / player.dataset.fps : 0;
// What the browser calls the recording's first moment. A record counts from 0, but Chromium keeps a file's own clock.
let origin;
let current;
let scrolledAt = 0;

function soughtTime() {
  const found = location.hash.match(/^#t(\d+(?:\.\d+)?)$/);
  return found && Number(found[1]);
}

function showLine(time, follow) {
  const line = lines.findLast((each) => Number(each.dataset.time) <= time + 0.01);
  if (line === current) return;
  current?.classList.remove("current");
  (current = line)?.classList.add("current");
  if (follow) line?.scrollIntoView({ block: "end" });
}

function position() {
  return Math.max(player.currentTime - (origin ?? 0), 0);
}

function seek(time) {
  const go = () => (player.currentTime = origin + time + nudge);
  if (origin !== undefined) return go();
  player.addEventListener("canplay", go, { once: true });
  player.preload = "auto";
}

function goToSought() {
  const time = soughtTime();
  if (time === null) return;
  if (player) seek(time);
  showLine(time, true);
  // Tab then goes on from here.
  (current?.querySelector("a, [tabindex]") ?? player)?.focus({ preventScroll: true });
}

function uncover(element) {
  const [box, cover] = [element, player].map((each) => each.getBoundingClientRect());
  if (element !== player && element.closest("article") && box.top < cover.bottom) element.scrollIntoView();
}

function explain() {
  // A browser that lacks the picture's codec plays the sound, and reports nothing.
  const lacksPicture = player.matches("video") && player.readyState > 0 && player.videoWidth === 0;
  document.getElementById("unplayable").hidden = !player.error && !lacksPicture;
}

function keepMoment() {
  history.replaceState(null, "", `#t${Math.max(position() - nudge, 0).toFixed(3).replace(/\.?0+$/, "")}`);
}

function connect() {
  // Until it can play, Chromium may still say 0.
  const noteOrigin = () => (origin ??= player.currentTime);
  if (player.readyState >= player.HAVE_FUTURE_DATA) noteOrigin();
  player.addEventListener("canplay", noteOrigin);
  player.addEventListener("seeking", () => (origin ??= 0));
  document.addEventListener("click", (event) => {
    const target = event.target.closest("[data-seek]");
    if (!target || player.error) return;
    event.preventDefault();
    seek(Number(target.dataset.seek));
    history.replaceState(null, "", `#t${target.dataset.seek}`);
    if (target.closest(".outline")) {
      const heading = document.querySelector(target.hash);
      heading.scrollIntoView();
      heading.focus({ preventScroll: true });
    }
  });
  // Scrolling under a pressed mouse would swallow the click.
  document.addEventListener("focusin", ({ target }) => target.matches(":focus-visible") && uncover(target));
  for (const name of ["wheel", "touchmove", "keydown"]) addEventListener(name, () => (scrolledAt = Date.now()));

  const playhead = document.getElementById("playhead");
  let keptSecond;
  player.addEventListener("timeupdate", () => {
    playhead?.setAttribute("x1", `${(100 * position()) / playhead.parentNode.dataset.length}%`);
    playhead?.setAttribute("x2", playhead.getAttribute("x1"));
    showLine(position(), !player.paused && Date.now() - scrolledAt > HANDS_OFF_MILLISECONDS);
    // Browsers limit how often the address may change.
    if (!player.paused && keptSecond !== (keptSecond = Math.floor(player.currentTime))) keepMoment();
  });
  for (const name of ["pause", "seeked"]) player.addEventListener(name, keepMoment);
  for (const name of ["error", "loadedmetadata"]) player.addEventListener(name, explain);
  explain();
}

if (player) connect();
goToSought();
addEventListener("hashchange", goToSought);
