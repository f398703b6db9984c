// Runs before a page's own scripts. It tells the crawler what the page still waits for, scrolls it, and reads it.
(() => {
  const { setTimeout, setInterval, clearTimeout } = window;
  const FURNITURE = new Set(["NAV", "HEADER", "FOOTER", "SCRIPT", "STYLE", "NOSCRIPT"]);
  const PLACEHOLDER = /^\s*(loading|please wait|加载中|正在加载).{0,30}\s*$/i;
  // A timer that has fired this often is a clock or a poll.
  const REPEATS = 3;
  const timers = new Map(), firings = new Map(), popups = [];

  const watched = (start, repeating) => (callback, delay, ...rest) => {
    if (typeof callback !== "function") return start(callback, delay, ...rest);
    const key = `${delay} ${Function.prototype.toString.call(callback).slice(0, 200)}`;
    const id = start((...given) => {
      timers.delete(id);
      firings.set(key, (firings.get(key) ?? 0) + 1);
      callback.apply(window, given);
    }, delay, ...rest);
    if (repeating || (firings.get(key) ?? 0) < REPEATS) timers.set(id, Number(delay) || 0);
    return id;
  };
  window.setTimeout = watched(setTimeout, false);
  window.setInterval = watched(setInterval, true);
  window.clearTimeout = window.clearInterval = (id) => {
    timers.delete(id);
    clearTimeout(id);
  };
  window.open = (url) => {
    if (url && URL.canParse(url, document.baseURI)) popups.push(new URL(url, document.baseURI).href);
    return null;
  };

  // A node's children as they are shown: its open shadow root's, or what a slot was given.
  const childrenOf = (node) => {
    const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
    return assigned.length ? assigned : (node.shadowRoot ?? node).childNodes;
  };

  function* walk(root, skip = () => false) {
    for (const stack = root ? [root] : []; stack.length; ) {
      const node = stack.pop();
      yield node;
      for (const child of childrenOf(node)) if (!skip(child)) stack.push(child);
    }
  }

  const state = () => {
    let text = 0, elements = 0, placeholder = false;
    for (const node of walk(document.body, (child) => FURNITURE.has(child.nodeName))) {
      if (node.nodeType === Node.ELEMENT_NODE) elements++;
      if (node.nodeType !== Node.TEXT_NODE) continue;
      text += node.data.trim().length;
      placeholder ||= PLACEHOLDER.test(node.data) && Boolean(node.parentElement?.checkVisibility());
    }
    const timer = timers.size ? [...timers.values()].reduce((a, b) => Math.min(a, b)) / 1000 : null;
    return { text, elements, placeholder, timer, parsing: document.readyState === "loading" };
  };

  // An application often scrolls a pane of its own and not the document.
  const scroller = () => {
    const overflows = (element) => element && element.scrollHeight > element.clientHeight + 1;
    if (overflows(document.scrollingElement)) return document.scrollingElement;
    return [...walk(document.body)].find(
      (node) => node.clientHeight > innerHeight / 3 && overflows(node) && /auto|scroll/.test(getComputedStyle(node).overflowY),
    );
  };

  // Goes down a screen at a time, and with the last step to the end. Returns whether it moved.
  const scroll = async (screens) => {
    const pane = scroller();
    for (let step = 1; pane && step <= screens; step++) {
      const before = pane.scrollTop;
      pane.scrollBy({ top: step < screens ? pane.clientHeight : pane.scrollHeight, behavior: "instant" });
      if (pane.scrollTop === before) return step > 1;
      await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    }
    return Boolean(pane);
  };

  // The copy belongs to a document without a window, where nothing loads or runs.
  const flatten = (node, inert) => {
    const copy = node instanceof HTMLSlotElement ? inert.createDocumentFragment() : inert.importNode(node, false);
    for (const child of childrenOf(node)) if (child.nodeName !== "NOSCRIPT") copy.appendChild(flatten(child, inert));
    return copy;
  };

  const read = () => ({
    html: "<!doctype html>" + flatten(document.documentElement, document.implementation.createHTMLDocument()).outerHTML,
    images: [...walk(document.body)].filter((node) => node.nodeName === "IMG").map((image) => image.currentSrc),
    popups,
  });

  Object.defineProperty(window, "__mediacrawl", { value: { state, scroll, read } });
})();
