// @ts-check
// An opened trial.

/**
 * These are the parts of trial.go's transcript that the page reads.
 * @typedef {{sql: string, chart?: string, summary?: string, claim?: string, withdrawn?: boolean, failure?: string,
 *   decline?: string, review?: {accepted: boolean, target?: string, reason?: string},
 *   grade?: {outcome: string, reason?: string}}} Candidate
 * @typedef {{turn: number, messages?: {role: string, content?: string, parts?: number[], after_brief?: boolean}[],
 *   reply: string, reasoning?: string, finish_reason?: string, error?: string, lost?: boolean,
 *   usage: {known_tokens: number, complete: boolean}}} Exchange
 * @typedef {{turn: number, kind: string, sql: string, rows: number, error?: string, seconds: number}} Query
 * @typedef {{role: string, seconds: number, queue_seconds: number, notes?: {kind: string, text: string}[]}} Turn
 * @typedef {{reason?: string, flag?: string, brief: number, brief_text?: string, candidates?: Candidate[],
 *   diffs: Diff[], history?: Turn[], exchanges?: Exchange[], unbacked?: string[], chart?: string,
 *   expected_chart?: string, references?: string[], queries?: Query[], expect?: string, clarification?: string,
 *   conversation?: {question: string, answer: string}[], asked?: {question: string, reply: string}[]}} Transcript
 */

const dialog = /** @type {HTMLDialogElement} */ (byId("trial"));

/** @param {number} seconds */
const duration = (seconds) =>
  seconds < 1 ? `${(seconds * 1000).toFixed(seconds < 0.01 ? 1 : 0)} ms` : `${seconds.toFixed(2)} s`;
/** @param {string} title @param {string | undefined} text */
const block = (title, text) => !!text && el("div", el("h4", title), el("pre", quoting(text)));
/** @param {string} title @param {Child} text */
const line = (title, text) => !!text && el("p", el("b", `${title} `), typeof text === "string" ? own(text) : text);

/** @param {string | undefined} svg Package chart drew it, and escaped its text. */
const chartView = (svg) => !!svg &&
  el("div.chart", el("h4", "Its chart"), new DOMParser().parseFromString(svg, "text/html").body.children[0]);

/** @param {Transcript} trial @param {number} index */
function candidateView(trial, index) {
  const candidate = trial.candidates?.[index] ?? { sql: "" }, last = index === trial.diffs.length - 1;
  const { grade, review } = candidate, declined = candidate.decline !== undefined;
  const wanted = trial.expected_chart && trial.expected_chart !== candidate.chart && grade?.outcome !== "success"
    ? `, where the task asks for ${trial.expected_chart}` : "";
  return el("div",
    declined && el("p.refusal", el("b", "It declined: "), own(candidate.decline || "It gave no reason.")),
    diffView(trial.diffs[index], { answer: !declined, expected: trial.expect !== "decline" }),
    el(declined ? "div" : "div.columns", el("div", block("Its query", candidate.sql)),
      el("div", ...(trial.references ?? []).map((sql) => block("Reference query", sql)))),
    el("div.columns",
      el("div", grade && candidate.summary && el("h4", "Report and grade"),
        line("Summary", candidate.summary), line("Claim", candidate.claim),
        line("Chart", candidate.chart && candidate.chart + wanted),
        line("Numbers not checked", last && trial.unbacked?.join(", ")),
        line("Withdrawn", candidate.withdrawn &&
          "The agent took this query back after seeing its rows. Only its table is graded."),
        line("Broke down", candidate.failure && candidate.failure !== grade?.reason && quoting(candidate.failure)),
        line("Critic", review && el("span",
          `${review.accepted ? "accepted it" : `rejected the ${review.target ?? "answer"}`}. `, own(review.reason))),
        line("Grade", grade && el("span", badge(grade.outcome), grade.reason && quoting(`: ${grade.reason}`)))),
      last && chartView(trial.chart)));
}

/** @param {Exchange} call @param {string} brief */
function exchangeView(call, brief) {
  return el("div",
    ...(call.messages ?? []).map(({ role, content, after_brief }) =>
      block(`Request: ${role}`, (after_brief ? brief : "") + (content ?? ""))),
    block("Reasoning", call.reasoning),
    block(call.finish_reason ? `Reply (${call.finish_reason})` : "Reply", call.reply),
    block(call.lost ? "Lost in flight" : "Error", call.error));
}

/** @param {Query} query */
function queryView(query) {
  const outcome = query.error ? "failed" : `rows: ${count(query.rows)}`;
  const title = query.kind === "session" ? "Command" : `Query (${query.kind}; ${outcome}; ${duration(query.seconds)})`;
  return el("div", block(title, query.sql), block("Error", query.error));
}

/**
 * Shows the agent's own queries, and folds away what its driver sent.
 * @param {Query[]} queries
 */
function queryViews(queries) {
  const routine = queries.filter((query) => query.kind === "session" || query.kind === "catalog");
  const own = queries.filter((query) => query.kind !== "session" && query.kind !== "catalog").map(queryView);
  if (routine.length === 0) return own;
  const title = `Reads of the catalog and session commands: ${count(routine.length)}`;
  return [...own, el("details", el("summary", title), ...routine.map(queryView))];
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
      ...queryViews((trial.queries ?? []).filter((query) => query.turn === i)),
      ...(turn.notes ?? []).map((note) => block(note.kind, note.text)),
      ...calls.map((call) => exchangeView(call, trial.brief_text ?? "")));
  });
}

