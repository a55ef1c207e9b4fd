// What a person can do from several places. Each returns the sentence that says how it went.

/** @import { Change, Claim, Item } from "./types.js" */
import { ask } from "./api.js";
import { count, subject } from "./words.js";

/** @type {Record<string, string>} */
const OUTCOMES = { ticked: "is done", answered: "is answered", reopened: "is open again", archived: "is archived" };

/**
 * The revision makes sure that the item is still what the person read.
 * @param {Item} item
 * @param {"Tick" | "Reopen" | "Archive" | { Answer: string }} step
 */
export async function update({ key, revision }, step) {
  const { outcome, unblocked } = await ask("update", { key, step, revision, if_held: false });
  const freed = unblocked.length > 0 ? ` That unblocks ${count(unblocked.length, "item")}.` : "";
  return `${key} ${OUTCOMES[outcome] ?? "is unchanged"}.${freed}`;
}

/** @param {Claim} claim */
export async function release(claim) {
  const ended = await ask("revoke", claim);
  return ended ? `Released ${subject(claim)}. ${claim.name} is told.` : `${claim.name} no longer holds that.`;
}

/** @param {Change} change */
export async function restore({ id, path, worktree }) {
  const { restored, conflicts } = await ask("restore", { wanted: { Ids: [id] } }, { worktree });
  if (conflicts.length > 0) {
    const way = `\`elbow restore --id ${id} --print\` gives the file as it was.`;
    throw new Error(`Those lines of ${path} have been changed since, so nothing was written. ${way}`);
  }
  return restored.length > 0 ? `Restored ${path}.` : `${path} has that work back already.`;
}
