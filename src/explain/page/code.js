// The code view: choosing a line of source shows what it became under each collector.

import { followAddress, recall, remember } from "./address.js";
import { all, reveal } from "./dom.js";

const [view] = all(document, "#code");
const [source] = all(view, "#source");
const alone = /** @type {HTMLInputElement} */ (view.querySelector("#alone"));
const forms = /** @type {HTMLInputElement[]} */ (all(view, "[name=form]"));

/** @param {HTMLElement} element A run of code, or a line of source. */
const lineOf = (element) => Number(element.dataset.line ?? element.id.slice("line-".length));
/** @param {number} line */
const optionFor = (line) => document.getElementById(`line-${line}`);

const runs = all(view, ".run").filter((run) => optionFor(lineOf(run)));
/** The lines that have code, in order. */
const lines = [...new Set(runs.map(lineOf))].toSorted((a, b) => a - b);
let chosen = 0;

/**
 * Highlights the chosen line's runs, and puts each label's sentence under its first use.
 * @param {HTMLElement} side
 * @param {HTMLElement} pane
 */
function highlight(side, pane) {
  let heading = null;
  let first = null;
  for (const element of all(pane, "h4, .run")) {
    heading = element.matches("h4") ? element : heading;
    const isChosen = element.matches(".run") && lineOf(element) === chosen;
    const follows = element.previousElementSibling?.matches(".chosen");
    element.classList.toggle("chosen", isChosen);
    element.classList.toggle("after-gap", isChosen && !follows && heading?.matches(".chosen"));
    if (isChosen) {
      heading?.classList.add("chosen");
      first ??= element;
    }
  }
  const labels = all(pane, ".chosen em");
  for (const why of all(side, ".why")) {
    const label = labels.find((it) => it.textContent === why.dataset.label);
    why.hidden = !label;
    if (label?.parentElement?.matches(".map")) label.parentElement.append(why);
    else label?.after(why);
  }
  if (alone.checked) pane.scrollTop = 0;
  else reveal(first);
}

/**
 * @param {number} line
 * @param {string} form
 */
function showLine(line, form) {
  optionFor(chosen)?.removeAttribute("aria-selected");
  chosen = line;
  optionFor(line)?.setAttribute("aria-selected", "true");
  source.setAttribute("aria-activedescendant", `line-${line}`);
  reveal(optionFor(line));
  view.classList.toggle("alone", alone.checked);
  for (const side of all(view, ".side")) {
    for (const pane of all(side, ".pane")) {
      pane.hidden = pane.dataset.form !== form;
      if (!pane.hidden) highlight(side, pane);
    }
  }
}

view.addEventListener("change", () => {
  const form = forms.find((it) => it.checked)?.value ?? "";
  remember({ view: "code", form, lines: alone.checked ? "one" : "all" }, true);
});

view.addEventListener("click", (event) => {
  const target = event.target instanceof Element && event.target.closest(".has-code, .run");
  if (target instanceof HTMLElement && lines.includes(lineOf(target))) {
    remember({ view: "code", line: lineOf(target) }, true);
  }
});

source.addEventListener("keydown", (event) => {
  const index = lines.indexOf(chosen);
  const next = { ArrowUp: index - 1, ArrowDown: index + 1, Home: 0, End: lines.length - 1 }[event.key];
  if (next === undefined) return;
  event.preventDefault();
  remember({ view: "code", line: lines[next] ?? chosen }, false);
});

for (const line of lines) optionFor(line)?.classList.add("has-code");

// Start where the collectors differ most: at a line that allocates, and if possible stores a reference too.
const allocating = runs.filter((run) => run.matches(".allocation")).map(lineOf);
const storing = new Set(runs.filter((run) => run.matches(".barrier")).map(lineOf));
const firstLine = allocating.find((line) => storing.has(line)) ?? allocating[0] ?? lines[0] ?? 1;

let shown = "";
followAddress(() => {
  const line = lines.find((it) => `${it}` === recall("line")) ?? firstLine;
  const form = forms.find((it) => it.value === recall("form")) ?? forms[forms.length - 1];
  form.checked = true;
  alone.checked = recall("lines") !== "all";
  // A step of a film changes the address too, and a large listing is slow to go through.
  const wanted = `${line} ${form.value} ${alone.checked}`;
  if (wanted !== shown) showLine(line, form.value);
  shown = wanted;
});
