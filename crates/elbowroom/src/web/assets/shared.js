// What every part of the page can reach: the latest picture, the dialog, and a way to act and say how it went.

/** @import { Picture, Presence } from "./types.js" */
import { refresh } from "./api.js";
import { createContext, useContext } from "./vendor/ui.js";

const HUES = [255, 160, 320, 65, 205, 125, 290, 350, 95, 180];

/**
 * @typedef {object} Shared
 * @property {Picture} picture
 * @property {(session: string | null) => string | undefined} colorOf
 * @property {(dialog: unknown) => void} show Opens a dialog; `null` closes it.
 * @property {(text: string, isTrouble?: boolean) => void} say
 */

export const Sharing = createContext(/** @type {Shared} */ ({}));
export const useShared = () => useContext(Sharing);

/** Runs a deed and shows the sentence that it returns, or its error. Resolves to whether it worked. */
export function useAct() {
  const { say } = useShared();
  /** @param {() => Promise<string>} deed */
  return async (deed) => {
    try {
      say(await deed());
      return true;
    } catch (error) {
      say(/** @type {Error} */ (error).message, true);
      return false;
    } finally {
      refresh();
    }
  };
}

/** Changes with each new event, for fetching again what only a recorded deed can change. */
export const useLastEvent = () => String(useShared().picture.events[0]?.id);

/** @param {Presence[]} sessions */
export const byArrival = (sessions) =>
  sessions.toSorted((a, b) => `${a.started_at}${a.session}`.localeCompare(`${b.started_at}${b.session}`));

/** @type {Map<string, number>} */
const hues = new Map();

/**
 * Gives each newcomer the hue that is least in use, and lets it keep that while the page is open.
 * @param {Presence[]} sessions
 * @returns {Shared["colorOf"]}
 */
export function palette(sessions) {
  const users = (/** @type {number} */ hue) => sessions.filter(({ session }) => hues.get(session) === hue).length;
  for (const { session, agent } of byArrival(sessions)) {
    if (agent === "human" || hues.has(session)) continue;
    hues.set(session, HUES.toSorted((a, b) => users(a) - users(b))[0]);
  }
  return (session) => (hues.has(session ?? "") ? `oklch(0.66 0.15 ${hues.get(session ?? "")})` : undefined);
}
