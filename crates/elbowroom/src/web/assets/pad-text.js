// A pad's text in an editor, beside the other version when there is a conflict.

/** @import { Draft } from "./draft.js" */
/** @import { Editor, Format, Wanted } from "./editor.js" */
/** @import { PadText } from "./types.js" */
import { ask } from "./api.js";
import { PadHistory } from "./pad-history.js";
import { Ago, Trouble } from "./parts.js";
import { useAct } from "./shared.js";
import { html, useLayoutEffect, useRef, useState } from "./vendor/ui.js";

/** @type {Format[]} */
const FORMATS = ["Heading", "Bold", "Italic", "Code", "List", "Task", "Quote"];

/** Without `onEdit`, it only shows. @param {Wanted & { heading?: unknown }} props */
function Pane({ heading, ...wanted }) {
  const host = useRef(/** @type {HTMLElement | null} */ (null));
  const [editor, setEditor] = useState(/** @type {Editor | null} */ (null));
  const [error, setError] = useState(/** @type {Error | undefined} */ (undefined));
  useLayoutEffect(() => {
    import("./editor.js").then(({ Editor }) => host.current && setEditor(new Editor(host.current)), setError);
  }, []);
  useLayoutEffect(() => () => editor?.destroy(), [editor]);
  useLayoutEffect(() => editor?.set(wanted));
  const button = (/** @type {Format} */ name) =>
    html`<button class="quiet" onClick=${() => editor?.format(name)}>${name}</button>`;
  return html`
    <div class="sheet pane">
      <div class="row">${heading ?? (wanted.onEdit && FORMATS.map(button))}</div>
      <${Trouble} error=${error} />
      <div class="editor" ref=${host}></div>
    </div>`;
}

/** @param {{ draft: Draft, theirs: PadText }} props */
function Conflict({ draft, theirs }) {
  const act = useAct();
  const keepBoth = async () => {
    const body = draft.text;
    const { id } = await ask("pad-create", { title: `Draft of ${theirs.id}`, body });
    if (draft.text === body) draft.resolve(draft.theirs?.body ?? theirs.body);
    return `Your draft is now the pad ${id}.`;
  };
  const discard = () => confirm("Discard your draft for good?") && draft.resolve(theirs.body);
  return html`
    <div class="need" role="alert">
      <h3>${theirs.updated_by} changed this pad while you were editing</h3>
      <p>Autosave is paused. Copy what you want into your draft and save it; theirs stays in the history.</p>
      <div class="row">
        <button class="primary" onClick=${() => draft.resolve(draft.text)}>Save my draft</button>
        <button onClick=${() => act(keepBoth)}>Move mine to a new pad</button>
        <button onClick=${discard}>Discard mine</button>
      </div>
      <details open>
        <summary>What they changed</summary>
        <div class="stack scroller"><${PadHistory} pad=${theirs} draft=${draft} after=${draft.base.revision} /></div>
      </details>
    </div>`;
}

/** @param {{ pad: PadText, draft: Draft, isRich: boolean }} props */
export function PadEditor({ pad, draft, isRich }) {
  const { theirs, base } = draft;
  const onEdit = pad.state === "active" ? (/** @type {string} */ text) => draft.edit(text) : undefined;
  const mine = theirs && html`<strong>Your draft</strong><span class="meta">from revision ${base.revision}</span>`;
  const other =
    theirs &&
    html`
    <strong>Revision ${theirs.revision}</strong>
    <span class="meta">by ${theirs.updated_by} <${Ago} time=${theirs.updated_at} /></span>`;
  return html`
    ${theirs && html`<${Conflict} draft=${draft} theirs=${theirs} />`}
    <div class="panes">
      <${Pane} label="Pad text" heading=${mine} text=${draft.text} isRich=${isRich} onEdit=${onEdit} />
      ${theirs && html`<${Pane} label="Their version" heading=${other} text=${theirs.body} isRich=${isRich} />`}
    </div>`;
}
