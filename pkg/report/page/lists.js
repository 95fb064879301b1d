// @ts-check
// The task grid and the trial list. This file and trial.js are joined into the page's one script.
// Text only ever enters the page as a text node.

/**
 * @typedef {{seq: number, task: number, variant: number, repeat: number, paraphrase?: number, outcome: string,
 *   reason?: string, repaired?: boolean, left_out?: boolean, reused?: string, calls: string, time: string,
 *   tokens: string, cost: string}} Listing
 * @typedef {{id: string, question: string, trials: number, right: number[]}} GridRow
 * @typedef {{variants: string[], tasks: GridRow[], trials?: Listing[], briefs: Record<number, string>,
 *   texts: Record<number, string>}} Data
 * @typedef {Node | string | false | undefined} Child
 */

const pageSize = 50;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
const field = (id) => /** @type {HTMLInputElement} */ (byId(id));
/** @param {number} n */
const count = (n) => n.toLocaleString("en");

/** @type {Data} */
const data = JSON.parse(byId("data").textContent ?? "");
const trials = (data.trials ?? []).sort((a, b) =>
  a.task - b.task || a.variant - b.variant || (a.paraphrase ?? 0) - (b.paraphrase ?? 0) || a.repeat - b.repeat);
const repeated = trials.some((trial) => trial.repeat > 1);

/**
 * Makes an element from "tag.class.class". Children that are absent are left out.
 * @param {string} name
 * @param {...Child} children
 */
function el(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.className = classes.join(" ");
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * Returns a function that shows items in a table, a page at a time.
 * @template T
 * @param {string} id
 * @param {string} noun
 * @param {(item: T) => HTMLElement} row
 */
function paged(id, noun, row) {
  const [status, previous, next] = /** @type {HTMLElement[]} */ ([...byId(`${id}-pager`).children]);
  /** @type {T[]} */
  let items = [];
  let start = 0;
  /** @param {number} from */
  function show(from) {
    if (from < 0 || (from > 0 && from >= items.length)) return;
    start = from;
    const shown = items.slice(start, start + pageSize);
    byId(id).querySelector("tbody")?.replaceChildren(...shown.map(row));
    const range = items.length > pageSize ? `${count(start + 1)} to ${count(start + shown.length)} of ` : "";
    status.textContent = `${range}${count(items.length)} ${noun}${items.length === 1 ? "" : "s"}`;
    previous.hidden = next.hidden = items.length <= pageSize;
    // Not `disabled`, which would drop the keyboard's focus on the last page.
    previous.ariaDisabled = String(start === 0);
    next.ariaDisabled = String(start + pageSize >= items.length);
  }
  previous.onclick = () => show(start - pageSize);
  next.onclick = () => show(start + pageSize);
  return (/** @type {T[]} */ all) => {
    items = all;
    show(0);
  };
}

/** @param {Listing} trial */
function which(trial) {
  const parts = [trial.paraphrase && `paraphrase ${trial.paraphrase}`, repeated && `repeat ${trial.repeat}`];
  return parts.filter(Boolean).join(", ");
}

/** @param {string} outcome */
const badge = (outcome) => el(`span.outcome.${outcome}`, outcome);

/** @param {Listing} trial */
function listRow(trial) {
  const link = el("a", data.tasks[trial.task].id);
  link.setAttribute("href", `#trial-${trial.seq}`);
  const row = el("tr",
    el("td", link, " ", el("small", which(trial))), el("td", data.variants[trial.variant]),
    el("td", badge(trial.outcome)),
    el("td.reason.wide", trial.left_out && el("b", "Left out: "),
      trial.repaired ? "Right after a repair" : trial.reason),
    ...[trial.calls, trial.tokens, trial.cost].map((text) => el("td.number.wide", text)), el("td.number", trial.time));
  row.onclick = (event) => event.target === link || link.click();
  return row;
}

const showTrials = paged("list", "trial", listRow);

function filterTrials() {
  const [text, task, variant, outcome] =
    ["text", "task", "variant", "outcome"].map((name) => field(`filter-${name}`).value.trim().toLowerCase());
  const found = trials.filter((trial) => {
    const { id, question } = data.tasks[trial.task];
    const failure = trial.left_out ? "left out" : !["success", "excluded"].includes(trial.outcome) && "failed";
    const kinds = ["", trial.outcome, failure, trial.repaired && "repaired", trial.reused && "reused"];
    const searched = [id, question, data.variants[trial.variant], trial.outcome, trial.reason];
    return kinds.includes(outcome) && (!variant || trial.variant === Number(variant)) &&
      (!task || id.toLowerCase() === task) && (!text || searched.join("\n").toLowerCase().includes(text));
  });
  showTrials(found);
}

/** @param {string} task @param {string} variant */
function filterBy(task, variant) {
  /** @type {HTMLFormElement} */ (byId("filters")).reset();
  field("filter-task").value = task;
  field("filter-variant").value = variant;
  filterTrials();
}

/** @param {GridRow} task */
function gridRow(task) {
  const cells = task.right.map((right, variant) => {
    const [kind, sign] =
      right === task.trials ? ["success", "✓"] : right === 0 ? ["wrong_table", "✗"] : ["budget", ""];
    const button = el(`button.${kind}`, `${sign} ${right}/${task.trials}`);
    button.ariaLabel = `${task.id}, ${data.variants[variant]}: ${right} of ${task.trials} right`;
    button.onclick = () => {
      const own = trials.filter((trial) => data.tasks[trial.task] === task && trial.variant === variant);
      if (own.length === 1) {
        location.hash = `trial-${own[0].seq}`;
        return;
      }
      filterBy(task.id, String(variant));
      byId("trials").scrollIntoView();
      field("filter-task").focus({ preventScroll: true });
    };
    return el("td", button);
  });
  return el("tr", el("th", el("b", task.id), task.question), ...cells);
}

function startGrid() {
  const showTasks = paged("grid", "task", gridRow);
  const compared = data.tasks.filter((task) => task.trials > 0);
  /** @type {Record<string, (task: GridRow) => number>} */
  const ranks = {
    suite: () => 0,
    spread: (task) => (Math.min(...task.right) - Math.max(...task.right)) / task.trials,
    hard: (task) => task.right.reduce((sum, right) => sum + right) / task.trials,
  };
  const order = field("grid-order");
  const sort = () => showTasks([...compared].sort((a, b) => ranks[order.value](a) - ranks[order.value](b)));
  if (compared.length > pageSize) order.value = "spread";
  order.onchange = sort;
  sort();
}

byId("filter-variant").append(...data.variants.map((name, i) => new Option(name, String(i))));
const outcomes = [...new Set(trials.map((trial) => trial.outcome))].sort();
byId("filter-outcome").append(...outcomes.map((name) => new Option(name)));
byId("filters").oninput = filterTrials;
byId("filters").onsubmit = (event) => event.preventDefault();
byId("filter-clear").onclick = () => filterBy("", "");
filterTrials();
if (document.getElementById("grid")) startGrid();
