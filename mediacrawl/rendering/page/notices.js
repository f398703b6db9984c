// Finds what lies over a page and asks for consent, as cookie banners do. It is no content, and nothing in it is pressed.
const AGREES = anyOf(
  `accept agree allow consent got.it i.understand akzeptieren zustimmen einverstanden annehmen accepter j.accepte acept(ar|o)
   accett[ao] aceit(ar|o) accepteren akkoord acceptera godkänn godta hyväksy akceptuj[ę]? zgadzam souhlasím přijmout
   elfogad(om|ás)? принять принимаю согласен прийняти αποδοχή kabul`,
  "同意|接受|동의",
);
const CONSENT = /cookie|consent|priva|datenschutz|einwillig|куки|çerez|eväste|쿠키/i;
// Characters: more than a banner has, and less than a page that has its content.
const LONGEST_BANNER = 3000,
  SOME_CONTENT = 200;
const notices = new WeakSet();

// An application's own frame may be fixed to the screen too.
const isPagesFrame = (element) =>
  matches(element, `body, ${ROOTS}`) || Boolean(call(element, "querySelector", "main, article, nav"));
const namesAndWords = (root) =>
  [...walk(undefined, root)].map((node) => (node instanceof Element ? shapeOf(node) : node.data)).join(" ");

// Notes the notice that the element is a button of, if there is one.
const noteNotice = (element) => {
  if (!matches(element, BUTTONS) || isRealLink(element)) return;
  const label = labelOf(element);
  if (label.length > LONGEST_LABEL || !AGREES.test(label)) return;
  for (let above = element; above && !isPagesFrame(above); above = parentOf(above)) {
    const isBanner = getComputedStyle(above).position === "fixed" && textIn(above).length < LONGEST_BANNER;
    if ((isBanner || matches(above, DIALOGS)) && CONSENT.test(namesAndWords(above))) return notices.add(above);
  }
};

// Brings what the page would show within so many seconds. What then opens above its content is a notice, such as an offer.
const skipDelays = async (seconds) => {
  const before = overlays();
  if (!(await hurry(1000 * seconds))) return false;
  await frame();
  for (const overlay of overlays()) {
    const isLesser = longestText > Math.max(SOME_CONTENT, textIn(overlay).length);
    if (isLesser && !before.includes(overlay) && !isPagesFrame(overlay)) notices.add(overlay);
  }
  return true;
};

const asHiddenDialog = (copy) => {
  const dialog = Object.assign(inert.createElement("div"), { hidden: true, role: "dialog" });
  dialog.append(copy);
  return dialog;
};
