// The frame of the page: its header, the view that the address names, and what floats above them.

/** @import { Picture } from "./types.js" */
import { ask, follow, useLive } from "./api.js";
import { Changes } from "./changes.js";
import { AddDialog, MessageDialog } from "./compose.js";
import { Items } from "./items.js";
import { Overlaps, RepoMap } from "./map.js";
import { countNeeds, Needs } from "./needs.js";
import { Pads } from "./pads.js";
import { Trouble } from "./parts.js";
import { Sessions } from "./sessions.js";
import { palette, Sharing, useShared } from "./shared.js";
import { spelled, spellOut } from "./spelling.js";
import { Latest, Timeline } from "./timeline.js";
import { html, options, render, useEffect, useLayoutEffect, useRef, useState } from "./vendor/ui.js";
import { baseName } from "./words.js";

const VIEWS = ["Board", "Map", "Changes", "Timeline", "Pads"];
const FIRST_ITEMS = 25;
const TOAST_MS = 5000;

/** The address is `#view/detail`. */
function useRoute() {
  const [hash, setHash] = useState(location.hash);
  useLayoutEffect(() => addEventListener("hashchange", () => setHash(location.hash)), []);
  const [name, detail = ""] = hash.slice(1).split("/");
  const view = VIEWS.find((view) => view.toLowerCase() === name) ?? "Board";
  return { view, detail: new URLSearchParams(`detail=${detail}`).get("detail") ?? "" };
}

function toggleTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const wanted = (localStorage.getItem("theme") ?? system) === "dark" ? "light" : "dark";
  if (wanted === system) localStorage.removeItem("theme");
  else localStorage.setItem("theme", wanted);
  applyTheme();
}

function applyTheme() {
  document.documentElement.style.colorScheme = localStorage.getItem("theme") ?? "";
}

/** @param {{ view: string, isLive: boolean }} props */
function Header({ view, isLive }) {
  const { picture, show } = useShared();
  const [project, needs] = [baseName(picture.root), countNeeds(picture)];
  useEffect(() => {
    document.title = `${needs ? `(${needs}) ` : ""}${spelled(project)} · Elbowroom`;
  }, [project, needs]);
  const link = (/** @type {string} */ name) => html`
    <a href="#${name.toLowerCase()}" aria-current=${name === view ? "page" : undefined}>
      ${name}${name === "Board" && needs > 0 && html`<span class="count urgent">${needs}</span>`}
    </a>`;
  return html`
    <header class="top">
      <h1 title=${picture.root}><img src="icon.svg" alt="Elbowroom" />${project}</h1>
      <nav>${VIEWS.map(link)}</nav>
      <div class="tools">
        <span class="pulse" data-live=${isLive}>${isLive ? `Live · ${picture.mode} mode` : "Not live"}</span>
        <button class="quiet" aria-label="Switch theme" title="Switch theme" onClick=${toggleTheme}>◐</button>
        <button data-key="m" title="Key: m" onClick=${() => show(html`<${MessageDialog} to="all" />`)}>Message</button>
        <button data-key="n" title="Key: n" class="primary" onClick=${() => show(html`<${AddDialog} />`)}>New item</button>
      </div>
    </header>`;
}

/** A popover, so that it lies above an open dialog. @param {{ toast: { text: string, isTrouble: boolean } }} props */
function Toast({ toast }) {
  const box = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => {
    box.current?.hidePopover();
    if (toast.text) box.current?.showPopover();
    const timer = setTimeout(() => box.current?.hidePopover(), TOAST_MS * (toast.isTrouble ? 3 : 1));
    return () => clearTimeout(timer);
  }, [toast]);
  return html`<div ref=${box} popover="manual" role="status" class="toast" data-trouble=${toast.isTrouble}>${toast.text}</div>`;
}

/** No hook sees a person's edits and commits, and they are made while the page is not in front. */
function useScanOnReturn(/** @type {Picture | undefined} */ picture) {
  const worktrees = picture && [...new Set([picture.worktree, ...picture.sessions.map(({ worktree }) => worktree)])];
  const scan = async () => {
    // A worktree that cannot be scanned is shown as it was last recorded.
    for (const worktree of worktrees?.filter((key) => !/^@.*:/.test(key)) ?? [])
      await ask("scan", {}, { worktree }).catch(() => {});
  };
  useEffect(() => void scan(), [picture === undefined]);
  useEffect(() => {
    addEventListener("focus", scan);
    return () => removeEventListener("focus", scan);
  });
}

/** @param {{ away: string | null }} props */
function App({ away }) {
  const { view, detail } = useRoute();
  const [find, setFind] = useState("");
  const [limit, setLimit] = useState(FIRST_ITEMS);
  const [dialog, show] = useState(/** @type {unknown} */ (null));
  const [toast, setToast] = useState({ text: "", isTrouble: false });
  const { reply: picture, error } = useLive("picture", { limit, find: find.trim() || null });
  useScanOnReturn(picture);
  const trouble = html`<${Trouble} error=${away ? new Error(away) : error} />`;
  if (!picture) return trouble;

  const say = (/** @type {string} */ text, isTrouble = false) => setToast({ text, isTrouble });
  const onMore = () => setLimit(limit * 2);
  /** @type {Record<string, unknown>} */
  const views = {
    Board: html`
      <div class="stack">
        <${Needs} onMore=${onMore} />
        <${Items} find=${find} onFind=${setFind} onMore=${onMore} />
        <${RepoMap} folder="" />
      </div>
      <aside class="stack"><${Sessions} /><${Overlaps} /><${Latest} /></aside>`,
    Map: html`<${RepoMap} folder=${detail} /><aside class="stack"><${Overlaps} /><${Sessions} /></aside>`,
    Changes: html`<${Changes} session=${detail} />`,
    Timeline: html`<${Timeline} words=${detail} key=${detail} />`,
    Pads: html`<${Pads} id=${detail} />`,
  };
  return html`
    <${Sharing.Provider} value=${{ picture, colorOf: palette(picture.sessions), show, say }}>
      <${Header} view=${view} isLive=${!away && !error} />
      <div>${trouble}</div>
      <main key=${view} data-view=${view}>${views[view]}</main>
      ${dialog}
      <${Toast} toast=${toast} />
    <//>`;
}

/** @param {KeyboardEvent} event */
function shortcut(event) {
  const isTyping = /** @type {Element} */ (event.target).closest("input, textarea, select, dialog, .editor");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const selector = event.key === "/" ? "[type=search]" : `[data-key="${CSS.escape(event.key)}"]`;
  const control = /** @type {HTMLElement | null} */ (document.querySelector(selector));
  if (!control) return;
  event.preventDefault();
  control.focus();
  control.click();
}

options.vnode = spellOut;
applyTheme();
addEventListener("keydown", shortcut);
/** @type {string | null | undefined} */
let reported;
follow((away) => {
  if (away !== reported) render(html`<${App} away=${away} />`, document.body);
  reported = away;
});
