// Says of the chosen object what this step did to it, why, and what the other steps do.

import { bytes, html, link, withCode } from "./dom.js";
import { addressOf, frameBefore, isGarbage, itemIn, pathTo, rootOf } from "./frames.js";

/** @import { Frame, Item } from "./frames.js" */

/** @typedef {{ verdict: string, detail: string }} Fate */

/** A path that is longer than this is shown without its middle, until that is asked for. */
const LONGEST_PATH = 4;

/**
 * @param {Frame[]} frames
 * @param {number} step
 * @param {number} id
 * @param {boolean} isExpanded Whether to show the whole of a long path.
 */
export function answer(frames, step, id, isExpanded) {
  // An object that is gone is explained as it was last seen.
  const seenAt = frames.findLastIndex((frame, index) => index <= step && itemIn(frame, id));
  const [frame, item] = [frames[seenAt], itemIn(frames[seenAt], id)];
  if (!item) {
    const hint = "Choose an object or a root, to ask what became of it. In the picture, ← → ↑ ↓ choose too.";
    return id > 0 ? [html("p", `Object ${id} has not been seen yet.`), life(frames, id)] : [html("p hint", hint)];
  }
  const place = `${bytes(item.size)} at 0x${addressOf(frame, item).toString(16)}`;
  const { verdict, detail } = fateAt(frames, step, id) ?? absence(frames, step, seenAt);
  const why = [...whyHeld(frames, seenAt, item, isExpanded), ...howFound(frames, seenAt, item)];
  return [
    html("p", html("strong", `${item.name} ${id}: ${verdict}.`), ` ${detail}`),
    html("p", seenAt < step ? `At step ${seenAt + 1}: ` : "", ...why),
    life(frames, id, html("small", place)),
  ];
}

/**
 * What a step did to an object. Nothing if that step and the one before do not show it.
 * @param {Frame[]} frames
 * @param {number} step
 * @param {number} id
 * @returns {Fate | undefined}
 */
function fateAt(frames, step, id) {
  const [frame, before] = [frames[step], frameBefore(frames, step)];
  const [item, earlier] = [itemIn(frame, id), itemIn(before, id)];
  if (!item) {
    const detail = "The collection found it dead, and its memory can be used again.";
    // A summary keeps the examples of the summary before it, but not every object of a whole picture.
    return earlier && (!frame.summary || before?.summary) ? { verdict: "freed", detail } : undefined;
  }
  const area = frame.areas[item.area];
  if (item.exempt) {
    return { verdict: frame.stage === "ended" ? "stayed" : "not judged", detail: whyExempt(frame, item) };
  }
  if (frame.stage === "stopped") return { verdict: `in ${area.cell > 0 ? "a " : ""}${area.name}`, detail: "" };
  if (frame.stage === "marked") return markingFate(item);
  if (area.unswept && isGarbage(item) && !item.marked) {
    return { verdict: "found dead", detail: `Its ${area.cell > 0 ? "block" : "memory"} is not swept. ${area.note}` };
  }
  if (!before || !earlier) return { verdict: "still in the heap", detail: "" };

  const from = before.areas[earlier.area];
  const promotion = area.generation > from.generation ? ` It is promoted from ${from.name} to ${area.name}.` : "";
  if (addressOf(before, earlier) !== addressOf(frame, item)) {
    return { verdict: "moved", detail: `Survivors are packed together, to leave the free room in one piece.${promotion}` };
  }
  return { verdict: "stayed", detail: `${(!area.unswept && area.note) || frame.whyInPlace}${promotion}` };
}

/**
 * @param {Item} item
 * @returns {Fate}
 */
function markingFate(item) {
  if (item.marked) return { verdict: "marked", detail: "So it survives this collection." };
  if (!isGarbage(item)) return { verdict: "not marked yet", detail: "" };
  const next = item.finalizer ? "It has a finalizer, so it is queued for that and kept." : "";
  return { verdict: "not marked", detail: next || "What is unmarked when marking ends is dead." };
}

/**
 * @param {Frame} frame
 * @param {Item} item
 */
function whyExempt(frame, item) {
  const area = frame.areas[item.area];
  if (area.exempt) return `It is in gen${area.generation}, which this collection leaves alone.`;
  return `An earlier collection marked it, and this one keeps those marks. ${frame.whyInPlace}`;
}

/**
 * @param {Frame[]} frames
 * @param {number} step
 * @param {number} seenAt
 * @returns {Fate}
 */
