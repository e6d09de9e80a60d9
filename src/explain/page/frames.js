// The frames that `film/frame.rs` wrote, and the questions that the heap view asks of them.

/**
 * @typedef {"live" | "unsure" | "finalizing" | "stale" | "exempt" | "held_by_garbage" | "garbage"} Reach
 * @typedef {{ start: number, size: number }} Span
 * @typedef {Span & { name: string, note: string, cell: number, generation: number, exempt: boolean,
 *   unswept: boolean }} Area
 * @typedef {{ root: number, skipped: number } | { holder: number, field: string }} Held
 * @typedef {{ id: number, name: string, area: number, offset: number, size: number, reach: Reach, held?: Held,
 *   marked?: true, exempt?: true, finalizer?: true, dirty?: string }} Item
 * @typedef {{ kind: "needed" | "unsure" | "queued" | "stale", name: string, place: string | null, object: number,
 *   holds: number }} Root
 * @typedef {{ name: string, cell: number, size: number, parts: [Reach, number][],
 *   marked: number, dirty: number }} Band
 * @typedef {{ reach: Reach, count: number, bytes: number, example: number }} Group
 * @typedef {{ collection: number, kind: string, cause: string, calls: { place: string, source: string }[],
 *   stage: "stopped" | "marked" | "ended", title: string, text: string, caption: string, whyInPlace: string,
 *   areas: Area[], buffers: Span[], objects: Item[], roots: Root[],
 *   summary?: { bands: Band[], groups: Group[] } }} Frame
 */

/** @type {Reach[]} From the best reason to stay, to none. */
const REACHES = ["live", "unsure", "finalizing", "stale", "exempt", "held_by_garbage", "garbage"];

/**
 * @param {Frame | undefined} frame
 * @param {number} id
 */
export const itemIn = (frame, id) => frame?.objects.find((item) => item.id === id);

/**
 * @param {Frame} frame
 * @param {Item} item
 */
export const addressOf = (frame, item) => frame.areas[item.area].start + item.offset;

/** @param {Item} item */
export const isGarbage = (item) => ["exempt", "held_by_garbage", "garbage"].includes(item.reach);

/**
 * The step before, if it is of the same collection.
 * @param {Frame[]} frames
 * @param {number} step
 */
export const frameBefore = (frames, step) =>
  frames.slice(0, step).findLast((frame) => frame.collection === frames[step].collection);

/**
 * From where the path to an object starts, to the object.
 * @param {Frame} frame
 * @param {Item} item
 */
export function pathTo(frame, item) {
  const path = [item];
  // Plain and exempt garbage have no path. Their links may go round in a circle.
  for (let first = item; first.reach !== "garbage" && first.reach !== "exempt"; path.unshift(first)) {
    if (!first.held || "root" in first.held) break;
    first = frame.objects[first.held.holder];
  }
  return path;
}

/**
 * @param {Frame} frame
 * @param {Item} item
 */
export function rootOf(frame, item) {
  const { held } = pathTo(frame, item)[0];
  return held && "root" in held ? frame.roots[held.root] : undefined;
}

/**
 * What share of a frame's objects, by their bytes, is reached in this way.
 * @param {Frame} frame
 * @param {Reach} reach
 */
export function shareOf({ summary, objects }, reach) {
  const groups = summary?.groups ?? objects.map((item) => ({ reach: item.reach, bytes: item.size }));
  const total = groups.reduce((sum, group) => sum + group.bytes, 0);
  return groups.reduce((sum, group) => sum + (group.reach === reach ? group.bytes / total : 0), 0);
}

/**
 * All the bands of a summary as one.
 * @param {Band[]} bands
 * @returns {Band}
 */
export function wholeHeap(bands) {
  const whole = { name: "The whole heap", cell: 0, size: 0, marked: 0, dirty: 0 };
  const parts = new Map(REACHES.map((reach) => [reach, 0]));
  for (const band of bands) {
    whole.size += band.size;
    whole.marked += band.marked;
    whole.dirty += band.dirty;
    for (const [reach, size] of band.parts) parts.set(reach, (parts.get(reach) ?? 0) + size);
  }
  return { ...whole, parts: [...parts] };
}
