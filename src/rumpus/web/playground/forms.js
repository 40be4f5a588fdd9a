/** Makes form controls from a JSON Schema. The server checks the values, so wrong ones can be tried too. */

import { fill, h } from "/rumpus/dom.js";

/**
 * @typedef {Record<string, any>} Schema
 * @typedef {{element: HTMLElement, read(): unknown}} Control `read` gives undefined for a value that is left out.
 */

const DEEPEST = 4;

/** What was typed cannot be sent. */
export class Unreadable extends Error {}

/**
 * @param {Schema} given @param {Record<string, Schema>} types @param {string} label
 * @param {{value?: any, depth?: number}} [state] @returns {Control}
 */
export function control(given, types, label, { value = given.default, depth = 0 } = {}) {
  const schema = { ...types[given.$ref], ...given };
  /** @type {(inner: Schema, name: string, preset?: any) => Control} */
  const child = (inner, name, preset) => control(inner, types, name, { value: preset, depth: depth + 1 });
  const [plain, ...others] = schema.anyOf?.filter((/** @type {Schema} */ part) => part.type !== "null") ?? [];
  if (depth > DEEPEST || others.length) return jsonBox(label, value);
  if (plain) return nullable(child(plain, label, value ?? undefined), label, value);
  if (schema.enum) return choice(schema.enum, label, value);
  if (schema.properties) return record(schema, value, child);
  if (schema.prefixItems) {
    /** @type {Control[]} */
    const parts = schema.prefixItems.map((/** @type {Schema} */ item, /** @type {number} */ index) =>
      child(item, `${label} ${index + 1}`, value?.[index]));
    const element = h("span", { class: "parts" }, parts.map((part) => part.element));
    return { element, read: () => parts.map((part) => part.read()) };
  }
  if (schema.type === "array" && schema.items) return list(schema, label, value, child);
  if (schema.type === "boolean") {
    const box = h("input", { type: "checkbox", "aria-label": label, checked: value === true });
    return { element: box, read: () => box.checked };
  }
  if (schema.type === "integer" || schema.type === "number") return number(schema, label, value);
  if (schema.type !== "string") return jsonBox(label, value);
  const input = h("input", { "aria-label": label, value, placeholder: "text", autocomplete: "off" });
  return { element: input, read: () => input.value };
}

/** @param {Schema} schema @param {any} value @param {(inner: Schema, name: string, preset?: any) => Control} child */
function record(schema, value, child) {
  const fields = Object.entries(schema.properties).map(([name, inner]) => ({
    name,
    about: inner.description,
    ...child(inner, name, value?.[name]),
  }));
  return {
    element: h("div", { class: "fields" }, fields.map(({ name, about, element }) =>
      [h("span", { class: "muted", title: about }, name), element])),
    read: () => Object.fromEntries(fields.map(({ name, read }) => [name, read()])),
  };
}

/**
 * @param {Schema} schema @param {string} label @param {any[] | undefined} value
 * @param {(inner: Schema, name: string, preset?: any) => Control} child
 */
function list(schema, label, value, child) {
  /** @type {Control[]} */
  const items = [];
  const element = h("span", { class: "parts list" });
  /** @param {any} [preset] */
  const add = (preset) => items.push(child(schema.items, `${label} ${items.length + 1}`, preset));
  /** @param {string} sign @param {string} name @param {() => unknown} change @returns {HTMLElement} */
  const button = (sign, name, change) =>
    h("button", { type: "button", "aria-label": name, "data-key": sign, onclick: () => (change(), draw()) }, sign);
  /** @returns {void} */
  const draw = () =>
    fill(element, items.map((item) => item.element), button("+", `Add to ${label}`, () => add()),
      items.length > 0 && button("−", `Remove from ${label}`, () => items.pop()));
  for (const preset of value ?? Array(Math.min(schema.minItems ?? 0, 16))) add(preset);
  draw();
  return { element, read: () => items.map((item) => item.read()) };
}

/** @param {Control} inner @param {string} label @param {unknown} value @returns {Control} */
function nullable(inner, label, value) {
  const show = () => (inner.element.hidden = none.checked);
  const none = h("input", { type: "checkbox", "aria-label": `No ${label}`, checked: value === null, onchange: show });
  show();
  return {
    element: h("span", { class: "parts" }, inner.element, h("label", { class: "parts muted" }, none, "none")),
    read: () => (none.checked ? null : inner.read()),
  };
}

/** @param {unknown[]} values @param {string} label @param {unknown} value @returns {Control} */
function choice(values, label, value) {
  const options = values.map((each) => h("option", { selected: each === value }, String(each)));
  const select = h("select", { "aria-label": label }, options);
  return { element: select, read: () => values[select.selectedIndex] };
}

/** @param {Schema} schema @param {string} label @param {number | undefined} value @returns {Control} */
function number(schema, label, value) {
  const [min, max] = [schema.minimum ?? schema.exclusiveMinimum, schema.maximum ?? schema.exclusiveMaximum];
  const placeholder = min === undefined && max === undefined ? schema.type : `${min ?? "…"} to ${max ?? "…"}`;
  const step = schema.type === "integer" ? 1 : "any";
  const input = h("input", { type: "number", "aria-label": label, value, min, max, step, placeholder });
  return {
    element: input,
    read() {
      if (input.validity.badInput) throw new Unreadable(`${label} is not a number.`);
      return input.value === "" ? undefined : input.valueAsNumber;
    },
  };
}

/** @param {string} label @param {unknown} value @returns {Control} */
function jsonBox(label, value) {
  const input = h("input", { class: "json", "aria-label": label, value: JSON.stringify(value), placeholder: "JSON" });
  return {
    element: input,
    read() {
      try {
        return input.value.trim() ? JSON.parse(input.value) : undefined;
      } catch {
        throw new Unreadable(`${label} is not JSON. Text needs double quotes, as in "hello".`);
      }
    },
  };
}
