// Keeps track of what the page is doing, and of what it still waits for.
const { setTimeout, setInterval, clearTimeout, queueMicrotask, requestAnimationFrame } = window;
const now = performance.now.bind(performance);
const FURNITURE = new Set(["nav", "header", "footer", "script", "style", "noscript"]);
const SHOWN_MEDIA = new Set(["img", "video", "audio", "iframe", "embed", "object"]);
const SHOWN_MEDIA_SELECTOR = [...SHOWN_MEDIA].join();
const ROOTS = "main, [role=main], #root, #app, #__next, #__nuxt";
const PLACEHOLDER = new RegExp(
  "^\\s*(loading|please wait|(wird ge)?laden|lädt|chargement|cargando|caricamento|carregando|ładowanie|загрузка|yükleniyor)" +
    "(\\s*|.{0,30}(\\.\\.|…)\\s*)$|^\\s*(正在)?(加载|載入|読み込み|로딩).{0,8}$",
  "i",
);
const SPINNER = /(^|[\s_-])(spinner|skeleton|loader)($|[\s_-])/i;
// A timeout that has fired this often is a clock or a poll, and so is an interval that has fired once.
const REPEATS = 3;
// Characters by which a page's text must pass its earlier length to have grown.
const GROWTH = 20;

const timers = new Map(),
  firings = new Map(),
  lateFirings = new Set();
// When each piece of work began that the browser does for the page, such as a worker's or a database's.
const tasks = new Map();
const madeElements = new Set(),
  popups = [];
// `steps` counts the messages and callbacks by which frameworks schedule their work.
let steps = 0,
  requests = 0,
  openRequests = 0,
  longestText = 0,
  isParsed = false;

const beginTask = (key = {}) => {
  tasks.set(key, now());
  return () => tasks.delete(key);
};

const watched =
  (start, allowed) =>
  (callback, delay, ...rest) => {
    if (typeof callback !== "function") return start(callback, delay, ...rest);
    const key = `${delay} ${Function.prototype.toString.call(callback).slice(0, 200)}`;
    const isOnce = start === setTimeout;
    const fire = () => {
      if (isOnce) timers.delete(id);
      firings.set(key, Math.min((firings.get(key) ?? 0) + 1, allowed));
      lateFirings.add(key);
      callback.apply(window, rest);
    };
    const id = start(fire, delay);
    timers.set(id, { id, key, allowed, isOnce, fire, delay: Number(delay) || 0, began: now() });
    return id;
  };
window.setTimeout = watched(setTimeout, REPEATS);
window.setInterval = watched(setInterval, 1);
window.clearTimeout = window.clearInterval = (id) => {
  timers.delete(id);
  clearTimeout(id);
};
const awaitedTimers = () => [...timers.values()].filter(({ key, allowed }) => (firings.get(key) ?? 0) < allowed);

// What answers a scroll or a press does so each time. A clock is told from it by being set already.
const expectTimersAgain = () => {
  const set = new Set([...timers.values()].map((timer) => timer.key));
  for (const key of firings.keys()) if (!set.has(key)) firings.delete(key);
};

// Fires timeouts before they are due, in their order. It stops at a request, since the next may be its deadline.
const hurry = async (longest, since = 0) => {
  const due = awaitedTimers().filter(({ isOnce, delay, began }) => isOnce && delay <= longest && began >= since),
    asked = requests;
  let count = 0;
  for (const { id, fire } of due.sort((a, b) => a.began + a.delay - b.began - b.delay)) {
    if (requests !== asked) break;
    if (!timers.has(id)) continue;
    clearTimeout(id);
    queueMicrotask(fire);
    count++;
    await turn();
  }
  return count > 0;
};

const channel = new MessageChannel(),
  postMessage = channel.port2.postMessage.bind(channel.port2);
// Ends once the tasks that the page has queued so far have run.
const turn = () =>
  new Promise((done) => {
    channel.port1.addEventListener("message", done, { once: true });
    channel.port1.start();
    postMessage(0);
  });
const frame = () => new Promise((done) => requestAnimationFrame(done)).then(turn);
const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

const asStep = (original, receiver, given) => (steps++, Reflect.apply(original, receiver, given));
const asTask = (original, receiver, given) => Reflect.apply(original, receiver, given).finally(beginTask());
wrap(MessagePort.prototype, "postMessage", asStep);
wrap(window, "postMessage requestIdleCallback", asStep);
wrap(window.Scheduler?.prototype, "postTask yield", asTask);
wrap(Response.prototype, "json text arrayBuffer blob", asTask);
wrap(window.WebAssembly, "compile instantiate compileStreaming instantiateStreaming", asTask);
wrap(window.SubtleCrypto?.prototype, "decrypt deriveKey deriveBits", asTask);

