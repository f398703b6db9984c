// Scrolls the page and its panes, and gathers what each screen shows.
// After so many screens with nothing new the page is scrolled to its end, and after a few more it is left.
const IDLE_SCREENS = 60,
  LAST_SCREENS = 3;
// Milliseconds: how long one call scrolls, and the longest timers that a screen waits for and that it fires early.
const SCROLL_TIME = 1000,
  DEBOUNCE = 500,
  DWELL = 3000;
// How far a pane that has grown is scrolled back, once it is at its end.
const REWOUND_SCREENS = 3;
const LEAST_PANE_HEIGHT = 150;

let idleScreens = 0,
  idleWaits = 0;
// Of each pane, when it was first scrolled since the last press or was last scrolled back.
const lengths = new Map();

const DOWN = { side: "top", at: "scrollTop", screen: "clientHeight", length: "scrollHeight", overflow: "overflowY" },
  ACROSS = { side: "left", at: "scrollLeft", screen: "clientWidth", length: "scrollWidth", overflow: "overflowX" };

const scrolls = (node, { screen, length, overflow }) =>
  own(node, length) > own(node, screen) + 1 && /auto|scroll/.test(getComputedStyle(node)[overflow]);

// Each with its direction. An application often scrolls panes of its own and not the document.
const panes = () => {
  const tall = [
    ...walk((node) => dialogs.has(node) || ["pre", "textarea", "select", "svg"].includes(tagOf(node))),
  ].filter((node) => node instanceof HTMLElement && own(node, "clientHeight") >= LEAST_PANE_HEIGHT);
  const upright = [...tall.filter((node) => scrolls(node, DOWN)), own(document, "scrollingElement")].filter(Boolean),
    shelves = tall.filter((node) => scrolls(node, ACROSS) && !upright.includes(node));
  return [...upright.map((pane) => [pane, DOWN]), ...shelves.map((pane) => [pane, ACROSS])];
};

// Lets the page draw a screen. Some load only what has been in view for a while, so the screen's timers are fired.
// Those that go by the clock are waited for, as long as that has been of use.
const drawScreen = async (began) => {
  const asked = requests;
  for (let frames = 0, before = -1; frames < 10 && (frames < 2 || steps !== before); frames++) {
    before = steps;
    await frame();
  }
  if (requests === asked && (await hurry(DWELL, began))) await frame();
  const isDue = () => awaitedTimers().some((timer) => timer.began >= began && timer.delay <= DEBOUNCE),
    before = changes;
  if (idleWaits >= IN_VAIN || !isDue()) return;
  while (isDue() && now() - began < 2 * DEBOUNCE) await pause(10);
  await frame();
  idleWaits = changes === before ? idleWaits + 1 : 0;
};

// Returns whether the pane moved. Some lists load more only when they are scrolled towards their end anew.
const advance = (pane, { side, at, screen, length }) => {
  const before = own(pane, at),
    scrollBy = (distance) => call(pane, "scrollBy", { [side]: distance, behavior: "instant" });
  if (!lengths.has(pane)) lengths.set(pane, own(pane, length));
  scrollBy(idleScreens < IDLE_SCREENS ? 0.9 * own(pane, screen) : own(pane, length));
  if (own(pane, at) === before && own(pane, length) > lengths.get(pane)) {
    lengths.set(pane, own(pane, length));
    scrollBy(-REWOUND_SCREENS * own(pane, screen));
  }
  return own(pane, at) !== before;
};

// A wide grid draws only the columns in view, so each screen of its rows is scrolled across and back.
const sweptRows = new Set();
const sweepGrids = async () => {
  for (const grid of call(document, "querySelectorAll", "[aria-colcount]")) {
    const columns = new Set([...grid.querySelectorAll("[aria-colindex]")].map((cell) => cell.ariaColIndex));
    if (columns.size >= grid.ariaColCount || sweptRows.has(hash(textIn(grid)))) continue;
    sweptRows.add(hash(textIn(grid)));
    const pane = [grid, ...grid.querySelectorAll("div")].find((node) => scrolls(node, ACROSS));
    if (!pane) continue;
    for (let began = now(); advance(pane, ACROSS); began = now()) await drawScreen(began).then(() => review());
    pane.scrollLeft = 0;
    await drawScreen(now());
  }
};

// Goes down a screen at a time, until the page asks for data. Says whether it moved, and whether that showed something new.
const scroll = async () => {
  const began = now(),
    asked = requests,
    result = { moved: false, is_new: false };
  for (const [pane, direction] of panes()) {
    while (idleScreens < IDLE_SCREENS + LAST_SCREENS) {
      await sweepGrids();
      const stepBegan = now();
      expectTimersAgain();
      if (!advance(pane, direction)) break;
      result.moved = true;
      idleScreens++;
      await drawScreen(stepBegan);
      if (requests !== asked || place(location) !== home.place) return result;
      result.is_new = review().is_new || result.is_new;
      if (now() - began > SCROLL_TIME) return result;
    }
  }
  return result;
};
