// @ts-check
// The review queue, a task to a screen.
import { byId, get, post } from "./common.js";
import { act, bind, enable, fill, say, startAt } from "./keys.js";
import { holdScores, moveScores, toggleScores } from "./scores.js";

/**
 * @typedef {{html: string, stamp: string, settled: boolean}} Shown
 * @typedef {{stale: boolean, effect: string, number: number, open: boolean, case: Shown}} Decided
 */

const rows = [...byId("queue").querySelectorAll("li")];
const why = /** @type {HTMLInputElement} */ (byId("why"));
const editor = /** @type {HTMLDialogElement} */ (byId("editor"));
const editorText = /** @type {HTMLTextAreaElement} */ (byId("editor-text"));
const editorWhy = /** @type {HTMLInputElement} */ (byId("editor-why"));
/** @type {Record<string, string>} */
const verbs = {
  a: "accepted", r: "reference replaced", n: "near miss accepted", s: "near miss accepted in the whole suite",
  u: "upheld", w: "reworded", d: "dropped",
};
/** This tab's decisions, oldest first. @type {{at: number, number: number, key: string}[]} */
const made = [];
// at is the place in the queue, which is rows.length at its end. picked numbers an answer, or is 0 if there is none.
let at = rows.length, stamp = "", picked = 0;

/** @param {number} place */
const pathOf = (place) => `${location.pathname}/tasks/${rows[place].dataset.task}`;
/** @param {number} place */
const idOf = (place) => rows[place].firstElementChild?.textContent;
/** @param {number} number */
const answer = (number) => byId("case").querySelector(`[data-answer="${number}"]`);

/** Picks an answer, and sets the reference against it. @param {number} number */
function pick(number) {
  const radio = answer(number)?.querySelector("input");
  if (!radio) return false;
  [picked, radio.checked] = [number, true];
  for (const side of byId("case").querySelectorAll("[data-against]")) {
    side.toggleAttribute("hidden", side.getAttribute("data-against") !== String(number));
  }
  for (const table of byId("case").querySelectorAll(".rows")) {
    const row = table.querySelector("tr.differs");
    if (row instanceof HTMLElement && !table.scrollTop) table.scrollTop = row.offsetTop - table.clientHeight / 2;
    const mark = table.querySelector("mark")?.getBoundingClientRect(), box = table.getBoundingClientRect();
    if (mark && mark.right > box.right && !table.scrollLeft) {
      table.scrollLeft = Math.min(mark.right - box.right + 24, mark.left - box.left - 24);
    }
  }
  return true;
}

/** Picks an answer by keyboard, and brings it into view. @param {number} number */
function turnTo(number) {
  if (!pick(number)) return false;
  answer(number)?.querySelector("input")?.focus({ preventScroll: true });
  answer(number)?.scrollIntoView({ block: "nearest" });
  return true;
}

/** @param {number} place @param {Shown} [shown] There is none at the end of the queue. */
function show(place, shown) {
  if (rows[at]) rows[at].ariaCurrent = null;
  [at, stamp, picked] = [place, shown?.stamp ?? "", 0];
  if (shown) rows[at].ariaCurrent = "step";
  fill(byId("case"), shown?.html ?? "");
  byId("end").hidden = !!shown;
  byId("position").textContent = shown ? `${at + 1} of ${rows.length}: task ${idOf(at)}` : `Queue of ${rows.length}`;
  history.replaceState(null, "", shown ? `#task-${rows[at].dataset.task}` : "#end");
  enable("uewdj", !!shown);
  enable("k", at > 0);
  enable("z", made.length > 0);
  pick(1);
  startAt(byId(shown ? "case" : "end"));
}

/** @param {number} place @param {boolean} [onlyOpen] Passes over tasks that a decision on the whole suite has settled. */
async function go(place, onlyOpen = false) {
  if (place < 0 || place > rows.length) return;
  /** @type {Shown | undefined} */
  const shown = place < rows.length ? await get(pathOf(place)) : undefined;
  if (onlyOpen && shown?.settled) return go(place + 1, true);
  // A reason is for the task that it was typed at.
  if (place !== at) why.value = "";
  show(place, shown);
  moveScores(false);
}

/** @param {number} place */
function noteInQueue(place) {
  const keys = made.filter((decision) => decision.at === place).map(({ key }) => verbs[key]);
  rows[place].lastElementChild?.replaceChildren(keys.join(", "));
}

