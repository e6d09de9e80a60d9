// Draws one frame: a tile for each object in order of address, or for a large heap a bar for each part of it.

import { all, bytes, html, link, withCode } from "./dom.js";
import { addressOf, wholeHeap } from "./frames.js";

/** @import { Area, Band, Frame, Group, Item, Reach, Root } from "./frames.js" */

/** Outside a block of equal cells, a tile is one column wide for so many bytes, up to `WIDEST` columns. */
const BYTES_PER_COLUMN = 32;
const WIDEST = 4;
/** More free cells in a row than this are one tile. */
const LONGEST_GAP = 12;
const MOST_ROOTS = 5;
/** A summary has no bar for a part that is under this share of its largest. */
const SMALLEST_BAND = 0.01;

/** @type {Record<Root["kind"], string>} */
const BADGES = { needed: "R", unsure: "?", queued: "Q", stale: "!" };
/** @type {Record<Reach, string>} */
const REACH_NAMES = {
  live: "reachable",
  unsure: "held by a running thread",
  finalizing: "kept for a finalizer",
  stale: "kept only by a stale word",
  exempt: "garbage, not judged",
  held_by_garbage: "kept by older garbage",
  garbage: "garbage",
};

/** @param {Root} root */
const badge = (root) => html(`i badge ${root.kind}`, BADGES[root.kind]);

/**
 * A button for each root. Stale words and the finalization queue come first, since they are the surprise.
 * @param {Frame} frame
 */
export function drawRoots({ roots, objects }) {
  const buttons = roots
    .toSorted((a, b) => b.holds - a.holds || Number(b.kind === "queued") - Number(a.kind === "queued"))
    .map((root) => {
      const { name, id } = objects[root.object];
      const holds = root.holds > 1 ? ` and ${(root.holds - 1).toLocaleString("en")} more` : "";
      return link({ object: id }, badge(root), ...withCode(root.name), ` → ${name} ${id}${holds}`);
    });
  const rest = buttons.splice(MOST_ROOTS);
  const more = rest.length > 0 ? [html("details", html("summary", `${rest.length} more`), ...rest)] : [];
  return [html("b", roots.length > 0 ? "Roots:" : "No root leads into the heap."), ...buttons, ...more];
}

/**
 * @param {Frame} frame
 * @param {Frame | undefined} before The step before, in the same collection.
 * @param {number} fullBar The bytes that a bar of a summary has at its full width.
 */
export function drawHeap(frame, before, fullBar) {
  const { summary } = frame;
  if (!summary) return drawAreas(frame, before?.summary ? undefined : before);
  const largest = Math.max(...summary.bands.map((band) => band.size));
  const shown = summary.bands.filter((band) => band.size >= largest * SMALLEST_BAND);
  const rest = summary.bands.reduce((sum, band) => sum + (shown.includes(band) ? 0 : band.size), 0);
  const groups = summary.groups.map((group) => drawGroup(group, frame.objects[group.example]));
  const hasCells = summary.bands.some((band) => band.cell > 0);
  const sizes = hasCells ? " The bars count whole cells, and the rows only the objects in them." : "";
  return [
    ...(shown.length > 1 ? [drawBand(wholeHeap(summary.bands), fullBar)] : []),
    ...shown.map((band) => drawBand(band, fullBar)),
    html("small", rest > 0 ? `Smaller parts come to ${bytes(rest)}.` : ""),
    html("h5", "By type ", html("small", `There are too many objects to draw. Choose a row for an example.${sizes}`)),
    ...groups,
  ];
}

/**
 * @param {HTMLElement} element
 * @param {Item} item
 */
function choosable(element, item) {
  element.role = "option";
  element.dataset.object = `${item.id}`;
  return element;
}

/**
 * An area from which objects have just moved is drawn twice: as they left it, and as it is now.
 * @param {Frame} frame
 * @param {Frame | undefined} before
 */
