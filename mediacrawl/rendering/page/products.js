// What is known of particular players, viewers and frameworks.
// Their labels, clocks, menus and buttons.
const VIEWER_CONTROLS = `.video-js > :not(video, audio, iframe, .vjs-poster), .plyr__controls, .plyr__control, .jw-controls,
  .mejs-controls, .mejs__controls, .mejs-offscreen, .mejs__offscreen, .shaka-controls-container,
  .openseadragon-container div[title], .leaflet-control-container, #outerContainer :is(.toolbar, #secondaryToolbar),
  .reveal > :is(.controls, .progress, .slide-number, .aria-status, .pause-overlay), .pswp__top-bar`;
// Players and maps, which answer a press anywhere on them.
const STAGES =
  ".video-js, .plyr, .jwplayer, .mejs__container, .openseadragon-container, .leaflet-container, .pdfViewer";

const ofReact = (element, name) => element[Object.keys(element).find((key) => key.startsWith(`__react${name}$`))];
const frameworkProps = (element) => ofReact(element, "Props") ?? {};

// The keys under which React or Vue keeps an element in its list. They are usually the item's id.
const frameworkKeys = (element) => {
  const keys = [element.__vnode?.key, element.__vueParentComponent?.vnode.key];
  let fiber = ofReact(element, "Fiber");
  for (; fiber && (fiber.stateNode === element || !(fiber.stateNode instanceof Element)); fiber = fiber.return)
    keys.push(fiber.key);
  return keys.filter((key) => ["string", "number"].includes(typeof key));
};

// MathJax may only draw a formula. It keeps the MathML, which the reader can turn into words.
const addFormulas = () => {
  const startup = window.MathJax?.startup;
  if (!startup?.toMML) return;
  const copies = new Map([...piecesOf(gathered)].map(({ node, copy }) => [node, copy]));
  for (const { typesetRoot: drawing, root } of startup.document?.math ?? [])
    if (copies.has(drawing) && !drawing.querySelector("math")) copies.get(drawing).append(parsed(startup.toMML(root)));
};
