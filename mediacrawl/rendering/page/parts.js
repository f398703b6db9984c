// Finds the parts of a page that open when they are pressed: by their roles, their listeners and their cursor.
//
// A part is a "tab", a "fold", a menu's "option", an "item" (a card, a row or a thumbnail) or some other "button". Its
// `name` comes from its content, so it stays the same when the page builds it anew.
// Like parts share a `group`.
const PRESS_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click"];
const HOVER_EVENTS = ["pointerover", "pointerenter", "mouseover", "mouseenter"];
const PRESSABLE = "button, summary, a, [role=button], [role=link], [role=tab], [aria-expanded], [onclick]";
// These set something, or belong to a field, a pager or a notice.
const NO_PARTS = `input, select, textarea, label, th, thead, pre, video, audio, canvas, svg, [contenteditable=true],
  [aria-pressed], [role=checkbox], [role=switch], [role=radio], [role=slider], [role=combobox], [role=listbox],
  [role=columnheader], [role=toolbar], [role=menu][aria-labelledby], [role=search], dialog, [role=dialog],
  [aria-haspopup]:not([aria-haspopup=false], [aria-haspopup=dialog]), [class*=pagin i]:not(:has(img, table, article)),
  :is([class*=cookie i], [id*=cookie i], [class*=consent i], [id*=consent i]):not(body, :has(main)),
  ${VIEWER_CONTROLS}, ${STAGES}`;
const MARGINS = "nav, aside, header, footer, [role=navigation], [role=banner], [role=contentinfo]";
const OPENS = anyOf(
  "view open show details? preview enlarge zoom ansehen anzeigen öffnen voir ver detalles?",
  "查看|詳細|详情",
);
const GOES_BACK = anyOf(
  "back close less prev(ious)? first last cancel zurück schließen retour fermer volver cerrar indietro chiudi назад закрыть",
  "返回|关闭|戻る|閉じる|^[<‹«←×✕✖x]$",
);
// A menu with such a name changes how things are shown, or changes the things themselves.
const SETTING = new RegExp(
  "sort|order|limit|per.?page|length|size|qty|quantit|currenc|lang|locale|theme|units?\\b|variant|colou?r|speed|zoom" +
    "|status|role|priorit|assign|rating|action",
  "i",
);
const MENUS = ".dropdown-menu, [role=menu], [role=listbox]",
  YEAR = /^\D{0,12}(19|20)\d\d\b/;
const CURRENT = /(^|[\s_-])(active|selected|current)(\s|$)/i;
// More like buttons than this are a list, and no row of tabs.
const MOST_TABS = 12;
const ICON_WIDTH = 32,
  MOST_CLUES = 60;

const listening = new WeakSet(),
  hovering = new WeakSet(),
  cursors = new WeakMap();
// By name, and by the element that last stood for each.
const parts = new Map(),
  partsByElement = new WeakMap();
let surveyedAt = -1;

wrap(EventTarget.prototype, "addEventListener", (original, target, given) => {
  if (PRESS_EVENTS.includes(given[0]) && target instanceof Element) listening.add(target);
  if (HOVER_EVENTS.includes(given[0]) && target instanceof Element) hovering.add(target);
  return Reflect.apply(original, target, given);
});

const hasHandCursor = (element) => {
  if (!element) return false;
  if (!cursors.has(element)) cursors.set(element, /pointer|zoom-in/.test(getComputedStyle(element).cursor));
  return cursors.get(element);
};
const isRealLink = (node) => tagOf(node) === "a" && leadsSomewhere(attribute(node, "href"));
const textIn = (element) => own(element, "textContent").trim().replace(/\s+/g, " ");
const picturesIn = (element) => (tagOf(element) === "img" ? [element] : [...call(element, "querySelectorAll", "img")]);
const thumbnailOf = (element) => picturesIn(element).find((image) => image.width > ICON_WIDTH);

// A menu that is built when the pointer comes over it.
const opensOnHover = (element) =>
  Boolean(closest(element, "nav, header")) &&
  (hovering.has(element) || frameworkProps(element).onMouseEnter) &&
  !(listening.has(element) || frameworkProps(element).onClick);

// A script hides the menu, and draws its own beside it.
const isReplaced = ({ disabled, nextElementSibling: next }) =>
  !disabled && next && /select|chosen/.test(attribute(next, "class")) && isVisible(next);

