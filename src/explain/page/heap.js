// The heap view: draws the frames that `film.rs` recorded, and answers "why is this alive?".

/**
 * @typedef {{ start: number, size: number }} Span
 * @typedef {Span & { name: string, cell: number, vacated: boolean }} Area
 * @typedef {Span & { kind: "free" | "dirty" | "buffer", thread?: number }} Patch
 * @typedef {{ root: number } | { holder: number, field: string }} Link
 * @typedef {Span & { id: number, name: string, room: number, marked: boolean, from?: number, held?: Link }} Item
 * @typedef {{ name: string, guess: boolean, object: number }} Root
 * @typedef {{ collection: number, kind: string, reason: string, step: string, caption: string,
 *   areas: Area[], patches: Patch[], objects: Item[], roots: Root[] }} Frame
 * @typedef {{ x: number, y: number, width: number, height: number }} Box
 * @typedef {{ area: Area, top: number, rowBytes: number }} Band Where an area's rows are drawn.
 */

const WIDTH = 660;
const MARGIN = 8;
const ROW = 23;
const TITLE = 24;
/** A larger area is drawn to a smaller scale. */
const MOST_ROWS = 16;
/** Up to this many objects, a row is 512 bytes. Beyond, it is 1,024. */
const FEW_OBJECTS = 400;
/** A path that is longer than this is shown without its middle. */
const LONGEST_PATH = 5;

/**
 * @param {Element} parent
 * @param {string} tag
 * @param {string} classes
 * @param {Record<string, string | number>} attributes
 */
function shape(parent, tag, classes, attributes = {}, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries({ class: classes, ...attributes })) element.setAttribute(name, `${value}`);
  element.textContent = text;
  return parent.appendChild(element);
}

/**
 * @param {Span} span
 * @param {number} address
 */
const holds = (span, address) => span.start <= address && address < span.start + span.size;
/** @param {number} size */
const bytes = (size) => (size < 10240 ? `${size} bytes` : `${Math.round(size / 1024)} KB`);
/** @param {Box} box */
const centre = (box) => ({ x: box.x + box.width / 2, y: box.y + box.height / 2 });
/**
 * @param {number} count
 * @param {string} noun
 */
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** One frame, laid out as rows of memory. */
class Drawing {
  /**
   * @param {Element} svg
   * @param {Frame} frame
   * @param {number} rowBytes
   */
  constructor(svg, frame, rowBytes) {
    this.rowBytes = rowBytes;
    this.svg = svg;
    this.frame = frame;
    /** @type {Band[]} */
    this.bands = [];
    svg.replaceChildren();
    const height = frame.areas.reduce((top, area) => this.area(area, top), 0);
    svg.setAttribute("viewBox", `0 0 ${WIDTH} ${height + MARGIN}`);
    frame.patches.forEach((patch) => this.patch(patch));
    frame.objects.forEach((item) => this.move(item));
    frame.objects.forEach((item, index) => this.object(item, index));
    // Drawn last is on top, and a known root says more than a guess.
    [true, false].forEach((guess) => frame.roots.filter((it) => it.guess === guess).forEach((it) => this.root(it)));
    this.overlay = shape(svg, "g", "");
  }

  /**
   * A stretch of memory takes one box in each row that it touches.
   * @param {Span} span
   * @returns {Box[]}
   */
  boxes({ start, size }) {
    const band = this.bands.findLast((it) => holds(it.area, start));
    if (!band) return [];
    const scale = (WIDTH - 2 * MARGIN) / band.rowBytes;
    const end = Math.min(start + size - band.area.start, band.area.size);
    const boxes = [];
    for (let at = start - band.area.start; at < end; ) {
      const [row, column] = [Math.floor(at / band.rowBytes), at % band.rowBytes];
      const length = Math.min(end - at, band.rowBytes - column);
      const width = Math.max(length * scale - 1.5, 0.5);
      boxes.push({ x: MARGIN + column * scale, y: band.top + row * ROW, width, height: ROW - 6 });
      at += length;
    }
    return boxes;
  }

