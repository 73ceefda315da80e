// @ts-check
// Keeps the controls and the state in step. A control with a name stands for the state's field of that name.

import { find, setValue } from "./dom.js";
import { showRanges, watchRanges } from "./ranges.js";
import { showSize, watchSize } from "./size.js";
import { inIntegers } from "./state.js";

/** @import { State } from "./state.js" */

/**
 * Changes the state. The control is given if it is being typed in or dragged.
 * @typedef {(change: Partial<State>, control?: EventTarget | null) => void} Edit
 */

const named = [...document.querySelectorAll("main [name]")].filter((c) => c instanceof HTMLInputElement || c instanceof HTMLTextAreaElement || c instanceof HTMLSelectElement);
const format = find("#format", HTMLSelectElement);
const activationChoice = find("#activation-choice", HTMLSelectElement);
const activationFormula = find("#activation", HTMLInputElement);

/**
 * @param {State} state
 * @returns {void}
 */
export function showControls(state) {
  const values = new Map(Object.entries(state));
  for (const control of named) {
    const value = values.get(control.name);
    if (control instanceof HTMLInputElement && control.type !== "text") control.checked = value === true || value === control.value;
    else setValue(control, String(value));
  }
  find("#formula", HTMLTextAreaElement).rows = Math.min(state.formula.split("\n").length, 12);
  showRanges(state);
  showSize(state);

  // The box must not vanish under someone who is typing tanh(2*x) into it.
  const listed = document.activeElement !== activationFormula && [...activationChoice.options].some(({ value }) => value && value === state.activation);
  activationChoice.value = listed ? state.activation : "";
  activationFormula.hidden = listed;

  find("#formula-part", HTMLElement).hidden = state.source === "table";
  find("#table-part", HTMLElement).hidden = state.source !== "table";
  find("#file-name", HTMLElement).textContent = state.file || "No table yet";
  find("#clamp-part", HTMLElement).hidden = inIntegers(state) || format.selectedOptions[0]?.dataset["clamps"] !== "true";
  find("#steps-part", HTMLElement).hidden = !inIntegers(state);
  for (const part of ["#activation-part", "#goal-part", "#compare-part"]) find(part, HTMLElement).hidden = inIntegers(state);
  for (const option of format.options) option.hidden = !holds(option, state);
}

/**
 * @param {HTMLOptionElement | undefined} option of a format
 * @param {State} state
 * @returns {boolean}
 */
function holds(option, state) {
  return option?.dataset[inIntegers(state) ? "integers" : "floats"] === "true";
}

/**
 * Changes what does not go with a state's precision.
 * @param {State} state
 * @returns {Partial<State>}
 */
function suited(state) {
  const kept = holds(format.selectedOptions[0], state) ? {} : { format: "h" };
  return inIntegers(state) ? { ...kept, goal: "tol", compare: false } : kept;
}

/**
 * @param {() => State} current
 * @param {Edit} edit
 * @returns {void}
 */
export function watchControls(current, edit) {
  for (const control of named) {
    control.addEventListener("input", () => {
      const value = control instanceof HTMLInputElement && control.type === "checkbox" ? control.checked : control.value;
      const also = control.name === "precision" ? suited({ ...current(), precision: control.value }) : {};
      edit({ [control.name]: value, ...also }, control.type.startsWith("text") ? control : null);
    });
  }
  activationChoice.addEventListener("input", () => edit({ activation: activationChoice.value || "x/(1+abs(x))" }));
  find("#settings", HTMLFormElement).addEventListener("submit", (event) => event.preventDefault());
  watchRanges(current, edit);
  watchSize(current, edit);
}
