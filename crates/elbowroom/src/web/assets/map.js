// The repository as a map, coloured by who holds or has changed what, and the paths on which sessions meet.

/** @import { Picture, Tile } from "./types.js" */
/** @import { Box } from "./treemap.js" */
import { useLive } from "./api.js";
import { Empty, More, Name, Panel, Trouble } from "./parts.js";
import { useShared } from "./shared.js";
import { divide } from "./treemap.js";
import { html, useLayoutEffect, useRef, useState } from "./vendor/ui.js";
import { baseName, count, NOBODY } from "./words.js";

/** In pixels: the band that names an open folder, and the gap around a tile. */
const [LABEL, GAP] = [20, 2];
const MOST_STRIPES = 6;

/** A large folder must not crowd out a small one, and where work goes on deserves room. @param {Tile} tile */
const weight = (tile) => tile.files ** 0.8 + (tile.changed_by.length > 0 ? 0.5 : 0) + (tile.overlap ? 0.5 : 0);

/** @param {string} folder */
const addressOf = (folder) => `#map/${encodeURIComponent(folder)}`;

/** @type {(tile: Tile, picture: Picture) => string} */
function describe(tile, { sessions, work }) {
  const known = [...sessions, ...work.map(({ author }) => author)];
  const names = (/** @type {(string | null)[]} */ ids) =>
    ids.map((id) => known.find((who) => who?.session === id)?.name ?? NOBODY).join(", ");
  const lines = [
    tile.is_folder ? `${tile.path}/ (${count(tile.files, "file")})` : tile.path,
    tile.held_by.length > 0 && `held by ${names(tile.held_by)}`,
    tile.changed_by.length > 0 && `changed by ${names(tile.changed_by)}`,
    tile.overlap && "overlap",
  ];
  return lines.filter(Boolean).join("\n");
}

/** @param {{ tile: Tile, box: Box }} props */
function Plot({ tile, box }) {
  const { picture, colorOf } = useShared();
  const outer = { left: box.left + GAP, top: box.top + GAP, width: box.width - 2 * GAP, height: box.height - 2 * GAP };
  const place = Object.fromEntries(Object.entries(outer).map(([side, pixels]) => [side, `${pixels}px`]));
  const [about, name] = [describe(tile, picture), baseName(tile.path)];
  const inner = { left: GAP, top: LABEL, width: outer.width - 2 * GAP, height: outer.height - LABEL - GAP };
  if (
    inner.width > 50 &&
    inner.height > 22 &&
    tile.children.length > 0 &&
    inner.width * inner.height > 500 * tile.children.length
  ) {
    return html`
      <div class="folder" style=${place}>
        <a href=${addressOf(tile.path)} title=${about}>${name}/${tile.more > 0 && ` (${tile.more} not shown)`}</a>
        <${Plots} tiles=${tile.children} box=${inner} />
      </div>`;
  }
  const state = tile.changed_by.length > 0 ? "changed" : tile.held_by.length > 0 ? "held" : "idle";
  const stripes = [...new Set([...tile.changed_by, ...tile.held_by])].slice(0, MOST_STRIPES).map((session, at, all) => {
    const strength = tile.changed_by.includes(session) ? 62 : 20;
    const color = `color-mix(in oklab, ${colorOf(session) ?? "var(--nobody)"} ${strength}%, var(--sheet))`;
    return `${color} ${(100 * at) / all.length}% ${(100 * (at + 1)) / all.length}%`;
  });
  const style = { ...place, backgroundImage: stripes.length > 0 ? `linear-gradient(110deg, ${stripes})` : "none" };
  const href = tile.is_folder
    ? addressOf(tile.path)
    : state === "idle"
      ? undefined
      : `#timeline/${encodeURIComponent(tile.path)}`;
  return html`
    <a class="tile ${state}" data-overlap=${tile.overlap} href=${href} style=${style} title=${about} aria-label=${about}>
      ${outer.width > 34 && outer.height > 15 && `${tile.overlap ? "▲ " : ""}${name}${tile.is_folder ? "/" : ""}`}
    </a>`;
}

/** @param {{ tiles: Tile[], box: Box }} props */
function Plots({ tiles, box }) {
  const sorted = tiles.toSorted((a, b) => b.files - a.files || a.path.localeCompare(b.path));
  const boxes = divide(sorted.map(weight), box);
  return sorted.map((tile, at) => html`<${Plot} key=${tile.path} tile=${tile} box=${boxes[at]} />`);
}

/** @param {{ tile: Tile }} props */
function Ground({ tile }) {
  const ground = useRef(/** @type {HTMLElement | null} */ (null));
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => setSize(contentRect));
    if (ground.current) observer.observe(ground.current);
    return () => observer.disconnect();
  }, []);
  const box = { left: 0, top: 0, width: size.width, height: size.height };
  return html`<div class="map" ref=${ground}>${size.width > 0 && html`<${Plots} tiles=${tile.children} box=${box} />`}</div>`;
}

/** @param {{ folder: string }} props */
export function RepoMap({ folder }) {
  const { root, claims, work, overlaps, events } = useShared().picture;
  // The map runs git, so time merely passing does not fetch it again.
  const standing = [claims.map(({ session, subject }) => session + subject), work.map(({ files }) => files)];
  const onlyWhen = JSON.stringify([standing, overlaps.length, events[0]?.id]);
  const { reply: tile, error } = useLive("map", { folder }, { onlyWhen, gap: 500 });
  const crumb = (/** @type {string} */ name, /** @type {number} */ at, /** @type {string[]} */ all) =>
    html` / <a href=${addressOf(all.slice(0, at + 1).join("/"))}>${name}</a>`;
  const legend = html`
    <ul class="legend"><li class="held">held</li><li class="changed">changed</li><li class="overlap">overlap</li></ul>`;
  return html`
    <${Panel} title="Map" tools=${legend}>
      ${folder && html`<p class="crumbs"><a href="#map">${baseName(root)}</a>${folder.split("/").map(crumb)}</p>`}
      <${Trouble} error=${error} />
      ${tile?.files === 0 && html`<${Empty} title="No files here">Files appear once git tracks them or an agent writes them.<//>`}
      ${tile?.files ? html`<div class="sheet"><${Ground} tile=${tile} /></div><${More} more=${tile.more} />` : null}
    <//>`;
}

export function Overlaps() {
  const { overlaps, more_overlaps: more } = useShared().picture;
  if (overlaps.length === 0) return null;
  const line = (/** @type {Picture["overlaps"][number]} */ { path, sessions, same_worktree: isSame }) => html`
    <li class="meeting" data-overlap=${isSame}>
      <code>${path}</code>
      <p class="meta">
        ${sessions.map((who) => html`<${Name} ...${who} />`)}${!isSame && html`<span>in different worktrees</span>`}
      </p>
    </li>`;
  return html`
    <${Panel} title="Overlaps" count=${overlaps.length + more}>
      <ul class="sheet scroller">${overlaps.map(line)}</ul>
      <${More} more=${more} />
    <//>`;
}
