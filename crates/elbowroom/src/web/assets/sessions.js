// Who is here, what they mean to do, and what they hold.

/** @import { Claim, Presence } from "./types.js" */
import { MessageDialog } from "./compose.js";
import { release } from "./deeds.js";
import { Ago, Empty, More, Name, Panel, Size } from "./parts.js";
import { byArrival, useAct, useShared } from "./shared.js";
import { html, useState } from "./vendor/ui.js";
import { count, length, subject, worktreeName } from "./words.js";

const FIRST_CLAIMS = 6;
const FIRST_SESSIONS = 50;

/** @param {{ claim: Claim }} props */
function Held({ claim }) {
  const [act, { picture }] = [useAct(), useShared()];
  const left = length(Date.parse(claim.expires_at ?? picture.now) - Date.parse(picture.now));
  const about = [claim.kind, claim.reason, claim.while_active ? "while active" : `${left} left`];
  const label = `Release ${subject(claim)}`;
  return html`
    <li class="claim ${claim.kind}" title=${about.filter(Boolean).join(" · ")}>
      <code>${subject(claim)}</code>
      <button class="quiet" aria-label=${label} title=${label} onClick=${() => act(() => release(claim))}>✕</button>
    </li>`;
}

/** @param {{ who: Presence }} props */
function Session({ who }) {
  const { picture, show, colorOf } = useShared();
  const [limit, setLimit] = useState(FIRST_CLAIMS);
  const claims = picture.claims.filter(({ session }) => session === who.session);
  const shown = claims.slice(0, limit);
  const work = picture.work.find(({ author }) => author?.session === who.session);
  const parent = picture.sessions.find(({ session }) => session === who.parent);
  const message = () => show(html`<${MessageDialog} to=${who.name} />`);
  return html`
    <li class="session" data-state=${who.session_state} style=${{ "--who": colorOf(who.session) }}>
      <div class="row">
        <${Name} ...${who} />
        <span class="meta">${who.session_state} <${Ago} time=${who.active_at} /></span>
        <button class="quiet" aria-label="Message ${who.name}" onClick=${message}>Message</button>
      </div>
      ${who.intent && html`<p class="intent">${who.intent}</p>`}
      <p class="meta">
        <span>${worktreeName(who.worktree)}</span>
        ${parent && html`<span>under ${parent.name}</span>`}
        ${work && html`<a href="#changes/${encodeURIComponent(who.session)}">${count(work.files, "file")} <${Size} ...${work} /></a>`}
      </p>
      <ul class="claims">
        ${shown.map((claim) => html`<${Held} key="${claim.kind} ${claim.worktree} ${claim.subject}" claim=${claim} />`)}
      </ul>
      <${More} more=${who.claims - shown.length} onClick=${claims.length > limit ? () => setLimit(limit * 4) : undefined} />
    </li>`;
}

export function Sessions() {
  const [limit, setLimit] = useState(FIRST_SESSIONS);
  const all = useShared().picture.sessions;
  // In a steady order, so that a button does not move from under the pointer.
  const sessions = byArrival(all).sort((a, b) => a.session_state.localeCompare(b.session_state));
  return html`
    <${Panel} title="Sessions" count=${sessions.length}>
      ${
        sessions.length === 0
          ? html`<${Empty} title="No agent is here">
              Run <code>elbow init</code> once in this repository. Agents then appear as they start work.
            <//>`
          : html`<ul class="sheet scroller sessions">
              ${sessions.slice(0, limit).map((who) => html`<${Session} key=${who.session} who=${who} />`)}
            </ul>`
      }
      <${More} more=${sessions.length - limit} onClick=${() => setLimit(limit * 2)} />
    <//>`;
}
