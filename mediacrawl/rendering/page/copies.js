// Copies a page's nodes so that their markup says what the browser shows. The reader gets no linked sheet and no state.
const WORD_HOLDERS = /^(span|a|b|i|em|strong|small|label|time|cite)$|-/;
// In characters.
const LONGEST_MESSAGE = 300;

// The `display` of each element when it was first seen shown, and "none" until then.
const displays = new WeakMap(),
  struck = new WeakSet();

const isCell = (node) => Boolean(node) && ["td", "th"].includes(tagOf(node));
// A script can put any element into a table, but parsing the copy's markup would move it out again.
const tagInTable = (element) => {
  const isInRow = own(element, "parentElement") instanceof HTMLTableRowElement;
  if (isCell(own(element, "firstElementChild"))) return !isInRow && tagOf(element) !== "tr" && "tr";
  return isInRow && tagOf(element).includes("-") && "td";
};

const isInline = (element) => getComputedStyle(element).display.startsWith("inline");
// To animate a text, scripts put each of its lines, words or letters into an element of its own.
const isSplitText = (element) =>
  tagOf(element) === "div" &&
  closest(element, "p, h1, h2, h3, h4, h5, h6") &&
  isVisible(element) &&
  (isInline(element) || /line/i.test(attribute(element, "class")));

const copyOf = (node) => {
  if (node instanceof HTMLSlotElement) return inert.createDocumentFragment();
  const tag =
    node instanceof Element &&
    (writtenBody(node)?.hasChildNodes() ? "div" : isSplitText(node) ? "span" : tagInTable(node));
  const copy = tag ? inert.createElement(tag) : inert.importNode(node, false);
  if (tag === "span" && !isInline(node)) copy.append(" ");
  if (node instanceof HTMLInputElement) {
    copy.defaultChecked = node.checked;
    if (["text", "number"].includes(node.type) && node.value) copy.defaultValue = node.value;
  }
  return copy;
};

// A sheet of a shadow root or a frame is left out too, since it would apply to the whole copy.
const isLeftOut = (node) =>
  tagOf(node) === "noscript" ||
  (node instanceof Element && matches(node, CLONES)) ||
  (tagOf(node) === "style" && call(node, "getRootNode") !== document);

// For an element that has words and does not hide itself. If a press has shown it, it is a panel.
const noteDisplay = (element) => {
  const before = displays.get(element);
  if (before && before !== "none") return;
  const { display, float, textDecorationLine } = getComputedStyle(element);
  if (textDecorationLine.includes("line-through")) struck.add(element);
  // A drop cap floats, and is part of its word.
  displays.set(element, display === "block" && float !== "none" ? "inline" : display);
  if (before && isGuarded && display !== "none") unfolded.add(element);
};

// What was never shown is hidden if it is a message for another case, or a copy for small screens. Like elements with
// different words are answers, panels or slides. They are kept, and all open if one of them has opened.
const applyDisplays = () => {
  const pieces = [...piecesOf(gathered)].filter(({ copy, size }) => size && copy instanceof HTMLElement),
    counts = leavesOf(gathered).reduce((counts, { leaf }) => countIn(counts, leaf), new Map());
  const ownSize = (piece) => leavesOf(piece).reduce((sum, { leaf, size }) => sum + size * (counts.get(leaf) < 2), 0);
  for (const like of groupBy(pieces, ({ node }) => groupOf(node)).values()) {
    const isSeries = like.some((piece) => piece.words !== like[0].words),
      isOpen = like.some(({ node }) => unfolded.has(node));
    for (const piece of like) {
      const display = displays.get(piece.node),
        style = own(piece.copy, "style");
      if (struck.has(piece.node)) style.textDecoration = "line-through";
      if (isOpen) style.display = "revert";
      else if (display === "none" && !isSeries && ownSize(piece) < LONGEST_MESSAGE) style.display = "none";
      if (WORD_HOLDERS.test(piece.tag) && /^(block|flex|grid)$/.test(display) && !closest(piece.node, "pre"))
        style.display = "block";
    }
  }
};
