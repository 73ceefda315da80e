// @ts-check
// The state of the page, and its form in the URL.

/** @typedef {{name: string, low: string, high: string}} Range */

/**
 * Everything is as typed: the server reads it, in request.go.
 * @typedef {object} State
 * @property {string} source "formula" or "table"
 * @property {string} formula
 * @property {Range[]} ranges
 * @property {string} table the server's key for the file
 * @property {string} file
 * @property {string} target
 * @property {string} ignore
 * @property {string} decimal
 * @property {boolean} dropBad
 * @property {boolean} classify
 * @property {string} sheet
 * @property {string} skip
 * @property {string} encoding
 * @property {string} goal "tol" or "units"
 * @property {string} tol
 * @property {string} units
 * @property {string} activation
 * @property {string} precision
 * @property {string} inputStep
 * @property {string} outputStep
 * @property {string} format
 * @property {boolean} clamp
 * @property {boolean} compare
 * @property {string} optimizer
 * @property {number} seed
 */

/**
 * A URL holds what differs from these, so changing one changes what saved links show.
 * @type {Readonly<State>}
 */
export const defaults = {
  source: "formula", formula: "sin(x)", ranges: [{ name: "x", low: "0", high: "2*pi" }],
  table: "", file: "", target: "", ignore: "", decimal: "", dropBad: false, classify: false, sheet: "", skip: "", encoding: "",
  goal: "tol", tol: "0.02", units: "9", activation: "relu", precision: "float64", inputStep: "", outputStep: "",
  format: "onnx", clamp: false, compare: false, optimizer: "adam", seed: 0,
};

/**
 * An integer model has steps, and no activation, unit count or rivals.
 * @param {State} state
 * @returns {boolean}
 */
export function inIntegers(state) {
  return state.precision.startsWith("int");
}

/** @type {Record<string, string[] | undefined>} */
const choices = { source: ["formula", "table"], goal: ["tol", "units"] };

/**
 * @param {State} state
 * @returns {string} the URL's fragment
 */
export function encode(state) {
  const fields = new URLSearchParams();
  const usual = new Map(Object.entries(defaults));
  for (const [key, value] of Object.entries(state)) {
    if (JSON.stringify(value) === JSON.stringify(usual.get(key))) continue;
    if (Array.isArray(value)) for (const { name, low, high } of value) fields.append("on", `${name}=${low}:${high}`);
    else fields.set(key, String(value));
  }
  return "#" + String(fields).replace(/%(28|29|2C|2F|3A|3D|5E)/g, decodeURIComponent); // so that a formula stays legible
}

/**
 * @param {string} fragment
 * @returns {State}
 */
export function decode(fragment) {
  const fields = new URLSearchParams(fragment.slice(1));
  const state = { ...defaults };
  for (const [key, usual] of Object.entries(defaults)) {
    const text = fields.get(key);
    if (text === null || choices[key]?.includes(text) === false) continue;
    if (typeof usual === "string") Object.assign(state, { [key]: text });
    if (typeof usual === "boolean") Object.assign(state, { [key]: text === "true" });
    if (typeof usual === "number" && /^\d{1,15}$/.test(text)) Object.assign(state, { [key]: Number(text) });
  }
  if (inIntegers(state)) Object.assign(state, { goal: "tol", compare: false });
  if (fields.has("on")) {
    state.ranges = fields.getAll("on").map((text) => {
      const [, name = "", low = "", high = ""] = /^([^=]*)=?([^:]*):?(.*)$/s.exec(text) ?? [];
      return { name, low, high };
    });
  }
  return state;
}
