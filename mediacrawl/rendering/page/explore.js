// Chooses what to press next, and says what came of it.
// How many presses in a row may bring nothing: of buttons with one name, and of any that no rule names.
const IN_VAIN = 2,
  ALL_IN_VAIN = 6;
// So many of a group's parts are pressed before any more of the list is loaded. If all do nothing, the rest are left.
const SAMPLES = 3;
const PAGING = /\/(page|p|seite|pagina)[/-]?\d+\/?$/i;

const pressed = new WeakSet(),
  pressedInVain = new WeakSet(),
  failures = new Map();
// For each group of parts: how many were pressed, and whether any led to something.
const tallies = new Map();
let home = null,
  chosen = null,
  // What the last press put in the page's place, or above it.
  detour = null;
let idlePresses = 0,
  pageNumber = 1,
  // A list starts over when its view is restored. Getting back to where it was takes `replays` presses.
  listPresses = 0,
  replays = 0;

const routeOf = (address) => /^#[/!].*/.exec(address.hash)?.[0] ?? "";
// The same for each page of one list.
const place = (address) =>
  [address.pathname, routeOf(address).split("?")[0]]
    .map((path) => path.replace(PAGING, "").replace(/(^#!?)?\/?$/, ""))
    .join(" ");
const tallyOf = (group) => tallies.get(group) ?? tallies.set(group, { presses: 0, isOfUse: false }).get(group);
const isWorthPressing = (part) => tallyOf(part.group).isOfUse || tallyOf(part.group).presses < SAMPLES;

// Gathers what the last step brought. A page that has left for another ends the exploration, and leaves a link.
const review = (wasDenied) => {
  const attempt = pressing,
    step = { has_left: home !== null && place(location) !== home.place };
  home ??= { place: place(location), address: location.href };
  pressing = null;
  if (step.has_left) popups.push(location.href);
  else if (attempt) Object.assign(step, reviewPress(attempt, wasDenied));
  else step.is_new = (survey(), gather(false));
  if (step.is_new) idleScreens = 0;
  return step;
};

const reviewPress = (attempt, wasDenied) => {
  const { kind, element } = chosen,
    part = chosen.part ?? partsByElement.get(element),
    opened = takeDialog(attempt.overlays);
  const step = { tried_form: attempt.triedForm, address: attempt.address ?? popups.splice(attempt.popups)[0] };
  // A fold that has opened where it stands only notes that in the fragment.
  const hasUnfolded = kind === "fold" && element.isConnected && attribute(element, "aria-expanded") === "true";
  if (hasUnfolded && step.address?.startsWith(location.href.split("#")[0] + "#")) step.address = undefined;
  if (opened) {
    Object.assign(step, keepDialog(opened.content, part));
    detour = { dialog: opened.dialog };
  } else if (step.address || own(document, "documentElement").lang !== attempt.language) {
    const news = changes === attempt.changes ? [] : newsIn(look());
    if (news.length || !element.isConnected) detour = { leaves: new Set(news.map((piece) => piece.leaf)) };
  } else if (!(wasDenied && kind === "button")) {
    survey();
    step.is_new = gather(true, attempt.mayLeadOn, attempt.near);
    // It has put its details in the place of the list.
    if (kind === "item" && step.is_new && !waitingIn(part.group).some(isAtHand) && waitingIn(part.group).length)
      detour = { closer: closerIn(own(document, "body")) };
  }
  chosen.part ? notePart(step) : noteControl(step, attempt);
  return Object.assign(step, { has_detour: detour !== null });
};

// One with fields to fill in is a form, and no content.
const keepDialog = (content, part) => {
  if (content.querySelector("textarea, input:not([type=hidden], [type=range], [type=checkbox], [readonly])"))
    return { tried_form: Boolean(content.querySelector("input[type=password]")) };
  const pictures = content.querySelectorAll("img[src]"),
    original =
      pictures.length === 1 ? new URL(attribute(pictures[0], "src"), own(document, "baseURI")).href : undefined;
  const isNew = !seen.has(hash(contentOf(content))) && (textIn(content) !== "" || original !== part?.thumbnail);
  seen.add(hash(contentOf(content)));
  if (isNew) Object.assign(part ?? parts.set(chosen.name, { isDone: true }).get(chosen.name), { content, original });
  return { is_new: isNew, address: undefined, original, has_words: textIn(content) !== "" };
};

const notePart = (step) => {
  const tally = tallyOf(chosen.part.group);
  tally.presses++;
  tally.isOfUse ||= Boolean(step.is_new || step.address);
  // It has another name once it has unfolded.
  (partsByElement.get(chosen.element) ?? chosen.part).isDone = true;
  // A tab may have lists of its own.
  if (step.is_new && ["tab", "option", "button"].includes(chosen.kind)) {
    failures.clear();
    idlePresses = listPresses = 0;
    pageNumber = 1;
  }
};

const noteControl = (step, attempt) => {
  const hasChanged = changes !== attempt.changes;
  if (detour || step.address) return failures.set(chosen.name, IN_VAIN);
  if (!step.is_new && hasChanged && replays > 0) return replays--;
  failures.set(chosen.name, step.is_new ? 0 : (failures.get(chosen.name) ?? 0) + 1);
  idlePresses = step.is_new ? 0 : idlePresses + 1;
  listPresses += step.is_new;
  if (!step.is_new && !hasChanged) pressedInVain.add(chosen.element);
};

const endDetour = () => {
  pressing = { mayLeadOn: false };
  expectTimersAgain();
  if (detour.dialog) return closeDialog(detour.dialog);
  detour.closer ? click(detour.closer) : restoreView();
  replays = listPresses;
  pageNumber = 1;
};

// Whether the page shows its own content again.
const isBack = () => {
  const { leaves } = detour;
  detour = pressing = null;
  const left = new Set(
    leaves?.size
      ? newsIn(look())
          .map((piece) => piece.leaf)
          .filter((leaf) => leaves.has(leaf))
      : [],
  );
  return left.size <= (leaves?.size ?? 0) / 2;
};

const waitingIn = (group) => waitingParts().filter((part) => part.group === group);

const nextControl = (rule) => {
  const isUntried = ({ element, kind, label, name }) =>
    !pressedInVain.has(element) &&
    (failures.get(name) ?? 0) < IN_VAIN &&
    (kind === "rule" || idlePresses < ALL_IN_VAIN) &&
    (kind !== "number" || Number(label) > pageNumber);
  const all = controls(rule, pageNumber).filter(({ element, kind }) => {
    const part = partsByElement.get(element);
    // A part may stand where a list's button would.
    const isPart = kind === "guess" && ["tab", "fold", "item"].includes(part?.kind);
    if (part && !isPart) part.isDone = true;
    return !isPart;
  });
  const untried = all.filter(isUntried);
  // Each of several like buttons has its turn before one of them has a second.
  return untried.find(({ element, kind }) => kind === untried[0].kind && !pressed.has(element)) ?? untried[0];
};

// Returns what `press` will press. Items and folds come before a pager, which would take them away.
const choose = ({ rule, with_lists: withLists, with_parts: withParts }) => {
  survey();
  const control = withLists ? nextControl(rule) : null,
    ready = withParts ? waitingParts().filter((part) => isAtHand(part) && isWorthPressing(part)) : [];
  const inList = ready.filter((part) => !part.isMargin && ["item", "fold"].includes(part.kind));
  let part = inList.find((each) => each.kind === "item" && tallyOf(each.group).presses < SAMPLES);
  // The last of a list is the likeliest to differ from the first.
  if (part && tallyOf(part.group).presses === SAMPLES - 1) part = inList.findLast((each) => each.group === part.group);
  if (!["rule", "more"].includes(control?.kind)) part ??= inList[0];
  if (!control) part ??= ready.find((each) => each.kind === "tab") ?? ready.find((each) => !each.isMargin) ?? ready[0];
  chosen = part ? { ...part, part } : control;
  if (!chosen) return null;
  const form = pagedForm(chosen);
  return {
    kind: chosen.kind,
    label: chosen.label.slice(0, LONGEST_LABEL),
    part: part && described(part),
    posts_to: form && actionOf(form).href,
  };
};

const described = ({ name, group, label, thumbnail, clues, isMargin }) => ({
  name,
  group,
  label: label.slice(0, LONG),
  thumbnail,
  clues,
  is_margin: isMargin,
});

const press = () => {
  const { element, kind, label, part } = chosen;
  guard();
  lengths.clear();
  if (kind === "number") pageNumber = Number(label);
  if (kind === "next") pageNumber++;
  pressed.add(element);
  if (part) part.isDone = true;
  if (kind !== "rule" && (!part || MORE.test(label))) pressedLabels.add(label);
  pressing = {
    changes,
    overlays: overlays(),
    popups: popups.length,
    language: own(document, "documentElement").lang,
    form: pagedForm(chosen),
    mayLeadOn: ["item", "option", "button"].includes(kind),
    near: kind === "item" ? own(element, "parentElement") : ["tab", "fold"].includes(kind) ? document : null,
  };
  expectTimersAgain();
  // A list's one listener may ask what was hit.
  const picture = part && thumbnailOf(element);
  click(picture && [null, closest(element, PRESSABLE)].includes(closest(picture, PRESSABLE)) ? picture : element);
};

// The parts that are yet to be pressed, of the groups that have led to something or have not been tried.
const unpressed = () =>
  waitingParts()
    .filter(
      (part) => tallyOf(part.group).isOfUse || (isAtHand(part) && isWorthPressing(part) && part.kind !== "button"),
    )
    .map(described);
const setAside = (names) => {
  for (const name of names) parts.set(name, Object.assign(parts.get(name) ?? {}, { isDone: true }));
};

// What the page showed at the last review.
const read = () => {
  const images = [...walk()].filter((node) => tagOf(node) === "img").map((image) => image.currentSrc);
  return { html: markup(), images, popups, address: home.address };
};

Object.defineProperty(window, "__mediacrawl", {
  value: {
    state,
    skipDelays,
    review,
    scroll,
    choose,
    press,
    endDetour,
    finishAnimations,
    isBack,
    unpressed,
    setAside,
    hasIdlePlayers,
    startPlayers,
    attachStreams,
    read,
  },
});
