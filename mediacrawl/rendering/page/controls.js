// Finds what to press for more of a list: by its words, by its names in the markup, or by its place.
const anyOf = (words, unspaced) =>
  new RegExp(`(?<!\\p{L})(${words.trim().split(/\s+/).join("|")})(?!\\p{L})|${unspaced}`, "iu");
const MORE = anyOf(
  `more older (show|view|see|load).all mehr weitere ältere plus davantage más mais altr[ieo] più meer fler mer mere flere
   lisää więcej více viac több još več vairāk daugiau rohkem multe? ещё еще больше більше ще още περισσότερα fazla devamı
   lainnya lagi selengkapnya thêm zaidi عرض.المزيد المزيد بیشتر עוד`,
  "更多|もっと|さらに|더.?보기|เพิ่มเติม|और देखें|আরও",
);
const NEXT = anyOf(
  `next weiter nächste suivante? siguiente próxim[ao] seguinte successiv[ao] avanti volgende nästa neste næste seuraava
   następn[ay] dalej další ďalšia következő următoarea далее дальше следующая вперёд вперед далі наступна επόμενη sonraki
   berikutnya selanjutnya tiếp التالي بعدی הבא`,
  "下一?[页頁]|次へ|次の|다음|ถัดไป|अगला|^[>›»→❯▶]+$",
);
const ACTS = anyOf(
  `add buy order cart basket checkout pay delete remove clear reset save send submit subscribe (log|sign).?(in|out|up|off)
   like vote follow share reply report accept agree print copy try.it.out authorize
   kaufen warenkorb löschen senden abmelden acheter panier
   supprimer envoyer comprar carrito eliminar borrar enviar excluir elimina купить корзину удалить выйти`,
  "购买|购物车|删除|退出|購入|カート|削除|삭제|구매",
);
const MORE_NAME = /(load|show|view|see)[-_ ]?more|(^|[-_ ])more([-_ ]|$)/i;
const NEXT_NAME = /(^|[-_ $])next($|[-_ ']|page)/i;
const ARROW_ON = /(chevron|arrow|angle|caret)[-_]?(right|forward)/i,
  ARROW_BACK = /(chevron|arrow|angle|caret)[-_]?(left|back)/i;
const BUTTONS = "button, a, input[type=button], input[type=submit], input[type=image], [role=button], [onclick]";
const LOOKALIKES =
  ":is([class*=more i], [id*=more i], [class*=next i], [id*=next i]), [class*=pagin i] :is(li, span), [class*=pager i] :is(li, span)";
const OUT_OF_BOUNDS =
  "body > header, aside, dialog, [role=dialog], [role=banner], [role=menu], [aria-haspopup]:not([aria-haspopup=false]), " +
  VIEWER_CONTROLS;
const NAMES = ["class", "id", "rel", "aria-label", "data-testid", "href", "onclick"];
const LONGEST_LABEL = 60;
// In the order in which they are pressed.
const KINDS = ["rule", "more", "next", "number", "guess"];

// An icon that points onward, beside one that points back.
const isOnwardIcon = (element) =>
  ARROW_ON.test(own(element, "innerHTML")) &&
  ARROW_BACK.test((closest(element, "ul, nav") ?? parentOf(element))?.innerHTML) &&
  !ARROW_BACK.test(own(element, "innerHTML"));

const labelOf = (element) =>
  (
    own(element, "textContent")
      .trim()
      .replace(/^(chevron|(keyboard_)?arrow)_(right|forward)$/, "") ||
    ["aria-label", "title", "value", "alt"].map((name) => attribute(element, name)).find(Boolean) ||
    (isOnwardIcon(element) && "›") ||
    ""
  ).replace(/\s+/g, " ");

const isPressable = (element) => {
  const link = closest(element, "a[href]");
  if (link && leadsSomewhere(attribute(link, "href"))) return false;
  return !closest(element, ":disabled, [aria-disabled=true], .disabled") && isVisible(element);
};

const holdsList = (element, depth = 3) => {
  const children = [...own(element, "children")].filter((child) => !FURNITURE.has(tagOf(child)));
  return (
    isList(children.map((child) => ({ shape: shapeOf(child) }))) ||
    (depth > 0 && children.some((child) => holdsList(child, depth - 1)))
  );
};

// Whether it is the last button of a small bar that comes straight after a list.
const followsList = (element) => {
  for (
    let bar = element;
    bar && own(bar, "textContent").trim().length <= 2 * LONGEST_LABEL;
    bar = own(bar, "parentElement")
  ) {
    if (bar !== element && [...call(bar, "querySelectorAll", BUTTONS)].pop() !== element) return false;
    let before = own(bar, "previousElementSibling");
    // A pager's other half, or its count.
    if (before && call(before, "matches", `${BUTTONS}, span`)) before = own(before, "previousElementSibling");
    if (before && call(before, "matches", BUTTONS)) before = own(before, "previousElementSibling");
    if (!before || call(before, "matches", BUTTONS)) continue;
    const alike = [...own(own(before, "parentNode"), "children")].filter(
      (sibling) => shapeOf(sibling) === shapeOf(before),
    );
    if (holdsList(before) || (alike.length >= LIST && shapeOf(before) !== shapeOf(bar))) return true;
  }
  return false;
};

// Whatever shows this number in the element's bar. A table's row is a bar only if it holds no more than a pager does.
const numbered = (element, number) => {
  const bar = closest(element, "ul, ol, nav, tr") ?? own(element, "parentElement");
  const nodes = bar ? [...walk(undefined, bar)].filter((node) => isText(node) || tagOf(node) === "input") : [];
  return nodes.filter((node) => (node.data ?? node.value).split(/\s/).includes(String(number)));
};
const isPresentPage = (element, number) =>
  numbered(element, number).some((node) => {
    const button = closest(isText(node) ? node.parentElement : node, "a[href], button, input, [onclick]");
    return !button || !isPressable(button);
  });
const isInPager = (element, number) => {
  if (!closest(element, "td, [role=grid]")) return numbered(element, number - 1).length > 0;
  // A calendar's days are numbered too, but in several rows.
  const row = closest(element, "tr"),
    isLikeIt = (other) => other && /^[\d\s]+$/.test(own(other, "textContent"));
  if (!row || isLikeIt(row.previousElementSibling) || isLikeIt(row.nextElementSibling)) return false;
  return isPresentPage(element, number - 1);
};

const kindOf = (element, label) => {
  const names = NAMES.map((name) => attribute(element, name)).join(" ");
  if (label.length > LONGEST_LABEL || ACTS.test(label) || closest(element, OUT_OF_BOUNDS)) return null;
  const target = attribute(element, "href").slice(1);
  if (target && call(document, "getElementById", target) && !MORE_NAME.test(names)) return null;
  // Its own handler may load more, and the form is never sent. One with fields to fill in is left alone.
  const button = closest(element, "button, input"),
    form = button?.type === "button" ? null : button?.form;
  const isNext = NEXT.test(label) || NEXT.test(attribute(element, "aria-label")) || NEXT_NAME.test(names);
  const turn = isNext ? "next" : /^\d+$/.test(label) && isInPager(element, Number(label)) ? "number" : null;
  if (form && turn && pagedForm({ element, kind: turn, label })) return turn;
  if (form && call(form, "querySelector", "textarea, input[type=email], input[type=password]")) return null;
  if (MORE.test(label) || MORE_NAME.test(names)) return "more";
  if (form) return null;
  if (turn || /^\d+$/.test(label)) return turn;
  return label &&
    call(element, "matches", BUTTONS) &&
    !closest(element, "nav, header, footer, form, pre, th") &&
    followsList(element)
    ? "guess"
    : null;
};

const follows = (node, other) => call(other, "compareDocumentPosition", node) & Node.DOCUMENT_POSITION_FOLLOWING;

// Each with its `kind`, and a `name` that stays the same when the page builds it anew.
const controls = (rule, pageNumber) => {
  const found = [],
    labels = new Map();
  for (const element of walk((node) => notices.has(node))) {
    if (!(element instanceof Element)) continue;
    const isRuled = Boolean(rule) && call(element, "matches", rule);
    const isButton =
      call(element, "matches", BUTTONS) ||
      (call(element, "matches", LOOKALIKES) && !call(element, "querySelector", BUTTONS));
    if (!(isRuled || isButton) || !isPressable(element)) continue;
    // The dots after a pager's last number lead to the one that follows it.
    const isOnward =
      /^(\.\.\.|…)$/.test(labelOf(element)) && numbered(element, pageNumber).some((node) => follows(element, node));
    const label = isOnward && !numbered(element, pageNumber + 1).length ? String(pageNumber + 1) : labelOf(element),
      kind = isRuled ? "rule" : kindOf(element, label);
    if (found.length && !isRuled && call(found.at(-1).element, "contains", element)) continue;
    countIn(labels, label);
    if (kind) found.push({ element, kind, label, name: isRuled ? `rule ${label}` : `${kind} ${withoutDigits(label)}` });
  }
  // A button that each item has, such as "Read more", belongs to the item and not to the list.
  const isOfList = ({ kind, label }) => kind === "rule" || labels.get(label) < LIST;
  return found.filter(isOfList).sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
};
