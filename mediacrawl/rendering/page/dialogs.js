// Takes what a press has opened above the page, and puts it beside what was pressed.
const DIALOGS = "dialog[open], [role=dialog], [aria-modal=true]";
const LONGEST_CAPTION = 500;
const COUNTER = /^\s*\d+\s*(\/|\p{L}{2,3})\s*\d+\s*$/u;

const isShown = (element) => call(element, "checkVisibility", { visibilityProperty: true, opacityProperty: true });

// Dialogs by their role, and then whatever is fixed over the middle of the screen, outermost first.
const overlays = () => {
  const fixed = [];
  let above = call(document, "elementFromPoint", innerWidth / 2, innerHeight / 2);
  for (; above; above = own(above, "parentElement"))
    if (getComputedStyle(above).position === "fixed" && !matches(above, "html, body")) fixed.unshift(above);
  return [...call(document, "querySelectorAll", DIALOGS), ...fixed].filter(isShown);
};

// Without its buttons, and without the neighbours that a lightbox holds ready beside the screen.
const shownCopy = (node) => {
  if (isText(node)) return COUNTER.test(node.data) ? "" : node.data;
  if (!(node instanceof Element) || matches(node, `script, style, svg, [role=toolbar], ${VIEWER_CONTROLS}`)) return "";
  if (matches(node, "button, [role=button], [class*=close i]") && !thumbnailOf(node)) return "";
  const { left, right, width } = call(node, "getBoundingClientRect");
  if (tagOf(node) === "img" && (left >= innerWidth || (width && right <= 0))) return "";
  if (getComputedStyle(node).display === "none" && !closest(node, "video, audio, picture")) return "";
  const copy = inert.importNode(node, false);
  for (const name of ["role", "class", "id", "style", "aria-hidden"]) call(copy, "removeAttribute", name);
  call(copy, "append", ...[...childrenOf(node)].map(shownCopy));
  return copy;
};

// One picture with a few words becomes a figure.
const contentOfDialog = (dialog) => {
  const content = inert.createElement("div");
  content.append(...[...childrenOf(dialog)].map(shownCopy));
  const pictures = [...content.querySelectorAll("img[src]")],
    known = pictures.filter((picture) => seen.has(hash(pictureOf(picture, "img"))));
  // The thumbnail stands in while its original loads.
  if (known.length < pictures.length) for (const picture of known) picture.remove();
  const media = content.querySelectorAll("img[src], video, audio, iframe");
  if (media.length !== 1 || content.querySelector("figcaption") || textIn(content).length > LONGEST_CAPTION)
    return content;
  const figure = inert.createElement("figure"),
    caption = inert.createElement("figcaption");
  figure.append(media[0].closest("picture") ?? media[0], caption);
  caption.append(content);
  return figure;
};

// Returns the content of the dialog that has opened, if one has. `before` are the overlays that were there already.
const takeDialog = (before) => {
  for (const dialog of overlays().filter((each) => dialogs.has(each) || !before.includes(each))) {
    const content = contentOfDialog(dialog);
    if (!textIn(content) && !content.querySelector(SHOWN_MEDIA_SELECTOR)) continue;
    dialogs.add(dialog);
    return { dialog, content };
  }
  return null;
};

const closerIn = (root) =>
  [...walk(undefined, root)].find((node) => {
    if (!(node instanceof Element) || node === root || isRealLink(node) || !answersPress(node)) return false;
    const words = `${labelOf(node)} ${attribute(node, "aria-label")} ${attribute(node, "class")}`;
    const isCloser = [labelOf(node), words].some((each) => GOES_BACK.test(each)) && !/prev|first|last/i.test(words);
    return isCloser && labelOf(node).length <= LONGEST_LABEL && isPressable(node);
  });

const closeDialog = (dialog) => {
  if (dialog instanceof HTMLDialogElement) return dialog.close();
  const closer = closerIn(dialog),
    escape = { key: "Escape", code: "Escape", keyCode: 27, which: 27, bubbles: true };
  if (closer) return click(closer);
  for (const type of ["keydown", "keyup"]) call(dialog, "dispatchEvent", new KeyboardEvent(type, escape));
};

// A dialog's content follows what opened it, or that one's paragraph or row.
const placeDialogs = (root) => {
  const places = new Map([...piecesOf(gathered)].map((piece) => [piece.part, piece.copy]));
  for (const part of parts.values()) {
    if (!part.content) continue;
    const opener = places.get(part),
      thumbnail = opener && picturesIn(opener)[0];
    if (thumbnail && part.original) thumbnail.setAttribute("data-full", part.original);
    if (!opener) (root.querySelector("main") ?? root.querySelector("body")).append(part.content);
    else if (opener.closest("table")) lastDialogAfter(opener.closest("table")).after(part.content);
    else lastDialogAfter(opener.closest("p, h1, h2, h3, h4, figure") ?? opener).after(part.content);
    dialogs.add(part.content);
  }
};
const lastDialogAfter = (element) =>
  dialogs.has(element.nextSibling) ? lastDialogAfter(element.nextSibling) : element;