// The options of a menu that may choose what is shown. Those that are addresses are links already.
const choicesIn = (menu, _, menus) => {
  const { form, name, id, labels } = menu,
    names = [name, id, attribute(menu, "aria-label"), ...[...labels].map(textIn), menu.options[0]?.text];
  const isField =
    form &&
    (call(form, "querySelector", `${QUESTIONS}, input[type=email], input[type=number]`) ||
      [...call(form, "querySelectorAll", BUTTONS)].some((button) => ACTS.test(labelOf(button))));
  if (isField || menu.multiple || SETTING.test(names.join(" ")) || !(isPressable(menu) || isReplaced(menu))) return [];
  // A menu that each row has belongs to the row, and may edit it.
  if (menus.filter((other) => textIn(other) === textIn(menu)).length > 1) return [];
  const options = [...menu.options].filter(({ value }) => value && !/^(https?:|\.*)\/|^\?/.test(value));
  // Small numbers alone say how many rows to show.
  return options.every(({ text }) => /^(\d{1,3}|all)$/i.test(text)) || options.some(({ text }) => ACTS.test(text))
    ? []
    : options;
};

// The same for a closed menu of a page's own making. It offers years, or its button shows one of its entries.
const entriesIn = (menu) => {
  const entries = [...call(menu, "querySelectorAll", "a, button, [role=option]")].filter((each) => !isRealLink(each)),
    labels = entries.map(labelOf),
    button = own(menu, "previousElementSibling");
  if (!button || isVisible(menu) || !isVisible(button) || closest(menu, MARGINS)) return [];
  if (SETTING.test(shapeOf(button) + labelOf(button)) || labels.some((label) => ACTS.test(label))) return [];
  return labels.some((label) => label === labelOf(button) || YEAR.test(label)) ? entries : [];
};

const answersPress = (element) => {
  if (opensOnHover(element)) return true;
  if (matches(element, PRESSABLE)) return tagOf(element) !== "a" || hasHandCursor(element) || hasListener(element);
  const parent = own(element, "parentElement");
  if (hasHandCursor(element) && !hasHandCursor(parent)) return true;
  // A container listens for the presses on what it holds.
  return (
    hasListener(element) &&
    !matches(element, `body, ${ROOTS}`) &&
    textIn(element).length < LONG &&
    !holdsList(element, 0)
  );
};
const hasListener = (element) => listening.has(element) || Boolean(own(element, "onclick"));

// What a tab or a fold shows, if that is in the page already.
const panelOf = (element) => {
  if (tagOf(element) === "summary") return textIn(element.parentElement) !== textIn(element) && element.parentElement;
  const panel = call(document, "getElementById", attribute(element, "aria-controls"));
  return panel && textIn(panel).length >= SHORT && panel;
};

