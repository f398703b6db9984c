// Makes a table of a data grid. It may keep a row's pinned cells apart from the others, and its rows in any order.
const GRIDS = ":is([role=grid], [role=treegrid], [role=table]):not(table)";
const CELLS = "[role=gridcell], [role=cell], [role=columnheader], [role=rowheader]";

const indexOf = (element, name) => Number(attribute(element, name));
const inOrder = (byIndex) => [...byIndex].sort(([a], [b]) => a - b).map(([, value]) => value);

// The cells by page, row and column. Each page of a pager may number its rows from the start.
const cellsOf = (grid) => {
  const pages = [];
  for (const row of grid.querySelectorAll("[role=row][aria-rowindex]")) {
    const y = indexOf(row, "aria-rowindex"),
      cells = [...row.querySelectorAll(CELLS)].map((cell) => [indexOf(cell, "aria-colindex"), cell]);
    // A row that was used again holds the cells of several.
    const isRepeat = ([x, cell], n) =>
      cells.slice(0, n).some(([at, other]) => at === x && textIn(other) !== textIn(cell));
    if (cells.some(([x]) => !x) || cells.some(isRepeat)) return [];
    const fits = (page) => cells.every(([x, cell]) => textIn(page.get(y)?.get(x) ?? cell) === textIn(cell));
    const page = pages.find(fits) ?? pages[pages.push(new Map()) - 1];
    page.set(y, new Map([...(page.get(y) ?? []), ...cells]));
  }
  return pages;
};

const tabulateGrids = (root) => {
  for (const grid of root.querySelectorAll(GRIDS)) {
    const rows = grid.querySelector(GRIDS) ? [] : cellsOf(grid).flatMap(inOrder);
    if (!rows.length) continue;
    const table = inert.createElement("table"),
      columns = [...new Set(rows.flatMap((row) => [...row.keys()]))].sort((a, b) => a - b);
    for (const row of rows) {
      const line = table.insertRow();
      for (const x of columns) {
        const cell = row.get(x),
          isHeader = cell?.role === "columnheader";
        const copy = line.appendChild(inert.createElement(isHeader ? "th" : "td"));
        if (isHeader) copy.append(textIn(cell));
        else copy.append(...(cell?.childNodes ?? []));
      }
    }
    for (const row of grid.querySelectorAll("[role=row][aria-rowindex]")) row.remove();
    grid.before(table);
    grid.removeAttribute("role");
  }
};