const endingWith =
  (...events) =>
  (original, receiver, given) => {
    const result = Reflect.apply(original, receiver, given),
      end = beginTask();
    for (const event of events) result.addEventListener(event, end);
    return result;
  };
wrap(IDBFactory.prototype, "open", endingWith("success", "error"));
wrap(IDBDatabase.prototype, "transaction", endingWith("complete", "abort"));

// A worker is at work from its start, and from each message to it, until it answers.
const awaitAnswer = (worker) => {
  const end = beginTask(worker);
  for (const event of ["message", "error"]) worker.addEventListener(event, () => (steps++, end()), { once: true });
  return worker;
};
wrap(Worker.prototype, "postMessage", (original, worker, given) => Reflect.apply(original, awaitAnswer(worker), given));
window.Worker = new Proxy(Worker, { construct: (...given) => awaitAnswer(Reflect.construct(...given)) });

const beginRequest = () => (requests++, openRequests++, () => openRequests--);
wrap(window, "fetch", (original, _, given) => Reflect.apply(original, window, given).finally(beginRequest()));
const watchedFetch = window.fetch;
wrap(XMLHttpRequest.prototype, "send", (original, request, given) => {
  const end = beginRequest();
  try {
    Reflect.apply(original, request, given);
  } finally {
    request.readyState === request.OPENED ? request.addEventListener("loadend", end, { once: true }) : end();
  }
});

// Bundlers load their chunks with elements of their own making.
wrap(Document.prototype, "createElement", (original, receiver, given) => {
  const element = Reflect.apply(original, receiver, given);
  if (element instanceof HTMLScriptElement || element instanceof HTMLLinkElement) {
    madeElements.add(element);
    for (const event of ["load", "error"]) element.addEventListener(event, () => madeElements.delete(element));
  }
  return element;
});
const isLoadingCode = (element) =>
  element.isConnected &&
  (element.src ? /^$|module|script/.test(element.type) : element.href && element.rel === "stylesheet");

addEventListener("DOMContentLoaded", () => (isParsed = true), true);
window.open = (url) => {
  if (url && URL.canParse(url, location.href)) popups.push(new URL(url, own(document, "baseURI")).href);
  return null;
};

const isSpinner = (element) =>
  (attribute(element, "aria-busy") === "true" || SPINNER.test(attribute(element, "class"))) && isVisible(element);
const isEmpty = (root) => {
  for (const node of walk((child) => ["script", "style", "noscript"].includes(tagOf(child)), root)) {
    if (isText(node) ? node.data.trim() : SHOWN_MEDIA.has(tagOf(node))) return false;
  }
  return true;
};

// What the page shows outside its header, menus and footer, and what it is doing.
const state = async () => {
  await turn();
  let text = 0,
    elements = 0,
    media = 0,
    placeholder = false,
    spinner = false,
    hasNotice = false,
    hasProse = false;
  const isPassedOver = (node) => FURNITURE.has(tagOf(node)) || (notices.has(node) && (hasNotice = true));
  for (const node of walk(isPassedOver)) {
    if (isText(node)) {
      hasProse ||= Boolean(node.data.trim()) && !/^h\d$/.test(tagOf(node.parentNode));
      text += node.data.trim().length;
      placeholder ||= PLACEHOLDER.test(node.data) && Boolean(node.parentElement) && isVisible(node.parentElement);
    } else if (node instanceof Element) {
      elements++;
      media += SHOWN_MEDIA.has(tagOf(node));
      spinner ||= isSpinner(node);
      noteNotice(node);
    }
  }
  const grew = text + GROWTH * media >= longestText + GROWTH;
  if (grew) {
    longestText = text + GROWTH * media;
    // A timer that adds content is waited for once more.
    for (const key of lateFirings) if (firings.has(key)) firings.set(key, firings.get(key) - 1);
  }
  lateFirings.clear();
  const least = (numbers) => (numbers.length ? numbers.reduce((a, b) => Math.min(a, b)) / 1000 : null);
  const roots = [...call(document, "querySelectorAll", ROOTS)],
    mains = roots.filter((root) => tagOf(root) === "main");
  const readyState = own(document, "readyState");
  return {
    text,
    elements,
    media,
    placeholder,
    spinner,
    walled: hasNotice && !hasProse && !media,
    grew,
    steps,
    open_requests: openRequests,
    hollow: roots.length > 0 && (roots.every(isEmpty) || (mains.length > 0 && mains.every(isEmpty))),
    timer: least(awaitedTimers().map((timer) => timer.delay)),
    task: least([...tasks.values()].map((began) => now() - began)),
    parsing: !isParsed && readyState !== "complete",
    loading: readyState !== "complete" || [...madeElements].some(isLoadingCode),
  };
};
