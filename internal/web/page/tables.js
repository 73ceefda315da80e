// @ts-check
// Takes a table that is chosen or dropped.

import { find } from "./dom.js";
import { showFault } from "./faults.js";
import { Latest } from "./latest.js";
import { faultOf, upload } from "./server.js";
import { defaults } from "./state.js";

/** @import { State } from "./state.js" */
/** @import { Edit } from "./controls.js" */

/**
 * @param {() => State} current
 * @param {Edit} edit
 * @param {() => void} halt stops the work on the state as it is
 * @returns {void}
 */
export function watchTables(current, edit, halt) {
  const uploads = new Latest(0);

  /** @type {(file: File | undefined) => void} */
  const take = (file) => {
    if (!file) return;
    uploads.run(async (signal) => {
      try {
        const table = await upload(file, signal);
        const { target, ignore, decimal, dropBad, classify } = defaults;
        // A tolerance from another problem means nothing in this table's units. The same file again keeps its settings.
        const fresh = file.name === current().file ? {} : { target, ignore, decimal, dropBad, classify, goal: "units" };
        edit({ source: "table", table, file: file.name, ...fresh });
      } catch (error) {
        if (signal.aborted) return;
        edit({ source: "table", table: "", file: "" });
        halt();
        showFault({ ...faultOf(error), field: "table" });
      }
    });
  };

  const chooser = find("#table", HTMLInputElement);
  chooser.addEventListener("change", () => {
    take(chooser.files?.[0]);
    chooser.value = ""; // or choosing the same file, since edited, would do nothing
  });
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  addEventListener("dragleave", () => document.body.classList.remove("dropping"));
  addEventListener("drop", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.remove("dropping");
    take(event.dataTransfer.files[0]);
  });
}
