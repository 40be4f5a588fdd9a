/** Builds elements. A string is always text, never markup. */

/**
 * @typedef {Node | string | number | boolean | null | undefined | Iterable<any>} Child
 * @typedef {{[name: string]: string | number | boolean | null | undefined | Record<string, string | number>
 *   | ((event: any) => unknown)}} Attributes
 */

/**
 * `h("button", {class: "primary", disabled: busy, onclick: play, style: {"--seat": 2}}, "Play")`
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} [attributes] @param {...Child} children
 */
export function h(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

/**
 * The same for SVG.
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} [attributes] @param {...Child} children
 */
export function svg(tag, attributes = {}, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Replaces an element's children. If the focus was on one with a `data-key`, the new one with that key gets it.
 * @param {Element} element @param {...Child} children
 */
export function fill(element, ...children) {
  const focused = element.contains(document.activeElement) ? document.activeElement : null;
  const key = focused?.getAttribute("data-key");
  element.replaceChildren(...nodes(children));
  const heir = focused?.isConnected ? focused : key && element.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (heir instanceof HTMLElement || heir instanceof SVGElement) heir.focus({ preventScroll: true });
}

/** Sets an element's text only if it differs, so it may be called in every frame. @param {Element} element @param {string} text */
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @template {HTMLElement | SVGElement} Built @param {Built} element @param {Attributes} attributes @param {Child} children */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === undefined) continue;
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (typeof value === "object") {
      // The Content-Security-Policy forbids the style attribute, but not this.
      for (const [property, setting] of Object.entries(value)) element.style.setProperty(property, String(setting));
    } else if (typeof value !== "boolean" || name.startsWith("aria-")) element.setAttribute(name, String(value));
    else if (value) element.setAttribute(name, "");
  }
  element.append(...nodes(children));
  return element;
}

/** @param {Child} child @returns {(Node | string)[]} */
function nodes(child) {
  if (child === null || child === undefined || typeof child === "boolean") return [];
  if (child instanceof Node) return [child];
  return typeof child === "object" ? [...child].flatMap(nodes) : [String(child)];
}
