// @ts-check
// The grid of tasks and variants.

/** Reports whether a task's id, question or paraphrases have a text. @param {Task} task @param {string} text */
const mentions = (task, text) =>
  [task.id, task.question, ...task.paraphrases ?? []].some((wording) => wording.toLowerCase().includes(text));

/** @param {string | undefined} typed */
const searched = (typed) => (typed ?? "").trim().toLowerCase();

/** A variant's short name, which may break before its model. @param {string} name @param {number} variant */
const variantCell = (name, variant) => set(
  el(name, ...data.short[variant].split(/(@….|@)/u)
    .flatMap((part, i) => i % 2 ? [el("wbr"), el("span.unbroken", part)] : [el("span", part)])),
  { title: data.variants[variant] });

/** @param {Task} task @param {number[]} variants */
function gridRow(task, variants) {
  const cells = variants.map((variant) => {
    const right = task.right[variant];
    const [kind, sign] =
      right === task.trials ? ["success", "✓"] : right === 0 ? ["wrong_table", "✗"] : ["budget", ""];
    const href = hashOf({ section: "trials", task: task.id, variant: data.variants[variant] });
    return el("td", set(el(`a.cell.${kind}`, `${sign} ${right}/${task.trials}`),
      { href, "aria-label": `${task.id}, ${data.variants[variant]}: ${right} of ${task.trials} right` }));
  });
  const name = el("th", set(el("bdi.id", task.id), { title: task.id }),
    set(own(task.question, "div.clamp"), { title: task.question }));
  return el("tr", set(name, { scope: "row" }), ...cells);
}

/** Opens a cell's trial if it has only one, and otherwise lists them. @param {string} hash */
async function openCell(hash) {
  const found = await Promise.resolve(source.trials(filterOf(stateOf(hash)), 0, 1)).catch(() => undefined);
  follow(found?.total === 1 ? `#trial-${found.rows[0].seq}` : hash);
}

/** @param {State} state */
function drawGrid(state) {
  if (!document.getElementById("grid")) return;
  const filter = showFilter("grid", state);
  const { "tasks-tag": tag, "tasks-ahead": ahead, "tasks-behind": behind } = state;
  const text = searched(state["tasks-text"]), every = [...data.variants.keys()];
  /** @param {string | undefined} name */
  const named = (name) => every.filter((variant) => !name || data.variants[variant] === name);
  const winners = named(ahead), losers = named(behind);
  const compared = data.tasks.filter((task) => task.trials > 0);
  const tasks = compared.filter((task) => (!tag || task.tags?.includes(tag)) && (!text || mentions(task, text)) &&
    (!ahead && !behind || winners.some((a) => losers.some((b) => task.right[a] > task.right[b]))));
  const order = state["tasks-order"] ?? (compared.length > pageSize ? "spread" : "suite");
  /** @type {HTMLSelectElement} */ (byId("grid-order")).value = order;
  /** @param {Task} task */
  const rank = (task) => order === "spread" ? (Math.min(...task.right) - Math.max(...task.right)) / task.trials
    : order === "hard" ? task.right.reduce((sum, right) => sum + right) / task.trials : 0;
  tasks.sort((a, b) => rank(a) - rank(b));

  const variants = ahead && behind ? [...winners, ...losers] : every;
  const heading = (/** @type {number} */ variant) => set(variantCell("th", variant), { scope: "col" });
  byId("grid").querySelector("thead tr")?.replaceChildren(set(el("th", "Task"), { scope: "col" }),
    ...variants.map(heading));
  const { from: asked, limit } = range("grid", state), from = Math.min(asked, lastPage(tasks.length));
  const rows = tasks.slice(from, from + limit).map((task) => gridRow(task, variants));
  showPage("grid", rows, { from, total: tasks.length, noun: "task", filter });
}

views.grid = drawGrid;
