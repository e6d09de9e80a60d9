// The heap view: the controls of each film. They only change the address, and the film draws what that says.

import { followAddress, recall, remember, scrollToView } from "./address.js";
import { answer } from "./answer.js";
import { all, html, link, reveal } from "./dom.js";
import { drawArcs, drawHeap, drawRoots } from "./drawing.js";
import { frameBefore, itemIn, pathTo, shareOf, wholeHeap } from "./frames.js";

/** @import { Frame, Reach } from "./frames.js" */

/** @type {[Reach, string][]} What is worth a link to the step that has most of it. */
const SIGHTS = [
  ["stale", "a stale word"],
  ["held_by_garbage", "garbage kept by garbage"],
  ["finalizing", "finalization"],
];
/** Of the heap's bytes. */
const LEAST_SIGHT = 0.02;

class Film {
  /**
   * @param {HTMLElement} element
   * @param {Frame[]} frames
   * @param {number} fullBar The bytes of the longest bar in any summary of the page.
   */
  constructor(element, frames, fullBar) {
    this.element = element;
    this.frames = frames;
    this.fullBar = fullBar;
    this.heap = this.part(".heap");
    this.slider = /** @type {HTMLInputElement} */ (this.part("input"));
    this.menu = /** @type {HTMLSelectElement} */ (this.part("select"));
    /** What is drawn. Steps count from 0 here, and from 1 for people and in the address. */
    this.step = -1;
    this.object = 0;
    /** @type {HTMLElement | undefined} An object that has moved has two tiles. The keys go on from this one. */
    this.cursor = undefined;
  }

  /** @param {string} selector */
  part(selector) {
    return all(this.element, selector)[0];
  }

  /** @param {"step" | "object"} what */
  key(what) {
    return this.element.id.replace("film", what);
  }

  /**
   * @param {"step" | "object"} what
   * @param {string | number} value
   * @param {boolean} isUndoable
   */
  go(what, value, isUndoable) {
    remember({ view: this.element.id, [this.key(what)]: value }, isUndoable);
  }

  start() {
    for (const [step, frame] of this.frames.entries()) {
      const title = `${frame.title} (collection ${frame.collection}, ${frame.kind})`;
      this.menu.add(new Option(`Step ${step + 1} of ${this.frames.length}: ${title}`));
    }
    this.part(".sights").append(...this.sights());
    this.slider.addEventListener("input", () => this.go("step", this.slider.value, false));
    this.menu.addEventListener("change", () => this.go("step", this.menu.selectedIndex + 1, true));
    this.element.addEventListener("click", (event) => this.onClick(event));
    this.heap.addEventListener("keydown", (event) => this.onKey(event));
    new ResizeObserver(() => this.drawPath()).observe(this.heap);
    followAddress(() => this.follow());
  }

  sights() {
    const steps = SIGHTS.map(([reach, name]) => {
      const shares = this.frames.map((frame) => (frame.stage === "ended" ? shareOf(frame, reach) : 0));
      return { name, step: shares.indexOf(Math.max(LEAST_SIGHT, ...shares)) };
    });
    steps.push({ name: "a background collection", step: this.frames.findIndex((it) => it.kind === "background") });
    const links = steps.filter(({ step }) => step >= 0).map(({ name, step }) => link({ step: step + 1 }, name));
    return links.flatMap((it, index) => [index === 0 ? "See " : " · ", it]);
  }

  /** @param {MouseEvent} event */
  onClick({ target }) {
    const chosen = target instanceof Element && target.closest("[data-object], [data-step], [data-by], [data-expand]");
    if (!(chosen instanceof HTMLElement)) return;
    const { object, step, by } = chosen.dataset;
    if (chosen.role === "option") this.cursor = chosen;
    if (object) this.go("object", object, true);
    else if (step) this.go("step", step, true);
    else if (by) this.go("step", this.clamp(this.step + Number(by)) + 1, true);
    else this.drawAnswer(true);
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const options = all(this.heap, "[role=option]");
    const index = this.cursor ? options.indexOf(this.cursor) : -1;
    const [earlier, later] = [options.slice(0, Math.max(index, 0)).toReversed(), options.slice(index + 1)];
    const find = {
      ArrowLeft: () => earlier[0],
      ArrowRight: () => later[0],
      ArrowUp: () => nearestInNextRow(this.cursor, earlier),
      ArrowDown: () => nearestInNextRow(this.cursor, later),
      Home: () => options[0],
      End: () => options.at(-1),
    }[event.key];
    if (!find || event.altKey || event.metaKey) return;
    event.preventDefault();
    this.cursor = find() ?? this.cursor;
    if (this.cursor) this.go("object", this.cursor.dataset.object ?? 0, false);
    reveal(this.cursor);
  }

