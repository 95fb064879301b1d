// @ts-check
// Where the trials come from. report.html holds its own. A server's script sets `source` to one that fetches them.

/**
 * Listing, Filter and Data are those of listing.go and data.go, and Opened is what TrialJSON returns.
 * @typedef {{seq: number, task: number, variant: number, repeat: number, paraphrase?: number, outcome: string,
 *   reason?: string, question?: string, repaired?: boolean, left_out?: boolean, reused?: string, calls: string,
 *   time: string, tokens: string, cost: string, reply?: string, asked?: boolean, no_transcript?: boolean}} Listing
 * @typedef {{tasks: number[] | null, variant: number | null, outcome: string, text: string,
 *   text_tasks: number[]}} Filter
 * @typedef {{total: number, rows: Listing[]}} Found
 * @typedef {{listing: Listing, transcript?: Transcript}} Opened
 * @typedef {{id: string, question: string, paraphrases?: string[], tags?: string[], trials: number,
 *   right: number[]}} Task
 * @typedef {{variants: string[], short: string[], repeats: number, outcomes: string[], tasks: Task[]}} Data
 *
 * @typedef {object} Source If a promise is rejected, the page shows the error's message.
 * @property {(filter: Filter, from: number, limit: number) => Found | Promise<Found>} trials
 *   Some of the trials that a filter matches, by task, variant, paraphrase and repeat, and how many it matches.
 * @property {(seq: number) => Promise<Opened | undefined>} trial Undefined if there is no such trial.
 * @property {() => void} [restore] Scrolls to where the reader left the page. It is called once the rows are drawn.
 */

/** @param {string} id */
const embedded = (id) => JSON.parse(document.getElementById(id)?.textContent ?? "null");

/** @type {Data} */
let data = embedded("data");

/** Returns the test of a filter, which is the same as Filter.Matches. @param {Filter} filter */
function matches({ tasks, variant, outcome, text, text_tasks }) {
  const listed = tasks && new Set(tasks), named = new Set(text_tasks);
  /** @type {Record<string, (trial: Listing) => unknown>} */
  const kinds = {
    "": () => true,
    failed: (trial) => !trial.left_out && !["success", "excluded", "cancelled"].includes(trial.outcome),
    repaired: (trial) => trial.repaired,
    asked: (trial) => trial.asked,
    "left out": (trial) => trial.left_out,
    reused: (trial) => trial.reused,
  };
  const ended = Object.hasOwn(kinds, outcome) ? kinds[outcome] : undefined;
  return (/** @type {Listing} */ trial) =>
    (!listed || listed.has(trial.task)) && (variant === null || variant === trial.variant) &&
    (ended ? ended(trial) : outcome === trial.outcome || outcome === trial.reply) &&
    (!text || named.has(trial.task) || `${trial.outcome}\n${trial.reason}`.toLowerCase().includes(text));
}

/** @returns {Source} */
function embeddedSource() {
  /** @type {{rows?: number[][], texts?: string[], held?: number[], briefs: string[], parts: string[]}} */
  const { rows = [], texts = [], held, briefs, parts } = embedded("embedded") ?? {};
  const holds = new Set(held);
  /** @param {number[]} row A packedListing. @returns {Listing} */
  const unpack = (row) => ({
    task: row[0], variant: row[1], paraphrase: row[2], repeat: row[3], seq: row[4],
    repaired: !!(row[5] & 1), left_out: !!(row[5] & 2), asked: !!(row[5] & 4), no_transcript: !holds.has(row[4]),
    outcome: texts[row[6]], reason: texts[row[7]], question: texts[row[8]], reused: texts[row[9]],
    calls: texts[row[10]], time: texts[row[11]], tokens: texts[row[12]], cost: texts[row[13]], reply: texts[row[14]],
  });
  const listings = rows.map(unpack);
  /** @param {number[] | undefined} numbers */
  const joined = (numbers) => numbers?.map((number) => parts[number]).join("");
  return {
    trials(filter, from, limit) {
      const found = listings.filter(matches(filter));
      return { total: found.length, rows: found.slice(from, from + limit) };
    },
    async trial(seq) {
      const listing = listings.find((trial) => trial.seq === seq);
      /** @type {Transcript | undefined} */
      const transcript = embedded(`transcript-${seq}`) ?? undefined;
      if (transcript) transcript.brief_text = briefs[transcript.brief];
      for (const call of transcript?.exchanges ?? []) {
        for (const message of call.messages ?? []) message.content ??= joined(message.parts);
      }
      return listing && { listing, transcript };
    },
  };
}

let source = embeddedSource();
