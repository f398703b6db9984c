// The page arrives empty: only a crawler that runs this script sees its text.
function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

fetch("sky.json")
  .then((response) => response.json())
  .then((sky) => {
    const page = document.getElementById("sky");
    page.replaceChildren();
    add(page, "h1", document.title);
    add(page, "p", sky.introduction, "lead");
    const cards = add(page, "section", "", "cards");
    for (const sight of sky.sights) {
      const card = add(cards, "div");
      add(card, "h3", sight.name);
      add(card, "p", sight.description);
      add(card, "small", sight.needs);
    }
  });
