// A pad's revisions, each with its author and its diff.

/** @import { Draft } from "./draft.js" */
/** @import { Pad, Revision } from "./types.js" */
import { useLive } from "./api.js";
import { readPad } from "./draft.js";
import { Ago, Diff, More, Size, Trouble } from "./parts.js";
import { useAct } from "./shared.js";
import { html, useState } from "./vendor/ui.js";

const FIRST_REVISIONS = 10;

/** @param {{ pad: Pad, draft: Draft, after?: number }} props Only the revisions `after` that one are listed. */
export function PadHistory({ pad, draft, after = 0 }) {
  const [act, [limit, setLimit]] = [useAct(), useState(FIRST_REVISIONS)];
  const request = { pad: pad.id, limit: Math.min(limit, pad.revision - after), diff: true };
  const { reply, error } = useLive("pad-history", request, { onlyWhen: `${pad.revision}` });
  const goBack = async (/** @type {number} */ revision) => {
    draft.edit((await readPad(pad.id, revision)).body);
    return `The text is that of revision ${revision} again. Later revisions are kept.`;
  };
  const canGoBack = pad.state === "active" && draft.isSaved;
  const entry = (/** @type {Revision} */ { revision, action, section, by, at, diff, ...size }) => html`
    <article key=${revision} class="sheet file" aria-label="Revision ${revision}">
      <div class="row revision">
        <strong>Revision ${revision}</strong>
        <span class="meta">${action}${section && ` “${section}”`} by ${by} <${Ago} time=${at} /><${Size} ...${size} /></span>
        ${canGoBack && revision < pad.revision && html`<button onClick=${() => act(() => goBack(revision))}>Go back to this</button>`}
      </div>
      ${diff && html`<${Diff} diff=${diff} />`}
    </article>`;
  return html`
    <${Trouble} error=${error} />
    ${reply?.revisions.map(entry)}
    <${More} more=${(reply?.more ?? 0) - after} onClick=${() => setLimit(limit * 2)} />`;
}
