// @ts-check
// Blind reading of summaries.
import { byId, post } from "./common.js";
import { bind, enable, fill, say, startAt } from "./keys.js";

/**
 * @typedef {{stale: boolean, html: string, unwritten: string}} Marked
 * @typedef {{place: number, key: string, from: string, to: string}} Change
 */

/** This tab's marks, oldest first. @type {Change[]} */
const made = [];

function showButtons() {
  enable("fns", !!byId("summary"));
  enable("z", made.length > 0);
}

/** Reports whether the change was made. @param {Change} change @param {string} news */
async function send(change, news) {
  /** @type {Marked} */
  const reply = await post(location.pathname, change);
  fill(byId("shown"), reply.html);
  startAt(byId("shown"));
  if (reply.stale) say("Nothing is changed: someone else has marked that summary, or the run has changed.", true);
  else say(reply.unwritten ? `${news} But ${reply.unwritten}` : news, !!reply.unwritten);
  return !reply.stale;
}

/** @param {string} to @param {string} news */
const mark = (to, news) => async () => {
  const shown = byId("summary")?.dataset;
  if (!shown) return;
  const change = { place: Number(shown.place), key: shown.summary ?? "", from: "", to };
  if (await send(change, news)) made.push(change);
  showButtons();
};

async function undo() {
  const last = made.at(-1);
  if (!last) throw new Error("there is nothing to undo.");
  await send({ ...last, from: last.to, to: "" }, "Undone.");
  made.pop();
  showButtons();
}

bind({
  f: mark("faithful", "The last one is marked faithful."),
  n: mark("unfaithful", "The last one is marked not faithful."),
  s: mark("skipped", "The last one is skipped."),
  z: undo,
});
showButtons();