/** What the user had asked before, and was told. @param {Transcript | undefined} trial */
const conversationView = (trial) => !!trial?.conversation && el("div.conversation",
  el("h3", "Earlier in the conversation"),
  ...trial.conversation.flatMap(({ question, answer }) => [own(question, "p"), el("pre", quoting(answer))]),
  el("h3", "The follow-up"));

/** What the task expects, and what the agent asked the user. @param {Transcript} trial */
function expectationView({ expect, clarification, asked = [] }) {
  const unclear = expect === "clarify";
  if (!unclear && expect !== "decline" && asked.length === 0) return undefined;
  const expected = unclear ? "A question first, since it has several readings."
    : expect === "decline" ? "A refusal, since the data cannot answer it." : "An answer, with no need to ask.";
  return el("div.expectation", line("The task expects:", expected),
    ...asked.flatMap(({ question, reply }) => [line("It asked:", question), line("The user replied:", reply)]),
    unclear && asked.length === 0 && line("It did not ask. The user meant:", clarification));
}

/** @param {Transcript} trial */
function transcriptView(trial) {
  const earlier = (trial.candidates ?? []).slice(0, -1);
  return el("div",
    expectationView(trial), el("h3", "Answer"), candidateView(trial, earlier.length),
    earlier.length > 0 && el("h3", "Earlier attempts"),
    ...earlier.map((candidate, i) => el("details.attempt",
      el("summary", `Attempt ${i + 1}: `, candidate.grade && badge(candidate.grade.outcome),
        candidate.review?.accepted === false && ", rejected by Critic",
        candidate.withdrawn && ", withdrawn by the agent"),
      candidateView(trial, i))),
    el("h3", "Timeline"), ...timeline(trial));
}

/** Says where a transcript is that the page lacks, and offers the most alike that it has. @param {Listing} trial */
async function elsewhereView(trial) {
  const { rows } = await source.trials({ ...filterOf({}), tasks: [trial.task] }, 0, printedRows);
  const held = rows.filter((row) =>
    !row.no_transcript && (row.outcome === "success") === (trial.outcome === "success"));
  const like = held.find((row) => row.variant === trial.variant) ?? held[0];
  return el("p.caveat", `This trial's transcript is not in the page. It is in results.json, with "seq":${trial.seq}, `,
    "and masbench view opens it. ",
    like && anchor(`#trial-${like.seq}`, `See a ${like.outcome === "success" ? "right" : "wrong"} answer of `,
      own(data.variants[like.variant]), " to this task."));
}

/** @param {Opened} opened */
async function trialView({ listing, transcript }) {
  const reason = transcript?.reason ?? listing.reason, { calls, tokens, cost, time } = listing;
  return el("div",
    conversationView(transcript), own(listing.question, "p.question"),
    el("p", el("b", badge(listing.outcome)), reason && quoting(`: ${reason}`),
      !!transcript?.flag && ` (${transcript.flag})`),
    listing.left_out && el("p.caveat", "This trial is left out of the comparison, and counts against no variant."),
    !!listing.reused && el("p.caveat", `This trial is reused from ${listing.reused}. Its times are that run's.`),
    el("p.note", `Calls: ${calls} · Tokens: ${tokens} · Cost: ${cost} · Time: ${time}`),
    transcript ? transcriptView(transcript) : await elsewhereView(listing));
}

/** @param {State} asked */
async function drawTrial({ trial: seq }) {
  if (!seq) return dialog.close();
  /** @type {Child[]} */
  let title = [`Trial ${seq}`];
  let body = el("p.caveat", "There is no such trial here.");
  try {
    const opened = await source.trial(Number(seq));
    if (opened) {
      const { listing } = opened;
      title = [own(data.tasks[listing.task].id), " · ", own(data.variants[listing.variant]),
        which(listing) && ` · ${which(listing)}`];
      body = await trialView(opened);
    }
  } catch (error) {
    body = el("p.caveat", `The trial could not be read. ${error}`);
  }
  if (state().trial !== seq) return;
  byId("trial-title").replaceChildren(el("span", ...title));
  byId("trial-body").replaceChildren(body);
  if (dialog.open) byId("trial-title").focus();
  else dialog.showModal();
  dialog.scrollTop = 0;
  revealMarks(dialog);
}

/** Opens the parts of a trial that are folded, for a printer, or folds those again. @param {boolean} on */
function unfoldTrial(on) {
  for (const part of all(dialog, on ? "details:not([open])" : "details[data-unfolded]")) {
    part.toggleAttribute("open", on);
    part.toggleAttribute("data-unfolded", on);
  }
}

views.trial = drawTrial;
dialog.addEventListener("toggle", () => revealMarks(dialog), true);
dialog.onclose = () => {
  if (dialog.open || !state().trial) return;
  // Closing undoes the opening, so that Back does not open the trial again.
  if (history.state?.cause === "trial") return history.back();
  history.replaceState({}, "", hashOf(stateWithout("trial")));
  draw();
};
byId("trial-close").onclick = () => dialog.close();
