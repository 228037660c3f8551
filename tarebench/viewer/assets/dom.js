// Building elements. A string always becomes a text node, so nothing from a run is read as markup.

const CONTROL = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
const PIECE = 20_000;

const spelt = char => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return add(element, children);
}

/** Append the children, which may be nested lists. Empty ones are left out. */
export function add(element, ...children) {
  for (const child of children.flat(Infinity)) {
    if (child) element.append(child instanceof Node ? child : String(child).replace(CONTROL, spelt));
  }
  return element;
}

export function replace(element, ...children) {
  element.replaceChildren();
  return add(element, children);
}

export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const NUMBERS = new Intl.NumberFormat("en-US");
export const number = value => NUMBERS.format(value);
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const words = name => name.replaceAll("_", " ");
export const tag = (text, kind = "") => html("span", { class: `tag ${kind}` }, text);
/** A sentence of ours, with what stands in backticks set as code. */
export const prose = text => text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? html("code", {}, part) : part));
export const notes = sentences => sentences.map(each => html("p", { class: "warning" }, prose(each)));
export const colour = (index, arm) => `c${index.arms.indexOf(arm) % 6}`;

/** A list of keys and what each does. */
export const keyHelp = pairs =>
  html("p", { class: "small keys" }, pairs.map(([keys, what]) =>
    html("span", {}, keys.split(" ").map(key => html("kbd", {}, key)), ` ${what}`)));

export function select(label, options, chosen, onchange) {
  const items = options.map(([value, text]) => html("option", { value, selected: String(value) === String(chosen) }, text));
  return html("label", {}, `${label} `,
    html("select", { id: `choose-${label}`, onchange: event => onchange(event.target.value) }, items));
}

/** A closed section whose content is built when it is first opened. */
export function lazy(attributes, summary, content) {
  const details = html("details", attributes, html("summary", {}, summary));
  details.build = () => details.childElementCount === 1 && add(details, html("div", { class: "inside" }, content()));
  details.addEventListener("toggle", details.build);
  return details;
}

/** A block that shows `items` a piece at a time, and a button for the rest. */
function pieces(items, size, noun, render) {
  const block = html("pre", { tabindex: 0 });
  let shown = 0;
  const button = html("button", { onclick: () => { more(size * 10); if (button.hidden) block.focus(); } });
  function more(amount) {
    add(block, render(items.slice(shown, shown += amount)));
    button.hidden = shown >= items.length;
    button.textContent = `Show more (${count(items.length - shown, noun)} left)`;
  }
  more(size);
  return [block, button];
}

export const longText = text => pieces(text, PIECE, "character", piece => piece);

/** Lines, each with a `kind` that gives its colour. */
export const longLines = lines =>
  pieces(lines, 400, "line", piece => piece.map(line => html("span", { class: `line ${line.kind}` }, line.text || " ")));
