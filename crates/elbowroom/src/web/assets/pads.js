// The list of pads, beside the one that is open.

/** @import { Replies } from "./types.js" */
import { ask, useLive } from "./api.js";
import { FormDialog } from "./compose.js";
import { OpenPad } from "./pad.js";
import { Ago, Choice, Empty, More, Panel, Search, Trouble } from "./parts.js";
import { useLastEvent, useShared } from "./shared.js";
import { html, useState } from "./vendor/ui.js";

const FIRST_PADS = 50;

/** @param {Record<string, string>} fields */
async function create({ title }) {
  const { id } = await ask("pad-create", { title, body: "" });
  location.hash = `pads/${id}`;
  return `Created ${id}.`;
}

const NewPadDialog = () => html`
  <${FormDialog} title="New pad" verb="Create" deed=${create}>
    <label>Title<input name="title" autocomplete="off" required /></label>
  <//>`;

/** @param {{ id: string }} props */
export function Pads({ id }) {
  const { show } = useShared();
  const [state, setState] = useState("Active");
  const [find, setFind] = useState("");
  const [limit, setLimit] = useState(FIRST_PADS);
  const { reply, error } = useLive(
    "pads",
    { states: [state.toLowerCase()], find, limit },
    { onlyWhen: useLastEvent() },
  );
  const entry = (/** @type {Replies["pads"]["pads"][number]} */ pad) => html`
    <li key=${pad.id}>
      <a href="#pads/${pad.id}" aria-current=${pad.id === id}>
        <strong>${pad.title}</strong>
        ${pad.excerpt && html`<span>${pad.excerpt}</span>`}
        <span class="meta">${pad.updated_by} <${Ago} time=${pad.updated_at} /></span>
      </a>
    </li>`;
  const list = reply?.pads.length
    ? html`<ul class="sheet menu">${reply.pads.map(entry)}</ul>`
    : reply && html`<p class="more">${find ? "No match" : "None"}</p>`;
  const hint = html`
    <${Empty} title="No pad is open">
      A pad is Markdown that you and the agents write together, such as a plan. Every revision is kept.
    <//>`;
  return html`
    <${Panel} title="Pads" tools=${html`<button onClick=${() => show(html`<${NewPadDialog} />`)}>New pad</button>`}>
      <${Search} label="Find pads" value=${find} onChange=${setFind} />
      <${Choice} options=${["Active", "Archived", "Trash"]} chosen=${state} onChoose=${setState} />
      <${Trouble} error=${error} />
      ${list}
      <${More} more=${reply?.more ?? 0} onClick=${() => setLimit(limit * 2)} />
    <//>
    ${id ? html`<${OpenPad} key=${id} id=${id} />` : hint}`;
}
