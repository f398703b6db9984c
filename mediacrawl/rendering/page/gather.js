// Gathers what the page shows from one step to the next. What a virtual list or a pager takes away stays in its place.
//
// A snapshot is a tree of pieces. Each has a `key` for all its content, and `words` for that without the pictures.
const WITHOUT_CONTENT = new Set(["head", "script", "style", "svg", "template"]);
const ITEMS = new Set(["figure", "li", "tr", "a"]);
const DECKS = "[class*=slide i], [class*=carousel i], [aria-roledescription]";
// So many siblings of one shape are a list.
const LIST = 3;
// Characters: less than a line, and more than an item of a list.
const SHORT = 40,
  LONG = 1000;
const OFFSET = /(?:translate(?:Y\(|(?:3d)?\([^,]+,)|^(?!.*(?:left|translate))(?:.*[;\s])?top:)\s*(-?[\d.]+)px/,
  PARKED = -9000;
const seen = new Set(),
  pressedLabels = new Set();
// Panels that a tab or a fold would show, and the dialogs that presses have opened, which are read apart from the page.
const unfolded = new WeakSet(),
  dialogs = new WeakSet();
let gathered = null,
  changes = 0,
  gatheredAt = -1;

// Elements whose words change many times between two steps, as those of a counter do. Only their last state is kept.
const animated = new WeakSet(),
  rewrites = new Map();
const FRAMES = 8;
let animatedAt = -Infinity;

const observer = new MutationObserver((records) => {
  changes++;
  const targets = records
    .filter(({ type }) => type !== "attributes")
    .map(({ target }) => (isText(target) ? target.parentNode : target));
  for (const element of new Set(targets)) {
    if (!element || own(element, "firstElementChild")) continue;
    if (countIn(rewrites, element).get(element) >= FRAMES) animated.add(element);
    animatedAt = now();
  }
});
const observe = (root) =>
  observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });

// A hash of 53 bits, which is 0 for no content.
const hash = (text) => {
  let low = 1,
    high = 2;
  for (let n = 0; n < text.length; n++) {
    low = Math.imul(low ^ text.charCodeAt(n), 2654435761);
    high = Math.imul(high ^ text.charCodeAt(n) ^ (low >>> 15), 1597334677);
  }
  return text ? (high >>> 11) * 2 ** 32 + (low >>> 0) : 0;
};

