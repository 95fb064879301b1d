// @ts-check
// Helpers for making elements. The scripts of this folder are joined into the page's one script, in the order that
// page.go gives. Text only ever enters the page as a text node.

/** @typedef {Node | string | false | undefined} Child */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {ParentNode} parent @param {string} selector */
const all = (parent, selector) => /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);
/** @param {number} n */
const count = (n) => n.toLocaleString("en");
/** @param {number} n @param {string} noun */
const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

/**
 * Makes an element from "tag.class.class". Children that are absent are left out.
 * @param {string} name
 * @param {...Child} children
 */
function el(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  if (classes.length > 0) element.className = classes.join(" ");
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * Gives an element attributes.
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, string>} attributes
 */
function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

/** @param {string} href @param {...Child} children */
const anchor = (href, ...children) => set(el("a", ...children), { href });
/** @param {string} outcome */
const badge = (outcome) => el(`span.outcome.${outcome}`, outcome);

/** A user's text, which takes its own direction and leaves that of its neighbours alone. @param {Child} text */
const own = (text) => el("bdi", text);

const rightToLeft = /[\p{sc=Hebrew}\p{sc=Arabic}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/u.source;
const rightToLeftRun = new RegExp(`(${rightToLeft}(?:[\\p{M} ]*${rightToLeft})*\\p{M}*)`, "u");

/**
 * Left-to-right text that quotes values, such as a reason or a query. Each right-to-left value is isolated, or it
 * would pull the numbers and signs that follow it to its other side.
 * @param {string | undefined} text
 */
const quoting = (text) => el("span", ...(text ?? "").split(rightToLeftRun).map((part, i) => i % 2 ? own(part) : part));
