// Shows Markdown formatted while it is edited. Only the display changes, so no one's text is ever rewritten.

import { Decoration, EditorView, syntaxTree, ViewPlugin, WidgetType } from "./vendor/codemirror.js";

/** The class of each line of a block. */
const BLOCKS = new Map([
  ["FencedCode", "code"],
  ["CodeBlock", "code"],
  ["Table", "table"],
  ["Blockquote", "quote"],
  ["HorizontalRule", "rule"],
]);
/** Hidden, except on the lines that are being edited. */
const MARKS = ["HeaderMark", "EmphasisMark", "StrikethroughMark", "CodeMark", "QuoteMark", "LinkMark", "URL"];

class Sign extends WidgetType {
  /** @param {"bullet" | "open" | "ticked"} kind */
  constructor(kind) {
    super();
    this.kind = kind;
  }

  /** @param {Sign} other */
  eq(other) {
    return other.kind === this.kind;
  }

  /** @param {EditorView} view */
  toDOM(view) {
    if (this.kind === "bullet") return Object.assign(document.createElement("span"), { textContent: "•" });
    const box = Object.assign(document.createElement("input"), { type: "checkbox", checked: this.kind === "ticked" });
    Object.assign(box, { ariaLabel: "Done", disabled: view.state.readOnly });
    box.addEventListener("click", () => {
      const from = view.posAtDOM(box) + 1;
      view.dispatch({ changes: { from, to: from + 1, insert: this.kind === "open" ? "x" : " " } });
    });
    return box;
  }
}

/** @param {EditorView} view */
function decorate({ state, viewport, hasFocus }) {
  const { doc, selection } = state;
  const [first, last] = [doc.lineAt(selection.main.from).from, doc.lineAt(selection.main.to).to];
  /** @type {ReturnType<Decoration["range"]>[]} */
  const found = [];
  /** @type {(from: number, to: number, widget?: Sign) => unknown} */
  const replace = (from, to, widget) => found.push(Decoration.replace({ widget }).range(from, to));
  syntaxTree(state).iterate({
    ...viewport,
    enter({ name, from, to, node }) {
      const block = BLOCKS.get(name) ?? name.match(/Heading(\d)$/)?.[1].replace(/^/, "h");
      const end = block ? Math.min(to, viewport.to) : -1;
      for (let at = Math.max(from, viewport.from); at <= end; at = doc.lineAt(at).to + 1) {
        found.push(Decoration.line({ class: `md-${block}` }).range(doc.lineAt(at).from));
      }
      if (hasFocus && from <= last && to >= first) return;
      const parent = node.parent;
      // A bare address, and brackets that lead nowhere, are text.
      const isLink = parent?.name === "Link" && parent.getChild("URL");
      // So is a link with no words, of which nothing would be left.
      const isText =
        ["URL", "LinkMark"].includes(name) && (!isLink || /^\[\s*\]/.test(doc.sliceString(parent.from, parent.to)));
      const isBullet = name === "ListMark" && parent?.parent?.name === "BulletList";
      const spaceAfter = Number(doc.sliceString(to, to + 1) === " ");
      if (MARKS.includes(name) && !isText) replace(from, to + (/^(Header|Quote)/.test(name) ? spaceAfter : 0));
      else if (name === "HorizontalRule") replace(from, to);
      else if (name === "TaskMarker")
        replace(from, to, new Sign(doc.sliceString(from, to) === "[ ]" ? "open" : "ticked"));
      else if (isBullet && parent?.getChild("Task")) replace(from, to + spaceAfter);
      else if (isBullet) replace(from, to, new Sign("bullet"));
    },
  });
  return Decoration.set(found, true);
}

const decorations = ViewPlugin.define(
  (view) => ({
    shown: decorate(view),
    update({ view }) {
      this.shown = decorate(view);
    },
  }),
  { decorations: (plugin) => plugin.shown },
);

export const rich = [
  decorations,
  EditorView.theme({
    "& .cm-scroller": { fontFamily: "inherit", fontSize: "15px", lineHeight: "1.6" },
    ".md-h1": { fontSize: "1.7em" },
    ".md-h2": { fontSize: "1.3em" },
    ".md-h3": { fontSize: "1.1em" },
    ".md-code, .md-table": { fontFamily: "var(--mono)", fontSize: "0.87em" },
    ".md-code": { background: "color-mix(in oklab, var(--faint) 10%, transparent)" },
    ".md-quote": { boxShadow: "inset 3px 0 var(--line)", color: "var(--faint)", textIndent: "8px" },
    ".md-rule": { background: "linear-gradient(var(--line) 0 0) center / 100% 1px no-repeat" },
  }),
];
