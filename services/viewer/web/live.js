// @ts-check
// Keeps a page up to date without moving its reader.
import { get, request, showTrouble } from "./common.js";

/**
 * @typedef {{id: string, status: string, cause: string, stored: number, planned: number, text: string}} Progress
 * @typedef {{version: string, runs: Progress[]}} News
 */

const pollMilliseconds = 500;
/** The browser may share a machine with a run, so between redraws it rests this many times as long as one took. */
const restFactor = 100, longestRestMilliseconds = 10_000;

/** @param {Progress} run */
function showProgress(run) {
  const line = document.querySelector(`.progress[data-run="${CSS.escape(run.id)}"]`);
  if (!line) return;
  const [status, bar, text, cause] = line.children;
  line.setAttribute("data-status", run.status);
  bar.setAttribute("max", String(run.planned));
  bar.setAttribute("value", String(run.stored));
  [status.textContent, text.textContent, cause.textContent] = [run.status, run.text, run.cause];
}

/**
 * Asks for news while the tab is in view, and shows the runs' progress. When the version is not the one shown, it
 * fetches the page again and calls refresh with it, which returns the version that is then shown.
 * @param {string} path
 * @param {string | undefined} version
 * @param {(fresh: Document) => string | undefined | Promise<string | undefined>} refresh
 */
export async function follow(path, version, refresh) {
  let refreshing = false, due = 0;
  /** @type {News | undefined} */
  let news;
  async function fetchPage() {
    refreshing = true;
    try {
      const html = await (await request(location.href)).text(), began = performance.now();
      version = await refresh(new DOMParser().parseFromString(html, "text/html"));
      due = performance.now() + Math.min(restFactor * (performance.now() - began), longestRestMilliseconds);
      news?.runs.forEach(showProgress);
    } finally {
      refreshing = false;
    }
  }
  for (;;) {
    await new Promise((wake) => setTimeout(wake, pollMilliseconds));
    if (document.hidden) continue;
    try {
      news = /** @type {News} */ (await get(path));
      news.runs.forEach(showProgress);
      showTrouble();
      const resting = performance.now() < due && news.runs.some((run) => run.status === "running");
      // Progress does not wait for the figures.
      if (news.version !== version && !refreshing && !resting) fetchPage().catch(showTrouble);
    } catch (error) {
      showTrouble(error);
    }
  }
}

/**
 * Makes an element the same as another, which it takes apart. What has not changed stays in place, and so keeps its
 * focus, scroll position, selection and ticks. Children are paired by id, and those with none by their order.
 * @param {Element} shown
 * @param {Element} fresh
 * @param {string} [except] A selector of the parts to leave as they are.
 */
export function patch(shown, fresh, except) {
  if ((except && shown.matches(except) && fresh.matches(except)) || shown.isEqualNode(fresh)) return;
  for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    // Whether a <details> is open is the reader's choice, and an element that has the focus may need its tabindex.
    if (name === "open" || (name === "tabindex" && value === null) || value === shown.getAttribute(name)) continue;
    if (value === null) shown.removeAttribute(name);
    else shown.setAttribute(name, value);
  }
  const idOf = (/** @type {Node} */ node) => (node instanceof Element ? node.id : "");
  const kept = new Set([...fresh.childNodes].map(idOf));
  const named = new Map([...shown.children].map((child) => [child.id, child]));
  for (const child of [...shown.children]) if (child.id && !kept.has(child.id)) child.remove();
  let next = shown.firstChild;
  for (const child of [...fresh.childNodes]) {
    const twin = idOf(child) ? named.get(idOf(child)) : next && !idOf(next) ? next : undefined;
    if (twin?.nodeName !== child.nodeName) {
      shown.insertBefore(child, next);
      continue;
    }
    // What lies before it has no counterpart. Moving it instead would drop the focus.
    if (next && next.compareDocumentPosition(twin) & Node.DOCUMENT_POSITION_FOLLOWING) {
      while (next && next !== twin) next = removed(next);
    }
    if (next === twin) next = twin.nextSibling;
    else shown.insertBefore(twin, next);
    if (twin instanceof Element) patch(twin, /** @type {Element} */ (child), except);
    else if (twin.nodeValue !== child.nodeValue) twin.nodeValue = child.nodeValue;
  }
  while (next) next = removed(next);
}

/** Removes a node, and returns the one after it. @param {ChildNode} node */
function removed(node) {
  const after = node.nextSibling;
  node.remove();
  return after;
}
