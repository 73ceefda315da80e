// @ts-check
// Holds the state, and has everything else follow it.

import { follow, record } from "./address.js";
import { offerCopies, showCard, spoken } from "./card.js";
import { compare, prepareComparison } from "./comparison.js";
import { showControls, watchControls } from "./controls.js";
import { announce, find, showWait } from "./dom.js";
import { offerExport, showFormats, watchExport, withholdExport } from "./export.js";
import { clearFault, showFault } from "./faults.js";
import { Latest } from "./latest.js";
import { showLesson, watchPresets } from "./presets.js";
import { offerInput } from "./ranges.js";
import { cards, faultOf } from "./server.js";
import { scaleTolerance, showSize } from "./size.js";
import { defaults } from "./state.js";
import { rememberTable, watchTables } from "./tables.js";
import { viewOf, watchView } from "./view.js";

/** @import { Edit } from "./controls.js" */
/** @import { Card } from "./server.js" */
/** @import { State } from "./state.js" */

const network = find("#network", HTMLElement);
const results = find("#results", HTMLElement);
const builds = new Latest(150);

/** @type {State} */
let state = defaults;

/** @type {() => State} */
const current = () => state;

/** @type {Edit} */
const edit = (change, control = null) => {
  show({ ...state, ...change });
  record(state, control);
};

/**
 * @param {State} next
 * @returns {void}
 */
function show(next) {
  state = next;
  document.title = `${state.source === "table" ? state.file || "A table" : state.formula} · Slant`;
  clearFault();
  withholdExport();
  rememberTable(state);
  showControls(state);
  showLesson(state);
  refresh();
}

/** @returns {void} */
function refresh() {
  prepareComparison(state);
  if (state.source === "table" && !state.table) return halt();
  setBusy(true);
  builds.run(build);
}

/**
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
async function build(signal) {
  try {
    for await (const card of cards("network", { ...state, view: viewOf(find(".pictures", HTMLElement, network)) }, signal)) {
      showNetwork(card);
      if (builds.replaced) continue;
      if (card.live) setBusy(true, true);
      else offerExport(card);
    }
    if (signal.aborted || builds.replaced) return;
    setBusy(false);
    compare(state);
  } catch (error) {
    if (signal.aborted || builds.replaced) return;
    const fault = faultOf(error);
    halt();
    withholdExport();
    showFault(fault);
    if (fault.input) offerInput(fault.input, state);
    if (fault.spread) rescale(fault.spread);
  }
}

/**
 * @param {Card} card
 * @returns {void}
 */
function showNetwork(card) {
  results.classList.remove("stale");
  showCard(network, card);
  rescale(card.spread ?? 0);
  find("#column-names", HTMLElement).replaceChildren(...(card.columns ?? []).map((name) => new Option(name)));
  announce(spoken(card));
}

/**
 * @param {number} spread
 * @returns {void}
 */
function rescale(spread) {
  scaleTolerance(spread);
  showSize(state);
}

/**
 * Gives up on the state, and marks what is on show as not its answer.
 * @returns {void}
 */
function halt() {
  builds.stop();
  setBusy(false);
  find("#rivals", HTMLElement).ariaBusy = "false";
  results.classList.add("stale");
  showFormats(); // another format may be the cure
}

/**
 * @param {boolean} busy
 * @param {boolean} answered whether what is on show already meets the state
 * @returns {void}
 */
function setBusy(busy, answered = false) {
  const work = answered ? "Seeking a smaller network" : state.source === "table" ? `Fitting ${state.file}` : "Searching and proving";
  network.ariaBusy = String(busy);
  network.classList.toggle("answered", answered);
  showWait("#building", busy ? work : "");
}

find("#retrain", HTMLElement).addEventListener("click", () => edit({ seed: state.seed + 1 }));
offerCopies();
watchControls(current, edit);
watchExport(current);
watchPresets(edit);
watchTables(edit);
watchView(() => network.matches('.stale [aria-busy="false"]') || refresh()); // a failure would only fail again
follow(show);
