// What the pad's formatting buttons and keys do to the selection.

/** @import { EditorView } from "./vendor/codemirror.js" */

const LEAD = /^(\s*)((?:>\s*)*)((?:#{1,6}|[-*+]|\d+[.)])(?:\s+|$)|)(\[[ xX]\](?:\s+|$)|)/;

/** The selected lines, with the marks that start them. Blank ones count only if there are no others. @param {EditorView} view */
function selectedLines({ state: { doc, selection } }) {
  const { from, to } = selection.main;
  const lines = [];
  for (let number = doc.lineAt(from).number; number <= doc.lineAt(Math.max(from, to - 1)).number; number++) {
    const line = doc.line(number);
    const [lead, indent, quote, marker, box] = /** @type {string[]} */ (line.text.match(LEAD));
    const [from, words] = [line.from + indent.length, line.from + lead.length];
    lines.push({ from, words, to: line.to, quote, marker, box });
  }
  const filled = lines.filter(({ from, to }) => from < to);
  return filled.length > 0 ? filled : lines.slice(0, 1);
}

/** @typedef {{ quote: string, marker: string, box: string }} Lead */

/**
 * Gives a mark to the lines that lack it, or takes it away if all have it.
 * @param {(lead: Lead) => boolean} has
 * @param {(lead: Lead) => Partial<Lead>} give
 * @param {(lead: Lead) => Partial<Lead>} take
 */
const leading = (has, give, take) => (/** @type {EditorView} */ view) => {
  const lines = selectedLines(view);
  const [edited, edit] = lines.every(has) ? [lines, take] : [lines.filter((line) => !has(line)), give];
  const changes = view.state.changes(
    edited.map((line) => {
      const { quote, marker, box } = { ...line, ...edit(line) };
      return { from: line.from, to: line.words, insert: quote + marker + box };
    }),
  );
  view.dispatch({ changes, selection: view.state.selection.map(changes, 1) });
  return true;
};

/** Puts a mark around the selected words of each line, or takes it away if all have it. @param {string} mark */
const around = (mark) => (/** @type {EditorView} */ view) => {
  const { state } = view;
  const [chosen, size] = [state.selection.main, mark.length];
  const isAt = (/** @type {number} */ at) => at >= 0 && state.sliceDoc(at, at + size) === mark;
  const stretches = selectedLines(view).flatMap((line) => {
    const [from, to] = [Math.max(chosen.from, line.words), Math.min(chosen.to, line.to)];
    const text = from < to ? state.sliceDoc(from, to) : "";
    return text.trim() ? [{ from: to - text.trimStart().length, to: from + text.trimEnd().length }] : [];
  });
  const spans = (chosen.empty ? [chosen] : stretches).map(({ from, to }) => {
    // A mark may lie just inside the selection or just outside it.
    const open = from < to && isAt(from) ? from : from - size;
    const close = from < to && isAt(to - size) ? to - size : to;
    const isPair = open + size <= close && isAt(open) && isAt(close);
    // Underscores within a word are no marks.
    const isSplit = isPair && mark !== "_" && state.sliceDoc(open + size, close).includes(mark);
    return { from, to, marks: isPair && !isSplit ? [open, close] : null };
  });
  const isMarked = spans.every(({ marks }) => marks);
  const changes = state.changes(
    spans.map(({ from, to, marks }) => {
      if (!marks) return [from, to].map((from) => ({ from, insert: mark }));
      return isMarked ? marks.map((from) => ({ from, to: from + size })) : [];
    }),
  );
  const selection = chosen.empty
    ? { anchor: chosen.from + (isMarked ? -size : size) }
    : { anchor: changes.mapPos(chosen.from, 1), head: changes.mapPos(chosen.to, -1) };
  view.dispatch({ changes, selection });
  return true;
};

export const FORMATS = {
  Heading: leading(
    ({ marker }) => marker.trim() === "##",
    () => ({ marker: "## " }),
    () => ({ marker: "" }),
  ),
  Bold: around("**"),
  Italic: around("_"),
  Code: around("`"),
  List: leading(
    ({ marker }) => /^[-*+]/.test(marker),
    () => ({ marker: "- " }),
    ({ box }) => (box ? {} : { marker: "" }),
  ),
  Task: leading(
    ({ marker, box }) => box !== "" && /^[^#]/.test(marker),
    ({ marker, box }) => ({ marker: /^[^#].*\s$/.test(marker) ? marker : "- ", box: box || "[ ] " }),
    ({ marker }) => ({ marker: /^\d/.test(marker) ? marker : "", box: "" }),
  ),
  Quote: leading(
    ({ quote }) => quote !== "",
    () => ({ quote: "> " }),
    ({ quote }) => ({ quote: quote.replace(/^> ?/, "") }),
  ),
};
