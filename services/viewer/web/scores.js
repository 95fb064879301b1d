// @ts-check
// The panel of scores beside a review. It catches up in its own time, so that no key waits for an analysis.
import { byId, get, showTrouble } from "./common.js";

/** @typedef {{headline: string, variants: {name: string, rate: number, percent: string}[], unwritten: string}} Scores */

const panel = byId("scores");
/** Each variant's figure when the page was opened. @type {Map<string, string>} */
const atFirst = new Map();
let due = false, fetching = false, held = false;

/** @param {string} tag @param {string} text */
const element = (tag, text) => Object.assign(document.createElement(tag), { textContent: text });

/** @param {Scores} scores */
function show(scores) {
  if (byId("verdict-now").textContent !== scores.headline) {
    // No line ends at the ellipsis in a variant's short name.
    byId("verdict-now").replaceChildren(...scores.headline.split(/(@….)/u)
      .map((part, i) => i % 2 ? Object.assign(element("span", part), { className: "unbroken" }) : part));
  }
  byId("unwritten").textContent = scores.unwritten;
  byId("rates").replaceChildren(...scores.variants.map(({ name, rate, percent }) => {
    const row = element("li", ""), was = atFirst.get(name) ?? percent;
    atFirst.set(name, was);
    const meter = Object.assign(document.createElement("meter"), { value: rate, ariaHidden: "true" });
    row.append(element("bdi", name), meter, element("b", percent), element("small", was === percent ? "" : `was ${was}`));
    return row;
  }));
}

/** Keeps the scores as they are. Were they to move between a task's answers, they would tell whose the rest are. */
export function holdScores() {
  held = true;
}

/** Lets the scores catch up. @param {boolean} changed Whether the run has changed since the last call. */
export async function moveScores(changed) {
  due ||= changed || held;
  held = false;
  if (fetching) return;
  fetching = true;
  panel.ariaBusy = String(due);
  try {
    while (due && !held) {
      due = false;
      const scores = await get(`${location.pathname}/scores`);
      if (!held) show(scores);
      showTrouble();
    }
  } catch (error) {
    due = true;
    showTrouble(error);
  }
  fetching = false;
  panel.ariaBusy = "false";
}

/** Hides the scores or shows them again, for as long as the tab is open. */
export function toggleScores() {
  const hidden = panel.classList.toggle("veiled");
  sessionStorage.setItem("hide-scores", hidden ? "yes" : "");
  byId("veil").lastElementChild?.replaceChildren(hidden ? "Show scores" : "Hide scores");
}

if (sessionStorage.getItem("hide-scores")) toggleScores();
