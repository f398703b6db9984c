// The page as pieces of [text, place, state], by the styles, boxes and accessible names that Chromium computed.
() => {
  if (document.querySelector("parsererror")) throw new Error("it is not well-formed XML");
  const SILENT = new Set(["script", "style", "head", "template", "title", "desc", "datalist", "rp"]);
  const ASIDE = new Set(["select", "textarea", "rt", "math", "svg", "video", "audio", "canvas", "object", "iframe"]);
  const WORD = /[\p{L}\p{N}]/u;
  const pieces = [];
  // The text node that the last piece came from, if that ends in a letter.
  let open = null;

  const name = (element) => element.localName + (element.classList[0] ? "." + element.classList[0] : "");
  const place = (element) => (element.closest("pre") && element.localName != "pre" ? "pre " : "") + name(element);

  function add(text, element, state = "shown") {
    if (state == "shown") open = null;
    if (text.trim()) pieces.push([text, place(element), state]);
    else if (state == "shown" && pieces.at(-1)?.[0] != " ") pieces.push([" ", "", state]);
  }

  function box(node, at) {
    const range = document.createRange();
    range.setStart(node, at);
    range.setEnd(node, at + 1);
    return range.getBoundingClientRect();
  }

  // Margins and line ends part words too.
  function standsApart(node) {
    const [before, after] = [box(open, open.length - 1), box(node, 0)];
    return after.top >= before.bottom || Math.max(after.left - before.right, before.left - after.right) > 2.5;
  }

  function generated(element, side) {
    const style = getComputedStyle(element, side);
    if (style.content == "none" || style.display == "none") return;
    const strings = [...style.content.replace(/url\(.*?\)/g, "").matchAll(/"((?:[^"\\]|\\.)*)"/g)];
    const text = strings.map((found) => found[1].replace(/\\a ?/g, " ")).join("");
    if (text.trim()) pieces.push([` ${text} `, name(element) + side, "shown"]);
  }

  function control(element) {
    if (["checkbox", "radio"].includes(element.computedRole ?? "")) {
      const isTicked = element.checked || element.getAttribute("aria-checked") == "true";
      add(isTicked ? " ☒ " : " ☐ ", element);
    } else if (element.localName == "input") {
      add(element.value, element, "optional");
    } else {
      const cell = element.closest("td");
      const isWholeCell = cell && !cell.innerText.trim() && cell.closest("table").querySelector("th");
      const isShown = isWholeCell && !element.closest("a");
      add(` ${element.computedName || (isShown ? "◇" : "")} `, element, isShown ? "shown" : "optional");
    }
  }

  function walk(element, isStruck) {
    if (SILENT.has(element.localName)) return;
    const style = getComputedStyle(element);
    if (style.display == "none" || style.opacity == "0") {
      for (const script of element.querySelectorAll("script, style")) script.textContent = "";
      const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
      let text = "";
      while (texts.nextNode()) text += texts.currentNode.data + " ";
      return add(text + element.textContent, element, "hidden");
    }
    const isBlock = element.localName == "br" || !/^(inline|contents|ruby)/.test(style.display);
    const strikes = style.textDecorationLine.includes("line-through") && !isStruck && element.textContent.trim();
    if (isBlock) add(" ", element);
    if (strikes) add("~~", element);
    if (element.matches("input, img, svg, [role=img], [role=checkbox], [role=radio]")) control(element);
    if (ASIDE.has(element.localName)) {
      add(element.innerHTML.replace(/<[^>]*>/g, " ") + element.textContent, element, "optional");
      if (element.localName != "rt") add(" ", element);
    } else {
      const isSeen = style.visibility == "visible" && style.fontSize != "0px";
      if (isSeen) generated(element, "::before");
      const assigned = element.assignedNodes?.() ?? [];
      for (const child of assigned.length ? assigned : (element.shadowRoot ?? element).childNodes) {
        if (child.nodeType == Node.ELEMENT_NODE) {
          walk(child, isStruck || strikes);
        } else if (child instanceof Text && child.length) {
          if (isSeen && open && WORD.test(child.data[0]) && standsApart(child)) add(" ", element);
          add(child.data, element, isSeen ? "shown" : "hidden");
          if (isSeen && WORD.test(child.data.at(-1))) open = child;
        }
      }
      if (isSeen) generated(element, "::after");
    }
    if (strikes) add("~~", element);
    if (isBlock) add(" ", element);
  }

  // What one click unfolds is content.
  for (const details of document.querySelectorAll("details")) Object.assign(details, { name: "", open: true });
  walk(document.body ?? document.documentElement, false);
  return JSON.stringify(pieces);
}
