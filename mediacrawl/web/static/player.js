// Ties a recording's player to its timeline, its transcript and the page's address.

// After the reader scrolls, the transcript stays where they put it for this long.
const HANDS_OFF_MILLISECONDS = 4000;

const player = document.getElementById("player");
const lines = [...document.querySelectorAll("[data-time]")];
// Times are rounded, so the start of a shot may lie in the last frame of the one before.
const nudge = player?.dataset.fps ? 0.5 / player.dataset.fps : 0;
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

function goToSought() {
  const time = soughtTime();
  if (time === null) return;
  if (player) player.currentTime = time + nudge;
  showLine(time, true);
}

function explain() {
  // A browser that lacks the picture's codec plays the sound, and reports nothing.
  const lacksPicture = player.matches("video") && player.readyState > 0 && player.videoWidth === 0;
  document.getElementById("unplayable").hidden = !player.error && !lacksPicture;
}

function keepMoment() {
  history.replaceState(null, "", `#t${Math.max(player.currentTime - nudge, 0).toFixed(3).replace(/\.?0+$/, "")}`);
}

function connect() {
  document.addEventListener("click", (event) => {
    const target = event.target.closest("[data-seek]");
    if (!target || player.error) return;
    event.preventDefault();
    player.currentTime = Number(target.dataset.seek) + nudge;
    keepMoment();
  });
  for (const name of ["wheel", "touchmove", "keydown"]) addEventListener(name, () => (scrolledAt = Date.now()));

  const playhead = document.getElementById("playhead");
  let keptSecond;
  player.addEventListener("timeupdate", () => {
    playhead?.setAttribute("x1", `${(100 * player.currentTime) / playhead.parentNode.dataset.length}%`);
    playhead?.setAttribute("x2", playhead.getAttribute("x1"));
    showLine(player.currentTime, !player.paused && Date.now() - scrolledAt > HANDS_OFF_MILLISECONDS);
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
