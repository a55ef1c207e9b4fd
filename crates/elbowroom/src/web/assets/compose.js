// Writing an item or a message.

import { ask } from "./api.js";
import { Dialog, Form } from "./parts.js";
import { useAct, useShared } from "./shared.js";
import { html } from "./vendor/ui.js";

/** @param {{ title: string, verb: string, draft?: string, deed: (fields: Record<string, string>) => Promise<string>, children: unknown }} props */
export function FormDialog({ title, verb, draft, deed, children }) {
  const [act, { show }] = [useAct(), useShared()];
  const send = async (/** @type {Record<string, string>} */ fields) => {
    const hasWorked = await act(() => deed(fields));
    if (hasWorked) show(null);
    return hasWorked;
  };
  return html`
    <${Dialog} title=${title}>
      <${Form} class="fields" draft=${draft} onSend=${send}>${children}<div class="row"><button class="primary">${verb}</button></div><//>
    <//>`;
}

/** @param {Record<string, string>} typed */
async function add({ priority, after, paths, ...texts }) {
  const words = (/** @type {string} */ text, /** @type {RegExp} */ word) => text.match(word) ?? [];
  const fields = {
    ...texts,
    priority: Number(priority),
    after: words(after, /[^\s,]+/g),
    not_after: [],
    paths: words(paths, /\S(.*\S)?/g),
  };
  return `Added ${(await ask("add", { kind: "task", fields, blocks: [] })).key}.`;
}

export const AddDialog = () => html`
  <${FormDialog} title="New item" verb="Add" draft="item" deed=${add}>
    <label>Title<input name="title" autocomplete="off" required /></label>
    <label>Details<textarea name="body" rows="4"></textarea></label>
    <div class="row">
      <label>Priority, 0 first<input name="priority" type="number" min="0" max="9" defaultValue="2" required /></label>
      <label>List<input name="list" /></label>
      <label>For<input name="audience" placeholder="any agent" /></label>
      <label>Comes after<input name="after" placeholder="item keys" autocomplete="off" /></label>
    </div>
    <label>Paths it will touch, one to a line<textarea name="paths" rows="2" placeholder="src/auth/**"></textarea></label>
  <//>`;

/** @param {Record<string, string>} message */
async function send(message) {
  if ((await ask("message", message)).waiting_for.length === 0)
    throw new Error("Nobody is there, so nothing was sent.");
  return "Sent. It arrives with the recipient's next call.";
}

/** @param {{ to: string }} props */
export function MessageDialog({ to }) {
  const agents = useShared().picture.sessions.filter(({ agent }) => agent !== "human");
  const names = new Set(["all", ...agents.map(({ name }) => name), ...agents.map(({ agent }) => agent)]);
  return html`
    <${FormDialog} title="Send a message" verb="Send" draft="message ${to}" deed=${send}>
      <label>To: a session, an agent, an item, a path or all<input name="to" list="names" defaultValue=${to} required /></label>
      <datalist id="names">${[...names].map((name) => html`<option value=${name} />`)}</datalist>
      <label>Text<textarea name="text" rows="4" autofocus required></textarea></label>
    <//>`;
}
