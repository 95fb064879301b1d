// @ts-check
// The trial list.

/** @param {State} state @returns {Filter} */
function filterOf({ task: typed, tag, variant, outcome, text: words }) {
  const text = searched(words), id = typed?.trim();
  /** @param {(task: Task) => unknown} test */
  const where = (test) => data.tasks.flatMap((task, i) => test(task) ? [i] : []);
  const exact = data.tasks.some((task) => task.id === id);
  /** @param {Task} task */
  const named = (task) => !id || (exact ? task.id === id : searched(task.id) === searched(id));
  return {
    tasks: id || tag ? where((task) => named(task) && (!tag || task.tags?.includes(tag))) : null,
    variant: variant ? data.variants.indexOf(variant) : null,
    outcome: outcome ?? "",
    text,
    text_tasks: text ? where((task) => mentions(task, text)) : [],
  };
}

/** @param {Listing} trial */
function which(trial) {
  const parts = [trial.paraphrase && `paraphrase ${trial.paraphrase}`, data.repeats > 1 && `repeat ${trial.repeat}`];
  return parts.filter(Boolean).join(", ");
}

/** @param {Listing} trial */
function listRow(trial) {
  const { id } = data.tasks[trial.task];
  const link = set(el("a.id", own(id)), { href: `#trial-${trial.seq}`, title: id });
  const about = [which(trial), trial.no_transcript && "no transcript"].filter(Boolean).join(", ");
  const reason = [trial.reply === "right_refusal" && "Declined rightly", trial.asked && "Asked a question",
    trial.repaired && "Right after a repair", trial.reason].filter(Boolean).join("; ");
  return el("tr",
    el("td", link, " ", el("small", about)),
    variantCell("td.variant", trial.variant),
    el("td", badge(trial.outcome)),
    el("td.reason.wide", el("div.clamp", trial.left_out && el("b", "Left out: "), quoting(reason))),
    ...[trial.calls, trial.tokens, trial.cost, trial.time].map((text) => el("td.number.wide", text)));
}

/** Counts the requests for the list, so that a slow answer cannot replace a later one. */
let listRequests = 0;

/** @param {State} state */
async function drawList(state) {
  const request = ++listRequests, filter = showFilter("list", state);
  let { from, limit } = range("list", state);
  try {
    let found = source.trials(filterOf(state), from, limit);
    // Firefox prints before any promise is resolved, so rows that are at hand must not wait for one.
    if (found instanceof Promise) found = await found;
    if (from > lastPage(found.total)) {
      from = lastPage(found.total);
      found = await source.trials(filterOf(state), from, limit);
    }
    if (request !== listRequests) return;
    showPage("list", found.rows.map(listRow), { from, total: found.total, noun: "trial", filter });
  } catch (error) {
    if (request !== listRequests) return;
    showPage("list", [], { from: 0, total: 0, noun: "trial", filter });
    all(byId("list-pager"), "span")[0].textContent = `The trials could not be read. ${error}`;
  }
}

views.list = drawList;
