// @ts-check
// An opened trial. The address names it, as in #trial-5, so that it can be linked to.

/**
 * These are the parts of results.json's types that the page reads.
 * @typedef {{columns: {name: string, type: string}[], rows: (string | null)[][], total_rows: number}} Table
 * @typedef {{outcome: string, reason?: string, expected?: Table, missing_rows?: number[], extra_rows?: number[],
 *   column_map?: number[]}} Grade
 * @typedef {{sql: string, table?: Table, chart?: string, summary?: string, claim?: string, withdrawn?: boolean,
 *   failure?: string, review?: {accepted: boolean, target?: string, reason?: string}, grade?: Grade}} Candidate
 * @typedef {{turn: number, messages?: {role: string, content?: string, parts?: number[], after_brief?: boolean}[],
 *   raw_request?: string, raw_request_parts?: number[],
 *   reply: string, reasoning?: string, finish_reason?: string, error?: string, lost?: boolean,
 *   usage: {known_tokens: number, complete: boolean}}} Exchange
 * @typedef {{role: string, seconds: number, queue_seconds: number, notes?: {kind: string, text: string}[]}} Turn
 * @typedef {{question: string, reason?: string, flag?: string, brief: number, candidates?: Candidate[],
 *   history?: Turn[], exchanges?: Exchange[], unbacked?: string[], expected?: Table, expected_chart?: string,
 *   references?: string[]}} Transcript
 */

const dialog = /** @type {HTMLDialogElement} */ (byId("trial"));

/** @param {number} seconds */
const duration = (seconds) =>
  seconds < 1 ? `${(seconds * 1000).toFixed(seconds < 0.01 ? 1 : 0)} ms` : `${seconds.toFixed(2)} s`;
/** @param {string} title @param {string | undefined} text */
const block = (title, text) => !!text && el("div", el("h4", title), el("pre", text));
/** @param {string} title @param {Child} text */
const line = (title, text) => !!text && el("p", el("b", `${title} `), text);

/**
 * Shows a table with its differing rows marked, and in them the values that no differing row of the other table has.
 * @param {string} title
 * @param {Table | undefined} table
 * @param {"extra" | "missing"} kind
 * @param {number[]} marked
 * @param {Set<string | null>} others
 * @param {number[]} unmatched Columns that the other table lacks.
 */
function tableView(title, table, kind, marked, others, unmatched) {
  if (!table) return el("div", el("h4", title), el("p.note", "There is no table."));
  const align = table.columns.map(({ type }) => /^(int\d|float\d|numeric|money)$/.test(type) ? ".number" : "");
  const marks = marked.length > 0;
  const rows = table.rows.map((cells, i) => {
    const differs = marked.includes(i);
    return el(differs ? `tr.${kind}` : "tr", marks && el("td.mark", differs && (kind === "extra" ? "−" : "+")),
      ...cells.map((cell, j) =>
        el(`td${align[j] ?? ""}`, el(differs && !others.has(cell) ? "mark" : "span", cell ?? el("small", "NULL")))));
  });
  const head = table.columns.map(({ name }, j) => el(`th${align[j]}${unmatched.includes(j) ? `.${kind}` : ""}`, name));
  const scroll = el("div.scroll", el("table", el("thead", el("tr", marks && el("td"), ...head)), el("tbody", ...rows)));
  scroll.tabIndex = 0;
  const below = marked.filter((i) => i >= rows.length).length;
  const notes = [
    rows.length < table.total_rows ? `The first ${rows.length} of ${count(table.total_rows)} rows.`
      : rows.length === 0 && "No rows.",
    marks && (kind === "extra" ? "− marks a row that is not expected." : "+ marks a row that the answer lacks."),
    below > 0 && `${count(below)} of those are further down.`,
    unmatched.length > 0 && "A shaded heading marks a column that the answer does not match.",
  ];
  return el("div", el("h4", title), scroll, el("p.note", notes.filter(Boolean).join(" ")));
}

/** @param {Candidate} candidate @param {Transcript} trial @param {Node} [chart] */
function candidateView(candidate, trial, chart) {
  const { grade, review, table } = candidate;
  const unbacked = candidate === trial.candidates?.at(-1) && trial.unbacked;
  const expected = grade?.expected ?? trial.expected;
  const extra = grade?.extra_rows ?? [], missing = grade?.missing_rows ?? [];
  const unmatched = (grade?.expected && grade.column_map || []).flatMap((column, i) => column < 0 ? [i] : []);
  /** @param {Table | undefined} of @param {number[]} rows */
  const values = (of, rows) => new Set(rows.flatMap((i) => of?.rows[i] ?? []));
  const wanted = trial.expected_chart && trial.expected_chart !== candidate.chart
    ? `, where the task asks for ${trial.expected_chart}` : "";
  return el("div",
    el("div.columns",
      tableView("Its table", table, "extra", extra, values(expected, missing), []),
      tableView("Expected table", expected, "missing", missing, values(table, extra), unmatched)),
    el("div.columns", el("div", block("Its query", candidate.sql)),
      el("div", ...(trial.references ?? []).map((sql) => block("Reference query", sql)))),
    el("div.columns",
      el("div", grade && el("h4", "Report and grade"),
        line("Summary", candidate.summary), line("Claim", candidate.claim),
        line("Chart", candidate.chart && candidate.chart + wanted),
        line("Numbers not checked", unbacked && unbacked.join(", ")),
        line("Withdrawn", candidate.withdrawn &&
          "The agent took this query back after seeing its rows. Only its table is graded."),
        line("Broke down", candidate.failure !== grade?.reason && candidate.failure),
        line("Critic", review &&
          `${review.accepted ? "accepted it" : `rejected the ${review.target ?? "answer"}`}. ${review.reason ?? ""}`),
        line("Grade", grade && el("span", badge(grade.outcome), grade.reason && `: ${grade.reason}`))),
      chart && el("div.chart", el("h4", "Its chart"), chart)));
}

