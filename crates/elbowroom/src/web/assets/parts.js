// The small pieces that views are made of. Text is only ever a child or an attribute, so it stays text.

/** @import { Time } from "./types.js" */
import { useShared } from "./shared.js";
import { html, useLayoutEffect, useRef, useState } from "./vendor/ui.js";
import { ago, NOBODY } from "./words.js";

/** @param {{ session: string | null, name: string | null }} props */
export function Name({ session, name }) {
  return html`<bdi class="name" style=${{ "--who": useShared().colorOf(session) }}>${name ?? NOBODY}</bdi>`;
}

/** @param {{ time: Time }} props */
export function Ago({ time }) {
  const { now } = useShared().picture;
  return html`<time datetime=${time} title=${time && new Date(time).toString()}>${ago(time, now)}</time>`;
}

/** @param {{ added: number, deleted: number }} props */
export const Size = ({ added, deleted }) => html`<span class="size"><ins>+${added}</ins> <del>−${deleted}</del></span>`;

/** @param {{ title: string, count?: number, tools?: unknown, children: unknown }} props */
export const Panel = ({ title, count, tools, children }) => html`
  <section class="panel" aria-label=${title}>
    <header>
      <h2>${title}</h2>
      ${count ? html`<span class="count">${count.toLocaleString("en")}</span>` : null}
      <div class="tools">${tools}</div>
    </header>
    ${children}
  </section>`;

/** @param {{ title: string, children: unknown }} props */
export const Empty = ({ title, children }) =>
  html`<div class="empty"><strong>${title}</strong><p>${children}</p></div>`;

/** @param {{ error?: Error }} props */
export const Trouble = ({ error }) => error && html`<p class="trouble" role="alert">${error.message}</p>`;

/** @param {{ more: number, onClick?: () => void }} props */
export function More({ more, onClick }) {
  if (more <= 0) return null;
  const text = `${more.toLocaleString("en")} more`;
  return onClick
    ? html`<button class="quiet more" onClick=${onClick}>${text}…</button>`
    : html`<p class="more">and ${text}</p>`;
}

/** @param {{ label: string, value: string, onChange: (words: string) => void }} props */
export function Search({ label, value, onChange }) {
  const changed = (/** @type {{ currentTarget: HTMLInputElement }} */ event) => onChange(event.currentTarget.value);
  return html`<input type="search" aria-label=${label} placeholder=${label} value=${value} onInput=${changed} />`;
}

/** What has been typed and not sent, by the name of the draft. @type {Map<string, Record<string, string>>} */
const unsent = new Map();

/** @param {HTMLFormElement} form */
const fieldsOf = (form) => /** @type {Record<string, string>} */ (Object.fromEntries(new FormData(form)));

/** Shows a draft in each of its forms: a question can be open in two places. @param {string} draft */
function fillIn(draft) {
  const fields = unsent.get(draft);
  for (const form of [...document.forms].filter((form) => form.dataset.draft === draft)) {
    if (!fields) form.reset();
    for (const [name, value] of Object.entries(fields ?? {})) {
      const field = /** @type {HTMLInputElement} */ (form.elements.namedItem(name));
      if (field.value !== value) field.value = value;
    }
  }
}

/**
 * A form that cannot be sent twice at once, and keeps what was typed unless `onSend` says that it worked.
 * With a name for its `draft`, it keeps that even while it is off the page.
 * @param {{ onSend: (fields: Record<string, string>) => Promise<boolean>, draft?: string, class?: string, children: unknown }} props
 */
export function Form({ onSend, draft, children, ...rest }) {
  const isSending = useRef(false);
  useLayoutEffect(() => void (draft && fillIn(draft)), [draft]);
  const keep = (/** @type {{ currentTarget: HTMLFormElement }} */ event) => {
    if (!draft) return;
    unsent.set(draft, fieldsOf(event.currentTarget));
    fillIn(draft);
  };
  /** @param {SubmitEvent & { currentTarget: HTMLFormElement }} event */
  const send = async (event) => {
    event.preventDefault();
    if (isSending.current) return;
    const form = event.currentTarget;
    isSending.current = true;
    if (await onSend(fieldsOf(form))) {
      form.reset();
      if (draft && unsent.delete(draft)) fillIn(draft);
    }
    isSending.current = false;
  };
  return html`<form ...${rest} data-draft=${draft} onInput=${keep} onSubmit=${send}>${children}</form>`;
}

/** @param {{ title: string, children: unknown }} props */
export function Dialog({ title, children }) {
  const { show } = useShared();
  const dialog = useRef(/** @type {HTMLDialogElement | null} */ (null));
  useLayoutEffect(() => {
    const opener = /** @type {HTMLElement | null} */ (document.activeElement);
    const element = dialog.current;
    element?.showModal();
    return () => {
      element?.close();
      opener?.focus();
    };
  }, []);
  return html`
    <dialog ref=${dialog} aria-label=${title} onCancel=${() => show(null)}>
      <h2>${title}</h2>
      ${children}
      <button class="quiet close" aria-label="Close" onClick=${() => show(null)}>✕</button>
    </dialog>`;
}

const LINES_AT_ONCE = 400;

/** @param {{ diff: string }} props */
export function Diff({ diff }) {
  const [limit, setLimit] = useState(LINES_AT_ONCE);
  const lines = diff
    .replace(/^((?:\w+ mode .*\n)*)--- .*\n\+\+\+ .*\n/, "$1")
    .replace(/\r?\n$/, "")
    .split(/\r?\n/);
  /** @type {Record<string, string>} */
  const kinds = { "+": "added", "-": "removed", "@": "hunk" };
  return html`
    <pre class="diff" tabindex="0">${lines.slice(0, limit).map((line) => html`<span class=${kinds[line[0]]}>${line}</span>`)}</pre>
    <${More} more=${lines.length - limit} onClick=${() => setLimit(limit * 4)} />`;
}

/** @param {{ options: string[], chosen: string, onChoose: (option: string) => void }} props */
export function Choice({ options, chosen, onChoose }) {
  const button = (/** @type {string} */ option) =>
    html`<button aria-pressed=${option === chosen} onClick=${() => onChoose(option)}>${option}</button>`;
  return html`<div class="choice" role="group">${options.map(button)}</div>`;
}
