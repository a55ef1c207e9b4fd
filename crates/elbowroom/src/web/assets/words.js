// Small phrases.

/** @import { Claim, Time } from "./types.js" */

/** @type {(number: number, noun: string) => string} */
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** @param {number} ms */
export function length(ms) {
  const minutes = Math.max(1, Math.round(ms / 60_000));
  if (minutes < 90) return `${minutes} min`;
  return minutes < 2880 ? `${Math.round(minutes / 60)} h` : `${Math.round(minutes / 1440)} days`;
}

/** @type {(time: Time, now: string) => string} */
export function ago(time, now) {
  if (time === null) return "at an unreadable time";
  const ms = Date.parse(now) - Date.parse(time);
  return ms < 60_000 ? "just now" : `${length(ms)} ago`;
}

/** @param {string} key */
export const worktreeName = (key) => {
  const [, person, clone] = /^(@[^:]*):([^:]*):/.exec(key) ?? [];
  if (person) return `${clone === "remote" ? "remote session" : "clone"} of ${person}`;
  return key === "." ? "main worktree" : `worktree ${baseName(key)}`;
};

/** @param {string} path */
export const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);

/** @param {Claim} claim */
export const subject = (claim) => (claim.kind === "repo" ? "the whole repository" : claim.subject);

export const NOBODY = "a person or unknown";
