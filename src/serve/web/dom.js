// The page's elements by their ids, each with its type checked.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
export function element(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no #${id}`);
  return found;
}

export const part = (/** @type {string} */ id) => element(id, HTMLElement);
export const input = (/** @type {string} */ id) => element(id, HTMLInputElement);
export const select = (/** @type {string} */ id) => element(id, HTMLSelectElement);
export const button = (/** @type {string} */ id) => element(id, HTMLButtonElement);

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {(Node | string)[]} children
 */
export function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** A choice that a script makes is handled as one that the user made. */
export const tellChanged = (/** @type {string} */ id) => part(id).dispatchEvent(new Event("change", { bubbles: true }));

/** A name from the data within a text of ours, where it must keep its own direction. */
export const isolated = (/** @type {string} */ name) => `\u2068${name}\u2069`;
