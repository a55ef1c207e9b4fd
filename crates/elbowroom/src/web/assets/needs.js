// What waits for the human: lost work, questions, requests, parked items and messages.

/** @import { Change, Entry, Message, Picture } from "./types.js" */
import { ask } from "./api.js";
import { LossDialog } from "./changes.js";
import { MessageDialog } from "./compose.js";
import { restore, update } from "./deeds.js";
import { AnswerForm, ItemLink } from "./item.js";
import { Ago, More, Name, Panel, Size } from "./parts.js";
import { useAct, useShared } from "./shared.js";
import { html, useState } from "./vendor/ui.js";
import { count } from "./words.js";

const FIRST_CARDS = 6;

/** @param {Picture} picture */
export const countNeeds = ({ lost, more_lost, board }) =>
  lost.length + more_lost + board.inbox.items.length + board.inbox.more + board.unread.length;

/** @param {{ change: Change }} props */
function Loss({ change }) {
  const [act, { show }] = [useAct(), useShared()];
  return html`
    <article class="need lost">
      <p class="meta"><span class="tag">lost work</span><${Size} ...${change} /><${Ago} time=${change.at} /></p>
      <h3><code>${change.path}</code></h3>
      <p class="meta">
        <${Name} ...${change} />${change.removed_by && html`<span>removed by ${change.removed_by}</span>`}
      </p>
      <div class="row">
        <button class="primary" onClick=${() => act(() => restore(change))}>Restore</button>
        <button onClick=${() => show(html`<${LossDialog} change=${change} />`)}>Show lines</button>
      </div>
    </article>`;
}

/** @param {{ item: Entry }} props */
function Asked({ item }) {
  const [act, { picture }] = [useAct(), useShared()];
  const asker = picture.sessions.find(({ session }) => session === item.askers[0]);
  const isParked = item.status === "parked";
  return html`
    <article class="need">
      <p class="meta">
        <span class="tag">${isParked ? "parked" : item.kind}</span>
        <code>${item.key}</code><${Ago} time=${item.updated_at} />
      </p>
      <h3><${ItemLink} itemKey=${item.key}>${item.title}<//></h3>
      <p class="meta">
        ${asker && html`<${Name} ...${asker} />`}
        ${item.status === "assumed" && html`<span>assumed “${item.answer}”</span>`}
        ${item.attempts > 0 && html`<span>${count(item.attempts, "failed attempt")}</span>`}
      </p>
      ${
        item.kind === "question"
          ? html`<${AnswerForm} item=${item} />`
          : html`<div class="row">
              <button onClick=${() => act(() => update(item, "Tick"))}>Mark done</button>
              ${isParked && html`<button onClick=${() => act(() => update(item, "Reopen"))}>Reopen</button>`}
            </div>`
      }
    </article>`;
}

/** @param {{ message: Message }} props */
function Unread({ message }) {
  const { show } = useShared();
  return html`
    <article class="need message">
      <p class="meta"><span class="tag">message</span><${Ago} time=${message.sent_at} /></p>
      <p class="prose">${message.text}</p>
      <p class="meta"><${Name} session=${message.session} name=${message.from} /></p>
      <div class="row">
        <button onClick=${() => show(html`<${MessageDialog} to=${message.from} />`)}>Reply</button>
      </div>
    </article>`;
}

/** @param {{ onMore: () => void }} props */
export function Needs({ onMore }) {
  const [act, { picture }] = [useAct(), useShared()];
  const [limit, setLimit] = useState(FIRST_CARDS);
  const { lost, board, hook_failure: failure } = picture;
  const away = picture.team?.trouble;
  const cards = [
    ...lost.map((change) => html`<${Loss} key="loss ${change.id}" change=${change} />`),
    ...board.inbox.items.map((item) => html`<${Asked} key="item ${item.key}" item=${item} />`),
    ...board.unread.map((message) => html`<${Unread} key="message ${message.id}" message=${message} />`),
  ];
  const showMore = () => {
    setLimit(limit * 2);
    if (limit * 2 > cards.length) onMore();
  };
  const markRead = () =>
    act(async () => {
      const ticket = Math.floor(Math.random() * 2 ** 32);
      const { news } = await ask("news", { joins: false, ticket });
      if (news.length > 0) await ask("delivered", ticket);
      return "Messages stay in the timeline.";
    });
  const tools = board.unread.length > 0 && html`<button class="quiet" onClick=${markRead}>Mark messages read</button>`;
  const total = countNeeds(picture);
  return html`
    <${Panel} title="Needs you" count=${total} tools=${tools}>
      ${failure && html`<p class="trouble">A hook failed <${Ago} time=${failure.at} />, and its call ran unchecked: ${failure.message}</p>`}
      ${away && html`<p class="trouble">${away.message} Its items and messages cannot be shown.</p>`}
      ${total === 0 && !failure && !away && html`<p class="calm">Nothing. Questions, requests and lost work will wait for you here.</p>`}
      <div class="needs">${cards.slice(0, limit)}</div>
      <${More} more=${total - Math.min(limit, cards.length)} onClick=${showMore} />
    <//>`;
}
