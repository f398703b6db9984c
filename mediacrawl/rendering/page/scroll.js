// Scrolls the page and its panes, and gathers what each screen shows.
// After so many screens with nothing new the page is scrolled to its end, and after a few more it is left.
const IDLE_SCREENS = 60,
  LAST_SCREENS = 3;
// Milliseconds: how long one call scrolls, and the longest timer that a screen waits for.
const SCROLL_TIME = 1000,
  DEBOUNCE = 500;
const LEAST_PANE_HEIGHT = 150;

let idleScreens = 0,
  idleWaits = 0;

// An application often scrolls panes of its own and not the document.
const panes = () => {
  const isPane = (node) =>
    node instanceof HTMLElement &&
    own(node, "clientHeight") >= LEAST_PANE_HEIGHT &&
    own(node, "scrollHeight") > own(node, "clientHeight") + 1 &&
    /auto|scroll/.test(getComputedStyle(node).overflowY);
  const inner = [
    ...walk((node) => dialogs.has(node) || ["pre", "textarea", "select", "svg"].includes(tagOf(node))),
  ].filter(isPane);
  return [...inner, own(document, "scrollingElement")].filter(Boolean);
};

// Lets the page draw a screen. Its timers are waited for as long as that has been of use.
const drawScreen = async (began) => {
  for (let frames = 0, before = -1; frames < 10 && (frames < 2 || steps !== before); frames++) {
    before = steps;
    await frame();
  }
  const isDue = () => awaitedTimers().some((timer) => timer.began >= began && timer.delay <= DEBOUNCE),
    before = changes;
  if (idleWaits >= IN_VAIN || !isDue()) return;
  while (isDue() && now() - began < 2 * DEBOUNCE) await pause(10);
  await frame();
  idleWaits = changes === before ? idleWaits + 1 : 0;
};

// Goes down a screen at a time, until the page asks for data. Says whether it moved, and whether that showed something new.
const scroll = async () => {
  const began = now(),
    asked = requests,
    result = { moved: false, is_new: false };
  for (const pane of panes()) {
    while (idleScreens < IDLE_SCREENS + LAST_SCREENS) {
      const before = own(pane, "scrollTop"),
        stepBegan = now();
      const top = idleScreens < IDLE_SCREENS ? 0.9 * own(pane, "clientHeight") : own(pane, "scrollHeight");
      expectTimersAgain();
      call(pane, "scrollBy", { top, behavior: "instant" });
      if (own(pane, "scrollTop") === before) break;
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
