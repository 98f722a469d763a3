// What is chosen beside the two versions, as the fields that the server takes.

import { input, make, part, select, tellChanged } from "./dom.js";
import { keyFields } from "./key.js";

/** @typedef {{noun: string, names: string[], has_all: boolean}} Parts */

const TYPED = ["delimiter", "encoding", "header_row", "null_values"];
const LISTED = ["update", "date_order", "decimal_mark"];
/** Stands for the first sheet of each workbook, which may have been renamed. No sheet can have this name. */
const FIRST = "/";

export const inFolder = () => input("mode-folder").checked;
export const lacksRules = () => select("rules").value === "file" && !input("rules-file").files?.length;

/** Whether the typed range lies on the sheet that is chosen in the list. Any other names its own place. */
function isOnChosenSheet() {
  const isSheet = !["", FIRST].includes(select("part").value) && part("part-name").textContent === "Sheet";
  return isSheet && /^[$a-z\d]+:[$a-z\d]+$/i.test(input("range").value.trim());
}

function wantedPart() {
  const [chosen, range] = [select("part").value, input("range").value.trim()];
  if (isOnChosenSheet()) return `${chosen}!${range}`;
  return range || (chosen === FIRST ? "" : chosen);
}

/** Files go as their bytes, which the server decodes as the command line does. */
export function choices() {
  if (lacksRules()) throw new Error("Choose a rules file.");
  const isFirst = select("part").value === FIRST;
  /** @type {Record<string, string | File>} */
  const fields = { ...keyFields(), part: wantedPart(), all_parts: String(!isFirst) };
  for (const id of TYPED) fields[id] = input(id).value;
  for (const id of LISTED) fields[id] = select(id).value;
  const rules = input("rules-file").files?.[0];
  if (rules && select("rules").value === "file") fields.rules_file = rules;
  else fields.rules = select("rules").value;
  const accepted = input("accepted-file").files?.[0];
  if (accepted && !inFolder()) fields.accepted = accepted;
  return fields;
}

/** @param {Parts | null} parts */
export function offerParts(parts) {
  const followsRange = Boolean(input("range").value.trim()) && !isOnChosenSheet();
  const chosen = followsRange ? "" : select("part").value;
  const names = parts?.names ?? [];
  const noun = parts?.noun ?? "sheet";
  const options = names.map((name) => new Option(name, name, false, name === chosen));
  if (parts?.has_all && noun === "sheet") options.unshift(new Option("the first of each", FIRST, false, chosen === FIRST));
  if (chosen && !options.some(({ selected }) => selected)) options.push(new Option(chosen === FIRST ? "the first of each" : chosen, chosen, false, true));
  const unchosen = parts?.has_all ? `all ${noun}s` : `the first ${noun}`;
  select("part").replaceChildren(new Option(followsRange ? "that of the range, or else the first" : unchosen, ""), ...options);
  part("part-name").textContent = noun === "sheet" ? "Sheet" : "File in the archive";
  part("part-choice").hidden = !parts && !chosen;
  // Each has columns of its own.
  select("key").disabled = Boolean(parts?.has_all) && !chosen && !input("range").value;
  if (select("key").disabled) select("key").options[0].text = `choose one ${noun} first`;
}

/**
 * In the table of all sheets, each name leads to that sheet alone.
 * @param {Parts} parts
 */
export function linkParts({ names }) {
  for (const cell of part("report").querySelectorAll('[aria-label="Datasets"] td:first-child')) {
    const name = cell.textContent ?? "";
    const onclick = () => {
      select("part").value = name;
      tellChanged("part");
    };
    if (names.includes(name)) cell.replaceChildren(make("button", { type: "button", className: "link", onclick }, ...cell.childNodes));
  }
}

export function forgetParts() {
  select("part").value = "";
  offerParts(null);
}

export function showChoices() {
  part("files").hidden = inFolder();
  part("folder").hidden = !inFolder();
  part("accepted-choice").hidden = inFolder();
  input("version").placeholder = inFolder() ? "that in its name" : "0.0.0";
  part("rules-choice").hidden = select("rules").value !== "file";
  // A choice that is folded away still shapes the report.
  const controls = /** @type {NodeListOf<HTMLInputElement>} */ (part("more").querySelectorAll("label:not([hidden]) :is(input, select)"));
  const count = [...controls].filter(({ value }) => value).length;
  part("more-count").textContent = count ? `(${count} set)` : "";
}
