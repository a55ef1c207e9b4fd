// The items, in columns.

/** @import { Entry } from "./types.js" */
import { update } from "./deeds.js";
import { ItemLink } from "./item.js";
import { Empty, More, Name, Panel, Search } from "./parts.js";
import { useAct, useShared } from "./shared.js";
import { html } from "./vendor/ui.js";

const COLUMNS = /** @type {const} */ ([
  ["blocked", "Blocked"],
  ["ready", "Ready"],
  ["claimed", "In hand"],
  ["done", "Done"],
]);

/** @param {{ item: Entry }} props */
function Card({ item }) {
  const [act, { colorOf }] = [useAct(), useShared()];
  const { key, holder, waits_on: waitsOn } = item;
  const isOpen = item.status !== "done";
  const tick = () => act(() => update(item, "Tick"));
  return html`
    <li class="card" style=${{ "--who": colorOf(holder?.session ?? null) }}>
      <${ItemLink} itemKey=${key}>${item.title}<//>
      ${isOpen && html`<button class="tick" aria-label="Mark ${key} done" title="Mark done" onClick=${tick}>✓</button>`}
      <p class="meta">
        <code>${key}</code>
        ${isOpen && item.priority < 2 && html`<span class="tag urgent">P${item.priority}</span>`}
        ${item.list && html`<span class="tag">${item.list}</span>`}
        ${item.for && isOpen && html`<span>for ${item.for}</span>`}
        ${holder && html`<${Name} ...${holder} />`}
        ${waitsOn.length > 0 && html`<span>waits on ${waitsOn.map((other) => html`<${ItemLink} itemKey=${other} />${" "}`)}</span>`}
      </p>
    </li>`;
}

/** @param {{ find: string, onFind: (words: string) => void, onMore: () => void }} props */
export function Items({ find, onFind, onMore }) {
  const { columns, board } = useShared().picture;
  if (COLUMNS.every(([name]) => board[name] === 0)) {
    return html`
      <${Panel} title="Items">
        <${Empty} title="No tasks yet">
          Press <kbd>n</kbd> to add one, or load a checklist with <code>elbow item import PLAN.md</code>. Each task has
          one holder, so no work is done twice.
        <//>
      <//>`;
  }
  const column = (/** @type {typeof COLUMNS[number]} */ [name, title]) => {
    const { items, more } = columns[name];
    return html`
      <section class="column ${name}" aria-label=${title}>
        <h3>${title} <span class="count">${(items.length + more).toLocaleString("en")}</span></h3>
        <div class="scroller">
          <ul>${items.map((item) => html`<${Card} key=${item.key} item=${item} />`)}</ul>
          ${items.length === 0 && html`<p class="more">${find ? "No match" : "None"}</p>`}
          <${More} more=${more} onClick=${onMore} />
        </div>
      </section>`;
  };
  return html`
    <${Panel} title="Items" tools=${html`<${Search} label="Find items" value=${find} onChange=${onFind} />`}>
      <div class="columns">${COLUMNS.map(column)}</div>
    <//>`;
}
