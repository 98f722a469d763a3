// Messages name the command line's options. Here they name the page's controls, and lead to them.

import { element, make, part } from "./dom.js";

/** @type {[string, string, string][]} What a message says, the control that stands for it, and that control's name. */
const CONTROLS = [
  ["--delimiter or DATASEMVER_CSV_DELIMITER", "delimiter", "Delimiter"],
  ["--delimiter", "delimiter", "Delimiter"],
  ["--encoding", "encoding", "Encoding"],
  ["--header-row", "header_row", "Header row"],
  ["--date-order", "date_order", "Date order"],
  ["--decimal-mark", "decimal_mark", "Decimal mark"],
  ["--null-values", "null_values", "Null words"],
  ["--current-version", "version", "Old version's number"],
  ["--update", "update", "Kind of update"],
  ["--key", "key", "Key"],
  ["#PART", "part", "the list above"],
  ["#RANGE", "range", "Range or table"],
];

/** @type {[RegExp, string][]} Advice that is written for an address or a shell. */
const PHRASES = [
  [/#NAME after the file chooses another(, and #\* compares all)?/, "#PART has the others"],
  [/choose one with #NAME.*/, "choose one in #PART"],
  [/choose one after a #, as in file\.json#/, "name one in #RANGE, such as "],
  [/choose one after a #, as in file\.zip.*/, "choose one in #PART"],
  [/as in #Sheet!/, "in #RANGE, as in Sheet!"],
  [/leave out the # and what follows it/, "clear #RANGE"],
  [/name it with --input-format, or use/, "use"],
  [/--date-order [dmy]{3}/, "--date-order"],
  [/--null-values NA makes/, "NA in --null-values makes"],
  [/--null-values chooses the words/, "set others in --null-values"],
  [/--header-row 1 or --header-row 0/, "1 or 0 in --header-row"],
  [/use --header-row 0/, "put 0 in --header-row"],
  [/--key .* shows which rows changed/, "a --key shows which rows changed"],
  [/name the --encoding/, "name the encoding with --encoding"],
];

// A name or value in quotes is the user's, and is matched only to be left alone.
const TOKENS = new RegExp(`((?<![\\p{L}\\p{N}])'.*?'(?![\\p{L}\\p{N}])|${CONTROLS.map(([said]) => said).join("|")})`, "u");

/** @param {string} id */
function reveal(id) {
  if (part("more").contains(part(id))) element("more", HTMLDetailsElement).open = true;
  // A key waits for a sheet to be chosen.
  part(part(id).matches(":disabled") ? "part" : id).focus();
}

/** @param {string} message */
export function withControls(message) {
  const text = PHRASES.reduce((text, [phrase, ours]) => text.replace(phrase, ours), message);
  return text.split(TOKENS).map((token) => {
    const control = CONTROLS.find(([said]) => said === token);
    if (!control) return token;
    return make("button", { type: "button", className: "link", onclick: () => reveal(control[1]) }, control[2]);
  });
}

export const inPageTerms = (/** @type {string} */ message) => make("span", {}, ...withControls(message)).textContent ?? "";

/** Notes and failures are plain lists. Findings, examples and rows hold data, and stay as they are. */
export function rewordReport() {
  for (const item of part("report").querySelectorAll("section > ul:not(.findings) > li, .dataset > ul > li")) {
    for (const node of [...item.childNodes]) {
      if (node instanceof Text) node.replaceWith(...withControls(node.data));
    }
  }
}
