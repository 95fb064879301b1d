// @ts-check
// An answer's table beside the expected one. It needs only dom.js.

/**
 * These are the types of package diff.
 * @typedef {{number: number, cells: (string | null)[], differs?: boolean, marked?: number[]}} Row
 * @typedef {{columns: {name: string, type: string}[], rows: Row[], total: number, differing: number,
 *   unmatched?: number[]}} Side
 * @typedef {{answer?: Side, expected?: Side, twin?: string, own?: Side, only_order?: boolean}} Diff
 */

/** A longer table opens with only its differing rows and their neighbours. */
const shortTable = 8;

const marks = {
  extra: ["−", "not expected"], missing: ["+", "missing from the answer"], moved: ["↕", "out of place"],
};

/**
 * @param {Side} side
 * @param {Row[]} rows
 * @param {keyof typeof marks} kind
 */
function rowsView(side, rows, kind) {
  const align = side.columns.map(({ type }) => /^(int\d|float\d|numeric|money)$/.test(type) ? ".number" : "");
  /** @param {number} skipped */
  const gap = (skipped) => skipped > 0 &&
    el("tr.gap", set(el("td", `⋯ ${plural(skipped, "row")}`), { colspan: String(side.columns.length + 1) }));
  const body = rows.flatMap((row, i) => [
    gap(row.number - (rows[i - 1]?.number ?? 0) - 1),
    el(row.differs ? `tr.${kind}` : "tr",
      el("td.place", row.differs && el("b", `${marks[kind][0]} `), String(row.number)),
      ...row.cells.map((cell, j) => el(`td${align[j] ?? ""}`,
        el(row.marked?.includes(j) ? "mark" : "span", cell === null ? el("small", "NULL") : own(cell))))),
  ]);
  const head = side.columns.map(({ name }, j) =>
    el(`th${align[j]}${side.unmatched?.includes(j) ? ".missing" : ""}`, own(name)));
  return el(head.length > 7 ? "table.broad" : "table", el("thead", el("tr", el("th.place", "Row"), ...head)),
    el("tbody", ...body, gap(side.total - (rows.at(-1)?.number ?? 0))));
}

/**
 * @param {string} title
 * @param {Side | undefined} side
 * @param {keyof typeof marks} kind
 */
function sideView(title, side, kind) {
  if (!side) return el("div", el("h4", title), el("p.note", "There is no table."));
  const differing = new Set(side.rows.filter((row) => row.differs).map((row) => row.number));
  const near = side.rows.filter(({ number }) => [-1, 0, 1].some((step) => differing.has(number + step)));
  const brief = side.rows.length > shortTable && near.length > 0 && near.length < side.rows.length;
  const scroll = set(el("div.scroll", rowsView(side, brief ? near : side.rows, kind)),
    { tabindex: "0", role: "region", "aria-label": title });
  const more = el("button.more", "Show the first rows too");
  more.onclick = () => {
    scroll.replaceChildren(rowsView(side, side.rows, kind));
    scroll.focus();
    more.remove();
  };
  const notes = [
    side.total === 0 ? "No rows." : side.differing === 0 && `${plural(side.total, "row")}.`,
    side.differing > 0 &&
      `${marks[kind][0]} ${marks[kind][1]}: ${count(side.differing)} of ${plural(side.total, "row")}.`,
    side.differing > differing.size && `The first ${count(differing.size)} of those are marked.`,
    side.unmatched && "A shaded heading marks a column that the answer does not match.",
  ];
  return el("div", el("h4", title), scroll, el("p.note", notes.filter(Boolean).join(" "), " ", brief && more));
}

/** Scrolls each wide table sideways to its first marked value. @param {ParentNode} parent */
function revealMarks(parent) {
  for (const scroll of all(parent, ".diff .scroll")) {
    const mark = scroll.querySelector("mark, th.missing")?.getBoundingClientRect();
    const box = scroll.getBoundingClientRect();
    if (mark && mark.right > box.right) {
      scroll.scrollLeft += Math.min(mark.right - box.right + 24, mark.left - box.left - 80);
    }
  }
}

/**
 * @param {Diff} diff
 * @param {{answer: boolean, expected: boolean}} sides The sides to show. A refusal has no table to miss.
 */
function diffView({ answer, expected, twin, own: right, only_order }, sides) {
  const wide = !sides.answer || !sides.expected ||
    Math.max(answer?.columns.length ?? 0, expected?.columns.length ?? 0) > 5;
  return el("div.diff",
    !!twin && el("p.caveat", "The answer is right on the task's own data, but not on its twin ", el("b", own(twin)),
      ", a database with the same tables and other rows.", answer && " These are the results there."),
    only_order && el("p.caveat", "These are the right rows in the wrong order."),
    (!twin || answer) && el(wide ? "div" : "div.columns",
      sides.answer && sideView("Its table", answer, only_order ? "moved" : "extra"),
      sides.expected && sideView("Expected table", expected, only_order ? "moved" : "missing")),
    right && el("details", el("summary", "Its table on the task's own data"), sideView("Its table", right, "extra")));
}
