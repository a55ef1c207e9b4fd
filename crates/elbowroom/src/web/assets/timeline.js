// What has happened, newest first.

/** @import { Happening } from "./types.js" */
import { useLive } from "./api.js";
import { Ago, Empty, More, Name, Panel, Search, Trouble } from "./parts.js";
import { useLastEvent, useShared } from "./shared.js";
import { html, useState } from "./vendor/ui.js";

const [LATEST, FIRST_EVENTS] = [6, 100];

/** @param {{ events: Happening[], isSearch?: boolean }} props */
function Events({ events, isSearch }) {
  if (events.length === 0) {
    const title = isSearch ? "Nothing matches" : "Nothing has happened yet";
    return html`<${Empty} title=${title}>Claims, edits, messages and answers are recorded here.<//>`;
  }
  const line = (/** @type {Happening} */ event) => html`
    <li key=${event.id} class="event">
      <${Ago} time=${event.at} />
      <${Name} ...${event} />
      <span class="what">
        <span class="tag" data-kind=${event.kind}>${event.kind}</span>${" "}
        ${event.path && html`<code>${event.path}</code>${" "}`}${event.summary}
      </span>
    </li>`;
  return html`<ol class="sheet events">${events.map(line)}</ol>`;
}

export const Latest = () => html`
  <${Panel} title="Latest" tools=${html`<a href="#timeline">Whole timeline</a>`}>
    <${Events} events=${useShared().picture.events.slice(0, LATEST)} />
  <//>`;

/** @param {{ words: string }} props */
export function Timeline(props) {
  const [words, setWords] = useState(props.words);
  const [limit, setLimit] = useState(FIRST_EVENTS);
  const onlyWhen = useLastEvent();
  const { reply, error } = useLive("activity", { words: [words], limit }, { onlyWhen, gap: words ? 1000 : undefined });
  return html`
    <${Panel} title="Timeline" tools=${html`<${Search} label="Find events" value=${words} onChange=${setWords} />`}>
      <${Trouble} error=${error} />
      ${reply && html`<${Events} events=${reply.events} isSearch=${words !== ""} />`}
      <${More} more=${reply?.more ?? 0} onClick=${() => setLimit(limit * 2)} />
    <//>`;
}
