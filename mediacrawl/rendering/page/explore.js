// Scrolls and presses, and gathers what each step shows.
// After so many screens with nothing new the page is scrolled to its end, and after a few more it is left.
const IDLE_SCREENS = 60,
  LAST_SCREENS = 3;
// Milliseconds: how long one call scrolls, and the longest timer that a screen waits for.
const SCROLL_TIME = 1000,
  DEBOUNCE = 500;
const LEAST_PANE_HEIGHT = 150;
// How many presses in a row may bring nothing: of buttons with one name, and of any that no rule names.
const IN_VAIN = 2,
  ALL_IN_VAIN = 6;
const PAGING = /\/(page|p|seite|pagina)[/-]?\d+\/?$/i;

const pressed = new WeakSet(),
  pressedInVain = new WeakSet(),
  failures = new Map();
let home = null,
  chosen = null,
  wasPressed = false,
  isGuarded = false,
  triedForm = false;
let idleScreens = 0,
  idleWaits = 0,
  idlePresses = 0,
  pageNumber = 1;

// The same for each page of one list.
const place = () =>
  [location.pathname, /^#[/!][^?]*/.exec(location.hash)?.[0] ?? ""]
    .map((path) => path.replace(PAGING, "").replace(/(^#!?)?\/?$/, ""))
    .join(" ");

// Gathers what the last step brought. A step that led to another page ends the exploration, and leaves a link.
const review = () => {
  home ??= { place: place(), address: location.href };
  const hasLeft = place() !== home.place;
  if (hasLeft) popups.push(location.href);
  const isNew = !hasLeft && gather(wasPressed);
  if (isNew) idleScreens = 0;
  if (wasPressed) {
    failures.set(chosen.name, isNew ? 0 : (failures.get(chosen.name) ?? 0) + 1);
    idlePresses = isNew ? 0 : idlePresses + 1;
    if (!isNew && changes === chosen.changes) pressedInVain.add(chosen.element);
  }
  const step = { is_new: isNew, has_left: hasLeft, tried_form: triedForm };
  wasPressed = triedForm = false;
  return step;
};

// An application often scrolls panes of its own and not the document.
const panes = () => {
  const isPane = (node) =>
    node instanceof HTMLElement &&
    own(node, "clientHeight") >= LEAST_PANE_HEIGHT &&
    own(node, "scrollHeight") > own(node, "clientHeight") + 1 &&
    /auto|scroll/.test(getComputedStyle(node).overflowY);
  const inner = [...walk((node) => ["pre", "textarea", "select", "svg"].includes(tagOf(node)))].filter(isPane);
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
      if (requests !== asked || place() !== home.place) return result;
      result.is_new = review().is_new || result.is_new;
      if (now() - began > SCROLL_TIME) return result;
    }
  }
  return result;
};

// Returns the kind and label of what `press` will press.
const choose = (rule) => {
  const isUntried = ({ element, kind, label, name }) =>
    !pressedInVain.has(element) &&
    (failures.get(name) ?? 0) < IN_VAIN &&
    (kind === "rule" || idlePresses < ALL_IN_VAIN) &&
    (kind !== "number" || Number(label) > pageNumber);
  const untried = controls(rule).filter(isUntried);
  // Each of several like buttons has its turn before one of them has a second.
  chosen = untried.find(({ element, kind }) => kind === untried[0].kind && !pressed.has(element)) ?? untried[0];
  return chosen ? { kind: chosen.kind, label: chosen.label.slice(0, LONGEST_LABEL) } : null;
};

const forbidForms = () => {
  const refuse = () => void (triedForm = true);
  isGuarded = true;
  addEventListener("submit", (event) => (event.preventDefault(), event.stopImmediatePropagation(), refuse()), true);
  HTMLFormElement.prototype.submit = HTMLFormElement.prototype.requestSubmit = refuse;
};

const press = () => {
  const { element, kind, label } = chosen,
    link = closest(element, 'a[href^="#"], a[href=""]');
  if (!isGuarded) forbidForms();
  if (kind === "number") pageNumber = Number(label);
  // Following "#" would take an application with routes back to its first page.
  link?.addEventListener("click", (event) => event.preventDefault(), { once: true });
  pressed.add(element);
  if (kind !== "rule") pressedLabels.add(label);
  chosen.changes = changes;
  wasPressed = true;
  expectTimersAgain();
  call(
    element,
    "dispatchEvent",
    new MouseEvent("click", { bubbles: true, cancelable: true, composed: true, view: window }),
  );
};

// A player that builds its stream by script may ask for it only once it is started.
const idlePlayers = () =>
  [...walk()].filter(
    (node) => node instanceof HTMLMediaElement && !node.played.length && !/^http/.test(node.currentSrc || node.src),
  );
const hasIdlePlayers = () => idlePlayers().length > 0;
const startPlayers = () => {
  for (const player of idlePlayers())
    Object.assign(player, { muted: true })
      .play()
      ?.catch(() => {});
};

// What the page showed at the last review.
const read = () => {
  const html = markup(),
    images = [...walk()].filter((node) => tagOf(node) === "img").map((image) => image.currentSrc);
  return { html, images, popups, address: home.address };
};

Object.defineProperty(window, "__mediacrawl", {
  value: { state, review, scroll, choose, press, hasIdlePlayers, startPlayers, read },
});