function absence(frames, step, seenAt) {
  if (frames[step].summary) return { verdict: "not among this step's examples", detail: "" };
  return { verdict: "gone", detail: `Its memory was taken back after step ${seenAt + 1}.` };
}

/**
 * What leads to an object, or why nothing does.
 * @param {Frame[]} frames
 * @param {number} step
 * @param {Item} item
 * @param {boolean} isExpanded
 * @returns {(string | Node)[]}
 */
function whyHeld(frames, step, item, isExpanded) {
  const frame = frames[step];
  const root = rootOf(frame, item);
  const path = [...withCode(root?.name ?? ""), ...drawPath(pathTo(frame, item), isExpanded), ". "];
  switch (item.reach) {
    case "live":
      return ["It is reachable: ", ...path];
    case "unsure":
      return ["Only a guess leads to it: ", ...path, `The word is ${root?.place}. It may be a variable, or stale.`];
    case "finalizing":
      return ["It is dead, but must last until a finalizer has run: ", ...path, "A later collection can free it."];
    case "stale":
      return [
        html("mark", "Only a stale word leads to it:"),
        " ",
        ...path,
        `The word is ${root?.place}. The program will never read it again, but the collector cannot know that.`,
      ];
    case "held_by_garbage":
      return ["It is garbage, but older garbage that is taken for alive leads to it: ", ...path];
    default:
      return ["It is garbage: no root leads to it. ", ...lastHeld(frames, step, item)];
  }
}

/**
 * What still refers to a piece of garbage, and what once did.
 * @param {Frame[]} frames
 * @param {number} step
 * @param {Item} item
 */
function lastHeld(frames, step, item) {
  const frame = frames[step];
  const words = [];
  if (item.held && "holder" in item.held) {
    words.push(linkTo(frame.objects[item.held.holder]), " refers to it, but is garbage too. ");
  }
  if (item.reach === "garbage" && item.marked) {
    words.push("It was marked all the same: it died after marking began, or a number looks like its address. ");
  }
  const heldAt = frames.findLastIndex((it, index) => index < step && !isGarbage(itemIn(it, item.id) ?? item));
  const then = itemIn(frames[heldAt], item.id);
  const root = then && rootOf(frames[heldAt], then);
  if (root) words.push("At ", linkToStep(heldAt), ", ", ...withCode(root.name), " still led to it.");
  else if (!item.held && !frame.summary) words.push("No object refers to it either: the program has let it go.");
  return words;
}

/**
 * A collection does not trace exempt objects, so a path that leaves them was found through the write barrier.
 * @param {Frame[]} frames
 * @param {number} step
 * @param {Item} item
 */
function howFound(frames, step, item) {
  const frame = frames[step];
  const holder = item.exempt ? undefined : pathTo(frame, item).findLast((it) => it.exempt);
  const firstStep = frames.find((it) => it.collection === frame.collection);
  const unit = holder && itemIn(firstStep, holder.id)?.dirty;
  return unit ? [" ", linkTo(holder), ` is old and is not traced, but the collector reads its dirty ${unit}.`] : [];
}

/** @param {Item} item */
const linkTo = (item) => link({ object: item.id }, `${item.name} ${item.id}`);
/** @param {number} step */
const linkToStep = (step, suffix = "") => link({ step: step + 1 }, `step ${step + 1}${suffix}`);

/**
 * @param {Item[]} path
 * @param {boolean} isExpanded
 */
function drawPath(path, isExpanded) {
  const links = path.map((item) => {
    const { held } = item;
    if (!held || item.reach === "exempt") return [linkTo(item)];
    // `Node.Next` reads as `.Next` after the node that has it.
    if ("field" in held) return [html("code", held.field.replace(/^[^[]*\./, ".")), " → ", linkTo(item)];
    return [held.skipped > 0 ? ` → ${held.skipped.toLocaleString("en")} others → ` : " → ", linkTo(item)];
  });
  if (links.length > LONGEST_PATH && !isExpanded) {
    links.splice(1, links.length - 3, [" → ", link({ expand: 1 }, `show ${links.length - 3} more`)]);
  }
  return links.flat();
}

/**
 * A link to each step that ends a collection's dealings with an object.
 * @param {Frame[]} frames
 * @param {number} id
 * @param {Node[]} rest
 */
function life(frames, id, ...rest) {
  const events = frames.flatMap((frame, step) => {
    const fate = frame.stage === "ended" && fateAt(frames, step, id);
    return fate ? [linkToStep(step, `: ${fate.verdict}`), " · "] : [];
  });
  return html("p life", ...events, ...rest);
}
