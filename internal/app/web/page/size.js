// @ts-check
// The slider and the box that set the tolerance or the unit count. To the right is always a larger network.

import { find, setValue } from "./dom.js";
import { inIntegers } from "./state.js";

/** @import { State } from "./state.js" */
/** @import { Edit } from "./controls.js" */

const slider = find("#slider", HTMLInputElement);
const box = find("#size", HTMLInputElement);

const unitStops = [...Array(32).keys()].map((i) => i + 1).concat(36, 40, 45, 50, 56, 64, 72, 80, 90, 100, 128, 160, 200, 256, 320, 400, 500);
const furtherUnitStops = [640, 800, 1000, 1280, 1600, 2000, 2560, 3200, 4000, 5000, 6400, 8000];
const stopsInDecade = [10, 8, 6, 5, 4, 3, 2.5, 2, 1.5, 1.2];
const decades = 6;

/** @type {number} the power of ten of the loosest tolerance on the slider */
let loosest = 0;
/** @type {number[]} */
let stops = [];
/** @type {string} what the stops were laid out for */
let scale = "";

/**
 * The usual stops, moved or extended to reach a value, which is one of them.
 * @param {number} value
 * @param {boolean} byUnits
 * @returns {number[]}
 */
function stopsThrough(value, byUnits) {
  if (byUnits) return [...new Set([...unitStops, ...furtherUnitStops.filter((stop) => stop < value), value])].sort((a, b) => a - b);
  const power = Math.log10(value);
  const top = Math.min(Math.max(loosest, Math.ceil(power)), Math.floor(power) + decades);
  const usual = [...Array(decades * stopsInDecade.length + 1).keys()].map((i) =>
    Number(`${stopsInDecade[i % stopsInDecade.length]}e${top - 1 - Math.floor(i / stopsInDecade.length)}`),
  );
  return [...new Set([...usual, value])].sort((a, b) => b - a);
}

/**
 * @param {number} spread between the target's least value and its greatest
 * @returns {void}
 */
export function scaleTolerance(spread) {
  loosest = spread > 0 ? Math.round(Math.log10(spread)) : 0;
}

/**
 * @param {State} state
 * @returns {void}
 */
export function showSize(state) {
  const byUnits = state.goal === "units";
  const text = byUnits ? state.units : state.tol;
  const value = Number(text);
  const valid = value > 0 && value < Infinity;
  // The stops hold still for as long as the value is one of them, as it is during a drag.
  if (scale !== `${state.goal} ${loosest}` || (valid && !stops.includes(value))) stops = stopsThrough(valid ? value : byUnits ? 1 : 10 ** loosest, byUnits);
  scale = `${state.goal} ${loosest}`;
  find("#size-label", HTMLElement).textContent = byUnits ? "Units" : "Tolerance";
  find("#size-hint", HTMLElement).textContent = byUnits ? "The least error found with at most this many units." : `The fewest ${inIntegers(state) ? "bytes" : "units"} found that keep the error within this.`;
  setValue(box, text);
  slider.max = String(stops.length - 1);
  slider.ariaValueText = text;
  if (valid) setValue(slider, String(stops.indexOf(value)));
}

/**
 * @param {() => State} current
 * @param {Edit} edit
 * @returns {void}
 */
export function watchSize(current, edit) {
  box.addEventListener("input", () => edit({ [current().goal]: box.value }, box));
  slider.addEventListener("input", () => {
    const stop = stops[slider.valueAsNumber] ?? 1;
    edit({ [current().goal]: stop < 1e-3 ? stop.toExponential() : String(stop) }, slider);
  });
}
