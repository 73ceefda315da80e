// @ts-check
// Talks to the server. The types here have twins in card.go and fault.go.

/** @import { State } from "./state.js" */
/** @import { View } from "./view.js" */

/**
 * @typedef {object} Card
 * @property {"network" | "steps" | "best" | "trained"} place
 * @property {string} title
 * @property {string} [about]
 * @property {string} [verdict]
 * @property {string} [badge]
 * @property {{label: string, value: string, detail: string}[]} [facts]
 * @property {{caption: string, description: string, svg: string, wide: boolean}[]} [pictures]
 * @property {string[]} [notes]
 * @property {string} [command]
 * @property {boolean} [live] a moment of training or of a search, which a later card replaces
 * @property {boolean} [samples] the command reads samples.csv
 * @property {number} [spread] of the target's values
 * @property {string[]} [columns]
 * @property {Record<string, string | undefined>} [unfit] the formats that cannot hold it, each with the reason
 * @property {string} [mark] tells it from another network for the same state
 */

/** @typedef {{message: string, field?: string, verdict?: string, input?: string, spread?: number, gone?: boolean}} Fault */
/** @typedef {{fault?: Fault, card?: Card, table?: string}} Answer */
/** @typedef {State & {view?: View, mark?: string}} Question */

/** A fault that the server reported, or the want of a server. */
export class Refusal extends Error {
  /** @param {Fault} fault */
  constructor(fault) {
    super(fault.message);
    /** @type {Fault} */
    this.fault = fault;
  }
}

/**
 * @param {unknown} error
 * @returns {Fault}
 */
export function faultOf(error) {
  if (error instanceof Refusal && !error.fault.gone) return error.fault;
  return { message: "The server is gone. Start slant serve again, then reload this page." };
}

/**
 * @param {string} route
 * @param {Question} question
 * @param {AbortSignal} signal
 * @returns {Promise<Response>}
 */
function post(route, question, signal) {
  return fetch(`private/${route}`, { method: "POST", body: JSON.stringify(question), signal });
}

/**
 * @param {string} line
 * @returns {Answer}
 */
function accept(line) {
  const answer = /** @type {Answer} */ (JSON.parse(line));
  if (answer.fault) throw new Refusal(answer.fault);
  return answer;
}

/**
 * Yields cards as the server sends them.
 * @param {"network" | "compare"} route
 * @param {Question} question
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<Card>}
 */
export async function* cards(route, question, signal) {
  const { body } = await post(route, question, signal);
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  let whole = false;
  for (let chunk; (chunk = await reader?.read()) && !chunk.done; ) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) {
      signal.throwIfAborted();
      const { card } = accept(line);
      if (!card) continue;
      whole = (card.place === "network" || card.place === "trained") && !card.live;
      yield card;
    }
  }
  if (!whole) throw new Error("the answer ended early");
}

/** As maxTableBytes on the server, which would cut a larger upload off before the browser read why. */
const maxTableMiB = 8;

/**
 * @param {File} file
 * @param {AbortSignal} signal
 * @param {(share: number) => void} progress
 * @returns {Promise<string>} its key
 */
export async function upload(file, signal, progress) {
  if (file.size > maxTableMiB << 20) throw new Refusal({ message: `${file.name} is over the ${maxTableMiB} MiB that the page takes; slant fit takes more` });
  const bytes = await file.arrayBuffer().catch(() => {
    throw new Refusal({ message: `${file.name} cannot be read: is it a folder?` });
  });
  signal.throwIfAborted();
  const request = new XMLHttpRequest(); // fetch tells nothing of an upload's progress
  request.upload.addEventListener("progress", ({ loaded, total }) => progress(loaded / (total || 1)));
  signal.addEventListener("abort", () => request.abort());
  request.open("POST", "private/table");
  request.send(bytes);
  await new Promise((resolve) => request.addEventListener("loadend", resolve));
  return accept(request.responseText).table ?? "";
}

/**
 * Saves a file from the server in the user's downloads.
 * @param {"export" | "samples"} route
 * @param {Question} question
 * @param {AbortSignal} signal
 * @returns {Promise<string>} a sentence about it
 */
export async function download(route, question, signal) {
  const response = await post(route, question, signal);
  const name = /filename="(.*)"/.exec(response.headers.get("Content-Disposition") ?? "")?.[1];
  if (!name) throw new Refusal(/** @type {Answer} */ (await response.json()).fault ?? { message: "the server sent no file" });
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(await response.blob()), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  return `Saved ${name}. ${decodeURIComponent(response.headers.get("Slant-Note") ?? "")}`.trim();
}
