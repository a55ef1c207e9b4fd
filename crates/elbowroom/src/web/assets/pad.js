// One open pad: its title, its lifecycle, and its text or history.

/** @import { Draft } from "./draft.js" */
/** @import { Replies } from "./types.js" */
import { ask, useLive } from "./api.js";
import { FormDialog } from "./compose.js";
import { openDraft } from "./draft.js";
import { PadHistory } from "./pad-history.js";
import { PadEditor } from "./pad-text.js";
import { Choice, Name, Trouble } from "./parts.js";
import { useAct, useLastEvent, useShared } from "./shared.js";
import { html, useLayoutEffect, useState } from "./vendor/ui.js";

const MOVES = { active: ["Archive", "Trash"], archived: ["Restore", "Trash"], trash: ["Recover"] };

/** @param {Draft} draft */
function standing({ isSaved, isShelved, theirs, error, base }) {
  if (isSaved) return `Saved · revision ${base.revision}`;
  if (!theirs && !error) return "Saving…";
  return isShelved ? "Not saved · draft kept in this browser" : "Not saved · keep this page open";
}

/** @param {{ pad: Replies["pad"], draft: Draft }} props */
function Opened({ pad, draft }) {
  const [act, { show }] = [useAct(), useShared()];
  const [mode, setMode] = useState("Rich");
  const [, redraw] = useState({});
  useLayoutEffect(() => {
    draft.onChange = () => redraw({});
    draft.meet(pad);
  }, [pad]);
  const move = async (/** @type {string} */ verb) => {
    await draft.save();
    const request = { pad: pad.id, transition: verb.toLowerCase(), guard: "missing", steal: false };
    const { state, in_use_by: users } = await ask("pad-move", request);
    if (users.length > 0) throw new Error(`It is in use by ${users.map(({ name }) => name).join(", ")}.`);
    return `${pad.title} is ${state === "trash" ? "in the trash" : state}.`;
  };
  const rename = async (/** @type {Record<string, string>} */ { title }) => {
    await ask("pad-write", { pad: pad.id, edit: { rename: { title } }, guard: "missing" });
    return "Renamed.";
  };
  const renaming = html`
    <${FormDialog} title="Rename pad" verb="Rename" deed=${rename}>
      <label>Title<input name="title" defaultValue=${pad.title} required /></label>
    <//>`;
  return html`
    <header>
      <h2>${pad.title}</h2>
      <p class="meta">
        <code>${pad.id}</code>
        ${pad.state !== "active" && html`<span class="tag urgent">${pad.state}</span>`}
        <span>${standing(draft)}</span>
        ${pad.attached.map((who) => html`<${Name} ...${who} />`)}
      </p>
      <div class="tools">
        ${pad.state === "active" && html`<button class="quiet" onClick=${() => show(renaming)}>Rename</button>`}
        ${MOVES[pad.state].map((verb) => html`<button key=${verb} class="quiet" onClick=${() => act(() => move(verb))}>${verb}</button>`)}
        <${Choice} options=${["Rich", "Source", "History"]} chosen=${mode} onChoose=${setMode} />
      </div>
    </header>
    <${Trouble} error=${draft.error} />
    ${
      mode === "History"
        ? html`<${PadHistory} pad=${pad} draft=${draft} />`
        : html`<${PadEditor} pad=${pad} draft=${draft} isRich=${mode === "Rich"} />`
    }`;
}

/** @param {{ id: string }} props */
export function OpenPad({ id }) {
  const { root } = useShared().picture;
  const { reply: pad, error } = useLive("pad", { pad: id, part: { outline: false } }, { onlyWhen: useLastEvent() });
  const [draft, setDraft] = useState(/** @type {Draft | null} */ (null));
  useLayoutEffect(() => void (pad && openDraft(root, pad).then(setDraft)), [pad?.id]);
  return html`
    <section class="panel" aria-label="Pad">
      <${Trouble} error=${error} />
      ${pad && draft && html`<${Opened} pad=${pad} draft=${draft} />`}
    </section>`;
}