const kindOfPart = (element, label, like) => {
  if (tagOf(element) === "option" || (closest(element, MENUS) && !isVisible(element))) return "option";
  if (matches(element, "[role=tab]")) return "tab";
  if (matches(element, "summary, [aria-expanded]:not([aria-haspopup=dialog])")) return "fold";
  if (matches(element, "button, input") && element.form && element.type === "submit") return null;
  const isButton =
    matches(element, BUTTONS) && label.length <= LONGEST_LABEL && !(textIn(element) && thumbnailOf(element));
  if (matches(element, "tr, [role=row]")) return "item";
  if (isButton && ACTS.test(label)) return null;
  const texts = [...walk(undefined, element)].filter((node) => isText(node) && node.data.trim());
  const hasBackground = /url\(/.test(attribute(element, "style"));
  if (thumbnailOf(element) || hasBackground || (texts.length > 1 && like.length > 1)) return "item";
  if (label.length > LONGEST_LABEL) return like.length > 1 ? "item" : "button";
  if (ACTS.test(label) || GOES_BACK.test(label) || !/\p{L}|\d{4}/u.test(label)) return null;
  if (matches(element, "[aria-haspopup=dialog]") || (like.length > 1 && (MORE.test(label) || OPENS.test(label))))
    return "item";
  const isInRow = like.length > 1 && like.length <= MOST_TABS;
  const isCurrent = (each) => [each, parentOf(each)].some((one) => CURRENT.test(attribute(one, "class")));
  if (isInRow && like.some(isCurrent)) return "tab";
  return like.length >= LIST && tagOf(element) === "a" && isBelow(like[1], like[0]) ? "item" : "button";
};
const isBelow = (element, other) =>
  call(element, "getBoundingClientRect").top >= call(other, "getBoundingClientRect").bottom - 1;

// The row or card that holds this element but not the like element beside it.
const holderOf = (element, twin) => {
  const parent = own(element, "parentElement");
  return parent && !call(parent, "contains", twin) ? holderOf(parent, twin) : element;
};
const contentOf = (element) =>
  textIn(element) + [element, ...picturesIn(element)].map((each) => pictureOf(each, tagOf(each)));

// The strings that it carries, by their places in it. The address that it leads to may be made of these.
const cluesIn = (holder) => {
  const clues = frameworkKeys(holder).map((key, n) => [`key ${n}`, String(key)]),
    counts = new Map();
  for (const node of walk((child) => tagOf(child) === "svg", holder)) {
    if (clues.length >= MOST_CLUES) break;
    if (isText(node) && !node.data.trim()) continue;
    const place = `${tagOf(node)} ${countIn(counts, tagOf(node)).get(tagOf(node))}`;
    if (isText(node)) clues.push([place, node.data.trim()]);
    for (const { name, value } of own(node, "attributes") ?? [])
      if (name !== "class") clues.push([`${place} ${name}`, value]);
  }
  return Object.fromEntries(clues.filter(([, value]) => value.length <= LONG));
};

const groupOf = (element) => {
  const shapes = [element, parentOf(element)].map((each) => (each ? shapeOf(each) : ""));
  return shapes.map((shape) => shape.replace(CURRENT, " ").trim()).join(" in ");
};

const noteGroup = (group, like) => {
  const labels = new Map(like.map((each) => [each, labelOf(each) || attribute(picturesIn(each)[0] ?? each, "alt")]));
  for (const twins of groupBy(like, (each) => labels.get(each) + contentOf(each)).values()) {
    twins.forEach((element, n) => {
      const label = labels.get(element),
        holder = twins.length > 1 ? holderOf(element, twins[n ? n - 1 : 1]) : element,
        name = `${hash(group + label + contentOf(holder))}`;
      if (!parts.has(name)) {
        const kind = kindOfPart(element, label, like),
          isMargin = Boolean(closest(element, MARGINS)) && !closest(closest(element, MARGINS), "main, article"),
          isAlone = kind === "tab" || (kind === "button" && twins.length === 1 && like.length <= MOST_TABS);
        // Each of a row's buttons does another thing.
        const shared = isAlone ? name : `${kind} ${group} ${twins.length > 1 ? label : ""}`;
        const clues = kind === "item" || !isAlone ? cluesIn(holder) : {};
        parts.set(name, {
          name,
          kind,
          label,
          group: shared,
          isMargin,
          clues,
          thumbnail: thumbnailOf(holder)?.src,
          isDone: !kind,
        });
      }
      // The last of several like folds has another name, once the others have opened.
      const former = partsByElement.get(element);
      if (former?.kind === "fold" && former.name !== name && twins.length === 1) former.isDone = true;
      const part = Object.assign(parts.get(name), { element, surveyedAt });
      partsByElement.set(element, part);
      if (!["tab", "fold", "option"].includes(part.kind)) return;
      const panel = !part.isMargin && panelOf(element);
      if (panel) unfolded.add(panel);
      if (panel || matches(element, "[aria-selected=true], [aria-expanded=true], [open] > summary, :checked"))
        part.isDone = true;
    });
  }
};

// Notes the parts that the page shows now.
const survey = () => {
  if (surveyedAt === changes) return;
  surveyedAt = changes;
  const isPassedOver = (node) =>
    !(node instanceof Element) || isRealLink(node) || dialogs.has(node) || notices.has(node) || matches(node, NO_PARTS);
  const found = [...walk(isPassedOver)].filter((element) => answersPress(element) && isPressable(element));
  found.push(...[...call(document, "querySelectorAll", "select")].flatMap(choicesIn));
  found.push(...[...call(document, "querySelectorAll", MENUS)].flatMap(entriesIn));
  for (const [group, like] of groupBy(found, groupOf)) noteGroup(group, like);
};

const waitingParts = () => [...parts.values()].filter((part) => !part.isDone);
const isAtHand = (part) => part.surveyedAt === surveyedAt;
