// Leafs through the differing rows, which the server keeps and lays out.

import { button, element, input, isolated, make, part, select } from "./dom.js";
import { ask, messageOf } from "./request.js";

/**
 * @typedef {{name: string, column: string | null, count: number}} Filter
 * @typedef {{id: string, filters: Filter[], page_rows: number, formats: string[]}} Rows
 */

const grouped = (/** @type {number} */ count) => count.toLocaleString("en");

/** @param {Filter} filter */
function optionOf({ name, column, count }) {
  const label = column === null ? `${name} rows` : `changed in ${isolated(column)}`;
  return new Option(`${label} (${grouped(count)})`, name);
}

/**
 * @param {Rows} rows
 * @param {string} stem The beginning of a download's name.
 * @param {AbortSignal} signal Aborted when the report goes.
 */
export function showRows({ id, filters, page_rows: pageRows, formats }, stem, signal) {
  part("rows-place").replaceChildren(element("rows-template", HTMLTemplateElement).content.cloneNode(true));
  select("rows-filter").replaceChildren(...filters.map(optionOf));
  let page = 1;
  let latest = 0;

  async function turnTo(/** @type {number} */ wanted) {
    const { name: filter, count: total } = filters[select("rows-filter").selectedIndex];
    const pages = Math.ceil(total / pageRows);
    page = Math.min(Math.max(Math.trunc(wanted) || 1, 1), pages);
    const skip = (page - 1) * pageRows;
    Object.assign(input("rows-page"), { value: page, max: pages });
    part("rows-pages").textContent = `of ${grouped(pages)}`;
    button("rows-previous").disabled = page === 1;
    button("rows-next").disabled = page === pages;
    const links = formats.map((format) => {
      const href = `api/rows/${id}/download?${new URLSearchParams({ filter, format })}`;
      return make("a", { href, download: `${stem}.rows.${format}` }, `.${format}`);
    });
    part("rows-downloads").replaceChildren("Download these rows:", ...links);

    const turn = ++latest;
    const isWanted = () => turn === latest && !signal.aborted;
    try {
      /** @type {{table: string, count: number}} */
      const { table, count } = await ask(`api/rows/${id}?filter=${filter}&skip=${skip}`, { signal });
      if (!isWanted()) return;
      const left = part("rows-table").firstElementChild?.scrollLeft;
      // The server has escaped all data in it.
      part("rows-table").innerHTML = table;
      part("rows-table").firstElementChild?.scrollTo({ left });
      part("rows-status").textContent = `${grouped(skip + 1)}–${grouped(skip + count)} of ${grouped(total)}`;
    } catch (error) {
      if (!isWanted()) return;
      part("rows-table").replaceChildren();
      part("rows-downloads").replaceChildren();
      part("rows-status").textContent = messageOf(error);
    }
  }

  select("rows-filter").onchange = () => {
    part("rows-table").firstElementChild?.scrollTo({ left: 0 });
    turnTo(1);
  };
  input("rows-page").onchange = () => turnTo(input("rows-page").valueAsNumber);
  button("rows-previous").onclick = () => turnTo(page - 1);
  button("rows-next").onclick = () => turnTo(page + 1);
  turnTo(1);
}