/** @param {string | undefined} text @param {number[] | undefined} parts */
const whole = (text, parts) => parts?.map((number) => data.texts[number]).join("") ?? text ?? "";

/** @param {Exchange} call @param {string} brief */
function exchangeView(call, brief) {
  return el("div",
    ...(call.messages ?? []).map(({ role, content, parts, after_brief }) =>
      block(`Request: ${role}`, (after_brief ? brief : "") + whole(content, parts))),
    block("Request", whole(call.raw_request, call.raw_request_parts)), block("Reasoning", call.reasoning),
    block(call.finish_reason ? `Reply (${call.finish_reason})` : "Reply", call.reply),
    block(call.lost ? "Lost in flight" : "Error", call.error));
}

/** @param {Transcript} trial */
function timeline(trial) {
  const turns = trial.history ?? [];
  const total = turns.reduce((sum, turn) => sum + turn.seconds, 0) || 1;
  let elapsed = 0;
  return turns.map((turn, i) => {
    // A call from a turn that never ended goes with the last one that did.
    const calls = (trial.exchanges ?? []).filter((call) => Math.min(call.turn, turns.length - 1) === i);
    const tokens = count(calls.reduce((sum, call) => sum + call.usage.known_tokens, 0));
    const spent = calls.length === 0 ? "no model call"
      : `${calls.every((call) => call.usage.complete) ? "" : "at least "}${tokens} tokens`;
    const bar = el("i");
    bar.style.marginLeft = `${100 * elapsed / total}%`;
    bar.style.width = `${100 * turn.seconds / total}%`;
    elapsed += turn.seconds;
    return el("details.turn",
      el("summary",
        el("span", el("b", turn.role), el("span.track", bar), el("small", `${spent}, ${duration(turn.seconds)}`))),
      el("p.note", `It also waited ${duration(turn.queue_seconds)}.`),
      ...(turn.notes ?? []).map((note) => block(note.kind, note.text)),
      ...calls.map((call) => exchangeView(call, data.briefs[trial.brief] ?? "")));
  });
}

/** @param {Transcript} trial @param {number} seq */
function transcriptView(trial, seq) {
  const candidates = trial.candidates ?? [];
  const chart = /** @type {HTMLTemplateElement | null} */ (document.getElementById(`chart-${seq}`));
  return el("div",
    el("h3", "Answer"), candidateView(candidates.at(-1) ?? { sql: "" }, trial, chart?.content.cloneNode(true)),
    candidates.length > 1 && el("h3", "Earlier attempts"),
    ...candidates.slice(0, -1).map((candidate, i) => el("details.attempt",
      el("summary", `Attempt ${i + 1}: `, candidate.grade && badge(candidate.grade.outcome),
        candidate.review?.accepted === false && ", rejected by Critic",
        candidate.withdrawn && ", withdrawn by the agent"),
      candidateView(candidate, trial))),
    el("h3", "Timeline"), ...timeline(trial));
}

function openTrial() {
  const seq = Number(/^#trial-(\d+)$/.exec(location.hash)?.[1] ?? NaN);
  if (Number.isNaN(seq)) return dialog.close();
  const listed = trials.find((trial) => trial.seq === seq);
  const source = document.getElementById(`transcript-${seq}`)?.textContent;
  /** @type {Transcript | undefined} */
  const trial = source ? JSON.parse(source) : undefined;
  const task = listed && data.tasks[listed.task];
  const reason = trial?.reason ?? listed?.reason;
  byId("trial-title").textContent =
    listed ? [task?.id, data.variants[listed.variant], which(listed)].filter(Boolean).join(" · ") : `Trial ${seq}`;
  byId("trial-body").replaceChildren(el("div",
    el("p.question", trial?.question || task?.question),
    listed && el("p", el("b", badge(listed.outcome)), reason && `: ${reason}`, !!trial?.flag && ` (${trial.flag})`),
    listed?.left_out && el("p.caveat", "This trial is left out of the comparison, and counts against no variant."),
    !!listed?.reused && el("p.caveat", `This trial is reused from ${listed.reused}. Its times are that run's.`),
    listed &&
      el("p.note", `Calls: ${listed.calls} · Tokens: ${listed.tokens} · Cost: ${listed.cost} · Time: ${listed.time}`),
    trial ? transcriptView(trial, seq)
      : el("p.caveat", `This trial's transcript is not in the page. It is in results.json, with "seq":${seq}.`)));
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
}

window.onhashchange = openTrial;
// A fragment that names nothing leaves the page where it is.
dialog.onclose = () => !dialog.open && location.hash.startsWith("#trial-") && location.replace("#-");
byId("trial-close").onclick = () => dialog.close();
openTrial();
