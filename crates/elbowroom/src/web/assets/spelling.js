// Characters that would hide or reorder what is around them are shown by their numbers, as in the terminal.

export const UNSAFE = /[^\P{Cc}\n\t]|[\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]/gu;

/** @param {string} text */
export const spelled = (text) =>
  text.replaceAll("\r\n", "\n").replace(UNSAFE, (sign) => `\\u{${sign.codePointAt(0)?.toString(16)}}`);

/** @type {(shown: unknown) => unknown} */
const spelledAll = (shown) => {
  if (Array.isArray(shown)) return shown.map(spelledAll);
  return typeof shown === "string" ? spelled(shown) : shown;
};

/**
 * Spells out what an element shows. Values and addresses, which go back to the server, stay exact.
 * @param {{ type: unknown, props: Record<string, unknown> }} element
 */
export function spellOut({ type, props }) {
  if (typeof type !== "string") return;
  for (const name of ["children", "title", "aria-label"]) if (name in props) props[name] = spelledAll(props[name]);
}
