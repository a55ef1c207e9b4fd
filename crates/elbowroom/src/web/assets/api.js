// Talking to the server, and hearing from it when anything may have changed.

/** @import { Replies } from "./types.js" */
import { useLayoutEffect, useRef, useState } from "./vendor/ui.js";

/** The least time between two fetches of one thing, so that busy agents do not keep the page busy. */
const GAP_MS = 100;
const RETRY_MS = 2000;

export class Refusal extends Error {
  /** @param {{ code: string, message: string, hint?: string | null }} error */
  constructor({ code, message, hint }) {
    super(hint ? `${message} ${hint}` : message);
    this.code = code;
  }
}

/**
 * @template {keyof Replies} Name
 * @param {Name} name
 * @param {unknown} request
 * @param {{ worktree?: string, signal?: AbortSignal }} [options]
 * @returns {Promise<Replies[Name]>}
 */
export async function ask(name, request, { worktree, signal } = {}) {
  const [headers, body] = [{ "content-type": "application/json" }, JSON.stringify({ request, worktree })];
  const response = await fetch(`api/${name}`, { method: "POST", headers, body, signal }).catch(() => {
    throw new Refusal({ code: "away", message: "The board is not running. Start it again with `elbow board`." });
  });
  if (response.ok) return response.json();
  const isOurs = response.headers.get("content-type") === "application/json";
  throw new Refusal(isOurs ? (await response.json()).error : { code: "away", message: await response.text() });
}

/** @type {(ms: number, cutShort?: AbortSignal) => Promise<unknown>} */
const pause = (ms, cutShort) =>
  new Promise((resolve) => {
    setTimeout(resolve, ms);
    cutShort?.addEventListener("abort", resolve);
  });

/** @type {Set<() => void>} */
const listeners = new Set();

/** Has everything on the page fetched again. */
export function refresh() {
  for (const listener of listeners) listener();
}

/**
 * Refreshes at each new edition, for as long as the page is open.
 * @param {(trouble: string | null) => void} report
 */
export async function follow(report) {
  let seen = null;
  let waiting = new AbortController();
  document.addEventListener("visibilitychange", () => waiting.abort());
  for (;;) {
    waiting = new AbortController();
    const { signal } = waiting;
    try {
      // A browser allows a host six connections, so a tab that is out of sight only looks in, for its title's sake.
      /** @type {number} */
      const edition = await ask("wait", document.hidden ? null : seen, { signal });
      if (edition !== seen) refresh();
      seen = edition;
      report(null);
      if (document.hidden) await pause(RETRY_MS, signal);
    } catch (error) {
      if (signal.aborted) continue;
      report(/** @type {Error} */ (error).message);
      seen = null;
      await pause(RETRY_MS);
    }
  }
}

/**
 * The reply to a request, kept fresh. The last reply stands until the next has come.
 * @template {keyof Replies} Name
 * @param {Name} name
 * @param {unknown} request
 * @param {{ onlyWhen?: string, gap?: number }} [options] For a dear request: ask again only when this text changes.
 * @returns {{ reply?: Replies[Name], error?: Refusal }}
 */
export function useLive(name, request, { onlyWhen, gap = GAP_MS } = {}) {
  const [state, setState] = useState({});
  const again = useRef(() => {});
  useLayoutEffect(() => {
    let [isStale, isBusy, isWanted] = [false, false, true];
    const load = async () => {
      isStale = true;
      if (isBusy) return;
      for (isBusy = true; isStale && isWanted; await pause(gap)) {
        isStale = false;
        const outcome = await ask(name, request).then(
          (reply) => ({ reply, error: undefined }),
          (error) => ({ error }),
        );
        if (isWanted) setState((last) => ({ ...last, ...outcome }));
      }
      isBusy = false;
    };
    again.current = load;
    if (onlyWhen === undefined) listeners.add(load);
    return () => {
      isWanted = false;
      listeners.delete(load);
    };
  }, [name, JSON.stringify(request)]);
  useLayoutEffect(() => void again.current(), [name, JSON.stringify(request), onlyWhen]);
  return state;
}