function drawAreas(frame, before) {
  const now = new Map(frame.objects.map((item) => [item.id, addressOf(frame, item)]));
  const then = new Map(before?.objects.map((item) => [item.id, addressOf(before, item)]));
  /** @param {Item} item */
  const hasMoved = ({ id }) => now.has(id) && then.has(id) && now.get(id) !== then.get(id);
  /** @param {Item} item */
  const ghost = (item) => ({ item, look: hasMoved(item) ? "left" : now.has(item.id) ? "stayed" : "freed" });

  const left = [];
  /** By an area's address, the objects that have just been freed in it. */
  const freedInPlace = new Map();
  for (const [index, area] of before?.areas.entries() ?? []) {
    const items = before?.objects.filter((item) => item.area === index) ?? [];
    const freed = items.filter((item) => !now.has(item.id));
    const isReused = frame.areas.some((it) => it.start === area.start && it.cell === area.cell);
    if (isReused && !items.some(hasMoved)) freedInPlace.set(area.start, freed.map(ghost));
    else if (freed.length > 0 || items.some(hasMoved)) left.push(drawArea(frame, area, "as it was", items.map(ghost)));
  }
  const youngestFirst = [...frame.areas.entries()].toSorted(([, a], [, b]) => a.generation - b.generation);
  const present = youngestFirst.map(([index, area]) => {
    const items = frame.objects.filter((item) => item.area === index);
    const tiles = items.map((item) => ({ item, look: `present ${item.reach} ${hasMoved(item) ? "moved" : ""}` }));
    const inOrder = [...tiles, ...(freedInPlace.get(area.start) ?? [])].toSorted((a, b) => a.item.offset - b.item.offset);
    return area.size > 0 || inOrder.length > 0 ? [drawArea(frame, area, "", inOrder)] : [];
  });
  return [...left, ...present.flat()];
}

/**
 * @param {Frame} frame
 * @param {Area} area
 * @param {string} past Words for an area of the step before, or nothing.
 * @param {{ item: Item, look: string }[]} tiles In order of address.
 */
function drawArea(frame, area, past, tiles) {
  const grid = html("div tiles");
  let end = 0;
  for (const { item, look } of tiles) {
    grid.append(...drawGap(frame, area, end, item.offset), drawTile(frame, area, item, look));
    end = item.offset + Math.max(item.size, area.cell);
  }
  if (area.cell > 0) grid.append(...drawGap(frame, area, end, area.size));
  const cells = area.cell > 0 ? ` in cells of ${area.cell} bytes` : "";
  const exempt = area.exempt && frame.stage !== "ended" ? "This collection does not judge it." : "";
  const about = past || `${bytes(area.size)}${cells}. ${area.note} ${exempt}`;
  return html("div area", html("h5", `${area.name} `, html("small", about)), grid);
}

/**
 * @param {HTMLElement} tile
 * @param {number} size
 */
function widen(tile, size) {
  const columns = Math.min(Math.max(Math.round(size / BYTES_PER_COLUMN), 1), WIDEST);
  tile.style.gridColumn = `span ${columns}`;
  return columns;
}

/**
 * @param {Frame} frame
 * @param {number} address
 */
function isInBuffer({ buffers }, address) {
  return buffers.some(({ start, size }) => start <= address && address < start + size);
}

/**
 * @param {Frame} frame
 * @param {Area} area
 * @param {Item} item
 * @param {string} look
 */
function drawTile(frame, area, item, look) {
  const tile = choosable(html(`span tile ${look}`), item);
  const columns = area.cell > 0 ? 1 : widen(tile, item.size);
  tile.append(html("span", columns > 2 ? `${item.id} ${item.name}` : `${item.id}`));
  tile.ariaLabel = tile.title = `${item.name} ${item.id}`;
  if (!look.includes("present")) return tile;
  tile.classList.toggle("marked", item.marked === true);
  tile.classList.toggle("dirty", item.dirty !== undefined);
  tile.classList.toggle("buffer", isInBuffer(frame, area.start + item.offset));
  const root = frame.roots.find((it) => frame.objects[it.object] === item);
  if (root) tile.append(badge(root));
  else if (item.finalizer) tile.append(html("i badge finalizer", "F"));
  return tile;
}

