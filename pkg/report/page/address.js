// @ts-check
// The page's state lives in the address, so that reload, Back and a copied link all work. In
// "#trials&tag=time&page=2&trial-7", the words with no value are the section to go to and the open trial. The keys that
// start with "tasks-" belong to the grid, and the others to the trial list.

/** @typedef {Record<string, string>} State */

/** @param {string} hash @returns {State} */
function stateOf(hash) {
  return Object.fromEntries([...new URLSearchParams(hash.slice(1))].map(([key, value]) =>
    value ? [key, value] : /^trial-\d+$/.test(key) ? ["trial", key.slice(6)] : ["section", key]));
}

/** @param {State} state */
function hashOf({ section, trial, ...rest }) {
  const filter = new URLSearchParams(Object.entries(rest).filter(([, value]) => value)).toString();
  // A fragment that names nothing leaves the page where it is.
  return `#${[section, filter, trial && `trial-${trial}`].filter(Boolean).join("&") || "-"}`;
}

const state = () => stateOf(location.hash === "#-" ? "" : location.hash);

/** Returns the part of the page that a key belongs to. @param {string} key */
const ownerOf = (key) => key === "section" || key === "trial" ? key : key.startsWith("tasks-") ? "grid" : "list";

/** Returns the state without the keys of some parts. @param {...string} owners */
const stateWithout = (...owners) =>
  Object.fromEntries(Object.entries(state()).filter(([key]) => !owners.includes(ownerOf(key))));

/** Returns the keys of one part. @param {string} owner */
const partOfState = (owner) => Object.fromEntries(Object.entries(state()).filter(([key]) => ownerOf(key) === owner));

/**
 * Draws each part of the page from its own keys.
 * @type {Record<string, (state: State) => void | Promise<void>>}
 */
const views = {};
/** What each part last drew. A part that has not changed is left alone, and so keeps the focus. @type {State} */
const drawn = {};

function draw() {
  return Promise.all(Object.entries(views).map(([owner, view]) => {
    const part = partOfState(owner), key = hashOf(part);
    if (drawn[owner] === key) return undefined;
    // A table with other rows starts at its first.
    if (drawn[owner]) document.getElementById(owner)?.closest(".scroll")?.scrollTo(0, 0);
    drawn[owner] = key;
    return view(part);
  }));
}

/**
 * Moves to a state. Moves in a row with the same cause, such as the keys typed in one field, are one step of Back.
 * @param {State} next
 * @param {string} [cause]
 */
function go(next, cause) {
  if (hashOf(next) === hashOf(state())) return draw();
  if (cause && history.state?.cause === cause) {
    history.replaceState({ cause }, "", hashOf(next));
  } else {
    history.replaceState({ ...history.state, scrollY }, "");
    history.pushState({ cause }, "", hashOf(next));
  }
  return draw();
}

/** Brings a section into view, and makes it where Tab goes on from. @param {string | undefined} id */
function reveal(id) {
  const section = document.getElementById(id ?? "");
  if (!section) return;
  section.scrollIntoView();
  section.tabIndex = -1;
  section.focus({ preventScroll: true });
}

/** Follows a link within the page. The parts that it says nothing about stay as they are. @param {string} hash */
async function follow(hash) {
  const asked = stateOf(hash);
  const next = { ...stateWithout("trial", ...Object.keys(asked).map(ownerOf)), ...asked };
  // One trial takes the place of another, so that closing it leads to neither.
  if (asked.trial && state().trial) history.replaceState(history.state, "", hashOf(next));
  await go(next, asked.trial && "trial");
  if (!asked.trial) reveal(asked.section);
}

/** Draws the state that Back, Forward or an edit of the address led to. */
async function returned() {
  const { scrollY: left, ...rest } = history.state ?? {};
  const typed = !history.state;
  history.replaceState(rest, "");
  await draw();
  if (left !== undefined) scrollTo(scrollX, left);
  else if (typed && !state().trial) reveal(state().section);
}
