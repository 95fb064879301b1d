// @ts-check
// What the screens that are worked by single keys share.
import { byId } from "./common.js";

let busy = false;

/** Says what has happened, beside the buttons. @param {string} text @param {boolean} [wrong] */
export function say(text, wrong = false) {
  byId("said").textContent = text;
  byId("said").classList.toggle("wrong", wrong);
}

/**
 * Runs an action, unless another is under way. A key that is pressed meanwhile is dropped: kept for later, it would
 * decide about something that has not been seen.
 * @param {() => unknown} action
 * @param {(message: string) => void} [complain]
 */
export async function act(action, complain = (message) => say(message, true)) {
  if (busy) return;
  busy = true;
  document.body.dataset.busy = "";
  if (byId("said").classList.contains("wrong")) say("");
  try {
    await action();
  } catch (error) {
    const message = error instanceof Error ? error.message : String(error);
    complain(message.charAt(0).toUpperCase() + message.slice(1));
  } finally {
    busy = false;
    delete document.body.dataset.busy;
  }
}

/**
 * Binds each action to its key, and to the buttons whose data-key names it.
 * @param {Record<string, (button?: Element) => unknown>} actions By the key's name in lower case.
 */
export function bind(actions) {
  document.addEventListener("keydown", (event) => {
    // On a keyboard with another alphabet, a letter stands for the Latin one in its place.
    const foreign = /^[^\P{L}\p{Script=Latin}]$/u.test(event.key);
    const key = (foreign ? event.code.replace("Key", "") : event.key).toLowerCase();
    const target = /** @type {Element} */ (event.target);
    const taken = `dialog, textarea, input:not([type=radio])${key === "enter" ? ", a, button, summary" : ""}`;
    if (!Object.hasOwn(actions, key) || event.ctrlKey || event.metaKey || event.altKey || target.closest(taken)) return;
    event.preventDefault();
    // A key that is held down would run through the queue.
    if (!event.repeat) act(() => actions[key]());
  });
  document.addEventListener("click", (event) => {
    const button = /** @type {Element} */ (event.target).closest("[data-key]");
    const key = button?.getAttribute("data-key") ?? "";
    // The second click of a double one would decide about the next screen.
    if (button && (event.detail < 2 || "jkvz".includes(key))) act(() => actions[key](button));
  });
}

/** Greys out the buttons of some keys, or brings them back. @param {string} keys @param {boolean} usable */
export function enable(keys, usable) {
  for (const key of keys) {
    for (const button of document.querySelectorAll(`[data-key="${key}"]`)) button.ariaDisabled = String(!usable);
  }
}

/** Fills an element with what a template of the server has made. @param {Element} element @param {string} html */
export function fill(element, html) {
  element.replaceChildren(...new DOMParser().parseFromString(html, "text/html").body.childNodes);
}

/** Starts the reader at the top of what is new. @param {Element} element */
export function startAt(element) {
  element.querySelector("h1")?.focus({ preventScroll: true });
  scrollTo(0, 0);
}
