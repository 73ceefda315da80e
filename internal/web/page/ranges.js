// @ts-check
// The rows that give each input its name and its range.

import { find, resize, setValue, stamp } from "./dom.js";

/** @import { Range, State } from "./state.js" */
/** @import { Edit } from "./controls.js" */

const rows = find("#ranges", HTMLElement);
const add = find("#add-range", HTMLButtonElement);

/** The names for new inputs. There are as many as the server takes. */
const names = [..."xyzuvwabcdst"];

/** @type {(keyof Range)[]} */
const parts = ["name", "low", "high"];

/**
 * @param {Element} row
 * @param {keyof Range} part
 * @returns {HTMLInputElement}
 */
function boxOf(row, part) {
  return find(`[data-part=${part}]`, HTMLInputElement, row);
}

/**
 * @param {Range[]} ranges
 * @returns {void}
 */
export function showRanges(ranges) {
  const shown = resize(rows, ranges.length, () => stamp("#range-template"));
  ranges.forEach((range, i) => {
    const row = shown[i];
    const name = range.name || `input ${i + 1}`;
    const labels = { name: `Name of input ${i + 1}`, low: `Low end of ${name}`, high: `High end of ${name}` };
    for (const part of parts) setValue(Object.assign(boxOf(row, part), { id: `${part}-${i}`, ariaLabel: labels[part] }), range[part]);
    Object.assign(find("button", HTMLButtonElement, row), { value: String(i), ariaLabel: `Remove ${name}`, hidden: ranges.length === 1 });
    find(".error", HTMLElement, row).id = `range-${i}-error`;
  });
  add.hidden = ranges.length >= names.length;
}

/**
 * @param {() => State} current
 * @param {Edit} edit
 * @returns {void}
 */
export function watchRanges(current, edit) {
  /** @type {(name: string) => void} */
  const addInput = (name) => {
    const { ranges } = current();
    edit({ ranges: [...ranges, { low: "0", high: "1", ...ranges.at(-1), name }] });
    find(`#low-${ranges.length}`, HTMLInputElement).focus();
  };
  const offer = find("#offer", HTMLButtonElement);
  offer.addEventListener("click", () => {
    offer.hidden = true;
    addInput(offer.value);
  });
  add.addEventListener("click", () => addInput(names.find((name) => !current().ranges.some((range) => range.name === name)) ?? ""));
  rows.addEventListener("input", ({ target }) => {
    const ranges = [...rows.children].map((row) => ({ name: boxOf(row, "name").value, low: boxOf(row, "low").value, high: boxOf(row, "high").value }));
    edit({ ranges }, target);
  });
  rows.addEventListener("click", ({ target }) => {
    if (!(target instanceof HTMLButtonElement)) return;
    edit({ ranges: current().ranges.filter((_, i) => i !== Number(target.value)) });
    add.focus();
  });
}
