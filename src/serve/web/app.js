/**
 * @typedef {{name: string, versions: {version: string}[]}} Dataset
 * @typedef {{directory: string, exists: boolean, datasets: Dataset[], ignored: string[]}} Folder
 * @typedef {{version: string, max_upload_mb: number, default_update: string | null}} Meta
 * @typedef {{verdict: string, body: string, columns: string[], name: string, json: string, html: string,
 *   profile: string, changelog: string | null}} Page
 */

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
function element(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no #${id}`);
  return found;
}

const part = (/** @type {string} */ id) => element(id, HTMLElement);
const input = (/** @type {string} */ id) => element(id, HTMLInputElement);
const select = (/** @type {string} */ id) => element(id, HTMLSelectElement);
const messageOf = (/** @type {unknown} */ error) => (error instanceof Error ? error.message : String(error));

/** @type {Dataset[]} */
let datasets = [];
let mostMegabytes = Infinity;
let comparing = new AbortController();
let drawing = new AbortController();

/**
 * @template T
 * @param {string} url
 * @param {RequestInit} [options]
 * @returns {Promise<T>}
 */
async function ask(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The server did not answer. Check that datasemver serve still runs, and that no chosen file has changed.");
  });
  const answer = await response.json().catch(() => ({ detail: `The server answered with ${response.status}.` }));
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

/** @returns {Promise<Record<string, string>>} */
async function choices() {
  const file = input("rules-file").files?.[0];
  const rules = select("rules").value === "file" ? await file?.text() : select("rules").value;
  if (rules === undefined) throw new Error("Choose a rules file.");
  return { rules, key: input("key").value, update: select("update").value, current_version: input("version").value };
}

/** @param {Record<string, string>} query */
function historyUrl(query) {
  return `api/history/${encodeURIComponent(select("dataset").value)}/diff?${new URLSearchParams(query)}`;
}

/**
 * @param {AbortSignal} signal
 * @returns {Promise<Page>}
 */
async function requestPage(signal) {
  const chosen = { ...(await choices()), format: "page" };
  if (input("mode-folder").checked) {
    if (!datasets.length) throw new Error("The folder has no versions to compare.");
    return ask(historyUrl({ ...chosen, old: select("old-version").value, new: select("new-version").value }), { signal });
  }
  const body = new FormData();
  for (const [name, value] of Object.entries(chosen)) body.set(name, value);
  for (const side of ["old", "new"]) {
    const file = input(`${side}-file`).files?.[0];
    if (!file) throw new Error(`Choose the ${side} version.`);
    if (file.size > mostMegabytes * 2 ** 20) {
      throw new Error(`${file.name} is over the limit of ${mostMegabytes} MB. Upload its profile, or put it in the folder.`);
    }
    body.set(side, file);
  }
  return ask("api/diff", { method: "POST", body, signal });
}

/** @param {Page} page */
function show(page) {
  // The server has escaped all data in it, and the content security policy would run none of it.
  part("report").innerHTML = page.body;
  part("columns").replaceChildren(...page.columns.map((name) => new Option(name)));
  part("downloads").append("Download:");
  /** @type {[string, string, string | null][]} */
  const files = [
    ["Report", ".report.html", page.html],
    ["JSON", ".report.json", page.json],
    ["Profile of the new version", ".profile.json", page.profile],
    ["Changelog entry", ".changelog.md", page.changelog],
  ];
  for (const [textContent, suffix, content] of files) {
    if (content === null) continue;
    const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
    part("downloads").append(Object.assign(document.createElement("a"), { textContent, href, download: page.name + suffix }));
  }
}

/**
 * @param {"busy" | "done" | ""} state
 * @param {string} text
 */
function announce(state, text) {
  Object.assign(part("status"), { className: state, textContent: text });
  part("cancel").hidden = state !== "busy";
}

/** A report must never stand beside choices that it was not made from. */
function clear() {
  comparing.abort();
  comparing = new AbortController();
  for (const link of part("downloads").querySelectorAll("a")) URL.revokeObjectURL(link.href);
  for (const id of ["report", "downloads", "error"]) part(id).replaceChildren();
  announce("", "");
}

async function compare() {
  clear();
  const { signal } = comparing;
  announce("busy", "Comparing…");
  try {
    const page = await requestPage(signal);
    if (signal.aborted) return;
    show(page);
    announce("done", page.verdict);
  } catch (error) {
    if (signal.aborted) return;
    announce("", "");
    part("error").textContent = messageOf(error);
  }
}

function versions() {
  return datasets.find(({ name }) => name === select("dataset").value)?.versions.map(({ version }) => version) ?? [];
}

