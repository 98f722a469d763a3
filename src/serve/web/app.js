// Compares whenever a choice changes, so that a report never stands beside choices that it was not made from.

import { choices, forgetParts, inFolder, lacksRules, linkParts, offerParts, showChoices } from "./choices.js";
import { input, make, part, select, tellChanged } from "./dom.js";
import { acceptDrops, fileFields, hasBothFiles, limitFiles, swapFiles } from "./files.js";
import { chooseLatestVersions, drawTimeline, folderUrl, hasVersions, markChosenStep, readFolder, swapVersions, versionFields } from "./folder.js";
import { forgetKey, matchOn, offerColumns, pickColumn } from "./key.js";
import { ask, messageOf, post } from "./request.js";
import { showRows } from "./rows.js";
import { rewordReport, withControls } from "./wording.js";

/**
 * @typedef {{version: string, max_upload_mb: number, default_update: string | null}} Meta
 * @typedef {{verdict: string, body: string, name: string, json: string, html: string, profile: string | null,
 *   changelog: string | null, key_columns?: string[], suggested_key: string[] | null,
 *   parts: import("./choices.js").Parts | null, rows: import("./rows.js").Rows | null}} Page
 */

const FOLDER_LOOK_MS = 3000;
/** The choices that leave the timeline as it is. */
const OF_ONE_STEP = ["old-version", "new-version", "version"];

let comparing = new AbortController();
const isBusy = () => part("status").className === "busy";

/**
 * @param {"busy" | "done" | ""} state
 * @param {string} text
 */
function announce(state, text) {
  Object.assign(part("status"), { className: state, textContent: text });
  part("cancel").hidden = state !== "busy";
}

/** @param {string} message */
function showError(message) {
  part("error").replaceChildren(...withControls(message));
  part("error").scrollIntoView({ block: "nearest" });
}

/** @param {string} reason */
function markStale(reason) {
  if (!isBusy() && !part("report").hasChildNodes()) return;
  part("stale-reason").textContent = `This report is out of date: ${reason}.`;
  part("stale").hidden = false;
}

function clear() {
  comparing.abort();
  comparing = new AbortController();
  for (const link of part("downloads").querySelectorAll("a")) URL.revokeObjectURL(link.href);
  for (const id of ["report", "downloads", "error"]) part(id).replaceChildren();
  part("stale").hidden = true;
  announce("", "");
}

/** @param {Page} page */
function offerDownloads(page) {
  part("downloads").append("Download:");
  /** @type {[string, string, string | null][]} */
  const files = [
    ["Report", ".report.html", page.html],
    ["JSON", ".report.json", page.json],
    ["Profile of the new version", ".profile.json", page.profile],
    ["Changelog entry", ".changelog.md", page.changelog],
  ];
  for (const [label, suffix, content] of files) {
    if (content === null) continue;
    const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
    part("downloads").append(make("a", { href, download: page.name + suffix }, label));
  }
}

/**
 * Naming a key can change the findings, so it is the user who takes that step.
 * @param {string[]} key
 */
function offerRows(key) {
  const names = key.flatMap((name, place) => [place ? ", " : "", make("bdi", {}, name)]);
  const label = key.length ? ["Show the rows, matched on ", ...names] : ["Show the rows, matched whole"];
  const offer = make("button", { type: "button", id: "show-rows", onclick: () => matchOn(key) }, ...label);
  const caveat = make("p", { className: "hint" }, "Comparing rows adds findings on them, which can raise the bump.");
  part("report").querySelector(".figures")?.after(offer, caveat);
}

/** @param {Page} page */
function show(page) {
  // The server has escaped all data in it, and the content security policy would run none of it.
  part("report").innerHTML = page.body;
  rewordReport();
  offerColumns(page.key_columns ?? []);
  offerParts(page.parts);
  offerDownloads(page);
  if (page.parts) linkParts(page.parts);
  if (page.rows) showRows(page.rows, page.name, comparing.signal);
  if (page.suggested_key) offerRows(page.suggested_key);
}

async function compare() {
  clear();
  const { signal } = comparing;
  announce("busy", "Comparing…");
  try {
    const versions = inFolder() ? versionFields() : fileFields();
    const fields = { ...choices(), ...versions, current_version: input("version").value, format: "page" };
    /** @type {Page} */
    const page = await post(inFolder() ? folderUrl() : "api/diff", fields, signal);
    if (signal.aborted) return;
    show(page);
    announce("done", page.verdict);
  } catch (error) {
    if (signal.aborted) return;
    announce("", "");
    showError(messageOf(error));
  }
}

/**
 * A number, a sheet and a key are chosen for certain data, and do not carry over to other data.
 * @param {string} id
 */
function forgetWhatHangsOn(id) {
  const isOtherDataset = id.startsWith("mode") || id === "dataset";
  if (isOtherDataset || id === "old-version") input("version").value = "";
  if (isOtherDataset) input("range").value = "";
  if (isOtherDataset || id === "part" || (select("part").value && /^(old|new)-file$/.test(id))) forgetKey();
  if (isOtherDataset || /^(old|new)-file$/.test(id)) forgetParts();
}

/** @param {Event} event */
function changed({ target }) {
  const id = target instanceof HTMLElement ? target.id : "";
  forgetWhatHangsOn(id);
  if (id === "key") pickColumn();
  if (id === "dataset") chooseLatestVersions();
  showChoices();
  if ((inFolder() ? hasVersions() : hasBothFiles()) && !lacksRules()) compare();
  else clear();
  if (OF_ONE_STEP.includes(id)) markChosenStep();
  else drawTimeline();
}

function listen() {
  part("form").addEventListener("submit", (event) => {
    event.preventDefault();
    // The second click of two finds this very comparison under way.
    if (!isBusy() || !part("stale").hidden) compare();
  });
  part("form").addEventListener("change", changed);
  part("form").addEventListener("input", () => markStale("a choice has changed"));
  part("again").addEventListener("click", compare);
  part("cancel").addEventListener("click", ({ detail: clicks }) => {
    // The button may have appeared under the pointer between two clicks.
    if (clicks > 1) return;
    clear();
    announce("", "Cancelled.");
  });
  part("swap").addEventListener("click", () => {
    if (inFolder()) swapVersions();
    else swapFiles();
    tellChanged("old-version");
  });
  acceptDrops(showError);
}

async function watchFolder() {
  if (!inFolder() || document.hidden) return;
  // A look that fails needs no message: the next comparison gives one.
  if (await readFolder().catch(() => false)) markStale("its files in the folder have changed");
}

async function start() {
  listen();
  forgetKey();
  showChoices();
  /** @type {Meta} */
  const meta = await ask("api/meta");
  limitFiles(meta.max_upload_mb);
  if (meta.default_update) select("update").options[0].text = `${meta.default_update}, as the server says`;
  await readFolder();
  part("footer").textContent = `datasemver ${meta.version}`;
  setInterval(watchFolder, FOLDER_LOOK_MS);
}

start().catch((error) => showError(messageOf(error)));
