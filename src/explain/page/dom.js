// Finding and making elements. Text always goes in as text nodes, never as markup.

/**
 * @param {ParentNode} parent
 * @param {string} selector
 * @returns {HTMLElement[]}
 */
export function all(parent, selector) {
  return Array.from(parent.querySelectorAll(selector), (found) => /** @type {HTMLElement} */ (found));
}

/**
 * @param {string} tagAndClasses Such as "span tile live".
 * @param {(string | Node)[]} children
 */
export function html(tagAndClasses, ...children) {
  const [tag, ...classes] = tagAndClasses.split(" ").filter(Boolean);
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children);
  return element;
}

/**
 * A button that a film's click handler knows by its data.
 * @param {Record<string, string | number>} data
 * @param {(string | Node)[]} children
 */
export function link(data, ...children) {
  const button = html("button link", ...children);
  Object.assign(button.dataset, data);
  return button;
}

/**
 * Sets what stands between backquotes as code.
 * @param {string} text
 */
export const withCode = (text) => text.split("`").map((part, index) => (index % 2 ? html("code", part) : part));

/**
 * Scrolls whatever pane holds an element until it shows, but never the page.
 * @param {Element | null | undefined} element
 */
export function reveal(element) {
  if (!element) return;
  for (let pane = element.parentElement; pane && pane !== document.body; pane = pane.parentElement) {
    const [inner, outer] = [element.getBoundingClientRect(), pane.getBoundingClientRect()];
    if (inner.top < outer.top || inner.bottom > outer.bottom) pane.scrollTop += inner.top - outer.top - outer.height / 3;
  }
}

/** @param {number} size */
export function bytes(size) {
  if (size < 1024) return `${size} bytes`;
  const [amount, unit] = size < 1 << 20 ? [size / 1024, "KB"] : [size / (1 << 20), "MB"];
  return `${amount.toLocaleString("en", { maximumSignificantDigits: 3 })} ${unit}`;
}
