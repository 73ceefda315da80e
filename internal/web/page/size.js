// @ts-check
// The slider and the box that set the tolerance or the unit count. To the right is always a larger network.

import { find, setValue } from "./dom.js";

/** @import { State } from "./state.js" */
/** @import { Edit } from "./controls.js" */

const slider = find("#slider", HTMLInputElement);
const box = find("#size", HTMLInputElement);

const unitStops = [...Array(32).keys()].map((i) => i + 1).concat(36, 40, 45, 50, 56, 64, 72, 80, 90, 100, 128, 160, 200, 256, 320, 400, 500);
const stopsInDecade = [10, 8, 6, 5, 4, 3, 2.5, 2, 1.5, 1.2];
const decades = 6;

/** @type {number} the power of ten of the loosest tolerance on the slider */
let loosest = 0;
/** @type {number[]} */
let stops = [];

/** @returns {number[]} */
function toleranceStops() {
  return [...Array(decades * stopsInDecade.length + 1).keys()].map((i) =>
    Number(`${stopsInDecade[i % stopsInDecade.length]}e${loosest - 1 - Math.floor(i / stopsInDecade.length)}`),
  );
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
  stops = byUnits ? unitStops : toleranceStops();
  find("#size-label", HTMLElement).textContent = byUnits ? "Units" : "Tolerance";
  find("#size-hint", HTMLElement).textContent = byUnits ? "The least error found with at most this many units." : "The fewest units found that keep the error within this.";
  setValue(box, text);
  slider.max = String(stops.length - 1);
  slider.ariaValueText = text;
  const distances = stops.map((stop) => Math.abs(Math.log(stop / Number(text))));
  if (Number(text) > 0) setValue(slider, String(distances.indexOf(Math.min(...distances))));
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
