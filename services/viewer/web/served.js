// @ts-check
// Joins report.html's own script to the viewer: it fetches the trials, and keeps the figures up to date.
import { byId, get, post } from "./common.js";
import { follow, patch } from "./live.js";

/** The parts that the report's script draws, and that hold the reader's filters. */
const drawn = "#task-grid, .card:has(#list)";

/** The part of the page that last had the focus, which an open trial takes away. @type {Element | null} */
let used = null;

/** Returns the part of the page that the reader is at: the one last used if it is in view, or else the middle one. */
function place() {
  const inView = [...document.querySelectorAll("main > *")].filter((part) => {
    const { top, bottom } = part.getBoundingClientRect();
    return bottom > 0 && top < innerHeight;
  });
  return inView.find((part) => part === used) ??
    inView.find((part) => part.getBoundingClientRect().bottom > innerHeight / 2);
}

/** @param {Document} fresh */
function takeFigures(fresh) {
  document.title = fresh.title;
  const outcomes = /** @type {HTMLSelectElement} */ (byId("filter-outcome"));
  for (const option of /** @type {HTMLSelectElement} */ (fresh.getElementById(outcomes.id)).querySelectorAll("option")) {
    if (![...outcomes.options].some(({ value }) => value === option.value)) outcomes.append(option);
  }
  for (const selector of ["#standing", "body > header", "main", "#data"]) {
    const [shown, next] = [document, fresh].map((page) => page.querySelector(selector));
    if (shown && next) patch(shown, next, drawn);
  }
}

/**
 * Starts to follow the run, and returns the report's Source.
 * @param {() => Promise<unknown>} redraw
 */
export function connect(redraw) {
  const run = location.pathname;
  const placeKey = () => `place ${run.split("/").at(-2)}${location.hash}`;
  addEventListener("pagehide", () => sessionStorage.setItem(placeKey(), String(scrollY)));
  document.addEventListener("focusin", ({ target }) => {
    used = (target instanceof Element && target.closest("main > *")) || used;
  });
  follow(`${run}progress`, byId("standing").dataset.version, async (fresh) => {
    const part = scrollY > 0 ? place() : undefined, top = part?.getBoundingClientRect().top ?? 0;
    takeFigures(fresh);
    const done = redraw();
    if (part?.isConnected) scrollBy(0, part.getBoundingClientRect().top - top);
    await done;
    return byId("standing").dataset.version;
  });
  return {
    /** @param {unknown} filter @param {number} from @param {number} limit */
    trials: (filter, from, limit) => post(`${run}trials`, { filter, from, limit }),
    /** @param {number} seq */
    trial: async (seq) => (await get(`${run}trials/${seq}`)) ?? undefined,
    restore: () => scrollTo(scrollX, Number(sessionStorage.getItem(placeKey()) ?? scrollY)),
  };
}
