// Shows a list of known rows in the way that `plan` says. See long_lists.py.
const HEIGHT = 80;
const text = (n) => `Packet ${n} holds beans`;
const ROW = {
  paragraphs: (n) => `<p style="height:${HEIGHT}px;margin:0">${text(n)} that were saved last autumn.</p>`,
  items: (n) => `<li style="height:${HEIGHT}px"><a href="/packet/${n}">${text(n)}</a> <span>In stock</span></li>`,
  table: (n) => `<tr style="height:${HEIGHT}px"><td>${text(n)}</td><td>In stock</td><td>${n % 3} EUR</td></tr>`,
  cards: (n) => `<div class="card" style="height:${HEIGHT}px;overflow:hidden"><div><h3>${text(n)}</h3></div>
    <div><p>Sow them in May, a hand apart.</p><ul><li>tall</li><li>green</li><li>early</li></ul></div><button>Buy</button></div>`,
}[plan.markup];
const [OPEN, CLOSE] = { items: ["<ul id=list>", "</ul>"], table: ["<table><tbody id=list>", "</tbody></table>"] }[
  plan.markup
] ?? ["<div id=list>", "</div>"];
const rows = (first, count) =>
  Array.from({ length: Math.min(count, plan.rows - first) }, (_, n) => ROW(first + n)).join("");
const later = (work) =>
  ({ now: work, timer: () => setTimeout(work, 150), fetch: () => fetch("/data").then(work) })[plan.timing]();
const frame = (list, bar = "") =>
  `<div><h1>Seeds</h1></div><div id=pane><div id=inner>${OPEN}${list}${CLOSE}</div></div><div id=bar>${bar}</div>`;

// Either the list's rows are swapped, or the whole page is built anew.
const show = (html, buttons) => {
  if (plan.rebuilds || !window.list) app.innerHTML = frame(html, buttons);
  else [list.innerHTML, bar.innerHTML] = [html, buttons];
};
const button = (label, go, off) =>
  `<button type=button ${off ? "disabled" : ""} onclick="later(() => ${go})">${label}</button>`;
const pages = Math.ceil(plan.rows / plan.batch);
const SHOW = {
  more: (n) => show(rows(0, (n + 1) * plan.batch), n + 1 < pages ? button(plan.more, `SHOW.more(${n + 1})`) : ""),
  next: (n) =>
    show(
      rows(n * plan.batch, plan.batch),
      `${button("‹", `SHOW.next(${n - 1})`, !n)}<span>${n + 1} / ${pages}</span>${button(plan.next, `SHOW.next(${n + 1})`, n + 1 >= pages)}`,
    ),
  numbers: (n) =>
    show(
      rows(n * plan.batch, plan.batch),
      Array.from({ length: pages }, (_, m) =>
        Math.abs(m - n) <= 2 ? button(m + 1, `SHOW.numbers(${m})`, m === n) : "",
      ).join(" "),
    ),
  growing: () => {
    let shown = 15,
      isBusy = false;
    show(rows(0, shown), "");
    onscroll = () => {
      if (isBusy || shown >= plan.rows || scrollY + innerHeight < app.offsetHeight - 100) return;
      isBusy = true;
      later(() => {
        list.insertAdjacentHTML("beforeend", rows(shown, 15));
        shown += 15;
        isBusy = false;
      });
    };
  },
  virtual: () => {
    show(rows(0, 10), "");
    pane.style.cssText = "height:600px;overflow:auto;overflow-anchor:none";
    inner.style.cssText = `box-sizing:border-box;height:${plan.rows * HEIGHT}px;overflow:hidden`;
    pane.onscroll = () =>
      later(() => {
        const first = Math.floor(pane.scrollTop / HEIGHT);
        inner.style.paddingTop = first * HEIGHT + "px";
        plan.rebuilds ? (inner.innerHTML = OPEN + rows(first, 10) + CLOSE) : (list.innerHTML = rows(first, 10));
      });
  },
};
later(() => SHOW[plan.kind](0));
