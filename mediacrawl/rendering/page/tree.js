// A page's scripts may give these names to things of their own.
const { Blob, Element, Event, Map, MouseEvent, navigation, Promise, Set, Text, URL } = window;

// Reads a page's nodes safely: a form's fields hide its properties of the same name, and so do a document's pictures.
const own = (node, name) => Reflect.get(Object.getPrototypeOf(node), name, node);
const call = (node, name, ...given) => own(node, name).apply(node, given);
const tagOf = (node) => own(node, "localName") ?? "";
const attribute = (element, name) => call(element, "getAttribute", name) ?? "";
const matches = (element, selector) => call(element, "matches", selector);
const closest = (element, selector) => call(element, "closest", selector);
const parentOf = (node) => own(node, "parentElement") ?? own(node, "parentNode")?.host;
const isText = (node) => node instanceof Text;
const isVisible = (element) => call(element, "checkVisibility", { visibilityProperty: true });

// Puts `wrapper(original, receiver, arguments)` in a method's place.
const wrap = (holder, names, wrapper) => {
  for (const name of names.split(" ")) if (holder?.[name]) holder[name] = new Proxy(holder[name], { apply: wrapper });
};

// A closed shadow root can be had only as it is made.
const shadows = new WeakMap();
wrap(Element.prototype, "attachShadow", (original, host, given) =>
  shadows.set(host, Reflect.apply(original, host, given)).get(host),
);
const shadowOf = (node) => own(node, "shadowRoot") ?? shadows.get(node);

// The copies belong to a document without a window, where nothing loads or runs.
const inert = document.implementation.createHTMLDocument();
const parsed = (markup) => {
  const template = inert.createElement("template");
  template.innerHTML = markup;
  return template.content;
};

// The body of a frame that a script has written. It has no address, so it cannot be crawled as a page of its own.
const writtenBody = (node) =>
  node instanceof HTMLIFrameElement && !/^http/.test(node.src) && isVisible(node) ? node.contentDocument?.body : null;

// A node's children as they are shown: its shadow root's, what a slot was given, or copies of a written frame's.
const childrenOf = (node) => {
  if (writtenBody(node)) return inert.importNode(writtenBody(node), true).childNodes;
  const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
  return assigned.length ? assigned : own(shadowOf(node) ?? node, "childNodes");
};

// The nodes under the root, in order.
function* walk(skip = () => false, root = own(document, "body")) {
  for (const stack = root ? [root] : []; stack.length;) {
    const node = stack.pop(),
      children = childrenOf(node);
    yield node;
    for (let n = children.length; n--;) if (!skip(children[n])) stack.push(children[n]);
  }
}

const countIn = (counts, key) => counts.set(key, (counts.get(key) ?? 0) + 1);
const groupBy = (items, keyOf) => {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    groups.has(key) ? groups.get(key).push(item) : groups.set(key, [item]);
  }
  return groups;
};
const withoutDigits = (text) => text.replace(/\d+/g, "");
