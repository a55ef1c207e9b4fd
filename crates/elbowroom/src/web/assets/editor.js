// The Markdown editor. It is loaded only when a pad is opened.

import { FORMATS } from "./formats.js";
import { rich } from "./rich.js";
import { spelled, UNSAFE } from "./spelling.js";
import * as cm from "./vendor/codemirror.js";

const { EditorView, EditorState, tags } = cm;

const colors = cm.HighlightStyle.define([
  { tag: [tags.heading, tags.strong], fontWeight: "650" },
  { tag: tags.emphasis, fontStyle: "italic" },
  { tag: tags.strikethrough, textDecoration: "line-through" },
  { tag: [tags.link, tags.url], color: "var(--accent)" },
  { tag: tags.monospace, fontFamily: "var(--mono)", fontSize: "13px" },
  { tag: [tags.processingInstruction, tags.labelName], color: "var(--faint)" },
]);

const theme = EditorView.theme({
  "&": { height: "100%" },
  "&.cm-focused": { outline: "none" },
  "& .cm-content": { padding: "16px 14px", caretColor: "var(--ink)" },
  "& .cm-gutters, & .cm-panels": { border: "0", background: "var(--ground)", color: "var(--faint)" },
  "& .cm-button, & .cm-textfield": { background: "var(--sheet)", color: "var(--ink)", fontSize: "inherit" },
});

const source = [cm.lineNumbers(), EditorView.theme({ "& .cm-scroller": { font: "13px / 1.6 var(--mono)" } })];

const spelling = cm.highlightSpecialChars({
  specialChars: UNSAFE,
  render: (code) =>
    Object.assign(document.createElement("span"), {
      className: "cm-specialChar",
      textContent: spelled(String.fromCodePoint(code)),
    }),
});

/** @typedef {keyof typeof FORMATS} Format */
/** @typedef {{ text: string, label: string, isRich: boolean, onEdit?: (text: string) => void }} Wanted */

export class Editor {
  #settings = new cm.Compartment();
  #settled = "";
  #view;
  /** @type {Wanted["onEdit"]} */
  #onEdit;

  /** @param {HTMLElement} host */
  constructor(host) {
    // In a shadow root CodeMirror needs no style element, which the page's security policy forbids.
    const root = host.attachShadow({ mode: "open" });
    const keys = [
      { key: "Mod-b", run: FORMATS.Bold },
      { key: "Mod-i", run: FORMATS.Italic },
    ];
    const extensions = [
      this.#settings.of([]),
      cm.markdownLanguage,
      cm.syntaxHighlighting(colors),
      cm.history(),
      cm.search({ top: true }),
      cm.keymap.of([...keys, ...cm.markdownKeymap, ...cm.searchKeymap, ...cm.historyKeymap, ...cm.defaultKeymap]),
      EditorView.lineWrapping,
      EditorView.updateListener.of(({ transactions, state }) => {
        const isTyped = transactions.some((it) => it.docChanged && !it.annotation(cm.Transaction.remote));
        if (isTyped) this.#onEdit?.(state.doc.toString());
      }),
      EditorState.changeFilter.of((it) => !it.startState.readOnly || it.annotation(cm.Transaction.remote) === true),
      spelling,
      theme,
    ];
    this.#view = new EditorView({ root, parent: root, extensions });
  }

  /** Without `onEdit`, it only shows. @param {Wanted} wanted */
  set({ text, label, isRich, onEdit }) {
    this.#onEdit = onEdit;
    const settings = `${label} ${isRich} ${!onEdit}`;
    if (settings !== this.#settled) {
      const named = EditorView.contentAttributes.of({ "aria-label": label });
      const effects = this.#settings.reconfigure([isRich ? rich : source, EditorState.readOnly.of(!onEdit), named]);
      this.#view.dispatch({ effects });
      this.#settled = settings;
    }
    const old = this.#view.state.doc.toString();
    if (old === text) return;
    // Only the part that differs is replaced, so the cursor and the scroll position stay.
    let [from, tail] = [0, 0];
    const most = Math.min(old.length, text.length);
    while (from < most && old[from] === text[from]) from++;
    while (tail < most - from && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
    const changes = { from, to: old.length - tail, insert: text.slice(from, text.length - tail) };
    const annotations = [cm.Transaction.remote.of(true), cm.Transaction.addToHistory.of(false)];
    this.#view.dispatch({ changes, annotations });
  }

  /** @param {Format} name */
  format(name) {
    FORMATS[name](this.#view);
    this.#view.focus();
  }

  destroy() {
    this.#view.destroy();
  }
}