  /**
   * An area with nothing in it gets only its title. Returns where the next one starts.
   * @param {Area} area
   * @param {number} top
   */
  area(area, top) {
    const { objects, patches } = this.frame;
    const isIdle = !area.vacated && ![...objects, ...patches].some((it) => holds(area, it.start));
    const group = shape(this.svg, "g", area.vacated ? "vacated" : isIdle ? "idle" : "");
    const cells = area.cell > 0 && area.cell < area.size ? `, in cells of ${area.cell}` : "";
    const title = area.vacated ? `${area.name}, now empty` : `${area.name}: ${bytes(area.size)}${cells}`;
    shape(group, "text", "title", { x: MARGIN, y: top + TITLE - 8 }, title);
    if (isIdle) return top + TITLE;
    const rowBytes = this.rowBytes * Math.ceil(area.size / this.rowBytes / MOST_ROWS);
    this.bands.push({ area, top: top + TITLE, rowBytes });
    const rows = this.boxes(area);
    rows.forEach((box) => shape(group, "rect", "ground", box));
    return top + TITLE + rows.length * ROW;
  }

  /** @param {Patch} patch */
  patch(patch) {
    const below = { free: 0, dirty: ROW - 5, buffer: ROW - 3 }[patch.kind];
    for (const box of this.boxes(patch)) {
      const bar = below ? { ...box, y: box.y + below, height: 2 } : box;
      const element = shape(this.svg, "rect", patch.kind, bar);
      if (patch.thread) shape(element, "title", "", {}, `The buffer of thread ${patch.thread}`);
    }
  }

  /** @param {Item} item */
  move(item) {
    const [old] = item.from ? this.boxes({ start: item.from, size: item.size }) : [];
    if (!old) return;
    const [from, to] = [centre(old), centre(this.boxes(item)[0])];
    shape(this.svg, "rect", "left", old);
    if (old.width > 18) shape(this.svg, "text", "", { x: from.x, y: from.y + 3 }, `${item.id}`);
    shape(this.svg, "line", "move", { x1: from.x, y1: old.y + old.height, x2: to.x, y2: to.y });
  }

  /**
   * @param {Item} item
   * @param {number} index
   */
  object(item, index) {
    const classes = `object ${item.held ? "live" : "garbage"} ${item.from ? "moved" : ""}`;
    const group = shape(this.svg, "g", classes, { "data-index": index });
    const boxes = this.boxes({ start: item.start, size: item.room });
    for (const box of boxes) {
      shape(group, "rect", "body", box);
      if (item.marked) shape(group, "rect", "mark", { ...box, y: box.y + box.height - 2.5, height: 2.5 });
    }
    const widest = boxes.reduce((a, b) => (b.width > a.width ? b : a));
    const text = widest.width > 45 + 6 * item.name.length ? `${item.name} ${item.id}` : `${item.id}`;
    const { x, y } = centre(widest);
    if (widest.width > 6 * text.length) shape(group, "text", "", { x, y: y + 2.5 }, text);
  }

  /** @param {Root} root */
  root(root) {
    const [{ x, y }] = this.boxes(this.frame.objects[root.object]);
    const group = shape(this.svg, "g", root.guess ? "root guess" : "root");
    shape(group, "circle", "", { cx: x + 1, cy: y, r: 6 });
    shape(group, "text", "", { x: x + 1, y: y + 3.2 }, root.guess ? "?" : "R");
  }

  /** @param {Item[]} path From a root's object to the chosen one. */
  showPath(path) {
    this.overlay.replaceChildren();
    const tops = path.map((item) => this.boxes(item)[0]).map((box) => ({ x: centre(box).x, y: box.y }));
    const arcs = tops.slice(1).map((to, index) => {
      const from = tops[index];
      return `M ${from.x} ${from.y} Q ${(from.x + to.x) / 2} ${Math.min(from.y, to.y) - 9} ${to.x} ${to.y}`;
    });
    shape(this.overlay, "path", "path", { d: arcs.join(" ") });
    for (const { start, room } of path.slice(-1)) {
      this.boxes({ start, size: room }).forEach((box) => shape(this.overlay, "rect", "outline", box));
    }
  }
}

/**
 * @param {Frame} frame
 * @param {Item} item
 */
function pathTo(frame, item) {
  const path = [item];
  for (let link = item.held; link && "holder" in link; link = path[0].held) path.unshift(frame.objects[link.holder]);
  return path;
}

/**
 * @param {string} tag
 * @param {(string | Node)[]} children
 */