/** @param {string} key @param {number} number @param {string} [text] @param {string} [reason] */
async function decide(key, number, text = "", reason = why.value) {
  /** @type {Decided} */
  const reply = await post(pathOf(at), { key, answer: number, text, why: reason, stamp });
  if (reply.stale) {
    show(at, reply.case);
    throw new Error("nothing is decided: the task has changed since it was shown. Look at it again as it is now.");
  }
  editor.close();
  why.value = "";
  made.push({ at, number: reply.number, key });
  noteInQueue(at);
  say(`Task ${idOf(at)}: ${number && key === "a" ? `answer ${number} ` : ""}${verbs[key]}. ${reply.effect}`);
  holdScores();
  if (reply.open) show(at, reply.case);
  else await go(at + 1, true);
}

async function undo() {
  const last = made.at(-1);
  if (!last) throw new Error("there is nothing to undo. To take back an earlier decision, delete its line in the file.");
  /** @type {Decided} */
  const reply = await post(`${location.pathname}/undo`, { number: last.number });
  made.pop();
  noteInQueue(last.at);
  say(`Undone. ${reply.effect}`);
  moveScores(true);
  await go(last.at);
}

/** Opens the form for a new question or a new reference. @param {"w" | "r"} key */
function edit(key) {
  const question = key === "w";
  byId("editor-title").textContent = question ? "Reword the question" : "Replace the reference";
  byId("editor-note").textContent = question ? "The task is then in no figure until a new run asks the new question."
    : "The query is run first, and refused if it fails or is random.";
  byId("editor-error").textContent = "";
  editorText.value = byId(question ? "question" : "first-reference").textContent ?? "";
  Object.assign(editorText, { dir: question ? "auto" : "ltr", spellcheck: question, className: question ? "" : "sql" });
  editorWhy.value = why.value;
  editor.dataset.decides = key;
  editor.showModal();
  editorText.setSelectionRange(editorText.value.length, editorText.value.length);
}

/** @param {string} key */
const onAnswer = (key) => (/** @type {Element | undefined} */ button) => {
  if (button) pick(Number(button.closest("[data-answer]")?.getAttribute("data-answer")));
  if (picked) return decide(key, picked);
  if (key === "r" && stamp) return edit(key);
  if (stamp) throw new Error("this task has no wrong answer to accept.");
};

bind({
  a: onAnswer("a"), r: onAnswer("r"), n: onAnswer("n"), s: onAnswer("s"),
  u: () => stamp && decide("u", 0), d: () => stamp && decide("d", 0),
  w: () => stamp && edit("w"), e: () => stamp && edit("r"),
  z: undo, y: () => why.focus(), v: toggleScores,
  j: () => go(at + 1), enter: () => go(at + 1), k: () => go(at - 1),
  "?": () => /** @type {HTMLDialogElement} */ (byId("help")).showModal(),
  ...Object.fromEntries([..."123456789"].map((digit) => [digit, () => {
    if (!turnTo(Number(digit))) throw new Error(`there is no answer ${digit}.`);
  }])),
});

// Past the first or the last answer, and in a table, the arrows scroll.
document.addEventListener("keydown", (event) => {
  const step = { ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1 }[event.key];
  const target = /** @type {HTMLElement} */ (event.target);
  if (!step || event.altKey || event.metaKey || target.closest("dialog, .scroll, input:not([type=radio])")) return;
  if (turnTo(picked + step)) event.preventDefault();
  else if (target.matches("input")) byId("question").focus({ preventScroll: true });
});
byId("case").onclick = ({ target }) =>
  pick(Number(/** @type {Element} */ (target).closest("[data-answer]")?.getAttribute("data-answer")));
byId("queue").onclick = ({ target }) => {
  const row = /** @type {Element} */ (target).closest("li button")?.closest("li");
  if (row) act(() => go(rows.indexOf(row)).then(() => byId("queue").removeAttribute("open")));
};
why.onkeydown = (event) => {
  if (event.isComposing || (event.key !== "Enter" && event.key !== "Escape")) return;
  byId("question")?.focus({ preventScroll: true });
};
editor.onsubmit = (event) => {
  event.preventDefault();
  act(() => decide(editor.dataset.decides ?? "", 0, editorText.value, editorWhy.value), (message) => {
    if (editor.open) byId("editor-error").textContent = message;
    else say(message, true);
  });
};
editorText.onkeydown = (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  editorText.form?.requestSubmit();
};
for (const button of document.querySelectorAll("[data-close]")) {
  button.addEventListener("click", () => button.closest("dialog")?.close());
}

moveScores(true);
act(() => go(Math.max(rows.findIndex((row) => location.hash === `#task-${row.dataset.task}`), 0)));
