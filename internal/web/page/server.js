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
 * @property {boolean} [live] a moment of training
 * @property {boolean} [samples] the command reads samples.csv
 * @property {number} [spread] of the target's values
 * @property {string[]} [columns]
 */

/** @typedef {{message: string, field?: string, verdict?: string, input?: string, spread?: number}} Fault */
/** @typedef {{fault?: Fault, card?: Card, table?: string}} Answer */
/** @typedef {State & {view?: View}} Question */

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
  if (error instanceof Refusal) return error.fault;
  return { message: `the server did not answer: is slant serve still running? (${error})` };
}

/**
 * @param {string} route
 * @param {BodyInit} body
 * @param {AbortSignal | null} signal
 * @returns {Promise<Response>}
 */
function post(route, body, signal) {
  return fetch(`private/${route}`, { method: "POST", body, signal });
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
  const { body } = await post(route, JSON.stringify(question), signal);
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk; (chunk = await reader?.read()) && !chunk.done; ) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) {
      signal.throwIfAborted();
      const { card } = accept(line);
      if (card) yield card;
    }
  }
}

/** As maxTableBytes on the server, which would cut a larger upload off before the browser read why. */
const maxTableMiB = 8;

/**
 * @param {File} file
 * @param {AbortSignal} signal
 * @returns {Promise<string>} its key
 */
export async function upload(file, signal) {
  if (file.size > maxTableMiB << 20) throw new Refusal({ message: `${file.name} is over the ${maxTableMiB} MiB that the page takes; slant fit takes more` });
  const bytes = await file.arrayBuffer().catch(() => {
    throw new Refusal({ message: `${file.name} cannot be read: is it a folder?` });
  });
  return accept(await (await post("table", bytes, signal)).text()).table ?? "";
}

/**
 * Saves a file from the server in the user's downloads.
 * @param {"export" | "samples"} route
 * @param {Question} question
 * @param {AbortSignal} signal
 * @returns {Promise<string>} a sentence about it
 */
export async function download(route, question, signal) {
  const response = await post(route, JSON.stringify(question), signal);
  const name = /filename="(.*)"/.exec(response.headers.get("Content-Disposition") ?? "")?.[1];
  if (!name) throw new Refusal(/** @type {Answer} */ (await response.json()).fault ?? { message: "the server sent no file" });
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(await response.blob()), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  return `Saved ${name}. ${decodeURIComponent(response.headers.get("Slant-Note") ?? "")}`.trim();
}
