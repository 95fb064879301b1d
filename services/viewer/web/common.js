// @ts-check
// What every screen's script needs: the server, and the line that reports trouble.

/** The address that all others are under. It holds the token. */
export const root = new URL("..", import.meta.url);

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * Fetches from the viewer, and throws an Error whose message is for the reader.
 * @param {string | URL} path From the root, such as "runs/ID/progress".
 * @param {RequestInit} [options]
 */
export async function request(path, options) {
  const reply = await fetch(new URL(path, root), options).catch(() => {
    throw new Error("masbench view does not answer. If it has stopped, start it again and open its new address.");
  });
  if (reply.ok) return reply;
  const kind = reply.headers.get("Content-Type") ?? "";
  if (kind === "application/json") throw new Error((await reply.json()).error);
  throw new Error(kind.startsWith("text/plain") ? await reply.text() : reply.statusText);
}

/** @param {string} path @returns {Promise<any>} */
export const get = async (path) => (await request(path)).json();

/** @param {string} path @param {unknown} body @returns {Promise<any>} */
export async function post(path, body) {
  const headers = { "Content-Type": "application/json" };
  return (await request(path, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

/** Shows an error at the top of the page, or with none takes it away. @param {unknown} [error] */
export function showTrouble(error) {
  const line = byId("trouble"), text = error instanceof Error ? error.message : "";
  // A screen reader would read the same text out again.
  if (line.textContent !== text) line.textContent = text;
  line.hidden = !text;
}
