// Building the page. A string is always a text node, so users' text cannot become markup.

const isShown = (child) => child !== null && child !== undefined && child !== false && child !== "";
const nodesOf = (children) => children.flat(Infinity).filter(isShown);

/** h("a.button.primary", {href, onclick}, children...). The attributes may be left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};

  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (isShown(value) || name === "value") element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...nodesOf(children));
  return element;
}

/** Replaces the parent's children. */
export function fill(parent, ...children) {
  parent.replaceChildren(...nodesOf(children));
}

/**
 * Like fill(), but keeps the elements that are already there, so that polling takes away neither the focus
 * nor a selection. A kept element keeps its listeners: give it a data-key that says what they act on.
 */
export function update(parent, ...children) {
  const wanted = nodesOf(children).map((child) => (child instanceof Node ? child : new Text(child)));
  const keys = new Set(wanted.map(keyOf));

  for (const old of [...parent.childNodes]) {
    if (!keys.has(keyOf(old))) old.remove();
  }
  wanted.forEach((node, index) => {
    const old = parent.childNodes[index];
    if (old && keyOf(old) === keyOf(node)) patch(old, node);
    else parent.insertBefore(node, old ?? null);
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

const keyOf = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;

function patch(old, node) {
  if (old.isEqualNode(node)) return;
  if (old instanceof Text) {
    old.data = node.data;
    return;
  }
  for (const name of old.getAttributeNames()) {
    if (!node.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of node.attributes) old.setAttribute(name, value);
  update(old, ...node.childNodes);
}

let lastId = 0;

export const newId = () => `element-${++lastId}`;