/**
 * The free memory between two offsets of an area.
 * @param {Frame} frame
 * @param {Area} area
 * @param {number} from
 * @param {number} to
 */
function drawGap(frame, area, from, to) {
  /** @param {number} offset */
  const free = (offset) => html(`span tile free ${isInBuffer(frame, area.start + offset) ? "buffer" : ""}`);
  const cells = area.cell > 0 ? Math.floor((to - from) / area.cell) : Infinity;
  if (to <= from) return [];
  if (cells <= LONGEST_GAP) return Array.from({ length: cells }, (_, index) => free(from + index * area.cell));
  const tile = free(from);
  if (widen(tile, to - from) > 2) tile.append(area.cell > 0 ? `${cells} free cells` : `${bytes(to - from)} free`);
  return [tile];
}

/**
 * @param {Band} band
 * @param {number} fullBar
 */
function drawBand(band, fullBar) {
  /**
   * @param {string} look
   * @param {number} size
   */
  const bar = (look, size) => {
    const element = html(`span ${look}`);
    element.style.width = `${(100 * size) / fullBar}%`;
    return size > 0 ? [element] : [];
  };
  const free = band.parts.reduce((left, [, size]) => left - size, band.size);
  const shares = [
    ...band.parts.map(([reach, size]) => ({ size, name: REACH_NAMES[reach] })),
    { size: free, name: "free" },
    { size: band.marked, name: "marked" },
    { size: band.dirty, name: "dirty" },
  ];
  const figures = shares.filter(({ size }) => size > 0).map(({ size, name }) => `${bytes(size)} ${name}`);
  const name = band.cell > 0 ? `${band.name}, cells of ${band.cell} bytes` : band.name;
  return html(
    "div band",
    html("h5", `${name}: ${bytes(band.size)} `, html("small", figures.join(" · "))),
    html("div bar-parts", ...band.parts.flatMap(([reach, size]) => bar(reach, size)), ...bar("free", free)),
    html("div bar-lines", ...bar("marks", band.marked), ...bar("dirt", band.dirty)),
  );
}

/**
 * @param {Group} group
 * @param {Item} example
 */
function drawGroup(group, example) {
  const text = ` × ${group.count.toLocaleString("en")} (${bytes(group.bytes)}): ${REACH_NAMES[group.reach]}`;
  return choosable(html("div group", html(`span swatch ${group.reach}`), html("b", example.name), text), example);
}

/**
 * Draws the references that lead to the chosen object, and its move.
 * @param {HTMLElement} heap
 * @param {Item[]} path
 */
export function drawArcs(heap, path) {
  const origin = heap.getBoundingClientRect();
  /** @param {string} selector */
  const topOf = (selector) =>
    all(heap, selector).map((tile) => {
      const { left, top, width } = tile.getBoundingClientRect();
      return { x: left + width / 2 - origin.left, y: top + 3 - origin.top };
    });
  const points = path.flatMap(({ id }) => topOf(`.present[data-object="${id}"]`));
  const arcs = points.slice(1).map((to, index) => {
    const from = points[index];
    return `M ${from.x} ${from.y} Q ${(from.x + to.x) / 2} ${Math.min(from.y, to.y) - 14} ${to.x} ${to.y}`;
  });
  const [from, to] = topOf(`:is(.left, .moved)[data-object="${path.at(-1)?.id}"]`);
  const drawing = heap.parentElement;
  drawing?.querySelector(".references")?.setAttribute("d", arcs.join(" "));
  drawing?.querySelector(".move")?.setAttribute("d", to ? `M ${from.x} ${from.y + 22} L ${to.x} ${to.y}` : "");
}
