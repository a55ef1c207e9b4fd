// Each author's uncommitted diff, and the lines of a loss.

/** @import { Change, Work } from "./types.js" */
import { useLive } from "./api.js";
import { restore } from "./deeds.js";
import { Ago, Dialog, Diff, Empty, More, Name, Panel, Size, Trouble } from "./parts.js";
import { useAct, useShared } from "./shared.js";
import { html, useState } from "./vendor/ui.js";
import { count, worktreeName } from "./words.js";

const FIRST_FILES = 20;

/** @param {{ change: Change }} props */
const File = ({ change }) => html`
  <details class="sheet file" open>
    <summary>
      <code>${change.path}</code>
      <span class="meta">
        <${Size} ...${change} />
        ${change.certainty === "likely" && html`<span class="tag" title="It changed while this session ran a command">likely</span>`}
        <span>${worktreeName(change.worktree)}</span><${Ago} time=${change.at} />
      </span>
    </summary>
    ${change.diff === null ? html`<p class="more">Its content is not kept.</p>` : html`<${Diff} diff=${change.diff} />`}
  </details>`;

/** @param {{ of: object }} props */
function Files({ of }) {
  const [limit, setLimit] = useState(FIRST_FILES);
  const { reply, error } = useLive("diffs", { of, limit });
  return html`
    <${Trouble} error=${error} />
    ${reply?.changes.map((change) => html`<${File} key=${change.id} change=${change} />`)}
    <${More} more=${reply?.more ?? 0} onClick=${() => setLimit(limit * 2)} />`;
}

/** @param {{ change: Change }} props */
export function LossDialog({ change }) {
  const [act, { show }] = [useAct(), useShared()];
  const bringBack = async () => (await act(() => restore(change))) && show(null);
  return html`
    <${Dialog} title="Lost work">
      <${Files} of=${{ Change: change.id }} />
      <div class="row"><button class="primary" onClick=${bringBack}>Restore</button></div>
    <//>`;
}

/** No session's id is blank. @param {Work} work */
const idOf = ({ author }) => author?.session ?? " ";

/** @param {{ session: string }} props */
export function Changes({ session }) {
  const { work } = useShared().picture;
  const chosen = work.find((each) => idOf(each) === session) ?? work[0];
  if (!chosen) {
    return html`<${Empty} title="No uncommitted work">Each session's own lines appear here as it writes them.<//>`;
  }
  const entry = (/** @type {Work} */ each) => html`
    <li>
      <a href="#changes/${encodeURIComponent(idOf(each))}" aria-current=${each === chosen}>
        <${Name} session=${null} name=${null} ...${each.author} />
        <span class="meta">
          ${count(each.files, "file")}<${Size} ...${each} />
          ${each.author?.session_state === "ended" && html`<span class="tag">ended</span>`}
        </span>
      </a>
    </li>`;
  return html`
    <${Panel} title="Authors"><ul class="sheet menu">${work.map(entry)}</ul><//>
    <${Panel} title="Uncommitted lines" tools=${chosen.author?.intent}>
      <${Files} key=${idOf(chosen)} of=${{ Author: chosen.author?.session ?? null }} />
    <//>`;
}
