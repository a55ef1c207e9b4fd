// Unsaved text, kept in the browser so that it outlives a reload, a closed tab and a stopped board.

/** @typedef {{ revision: number, text: string }} Kept */

// Each page keeps its own drafts, and holds a lock by which others can tell that it is still open.
const [predecessor, page] = [sessionStorage.getItem("page"), crypto.randomUUID()];
sessionStorage.setItem("page", page);
navigator.locks.request(page, () => new Promise(() => {}));

/** Throws if the browser has no room. @type {(name: string, kept: Kept | null) => void} */
export function shelve(name, kept) {
  if (kept) localStorage.setItem(`${name} ${page}`, JSON.stringify(kept));
  else localStorage.removeItem(`${name} ${page}`);
}

/**
 * Takes over the draft that this tab had before it was reloaded, or else one whose page has closed.
 * @param {string} name
 * @returns {Promise<Kept | null>}
 */
export async function unshelve(name) {
  const open = (await navigator.locks.query()).held?.map((lock) => `${name} ${lock.name}`) ?? [];
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(`${name} `));
  const key = keys.find((key) => key === `${name} ${predecessor}`) ?? keys.find((key) => !open.includes(key));
  if (!key) return null;
  const kept = JSON.parse(localStorage.getItem(key) ?? "null");
  localStorage.removeItem(key);
  shelve(name, kept);
  return kept;
}
