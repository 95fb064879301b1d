// @ts-check
// What the grid and the trial list share: a form of filters, pages, and one stop of Tab for all of a table's links.

const pageSize = 50;
/** A browser cannot lay out many more rows than this for a printer. */
const printedRows = 5000;
let printing = false;

/** @param {string} id The table's id. */
const cardOf = (id) => /** @type {HTMLElement} */ (byId(id).closest(".card"));
/** @param {string} id */
const fieldsOf = (id) =>
  /** @type {(HTMLInputElement | HTMLSelectElement)[]} */ (all(cardOf(id), "form [name]"));
/** @param {string} id */
const pageKey = (id) => id === "grid" ? "tasks-page" : "page";

/**
 * Replaces the options that a script gave a select.
 * @param {string} id
 * @param {string[]} values
 */
function offer(id, values) {
  const offered = all(byId(id), ".offered");
  // A live report is drawn again and again, and new options would close the list that a reader has open.
  if (values.length > 0 && offered.map((option) => option.getAttribute("value")).join("\n") === values.join("\n")) return;
  for (const option of offered) option.remove();
  for (const value of values) byId(id).append(set(new Option(value), { value, class: "offered" }));
  /** @type {HTMLElement} */ (byId(id).closest("label")).hidden = byId(id).children.length === 1;
}

/**
 * Puts the state in a table's form, and returns the filter in words.
 * @param {string} id
 * @param {State} state
 */
function showFilter(id, state) {
  return fieldsOf(id).flatMap((field) => {
    const value = state[field.name] ?? "";
    if (field.value !== value) field.value = value;
    const text = field instanceof HTMLSelectElement ? field.selectedOptions[0]?.text ?? value : `“${value}”`;
    return value ? [`${field.dataset.words} ${text}`] : [];
  }).join(", ");
}

/** Returns the rows that the state asks for, or all that can be printed. @param {string} id @param {State} state */
function range(id, state) {
  const page = Math.max(Number.parseInt(state[pageKey(id)], 10) || 1, 1);
  return printing ? { from: 0, limit: printedRows } : { from: (page - 1) * pageSize, limit: pageSize };
}

/** Returns where the last page starts. @param {number} total */
const lastPage = (total) => Math.max(Math.ceil(total / pageSize) - 1, 0) * pageSize;

/**
 * Shows a page of rows.
 * @param {string} id
 * @param {HTMLElement[]} rows
 * @param {{from: number, total: number, noun: string, filter: string}} about
 */
function showPage(id, rows, { from, total, noun, filter }) {
  const links = () => all(byId(id), "tbody a");
  const focused = links().indexOf(/** @type {HTMLElement} */ (document.activeElement));
  byId(id).querySelector("tbody")?.replaceChildren(...rows);
  for (const [i, link] of links().entries()) {
    link.tabIndex = i === Math.max(focused, 0) ? 0 : -1;
    if (i === focused) link.focus({ preventScroll: true });
  }
  const part = rows.length < total ? `${count(from + 1)} to ${count(from + rows.length)} of ` : "";
  for (const pager of all(cardOf(id), ".pager")) {
    const [status, previous, next] = all(pager, ":scope > *");
    status.replaceChildren(part + plural(total, noun), filter && ": ", quoting(filter),
      printing && part ? ". Narrow the filter to print the others." : "");
    previous.hidden = next.hidden = !part;
    pager.classList.toggle("single", !part);
    // Not `disabled`, which would drop the keyboard's focus on the last page.
    previous.ariaDisabled = String(from === 0);
    next.ariaDisabled = String(from + rows.length >= total);
    previous.dataset.page = String(from / pageSize);
    next.dataset.page = String(from / pageSize + 2);
  }
}

/** Turns the page, and leaves the reader and the focus above its first row. @param {HTMLElement} button */
async function turn(button) {
  if (button.ariaDisabled === "true") return;
  const { id } = all(/** @type {HTMLElement} */ (button.closest(".card")), "table")[0];
  const page = button.dataset.page ?? "";
  await go({ ...state(), [pageKey(id)]: page === "1" ? "" : page });
  const pager = byId(`${id}-pager`), { top } = pager.getBoundingClientRect();
  if (!pager.contains(button) || top < 0) pager.scrollIntoView();
  all(pager, "button")[button.nextElementSibling ? 0 : 1].focus({ preventScroll: true });
}

/** Takes a table's filter from its form, or clears it. @param {HTMLElement} control @param {boolean} clear */
function refilter(control, clear) {
  const { id } = all(/** @type {HTMLElement} */ (control.closest(".card")), "table")[0];
  const filter = clear ? [] : fieldsOf(id).map((field) => [field.name, field.value]);
  go({ ...stateWithout(id), ...Object.fromEntries(filter) },
    control instanceof HTMLInputElement ? control.id : undefined);
}

/** Moves the focus among a table's links with the arrows, Home and End. @param {KeyboardEvent} event */
function rove(event) {
  const link = /** @type {HTMLElement} */ (event.target), body = link.closest("#grid tbody, #list tbody");
  if (!body || event.altKey || event.metaKey) return;
  const links = all(body, "a"), across = links.length / body.children.length, at = links.indexOf(link);
  const to = links[{
    ArrowLeft: at - 1, ArrowRight: at + 1, ArrowUp: at - across, ArrowDown: at + across, Home: 0, End: links.length - 1,
  }[event.key] ?? -1];
  if (!to) return;
  event.preventDefault();
  for (const other of links) other.tabIndex = other === to ? 0 : -1;
  to.focus({ preventScroll: true });
  to.scrollIntoView({ block: "nearest", inline: "nearest" });
}
