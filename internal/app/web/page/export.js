// @ts-check
// Offers the network on show as a file and as a command. Both wait while it is not the state's answer.

import { showCommand } from "./card.js";
import { announce, find, make } from "./dom.js";
import { showFault } from "./faults.js";
import { Latest } from "./latest.js";
import { download, faultOf } from "./server.js";

/** @import { Card } from "./server.js" */
/** @import { State } from "./state.js" */

const format = find("#format", HTMLSelectElement);
const exported = find("#exported", HTMLElement);
const downloads = new Latest(0);

/** @type {string} */
let mark = "";

/**
 * @param {boolean} ready
 * @returns {void}
 */
function setReady(ready) {
  find("#download", HTMLButtonElement).disabled = find("#export .copy", HTMLButtonElement).disabled = !ready;
  find("#command", HTMLElement).inert = !ready; // or it could be copied by hand
}

/**
 * @param {Card["unfit"]} unfit
 * @returns {void}
 */
export function showFormats(unfit = {}) {
  const options = [...format.options];
  for (const option of options) option.disabled = option.value in unfit && !option.hidden;
  const reasons = options.filter(({ disabled }) => disabled).map(({ text, value }) => make("li", "", `${text}: ${unfit[value]}.`));
  find("#unfit ul", HTMLElement).replaceChildren(...reasons);
  find("#unfit", HTMLElement).hidden = reasons.length === 0;
}

/** @returns {void} */
export function withholdExport() {
  exported.textContent = "";
  setReady(false);
}

/**
 * @param {Card} card
 * @returns {void}
 */
export function offerExport(card) {
  const reason = card.unfit?.[format.value];
  mark = card.mark ?? "";
  showFormats(card.unfit);
  showCommand(find("#command", HTMLElement), card);
  setReady(!reason);
  if (reason) showFault({ message: `Export needs another format: ${reason}`, field: "format" });
}

/**
 * @param {() => State} current
 * @returns {void}
 */
export function watchExport(current) {
  /** @type {(route: "export" | "samples") => void} */
  const save = (route) => {
    const question = { ...current(), mark };
    downloads.run(async (signal) => {
      exported.textContent = "Writing the file…";
      try {
        announce((exported.textContent = await download(route, question, signal)));
      } catch (error) {
        exported.textContent = "";
        if (!signal.aborted) showFault(faultOf(error));
      }
    });
  };
  find("#download", HTMLElement).addEventListener("click", () => save("export"));
  find("#trained .samples", HTMLElement).addEventListener("click", () => save("samples"));
}
