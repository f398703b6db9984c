// A page's scripts may give these names to things of their own.
const { Blob, Element, Map, MouseEvent, navigation, Promise, Set, Text, URL } = window;

// Reads a page's nodes safely: a form's fields hide its properties of the same name, and so do a document's pictures.
const own = (node, name) => Reflect.get(Object.getPrototypeOf(node), name, node);
const call = (node, name, ...given) => own(node, name).apply(node, given);
const tagOf = (node) => own(node, "localName") ?? "";
const attribute = (element, name) => call(element, "getAttribute", name) ?? "";
const matches = (element, selector) => call(element, "matches", selector);
const closest = (element, selector) => call(element, "closest", selector);
const isText = (node) => node instanceof Text;
const isVisible = (element) => call(element, "checkVisibility", { visibilityProperty: true });

// A node's children as they are shown: its open shadow root's, or what a slot was given.
const childrenOf = (node) => {
  const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
  return assigned.length ? assigned : own(own(node, "shadowRoot") ?? node, "childNodes");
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
