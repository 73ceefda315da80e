// @ts-check
// Examples for learners, each with the thing to notice.

import { find } from "./dom.js";
import { defaults } from "./state.js";

/** @import { Range, State } from "./state.js" */
/** @import { Edit } from "./controls.js" */

/**
 * @param {string} low
 * @param {string} high
 * @param {string} [names] a letter for each input
 * @returns {Range[]}
 */
function on(low, high, names = "x") {
  return [...names].map((name) => ({ name, low, high }));
}

/** @type {{name: string, lesson: string, state: Partial<State>}[]} */
const presets = [
  {
    name: "A sine from straight pieces",
    lesson: "Each ReLU unit adds one bend. Drag the tolerance: an error 100 times smaller takes about 10 times the units.",
    state: { tol: "0.1" },
  },
  {
    name: "Built or trained?",
    lesson: "Three networks of one size: even slant steps, knots placed by search, and training from a random start. Try a new start.",
    state: { formula: "1/(1+25*x^2)", ranges: on("-1", "1"), goal: "units", units: "13", compare: true },
  },
  {
    name: "Knots go where it bends",
    lesson: "The knots crowd near 0, where the root bends most, and the error touches the band on every piece.",
    state: { formula: "sqrt(x)", ranges: on("0", "1"), tol: "0.01" },
  },
  {
    name: "Smooth units, smooth curve",
    lesson: "On a smooth function, every few tanh units gain a digit. Switch to relu to see the difference.",
    state: { formula: "exp(-x/4)*cos(2*x)", ranges: on("0", "8"), activation: "tanh", goal: "units", units: "5" },
  },
  {
    name: "A jump sets a limit",
    lesson: "A ReLU network is continuous, so it misses a jump of 1 by at least 0.5. Drag the tolerance below that, and Slant proves it impossible.",
    state: { formula: "x + step(x)", ranges: on("-1", "1"), tol: "0.6" },
  },
  {
    name: "Multiplying two inputs",
    lesson: "No unit multiplies, but x·y is a difference of two squares, so ridges along the two diagonals come close.",
    state: { formula: "x*y", ranges: on("-1", "1", "xy"), tol: "0.05" },
  },
  {
    name: "GELU for a small device",
    lesson: "In float32, rounding is part of the proof. The C export is a table lookup, with a proof of its own.",
    state: { formula: "gelu(x)", ranges: on("-8", "8"), tol: "1e-4", precision: "float32", format: "c" },
  },
  {
    name: "A thermistor in integers",
    lesson: "From a 12-bit reading to hundredths of a degree, with no floating point. The bound is on the very bits that the C or Verilog gives.",
    state: { formula: "1/(1/298.15+log(x/(4095-x))/3950)-273.15", ranges: on("100", "4000"), tol: "0.05", precision: "int32", outputStep: "0.01", format: "h" },
  },
];

const menu = find("#preset", HTMLSelectElement);
menu.append(...presets.map(({ name }) => new Option(name)));

/**
 * Keeps an example's lesson up for as long as its formula is.
 * @param {State} state
 * @returns {void}
 */
export function showLesson(state) {
  const preset = presets.find((preset) => state.source === "formula" && preset.name === menu.value && state.formula === (preset.state.formula ?? defaults.formula));
  menu.value = preset?.name ?? "";
  Object.assign(find("#lesson", HTMLElement), { hidden: !preset, textContent: preset?.lesson ?? "" });
}

/**
 * @param {Edit} edit
 * @returns {void}
 */
export function watchPresets(edit) {
  menu.addEventListener("input", () => {
    const preset = presets.find(({ name }) => name === menu.value);
    edit(preset ? { ...defaults, ...preset.state } : {});
  });
}
