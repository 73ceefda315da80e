// @ts-check
// Holds the state, and has everything else follow it.

import { follow, record } from "./address.js";
import { offerCopies, showCard, showCommand, spoken } from "./card.js";
import { compare, prepareComparison } from "./comparison.js";
import { showControls, watchControls } from "./controls.js";
import { announce, find } from "./dom.js";
import { clearFault, showFault } from "./faults.js";
import { Latest } from "./latest.js";
import { showLesson, watchPresets } from "./presets.js";
import { cards, download, faultOf } from "./server.js";
import { scaleTolerance, showSize } from "./size.js";
import { defaults } from "./state.js";
import { watchTables } from "./tables.js";
import { viewOf, watchView } from "./view.js";

/** @import { Edit } from "./controls.js" */
/** @import { Card } from "./server.js" */
/** @import { State } from "./state.js" */

const network = find("#network", HTMLElement);
const exported = find("#exported", HTMLElement);
const builds = new Latest(150);
const downloads = new Latest(0);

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
  exported.textContent = "";
  showControls(state);
  showLesson(state);
  prepareComparison(state);
  if (state.source === "table" && !state.table) {
    halt();
    clearFault();
    return;
  }
  network.ariaBusy = "true";
  builds.run(build);
}

/**
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
async function build(signal) {
  try {
    for await (const card of cards("network", { ...state, view: viewOf(find(".pictures", HTMLElement, network)) }, signal)) showNetwork(card);
    if (signal.aborted || builds.replaced) return;
    network.ariaBusy = "false";
    compare(state);
  } catch (error) {
    if (signal.aborted || builds.replaced) return;
    const fault = faultOf(error);
    halt();
    showFault(fault);
    if (fault.spread) rescale(fault.spread);
  }
}

/**
 * @param {Card} card
 * @returns {void}
 */
function showNetwork(card) {
  clearFault();
  setStale(false);
  showCard(network, card);
  rescale(card.spread ?? 0);
  showCommand(find("#command", HTMLElement), card);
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
  network.ariaBusy = find("#rivals", HTMLElement).ariaBusy = "false";
  setStale(true);
}

/**
 * @param {boolean} stale
 * @returns {void}
 */
function setStale(stale) {
  find("#results", HTMLElement).classList.toggle("stale", stale);
  find("#download", HTMLButtonElement).disabled = find("#export .copy", HTMLButtonElement).disabled = stale;
}

/**
 * @param {"export" | "samples"} route
 * @returns {void}
 */
function save(route) {
  downloads.run(async (signal) => {
    exported.textContent = "Writing the file…";
    try {
      announce((exported.textContent = await download(route, state, signal)));
    } catch (error) {
      exported.textContent = "";
      if (!signal.aborted) showFault(faultOf(error));
    }
  });
}

find("#download", HTMLElement).addEventListener("click", () => save("export"));
find("#trained .samples", HTMLElement).addEventListener("click", () => save("samples"));
find("#retrain", HTMLElement).addEventListener("click", () => edit({ seed: state.seed + 1 }));
offerCopies();
watchControls(current, edit);
watchPresets(edit);
watchTables(current, edit, halt);
watchView(() => show(state));
follow(show);
