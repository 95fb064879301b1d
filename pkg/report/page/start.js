// @ts-check
// Starts the page. The listeners are on the document, so a server's script may replace any part of it.

/** Draws everything anew, from the element #data and the address. */
function redraw() {
  data = embedded("data");
  const tags = [...new Set(data.tasks.flatMap((task) => task.tags ?? []))].sort();
  const offers = {
    "filter-tag": tags, "filter-variant": data.variants, "filter-outcome": data.outcomes,
    "grid-tag": tags, "grid-ahead": data.variants, "grid-behind": data.variants,
  };
  for (const [id, values] of Object.entries(offers)) if (document.getElementById(id)) offer(id, values);
  return drawTables();
}

function drawTables() {
  drawn.grid = drawn.list = "";
  drawScatter();
  return draw();
}

/** @param {boolean} on */
function preparePrint(on) {
  if (printing === on) return undefined;
  printing = on;
  unfoldTrial(on);
  return drawTables();
}

/** Trials that come from a server must arrive before the printing starts, and the browser's own Print does not wait. */
async function printAll() {
  await preparePrint(true);
  print();
}

document.addEventListener("click", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  const row = getSelection()?.isCollapsed ? target.closest("#list tbody tr") : null;
  const link = target.closest("a[href^='#']") ?? row?.querySelector("a");
  if (link && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
    event.preventDefault();
    (link.matches(".cell") ? openCell : follow)(link.getAttribute("href") ?? "");
  }
  if (target.matches(".pager button")) turn(target);
  if (target.matches(".filters .clear")) refilter(target, true);
  if (target.id === "print") printAll();
});
document.addEventListener("input", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  if (target.matches("#filters [name], #grid-filters [name]")) refilter(target, false);
});
document.addEventListener("submit", (event) => {
  if (/** @type {HTMLElement} */ (event.target).matches("#filters, #grid-filters")) event.preventDefault();
});
document.addEventListener("keydown", rove);
document.addEventListener("keydown", (event) => {
  // On a keyboard with another alphabet, a shortcut goes by the key's place.
  const isP = /^[ -~]$/.test(event.key) ? event.key.toLowerCase() === "p" : event.code === "KeyP";
  if (!isP || !(event.ctrlKey || event.metaKey) || event.shiftKey || event.altKey) return;
  event.preventDefault();
  if (!event.repeat) printAll();
});
addEventListener("popstate", returned);
addEventListener("resize", drawScatter);
addEventListener("beforeprint", () => preparePrint(true));
addEventListener("afterprint", () => preparePrint(false));

// After a reload or a return from another page, the browser itself goes back to where the reader was, unless the
// rows come too late for that.
const arrived = !history.state;
if (arrived) history.replaceState({}, "");
redraw().then(() => arrived ? document.getElementById(state().section ?? "")?.scrollIntoView() : source.restore?.());
