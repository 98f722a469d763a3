// The key: columns that are picked from a list, so that a name may hold any character.

import { make, part, select, tellChanged } from "./dom.js";

/** @type {string[]} */
let picked = [];
/** @type {string[]} */
let columns = [];
let matchesWholeRows = false;

export const keyFields = () => ({ keys: JSON.stringify(picked), full: String(matchesWholeRows) });

/**
 * @param {string} label
 * @param {() => void} remove
 */
function chip(label, remove) {
  const onclick = () => {
    remove();
    draw();
    select("key").focus();
    tellChanged("picked-key");
  };
  return make("li", {}, make("button", { type: "button", ariaLabel: `Remove ${label} from the key`, onclick }, make("bdi", {}, label)));
}

function draw() {
  const prompt = picked.length ? "add a column…" : columns.length ? "as the rows show" : "known once compared";
  const offered = columns.flatMap((name, place) => (picked.includes(name) ? [] : [new Option(name, String(place))]));
  select("key").replaceChildren(new Option(prompt, ""), ...offered);
  const chips = picked.map((name) => chip(name, () => (picked = picked.filter((other) => other !== name))));
  if (matchesWholeRows) chips.push(chip("whole rows", () => (matchesWholeRows = false)));
  part("picked-key").replaceChildren(...chips);
}

/** @param {string[]} names */
export function offerColumns(names) {
  columns = names;
  draw();
}

/** Moves the list's choice into the key. */
export function pickColumn() {
  if (!select("key").value) return;
  picked.push(columns[Number(select("key").value)]);
  matchesWholeRows = false;
  draw();
}

/**
 * Without names, whole rows are matched.
 * @param {string[]} names
 */
export function matchOn(names) {
  picked = [...names];
  matchesWholeRows = !names.length;
  draw();
  tellChanged("picked-key");
}

export function forgetKey() {
  picked = [];
  matchesWholeRows = false;
  offerColumns([]);
}
