// A pad's text as it is being edited: saved after each pause, unless someone else has rewritten it meanwhile.

/** @import { PadText } from "./types.js" */
import { ask, Refusal } from "./api.js";
import { withAppended } from "./merge.js";
import { shelve, unshelve } from "./shelf.js";

const PAUSE_MS = 800;
const RETRY_MS = 5000;

/** @type {(id: string, revision?: number) => Promise<PadText>} */
export const readPad = (id, revision) => ask("pad", { pad: id, revision, part: { outline: false } });

export class Draft {
  /** The version that conflicts with it. While there is one, nothing is saved. @type {PadText | null} */
  theirs = null;
  /** Why it could not be saved. @type {Error | undefined} */
  error;
  /** Whether the browser holds whatever is unsaved. */
  isShelved = true;
  onChange = () => {};
  #name;
  #isSaving = false;
  #timer = 0;

  /**
   * @param {string} name
   * @param {PadText} base The version that it was made from.
   */
  constructor(name, base) {
    this.#name = name;
    this.base = base;
    this.text = base.body;
  }

  get isSaved() {
    return this.text === this.base.body;
  }

  /** @param {string} text */
  edit(text) {
    this.text = text;
    this.#settle(PAUSE_MS);
  }

  /** Takes note of the pad as the server has it. @param {PadText} latest */
  meet(latest) {
    if (this.#isSaving || latest.revision <= this.base.revision) return;
    if (this.isSaved) this.text = latest.body;
    // A new title makes a revision too.
    const isKnown = [this.text, this.base.body].includes(latest.body);
    const hasBase = this.base.revision > 0;
    const merged = isKnown ? this.text : hasBase && withAppended(this.base.body, this.text, latest.body);
    if (typeof merged === "string") [this.base, this.theirs, this.text] = [latest, null, merged];
    else this.theirs = latest;
    this.#settle(0);
  }

  /** Ends a conflict with this text, which replaces only the version that was shown. @param {string} text */
  resolve(text) {
    [this.base, this.theirs, this.text] = [this.theirs ?? this.base, null, text];
    this.#settle(0);
  }

  /** @param {number} delay */
  #settle(delay) {
    try {
      shelve(this.#name, this.isSaved ? null : { revision: this.base.revision, text: this.text });
      this.isShelved = true;
    } catch {
      this.isShelved = false;
    }
    clearTimeout(this.#timer);
    if (this.isSaved) this.error = undefined;
    else if (!this.theirs) this.#timer = setTimeout(() => this.save(), delay);
    this.onChange();
  }

  async save() {
    if (this.#isSaving || this.isSaved || this.theirs) return;
    const [{ id, revision }, body] = [this.base, this.text];
    [this.#isSaving, this.error] = [true, undefined];
    try {
      this.base = { ...(await ask("pad-write", { pad: id, edit: { replace: { body } }, guard: { revision } })), body };
    } catch (error) {
      const isStale = error instanceof Refusal && error.code === "revision";
      this.error = isStale ? undefined : /** @type {Error} */ (error);
    }
    // What was written while this was on its way has not been taken note of.
    const latest = await readPad(id).catch(() => this.base);
    this.#isSaving = false;
    this.#settle(this.error ? RETRY_MS : PAUSE_MS);
    this.meet(latest);
  }
}

/** They go on saving when another view is opened. @type {Map<string, Draft>} */
const drafts = new Map();

/** @type {(root: string, pad: PadText) => Promise<Draft>} */
export async function openDraft(root, pad) {
  const name = `draft ${pad.id} ${encodeURIComponent(root)}`;
  const known = drafts.get(name);
  if (known) return known;
  const kept = await unshelve(name);
  // A base that cannot be read is taken for an empty one, so the draft is shown as a conflict.
  const base = kept ? await readPad(pad.id, kept.revision).catch(() => ({ ...pad, revision: 0, body: "" })) : pad;
  const draft = new Draft(name, base);
  drafts.set(name, draft);
  if (kept) draft.edit(kept.text);
  return draft;
}

addEventListener("beforeunload", (event) => {
  if ([...drafts.values()].some((draft) => !draft.isSaved && !draft.isShelved)) event.preventDefault();
});
