// The two uploads: dropping them, ordering them and swapping them.

import { input, part, tellChanged } from "./dom.js";

const SIDES = ["old", "new"];
const EARLIER = /^(old|older|before|prev|previous|last|base|baseline|orig|original|prod|left|bak|backup|draft)$/;
const LATER = /^(new|newer|after|next|current|latest|updated|revised|dev|right|final)$/;

let mostMegabytes = Infinity;

const chosen = (/** @type {string} */ side) => input(`${side}-file`).files?.[0];
export const hasBothFiles = () => SIDES.every(chosen);

/** @param {number} megabytes */
export function limitFiles(megabytes) {
  mostMegabytes = megabytes;
  part("files-hint").textContent =
    `Drop in CSV, JSON, Parquet, Feather, a workbook, a zip or a profile, of up to ${megabytes} MB each. Files are removed once compared.`;
}

export function fileFields() {
  /** @type {Record<string, File>} */
  const fields = {};
  for (const side of SIDES) {
    const file = chosen(side);
    if (!file) throw new Error(`Choose the ${side} version.`);
    if (file.size > mostMegabytes * 2 ** 20) {
      throw new Error(`${file.name} is over the limit of ${mostMegabytes} MB. Upload its profile, or put it in the folder.`);
    }
    fields[side] = file;
  }
  return fields;
}

/**
 * @param {string} side
 * @param {File | undefined} file
 */
function put(side, file) {
  const transfer = new DataTransfer();
  if (file) transfer.items.add(file);
  input(`${side}-file`).files = transfer.files;
}

export function swapFiles() {
  const [before, after] = SIDES.map(chosen);
  put("old", after);
  put("new", before);
}

/**
 * By the year, and then by the other numbers. Before a year, those may be a day and a month in either order, so they
 * decide only if every order that makes a date agrees. 0 if they cannot tell.
 * @param {string[]} stems
 */
function byNumbers(stems) {
  const [a, b] = stems.map((stem) => (stem.match(/\d+/g) ?? []).map(Number));
  const inOrder = (/** @type {number[]} */ places) => Math.sign(places.map((place) => a[place] - b[place]).find(Boolean) ?? 0);
  const places = a.map((_, place) => place);
  const year = a.findIndex((number, place) => [number, b[place]].every((own) => own >= 1900 && own < 2200));
  if (year < 1 || a.length !== b.length) return Math.sign(stems[0].localeCompare(stems[1], "en", { numeric: true }));
  if (year !== 2) return inOrder([year, ...places]);
  const months = [0, 1].filter((place) => a[place] <= 12 && b[place] <= 12);
  const orders = new Set(months.map((month) => inOrder([year, month, ...places])));
  return orders.size === 1 ? [...orders][0] : 0;
}

/**
 * The first clue that tells two files apart decides: a version, a word, numbers in like names, being a profile, the time
 * of writing.
 * @param {File} a
 * @param {File} b
 */
function byAge(a, b) {
  const lateness = (/** @type {File} */ { name }) => {
    const words = name.replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase().split(/[^a-z]+/);
    return words.filter((word) => LATER.test(word)).length - words.filter((word) => EARLIER.test(word)).length;
  };
  const stem = (/** @type {File} */ { name }) => name.replace(/(\.(?!v\d)[a-z][a-z0-9]*)+$/i, "");
  const [before, after] = [a, b].map((file) => stem(file).match(/(?<![a-z])v(\d+(\.\d+)*)/i)?.[1]);
  const byVersion = before && after ? before.localeCompare(after, "en", { numeric: true }) : 0;
  const pattern = (/** @type {File} */ file) => stem(file).replace(/[\d._-]+/g, "");
  const isData = (/** @type {File} */ { name }) => Number(!name.includes(".profile.json"));
  const byName = stem(a).localeCompare(stem(b), "en", { numeric: true });
  const byNumber = pattern(a) === pattern(b) ? byNumbers([a, b].map(stem)) : 0;
  return byVersion || lateness(a) - lateness(b) || byNumber || isData(a) - isData(b) || a.lastModified - b.lastModified || byName;
}

/** @param {(message: string) => void} refuse */
export function acceptDrops(refuse) {
  for (const side of SIDES) {
    const zone = input(`${side}-file`).parentElement;
    zone?.addEventListener("dragover", () => zone.classList.add("over"));
    zone?.addEventListener("dragleave", () => zone.classList.remove("over"));
    zone?.addEventListener("drop", (event) => {
      zone.classList.remove("over");
      const files = [...(event.dataTransfer?.files ?? [])].sort(byAge);
      if (files.length > 2) refuse(`Drop one file or two, and not ${files.length}.`);
      if (files.length > 2 || !files.length) return;
      (files.length > 1 ? SIDES : [side]).forEach((target, place) => put(target, files[place]));
      tellChanged(`${side}-file`);
    });
  }
  // Otherwise the browser would leave the page to show the file.
  for (const kind of ["dragover", "drop"]) window.addEventListener(kind, (event) => event.preventDefault());
}