/** Each step is judged in turn, the newest first, under the chosen key, kind of update and rules. */
async function drawTimeline() {
  drawing.abort();
  drawing = new AbortController();
  const { signal } = drawing;
  const numbers = input("mode-folder").checked ? versions() : [];
  const items = numbers.map((number) => Object.assign(document.createElement("li"), { textContent: `v${number}` }));
  part("timeline").replaceChildren(...items);
  const steps = numbers.slice(1).map((number, index) => {
    const pair = { old: numbers[index], new: number };
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: "…" });
    button.addEventListener("click", () => {
      select("old-version").value = pair.old;
      select("new-version").value = pair.new;
      compare();
    });
    items[index].append(button);
    return { pair, button };
  });
  for (const { pair, button } of steps.reverse()) {
    try {
      /** @type {{bump: string | null, update: {summary: string} | null}} */
      const { bump, update } = await ask(historyUrl({ ...(await choices()), ...pair }), { signal });
      Object.assign(button, { className: bump ?? "none", textContent: bump ?? "no bump", title: update?.summary ?? "" });
    } catch (error) {
      if (signal.aborted) return;
      Object.assign(button, { textContent: "error", title: messageOf(error) });
    }
    button.ariaLabel = `${button.textContent} from ${pair.old} to ${pair.new}`;
  }
}

function chooseDataset() {
  const numbers = versions();
  for (const id of ["old-version", "new-version"]) select(id).replaceChildren(...numbers.map((number) => new Option(number)));
  select("old-version").selectedIndex = Math.max(numbers.length - 2, 0);
  select("new-version").selectedIndex = numbers.length - 1;
  drawTimeline();
}

async function readFolder() {
  /** @type {Folder} */
  const folder = await ask("api/history");
  if (JSON.stringify(folder.datasets) !== JSON.stringify(datasets)) {
    const chosen = select("dataset").value;
    datasets = folder.datasets;
    select("dataset").replaceChildren(...datasets.map(({ name }) => new Option(name, name, false, name === chosen)));
    chooseDataset();
  }
  part("picker").hidden = !datasets.length;
  const passedOver = folder.ignored.length ? ` Passed over: ${folder.ignored.slice(0, 5).join(", ")}${folder.ignored.length > 5 ? " and more" : ""}.` : "";
  part("folder-hint").textContent = folder.exists
    ? `Files in ${folder.directory} with names like sales_v1.2.csv are listed here.${passedOver}`
    : `There is no folder ${folder.directory}. Make it, or name another with --datasets-dir.`;
}

function showChoices() {
  const inFolder = input("mode-folder").checked;
  part("files").hidden = inFolder;
  part("folder").hidden = !inFolder;
  input("version").placeholder = inFolder ? "that in its name" : "0.0.0";
  part("rules-choice").hidden = select("rules").value !== "file";
}

/** @param {Event} event */
function changed(event) {
  const id = event.target instanceof HTMLElement ? event.target.id : "";
  clear();
  showChoices();
  if (id === "dataset") chooseDataset();
  else if (id.startsWith("mode") || id.startsWith("rules") || id === "key" || id === "update") drawTimeline();
  if (id.endsWith("-file") && input("old-file").files?.length && input("new-file").files?.length) compare();
}

/** Two files dropped at once are old and new in the order of their names. */
function acceptDrops() {
  for (const side of ["old", "new"]) {
    const zone = input(`${side}-file`).parentElement;
    zone?.addEventListener("dragover", () => zone.classList.add("over"));
    zone?.addEventListener("dragleave", () => zone.classList.remove("over"));
    zone?.addEventListener("drop", (event) => {
      zone.classList.remove("over");
      const files = [...(event.dataTransfer?.files ?? [])].sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
      for (const [index, target] of (files.length > 1 ? ["old", "new"] : [side]).slice(0, files.length).entries()) {
        const transfer = new DataTransfer();
        transfer.items.add(files[index]);
        input(`${target}-file`).files = transfer.files;
      }
      input(`${side}-file`).dispatchEvent(new Event("change", { bubbles: true }));
    });
  }
  // Otherwise the browser would leave the page to show the file.
  for (const kind of ["dragover", "drop"]) window.addEventListener(kind, (event) => event.preventDefault());
}

async function start() {
  part("form").addEventListener("submit", (event) => {
    event.preventDefault();
    compare();
  });
  part("form").addEventListener("change", changed);
  part("cancel").addEventListener("click", () => {
    clear();
    announce("", "Cancelled.");
  });
  acceptDrops();
  showChoices();
  /** @type {Meta} */
  const meta = await ask("api/meta");
  mostMegabytes = meta.max_upload_mb;
  if (meta.default_update) select("update").options[0].text = `${meta.default_update}, as the server says`;
  part("files-hint").textContent = `Drop in CSV, JSON, Parquet, Feather, a workbook or a profile, of up to ${mostMegabytes} MB each. Files are removed once compared.`;
  await readFolder();
  part("footer").textContent = `datasemver ${meta.version}`;
  // A look that fails needs no message: the next comparison gives one.
  setInterval(() => input("mode-folder").checked && !document.hidden && readFolder().catch(() => {}), 3000);
}

start().catch((error) => {
  part("error").textContent = messageOf(error);
});
