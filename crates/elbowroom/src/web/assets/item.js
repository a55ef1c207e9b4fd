// One item in full.

/** @import { Details, Item } from "./types.js" */
import { useLive } from "./api.js";
import { MessageDialog } from "./compose.js";
import { release, update } from "./deeds.js";
import { Ago, Dialog, Form, More, Name, Trouble } from "./parts.js";
import { useAct, useShared } from "./shared.js";
import { html } from "./vendor/ui.js";

const MOST_RELATED = 50;

/** @param {{ itemKey: string, children?: unknown }} props */
export function ItemLink({ itemKey, children }) {
  const { show } = useShared();
  const open = () => show(html`<${ItemDialog} key=${itemKey} itemKey=${itemKey} />`);
  return html`<button class="link" onClick=${open}>${children ?? html`<code>${itemKey}</code>`}</button>`;
}

/** @param {{ item: Item }} props */
export function AnswerForm({ item }) {
  const act = useAct();
  const send = (/** @type {Record<string, string>} */ { answer }) => act(() => update(item, { Answer: answer }));
  return html`
    <${Form} class="row" draft="answer ${item.key}" onSend=${send}>
      <input name="answer" aria-label="Answer to ${item.key}" placeholder="Your answer" autocomplete="off" required />
      <button class="primary">Answer</button>
    <//>`;
}

/** @param {{ label: string, items: (Partial<Item> & { key: string })[] }} props */
function Related({ label, items }) {
  const line = (/** @type {typeof items[number]} */ { key, title, status }) =>
    html`<li><${ItemLink} itemKey=${key} /> ${title} ${status && html`<span class="tag">${status}</span>`}</li>`;
  return (
    items.length > 0 &&
    html`<dt>${label}</dt>
      <dd><ul>${items.slice(0, MOST_RELATED).map(line)}</ul><${More} more=${items.length - MOST_RELATED} /></dd>`
  );
}

/** @param {{ item: Details }} props */
function Contents({ item }) {
  const [act, { show }] = [useAct(), useShared()];
  const { key, holder, status } = item;
  const isClosed = status === "done" || status === "archived";
  const button = (/** @type {string} */ label, /** @type {"Tick" | "Reopen" | "Archive"} */ step) =>
    html`<button onClick=${() => act(() => update(item, step))}>${label}</button>`;
  const note = (/** @type {Details["notes"][number]} */ { by, at, text }) =>
    html`<dt>${by}, <${Ago} time=${at} /></dt><dd class="prose">${text}</dd>`;
  return html`
    <p class="meta">
      <code>${key}</code>
      ${[item.kind, status, `P${item.priority}`, item.list].map((tag) => tag && html`<span class="tag">${tag}</span>`)}
      ${item.for && html`<span>for ${item.for}</span>`}
    </p>
    ${item.body && html`<p class="prose">${item.body}</p>`}
    <dl>
      ${holder && html`<dt>Held by</dt><dd><${Name} ...${holder} />, claimed <${Ago} time=${holder.claimed_at} /></dd>`}
      ${item.answer && html`<dt>${status === "assumed" ? "Assumed" : "Answer"}</dt><dd class="prose">${item.answer}</dd>`}
      ${item.paths.length > 0 && html`<dt>Paths</dt><dd><code>${item.paths.join(", ")}</code></dd>`}
      <${Related} label="Part of" items=${item.parent ? [{ key: item.parent }] : []} />
      <${Related} label="Comes after" items=${item.prerequisites} />
      <${Related} label="Holds up" items=${item.blocks.map((key) => ({ key }))} />
      <${Related} label="Parts" items=${item.children} />
      ${item.notes.map(note)}
    </dl>
    ${item.kind === "question" && !isClosed && html`<${AnswerForm} item=${item} />`}
    <div class="row">
      ${!isClosed && item.kind !== "question" && button("Mark done", "Tick")}
      ${(isClosed || status === "parked") && button("Reopen", "Reopen")}
      ${holder && html`<button onClick=${() => act(() => release(holder))}>Release claim</button>`}
      ${!isClosed && html`<button onClick=${() => show(html`<${MessageDialog} to=${key} />`)}>Message its holder</button>`}
      ${status !== "archived" && button("Archive", "Archive")}
    </div>`;
}

/** @param {{ itemKey: string }} props */
function ItemDialog({ itemKey }) {
  const { reply: item, error } = useLive("item", { key: itemKey });
  return html`
    <${Dialog} title=${item?.title ?? itemKey}>
      <${Trouble} error=${error} />
      ${item && html`<${Contents} item=${item} />`}
    <//>`;
}
