// What is known of particular players, viewers and frameworks.
// Their labels, clocks, menus and buttons.
const VIEWER_CONTROLS = `.video-js > :not(video, audio, iframe, .vjs-poster), .plyr__controls, .plyr__control, .jw-controls,
  .mejs-controls, .mejs__controls, .mejs-offscreen, .mejs__offscreen, .shaka-controls-container,
  .openseadragon-container div[title], .leaflet-control-container, #outerContainer :is(.toolbar, #secondaryToolbar),
  .reveal > :is(.controls, .progress, .slide-number, .aria-status, .pause-overlay), .pswp__top-bar,
  .slick-dots, .splide__pagination, .CodeMirror-measure, .CodeMirror-gutter-wrapper, .cm-gutters, .ace_gutter`;
// The copies by which a carousel goes round.
const CLONES = ".slick-cloned, .swiper-slide-duplicate, .owl-item.cloned, .splide__slide--clone, .tns-slide-cloned";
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

// The reader passes over drawings, so a diagram such as Mermaid's becomes the list of its labels.
const listDiagrams = (root) => {
  for (const diagram of root.querySelectorAll("svg[role~=graphics-document]")) {
    const labels = [...diagram.querySelectorAll("text, foreignObject")].map(textIn).filter(Boolean),
      list = inert.createElement("ul");
    for (const textContent of labels) list.append(Object.assign(inert.createElement("li"), { textContent }));
    diagram.replaceWith(list);
  }
};

// Swagger UI writes its anchors as routes, and each operation's heading as a button.
const tidySwagger = (root) => {
  for (const link of root.querySelectorAll('.swagger-ui a[href^="#/"]')) link.removeAttribute("href");
  for (const button of root.querySelectorAll(".swagger-ui .opblock-summary-control")) {
    const words = [...walk(undefined, button)].filter(isText).map((text) => text.data);
    button.parentElement.replaceWith(Object.assign(inert.createElement("h4"), { textContent: words.join(" ") }));
  }
  const top = root.querySelector(".swagger-ui .information-container");
  if (top) root.querySelector(".swagger-ui main")?.prepend(top);
};
