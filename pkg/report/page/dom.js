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

const rightToLeft = /[\p{sc=Hebrew}\p{sc=Arabic}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/gu;
const rightToLeftRun = new RegExp(`(${rightToLeft.source}(?:[\\p{M} ]*${rightToLeft.source})*\\p{M}*)`, "u");
const signedNumber = /((?<![\p{L}\p{N}])[-+−]\d+(?:[.,]\d+)*%?)/u;

/** Sets each match apart, in a direction. @param {string} text @param {RegExp} pattern @param {string} dir */
const isolating = (text, pattern, dir) =>
  text.split(pattern).map((part, i) => i % 2 ? set(el("bdi", part), { dir }) : part);

/**
 * Left-to-right text that quotes values, such as a reason or a query. Each right-to-left value is isolated, or it
 * would pull the numbers and signs that follow it to its other side.
 * @param {string | undefined} text
 */
const quoting = (text = "") => el("span", ...isolating(text, rightToLeftRun, "rtl"));

/**
 * A user's text, in the direction of most of its letters. It leaves its neighbours' direction alone, and a number in it
 * keeps its sign on the left.
 * @param {string | undefined} text
 * @param {string} name The element to make, as for `el`.
 */
function own(text = "", name = "bdi") {
  const backwards = text.match(rightToLeft)?.length ?? 0;
  return backwards > 0 && 2 * backwards > (text.match(/\p{L}/gu)?.length ?? 0)
    ? set(el(name, ...isolating(text, signedNumber, "ltr")), { dir: "rtl" })
    : set(el(name, ...isolating(text, rightToLeftRun, "rtl")), { dir: "ltr" });
}
