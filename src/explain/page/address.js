// The page keeps its state in its address, as in `#view=film1&step1=3&object1=10`. The views draw only what that
// says, so Back, a reload and a teacher's link all show the same.

import { all } from "./dom.js";

let state = new URLSearchParams(location.hash.slice(1));
/** @type {(() => void)[]} */
const followers = [];

/** @param {string} key */
export const recall = (key) => state.get(key);

/**
 * @param {Record<string, string | number>} changes
 * @param {boolean} isUndoable Whether Back returns to before this. A key or a slider makes too many changes for that.
 */
export function remember(changes, isUndoable) {
  const before = `${state}`;
  for (const [key, value] of Object.entries(changes)) state.set(key, `${value}`);
  if (`${state}` === before) return;
  followers.forEach((follow) => follow());
  if (isUndoable) history.pushState(null, "", `#${state}`);
  else history.replaceState(null, "", `#${state}`);
}

/**
 * Calls `draw` now, and whenever the state changes.
 * @param {() => void} draw
 */
export function followAddress(draw) {
  followers.push(draw);
  draw();
}

/** Shows the whole section of the view if that fits, and otherwise just the view. */
export function scrollToView() {
  const target = document.getElementById(recall("view") ?? "");
  const section = target?.closest("section");
  (section && section.clientHeight <= innerHeight + 1 ? section : target)?.scrollIntoView();
}

addEventListener("popstate", () => {
  const viewBefore = recall("view");
  state = new URLSearchParams(location.hash.slice(1));
  followers.forEach((follow) => follow());
  if (recall("view") !== viewBefore) scrollToView();
});

// A plain jump to a section would forget the rest of the state.
for (const anchor of all(document, "nav a")) {
  anchor.addEventListener("click", (event) => {
    event.preventDefault();
    remember({ view: anchor.getAttribute("href")?.slice(1) ?? "" }, true);
    scrollToView();
  });
}