const pictureOf = (element, tag) => {
  if (!SHOWN_MEDIA.has(tag) && tag !== "source") return /url\([^)]+/.exec(attribute(element, "style"))?.[0] ?? "";
  const address = attribute(element, "data-src") || attribute(element, "src") || attribute(element, "srcset");
  return address.startsWith("data:") ? "" : address;
};
const leadsSomewhere = (href) => !/^\s*($|#($|[^/!])|#!$|javascript:)/i.test(href);
const isHidden = (element) => own(element, "hidden") === true || own(element, "style")?.display === "none";
const shapeOf = (element) =>
  `${tagOf(element)} ${withoutDigits(attribute(element, "id"))} ${attribute(element, "class").trim().split(/\s/, 1)}`;

// A deck or a carousel shows one of its slides at a time.
const isWaitingSlide = (element) =>
  isHidden(element) &&
  closest(element, DECKS) &&
  [...(own(element, "parentElement")?.children ?? [])].some(
    (other) => tagOf(other) === tagOf(element) && !isHidden(other),
  ) &&
  matches(element, `section, li, figure, [aria-hidden=true], ${DECKS}`);

// Some virtual lists use their rows again, move them into place, and park the spare ones far above.
const inShownOrder = (kids) => {
  const full = kids.filter((kid) => kid.key);
  if (full.length < LIST || !full.every((kid) => Number.isFinite(kid.offset))) return kids;
  return [
    ...kids.filter((kid) => !kid.key),
    ...full.filter((kid) => kid.offset > PARKED).sort((a, b) => a.offset - b.offset),
  ];
};

const snapshot = (node) => {
  const copy = copyOf(node);
  const piece = { node, copy, tag: tagOf(node), kids: [], shape: "", size: 0, key: 0, words: 0, leaf: 0 };
  if (isText(node)) {
    const text = PLACEHOLDER.test(node.data) ? "" : node.data.trim();
    piece.size = text.length;
    piece.key = piece.words = piece.leaf = hash(text);
  }
  if (!(node instanceof Element)) return piece;
  const inner = shadowOf(node) ?? writtenBody(node)?.ownerDocument;
  if (inner) observe(inner);
  if (dialogs.has(node) || matches(node, VIEWER_CONTROLS)) return piece;
  for (const child of childrenOf(node)) if (!isLeftOut(child)) piece.kids.push(snapshot(child));
  piece.part = partsByElement.get(node);
  if (matches(node, "input[type=password]") && !isVisible(node)) copy.hidden = true;
  if (unfolded.has(node) || isWaitingSlide(node)) {
    for (const name of ["hidden", "aria-hidden"]) call(copy, "removeAttribute", name);
    own(copy, "style")?.removeProperty("display");
  }
  if (WITHOUT_CONTENT.has(piece.tag) || notices.has(node) || (piece.tag !== "body" && isHidden(copy))) return piece;
  const href = piece.tag === "a" && leadsSomewhere(attribute(node, "href")) ? attribute(node, "href") : "";
  piece.kids = inShownOrder(piece.kids);
  const address = href + pictureOf(node, piece.tag),
    full = piece.kids.filter((kid) => kid.key);
  piece.shape = shapeOf(node);
  piece.leaf = hash(address);
  piece.offset = Number(OFFSET.exec(attribute(node, "style"))?.[1]);
  piece.isNumber = Boolean(href) && /^\s*\d+\s*$/.test(own(node, "textContent"));
  piece.size = full.reduce((sum, kid) => sum + kid.size, 0);
  if (piece.size) noteDisplay(node);
  piece.key = hash(address + full.map((kid) => kid.key));
  piece.words = hash(href + full.map((kid) => kid.words).filter(Boolean));
  piece.isAnimated = animated.has(node) || piece.kids.some((kid) => kid.isAnimated);
  piece.holdsList = full.some((kid) => kid.holdsList) || (full.length >= LIST && isList(full));
  return piece;
};
const isList = (pieces) =>
  [...groupBy(pieces, (piece) => piece.shape)].some(([shape, like]) => shape && like.length >= LIST);

// The pieces of text, the links and the pictures that it showed when it was last seen.
const leavesOf = (piece, leaves = []) => {
  if (piece.leaf) leaves.push(piece);
  for (const kid of piece.kids) if (kid.key && !kid.isGone) leavesOf(kid, leaves);
  return leaves;
};
const textOf = (piece) =>
  leavesOf(piece)
    .map((leaf) => (isText(leaf.copy) ? leaf.copy.data : ""))
    .join("");
const wasControl = (piece) => piece.size < SHORT && pressedLabels.has(textOf(piece).trim());
const hasAddress = (piece) => leavesOf(piece).some((leaf) => !isText(leaf.copy));

const withoutDots = (text) => text.trim().replace(/(…|\.\.\.)$/, "");
// Whether all that it had is still there, though a teaser may now be whole and a button may say something else.
const grewInto = (old, fresh) => {
  const leaves = new Set(leavesOf(fresh).map((piece) => piece.leaf));
  const isTeaser = ({ copy }) =>
    isText(copy) && withoutDots(copy.data) !== copy.data.trim() && textOf(fresh).includes(withoutDots(copy.data));
  const isKept = (piece) =>
    (!piece.leaf || leaves.has(piece.leaf) || isTeaser(piece)) &&
    piece.kids.every((kid) => !kid.key || kid.isGone || wasControl(kid) || isKept(kid));
  return isKept(old);
};
const isContainer = (piece) =>
  !ITEMS.has(piece.tag) &&
  piece.kids.some((kid) => kid.key && kid.tag) &&
  2 * piece.kids.reduce((sum, kid) => sum + (kid.tag ? 0 : kid.size), 0) <= piece.size;

// Which old sibling each fresh one continues, if any.
const pairUp = (olds, freshes, wasPressed) => {
  const pairs = new Map(),
    taken = new Set();
  const pair = (fresh, old) => old && (pairs.set(fresh, old), taken.add(old));
  const left = () => [
    olds.filter((old) => old.key && !taken.has(old)),
    freshes.filter((fresh) => fresh.key && !pairs.has(fresh)),
  ];
  const [allOld, allFresh] = left(),
    [oldByKey, freshByKey] = [allOld, allFresh].map((some) => groupBy(some, (piece) => piece.key));
  const isRepeated = ({ key }) => oldByKey.get(key)?.length > 1 || freshByKey.get(key)?.length > 1;
  for (const fresh of allFresh) if (!isRepeated(fresh)) pair(fresh, oldByKey.get(fresh.key)?.[0]);
  // A line that a list has several times is known by its neighbour.
  const indexes = new Map(allOld.map((old, n) => [old, n]));
  for (const step of [1, -1]) {
    let at;
    for (const fresh of step > 0 ? allFresh : [...allFresh].reverse()) {
      const old = allOld[at + step];
      if (!pairs.has(fresh) && old?.key === fresh.key && !taken.has(old)) pair(fresh, old);
      at = indexes.get(pairs.get(fresh));
    }
  }
  // Once the list has moved on, the other such lines are new.
  const nodes = new Set(allOld.map((old) => old.node)),
    hasMoved = allFresh.some((fresh) => !oldByKey.has(fresh.key)) && allOld.some((old) => !freshByKey.has(old.key));
  for (const by of ["key", "words"]) {
    const [someOld, someFresh] = left(),
      waiting = groupBy(someOld.reverse(), (old) => old[by]);
    for (const fresh of someFresh) {
      const alike = (fresh[by] && waiting.get(fresh[by])) || [],
        isAnother = hasMoved && fresh.tag && isRepeated(fresh) && !nodes.has(fresh.node);
      if (!isAnother) pair(fresh, alike.pop());
    }
  }
  // Of the rest, those are alike that have the same shape and follow the same unchanged sibling.
  const places = new Map(),
    numbers = new Map(olds.map((old, n) => [old, n]));
  let last = -1;
  for (const old of olds) taken.has(old) ? (last = numbers.get(old)) : places.set(old, `${last} ${old.shape}`);
  last = -1;
  for (const fresh of freshes)
    pairs.has(fresh) ? (last = numbers.get(pairs.get(fresh))) : places.set(fresh, `${last} ${fresh.shape}`);
  const [someOld, someFresh] = left(),
    shown = someOld.filter((old) => !old.isGone);
  const byNode = new Map(shown.map((old) => [old.node, old]));
  const [oldAlike, freshAlike] = [shown, someFresh].map((some) => groupBy(some, (piece) => places.get(piece)));
  for (const fresh of someFresh) {
    const same = byNode.get(fresh.node),
      alike = oldAlike.get(places.get(fresh)) ?? [];
    const rivals = Math.max(alike.length, freshAlike.get(places.get(fresh)).length);
    const old = same ?? (rivals === 1 ? alike[0] : null);
    if (!old || taken.has(old) || isText(old.copy) !== isText(fresh.copy)) continue;
    const isOneOfItsKind = rivals === 1 && (alike.length === 1 || old.holdsList);
    const isFrame = isOneOfItsKind || (old.holdsList && (rivals < LIST || old.size > LONG));
    const isCounter = () =>
      !wasPressed &&
      rivals === 1 &&
      alike.length === 1 &&
      old.size < SHORT &&
      !hasAddress(old) &&
      withoutDigits(textOf(old)) === withoutDigits(textOf(fresh));
    if (isText(old.copy) ? fresh.copy.data.includes(withoutDots(old.copy.data)) : grewInto(old, fresh))
      pair(fresh, old);
    else if (fresh.tag === "body" || (same && fresh.isAnimated && !wasPressed) || (isFrame && isContainer(old)))
      pair(fresh, old);
    else if (isCounter() || (same && fresh.tag && attribute(fresh.node, "role") === "status")) taken.add(old);
  }
  return [pairs, taken];
};

const isWorthKeeping = (old) =>
  old.isGone ||
  (old.key && (old.size >= SHORT || hasAddress(old) || !(wasControl(old) || /^\P{L}{0,3}$/u.test(textOf(old).trim()))));

const merge = (old, fresh, wasPressed) => {
  if ((old.key === fresh.key && !old.holdsGone) || (animated.has(fresh.node) && !wasPressed)) return fresh;
  const [pairs, taken] = pairUp(old.kids, fresh.kids, wasPressed),
    kids = [],
    goneAfter = new Map();
  const continued = new Set(pairs.values());
  let gone = kids;
  for (const kid of old.kids) {
    if (continued.has(kid)) goneAfter.set(kid, (gone = []));
    else if (!taken.has(kid) && isWorthKeeping(kid)) gone.push(Object.assign(kid, { isGone: true }));
  }
  const earlier = new Set(old.kids.filter((kid) => kid.isGone).map((kid) => kid.node));
  for (const kid of fresh.kids) {
    // A panel that is hidden now has been kept as it was shown.
    if (!kid.key && earlier.has(kid.node)) continue;
    kids.push(pairs.has(kid) ? merge(pairs.get(kid), kid, wasPressed) : kid);
    for (const each of goneAfter.get(pairs.get(kid)) ?? []) kids.push(each);
  }
  return Object.assign(fresh, { kids, holdsGone: kids.some((kid) => kid.isGone || kid.holdsGone) });
};

const look = () => snapshot(own(document, "documentElement"));
const newsIn = (fresh) => leavesOf(fresh).filter((piece) => !seen.has(piece.leaf) && !piece.isNumber);
// More than a label, or a calendar's linked days.
const isMuch = (news) =>
  new Set(news.map((piece) => piece.leaf)).size >= LIST ||
  news.some((piece) => !isText(piece.copy)) ||
  news.reduce((sum, piece) => sum + piece.size, 0) >= SHORT;

// Returns whether the page shows something new. With `onlyNews`, it is not gathered otherwise.
// Within the element `near`, a word is enough.
const gather = (wasPressed, onlyNews = false, near = null) => {
  if (gatheredAt === changes) return false;
  observe(document);
  gatheredAt = changes;
  rewrites.clear();
  const fresh = look(),
    news = newsIn(fresh);
  const isNew = isMuch(news) || news.some((piece) => near && call(near, "contains", piece.node));
  if (onlyNews && !isNew) return false;
  for (const piece of news) seen.add(piece.leaf);
  gathered = gathered ? merge(gathered, fresh, wasPressed) : fresh;
  return isNew;
};

// Milliseconds without a change after which an animation has ended, and the longest that it is waited for.
const STILL = 250,
  LONGEST_ANIMATION = 4000;
const finishAnimations = async () => {
  const began = now();
  while (now() - animatedAt < STILL && now() - began < LONGEST_ANIMATION) await pause(STILL / 5);
  if ([...rewrites.keys()].some((element) => animated.has(element))) gather(false);
};

function* piecesOf(piece) {
  yield piece;
  for (const kid of piece.kids) yield* piecesOf(kid);
}

const assemble = (piece) => {
  for (const kid of piece.kids) {
    call(piece.copy, "appendChild", assemble(kid));
    if (kid.isGone) call(piece.copy, "append", "\n");
  }
  return notices.has(piece.node) ? asHiddenDialog(piece.copy) : piece.copy;
};

// All that was gathered, as one document in UTF-8.
const markup = () => {
  applyDisplays();
  addFormulas();
  const root = assemble(gathered);
  placeDialogs(root);
  tabulateGrids(root);
  listDiagrams(root);
  tidySwagger(root);
  // A link's query is sent in the encoding of its page.
  if (own(document, "characterSet") !== "UTF-8")
    for (const element of root.querySelectorAll('[href*="?"], [src*="?"]')) {
      const name = element.hasAttribute("href") ? "href" : "src",
        link = call(document, "createElement", "a");
      link.href = attribute(element, name);
      if (/[^\0-\x7f]/.test(attribute(link, "href"))) element.setAttribute(name, link.href);
    }
  for (const meta of root.querySelectorAll("meta[charset], meta[http-equiv=content-type i]")) meta.remove();
  // Under Trusted Types no markup may be parsed.
  const meta = inert.createElement("meta");
  meta.setAttribute("charset", "utf-8");
  root.querySelector("head")?.prepend(meta);
  // Some routers write an anchor as "#/guide?id=heading".
  for (const link of root.querySelectorAll('a[href*="?id="]')) {
    const [route, id] = link.getAttribute("href").split("?id=");
    if (route !== (location.hash.split("?")[0] || "#/")) continue;
    const names = [id, new URLSearchParams(`id=${id}`).get("id")];
    if (names.some((name) => /^h\d$/.test(call(document, "getElementById", name)?.localName)))
      link.setAttribute("href", `#${id}`);
  }
  return "<!doctype html>" + root.outerHTML;
};