  /** @param {number} step */
  clamp(step) {
    return Math.min(Math.max(step, 0), this.frames.length - 1);
  }

  follow() {
    const step = this.clamp(Math.trunc(Number(recall(this.key("step")))) - 1 || 0);
    const object = Math.trunc(Number(recall(this.key("object")))) || 0;
    if (step === this.step && object === this.object) return;
    const isNewStep = step !== this.step;
    this.step = step;
    this.object = object;
    if (isNewStep) this.drawStep();
    this.drawChoice();
  }

  drawStep() {
    const frame = this.frames[this.step];
    this.slider.valueAsNumber = this.step + 1;
    this.menu.selectedIndex = this.step;
    this.slider.ariaValueText = this.menu.value;
    const calls = frame.calls.flatMap(({ place, source }, index) => [
      index === 0 ? ` At ${place}: ` : ` called from ${place}: `,
      html("code", source),
    ]);
    this.part(".cause").replaceChildren(`Cause: ${frame.cause}.`, ...calls);
    this.part(".caption").replaceChildren(`${frame.text} `, html("b", frame.caption));
    this.part(".roots").replaceChildren(...drawRoots(frame));
    this.heap.replaceChildren(...drawHeap(frame, frameBefore(this.frames, this.step), this.fullBar));
    this.part(".stage").scrollTop = 0;
  }

  drawChoice() {
    all(this.heap, "[aria-selected]").forEach((option) => option.removeAttribute("aria-selected"));
    const options = all(this.heap, `[data-object="${this.object}"]`);
    options.forEach((option) => option.setAttribute("aria-selected", "true"));
    this.cursor = options.find((option) => option === this.cursor) ?? options.at(-1);
    this.drawAnswer(false);
    this.drawPath();
    reveal(this.cursor);
  }

  /** @param {boolean} isExpanded */
  drawAnswer(isExpanded) {
    this.part(".answer").replaceChildren(...answer(this.frames, this.step, this.object, isExpanded));
  }

  drawPath() {
    const frame = this.frames[this.step];
    const item = itemIn(frame, this.object);
    drawArcs(this.heap, item ? pathTo(frame, item) : []);
  }
}

/**
 * Of the first row that `others` come to, the tile that is most nearly above or below.
 * @param {HTMLElement | undefined} from
 * @param {HTMLElement[]} others In order of distance.
 */
function nearestInNextRow(from, others) {
  if (!from) return others[0];
  const here = from.getBoundingClientRect();
  const boxes = others.map((tile) => ({ tile, box: tile.getBoundingClientRect() }));
  const rowTop = boxes.find(({ box }) => box.top !== here.top)?.box.top;
  const row = boxes.filter(({ box }) => box.top === rowTop);
  return row.toSorted((a, b) => Math.abs(a.box.left - here.left) - Math.abs(b.box.left - here.left))[0]?.tile;
}

const reels = all(document, ".film:has(script)").map((element) => ({
  element,
  frames: /** @type {Frame[]} */ (JSON.parse(all(element, "script")[0].textContent)),
}));
// One scale for all, so that a longer bar is more memory, from step to step and from film to film.
const heaps = reels.flatMap(({ frames }) => frames).map((frame) => wholeHeap(frame.summary?.bands ?? []));
const longestBar = Math.max(1, ...heaps.map((heap) => heap.size));
for (const { element, frames } of reels) new Film(element, frames, longestBar).start();
scrollToView();
