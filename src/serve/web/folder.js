// The versions in the server's folder, and the timeline of the bumps between them.

import { choices, inFolder } from "./choices.js";
import { make, part, select, tellChanged } from "./dom.js";
import { ask, messageOf, post } from "./request.js";
import { inPageTerms } from "./wording.js";

/**
 * @typedef {{name: string, versions: {version: string}[]}} Dataset
 * @typedef {{directory: string, exists: boolean, datasets: Dataset[], ignored: string[]}} Folder
 * @typedef {{bump: string | null, update?: {summary: string} | null, skipped?: {reason: string, error: boolean}[]}} Step
 */

const PICKERS = ["old-version", "new-version"];
const MOST_NAMED = 5;

/** @type {Dataset[]} */
let datasets = [];
let drawing = new AbortController();

const editions = () => datasets.find(({ name }) => name === select("dataset").value)?.versions ?? [];
const versions = () => editions().map(({ version }) => version);
const chosenFiles = () => JSON.stringify(PICKERS.map((id) => editions().find(({ version }) => version === select(id).value)));

export const hasVersions = () => datasets.length > 0;
export const folderUrl = () => `api/history/${encodeURIComponent(select("dataset").value)}/diff`;

export function versionFields() {
  if (!hasVersions()) throw new Error("The folder has no versions to compare.");
  return { old: select("old-version").value, new: select("new-version").value };
}

export function swapVersions() {
  const chosen = PICKERS.map((id) => select(id).value).reverse();
  PICKERS.forEach((id, place) => fill(id, versions(), chosen[place]));
}

/**
 * A choice that has left the folder stays in its list, so that no other takes its place unasked.
 * @param {string} id
 * @param {string[]} names
 * @param {string | undefined} chosen
 */
function fill(id, names, chosen) {
  const options = names.map((name) => new Option(name, name, false, name === chosen));
  if (chosen && !names.includes(chosen)) options.push(new Option(`${chosen} (gone)`, chosen, false, true));
  select(id).replaceChildren(...options);
}

export function chooseLatestVersions() {
  const numbers = versions();
  fill("old-version", numbers, numbers.at(-2) ?? numbers[0]);
  fill("new-version", numbers, numbers.at(-1));
}

export function markChosenStep() {
  for (const step of part("timeline").querySelectorAll("button")) {
    step.ariaCurrent = String(step.value === PICKERS.map((id) => select(id).value).join(" "));
  }
}

/** Each step is judged in turn, the newest first, under the same choices as the report. */
export async function drawTimeline() {
  drawing.abort();
  drawing = new AbortController();
  const { signal } = drawing;
  const numbers = inFolder() ? versions() : [];
  const items = numbers.map((number) => make("li", {}, `v${number}`));
  part("timeline").replaceChildren(...items);
  const steps = numbers.slice(1).map((number, index) => {
    const pair = { old: numbers[index], new: number };
    const onclick = () => {
      select("old-version").value = pair.old;
      select("new-version").value = pair.new;
      tellChanged("old-version");
    };
    const button = make("button", { type: "button", value: `${pair.old} ${pair.new}`, onclick }, "…");
    items[index].append(button);
    return { pair, button };
  });
  markChosenStep();
  for (const { pair, button } of steps.reverse()) {
    try {
      /** @type {Step} */
      const { bump, update, skipped } = await post(folderUrl(), { ...choices(), ...pair }, signal);
      const failure = skipped?.find(({ error }) => error);
      if (failure) throw new Error(failure.reason);
      Object.assign(button, { className: bump ?? "none", textContent: bump ?? "no bump", title: update?.summary ?? "" });
    } catch (error) {
      if (signal.aborted) return;
      Object.assign(button, { textContent: "error", title: inPageTerms(messageOf(error)) });
    }
    button.ariaLabel = `${button.textContent} from ${pair.old} to ${pair.new}`;
  }
}

/** @param {Folder} folder */
function hintOn({ exists, directory, ignored }) {
  if (!exists) return `There is no folder ${directory}. Make it, or start the server with --datasets-dir.`;
  const rest = ignored.length > MOST_NAMED ? ` and ${ignored.length - MOST_NAMED} more` : "";
  const passedOver = ignored.length ? ` Passed over: ${ignored.slice(0, MOST_NAMED).join(", ")}${rest}.` : "";
  return `Files in ${directory} with names like sales_v1.2.csv are listed here.${passedOver}`;
}

/** Returns whether the two chosen files are no longer what they were. */
export async function readFolder() {
  /** @type {Folder} */
  const folder = await ask("api/history");
  const [filesBefore, editionsBefore] = [chosenFiles(), JSON.stringify(editions())];
  if (JSON.stringify(folder.datasets) !== JSON.stringify(datasets)) {
    const chosen = select("dataset").value;
    datasets = folder.datasets;
    fill("dataset", datasets.map(({ name }) => name), chosen);
    if (chosen) PICKERS.forEach((id) => fill(id, versions(), select(id).value));
    else chooseLatestVersions();
  }
  if (JSON.stringify(editions()) !== editionsBefore) drawTimeline();
  part("picker").hidden = !select("dataset").value;
  part("folder-hint").textContent = hintOn(folder);
  return chosenFiles() !== filesBefore;
}