function html(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

/**
 * The paragraphs that answer "why is this alive?". They are made of text nodes, never of markup.
 * @param {Frame} frame
 * @param {Item[]} path
 * @param {number} chosen The object's id, or 0 for none.
 */
function answer(frame, path, chosen) {
  const item = path.at(-1);
  if (!item) return [html("p", chosen ? `Object ${chosen} is not in the heap at this step.` : "No object is chosen.")];
  const moved = item.from ? `, just moved from 0x${item.from.toString(16)}` : "";
  const where = `: ${item.size} bytes at 0x${item.start.toString(16)}${moved}.`;
  const heading = html("p", html("strong", `${item.name} ${item.id}`), where);
  const first = path[0].held;
  if (!first || !("root" in first)) {
    const fate = item.marked
      ? "It is marked from an earlier collection, or held by something that is, so it stays for now."
      : "It stays until a collection of its part of the heap takes the memory back.";
    return [heading, html("p", `It is garbage: no root leads to it. ${fate}`)];
  }
  const root = frame.roots[first.root];
  const links = path.map(({ held, name, id }) => ` → ${name} ${id}${held && "field" in held ? ` (by ${held.field})` : ""}`);
  if (links.length > LONGEST_PATH) links.splice(2, links.length - 4, ` → … ${links.length - 4} more …`);
  const paragraphs = [heading, html("p", `It is alive because of ${root.name.replaceAll("`", "")}`, ...links)];
  if (root.guess) {
    const warning = html("span", "That root is only a guess.");
    warning.className = "guess";
    paragraphs.push(html("p", warning, " The word may be a variable, a stale copy of one, or a mere number."));
  }
  return paragraphs;
}

/**
 * The oldest object that a root holds through a field, or else the oldest that is alive. Its answer shows a path.
 * @param {Frame} frame
 */
function example({ objects }) {
  const live = objects.filter((item) => item.held).toSorted((a, b) => a.id - b.id);
  return live.find((item) => item.held && "holder" in item.held) ?? live.at(0);
}

/** @param {Frame} frame */
function figures({ objects, roots }) {
  const live = objects.filter((item) => item.held).length;
  const guesses = roots.filter((root) => root.guess).length;
  const moved = objects.filter((item) => item.from).length;
  const rootCounts = `${counted(roots.length - guesses, "known root")} · ${guesses} guessed`;
  return `${live} reachable · ${objects.length - live} garbage · ${moved} moved · ${rootCounts}`;
}

/** @param {Element} film */
function play(film) {
  /** @param {string} selector */
  const part = (selector) => /** @type {HTMLElement} */ (film.querySelector(selector));
  const [slider, svg] = [/** @type {HTMLInputElement} */ (part("input")), part("svg")];
  /** @type {Frame[]} */
  const frames = JSON.parse(part("script").textContent ?? "");
  const rowBytes = frames.every((frame) => frame.objects.length <= FEW_OBJECTS) ? 512 : 1024;
  let drawing = new Drawing(svg, frames[0], rowBytes);
  /** The id of the chosen object, which stays chosen from frame to frame. */
  let chosen = 0;

  /** @param {number} id */
  function choose(id) {
    chosen = id;
    const item = drawing.frame.objects.find((it) => it.id === id);
    const path = item ? pathTo(drawing.frame, item) : [];
    drawing.showPath(path);
    part(".answer").replaceChildren(...answer(drawing.frame, path, id));
  }

  function show() {
    const frame = frames[slider.valueAsNumber];
    const step = `Collection ${frame.collection} (${frame.kind}; reason: ${frame.reason}): ${frame.step}`;
    part(".step").textContent = step;
    slider.setAttribute("aria-valuetext", step);
    part(".caption").textContent = frame.caption;
    part(".figures").textContent = figures(frame);
    drawing = new Drawing(svg, frame, rowBytes);
    choose(chosen);
  }

  slider.addEventListener("input", show);
  for (const button of film.querySelectorAll("button")) {
    button.addEventListener("click", () => {
      slider.stepUp(Number(button.value));
      show();
    });
  }
  svg.addEventListener("click", (event) => {
    const index = event.target instanceof Element && event.target.closest(".object")?.getAttribute("data-index");
    choose(index ? drawing.frame.objects[Number(index)].id : 0);
  });
  svg.addEventListener("keydown", (event) => {
    const { objects } = drawing.frame;
    const index = objects.findIndex((item) => item.id === chosen);
    const next = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: objects.length - 1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    choose(objects[next]?.id ?? chosen);
    drawing.overlay.lastElementChild?.scrollIntoView({ block: "nearest" });
  });
  // Start at the end of the first collection, where the collectors differ most.
  slider.valueAsNumber = frames.findLastIndex((frame) => frame.collection === frames[0].collection);
  chosen = example(frames[slider.valueAsNumber])?.id ?? 0;
  show();
}

document.querySelectorAll(".film:has(script)").forEach(play);
