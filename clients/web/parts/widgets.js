// The small pieces that every page is made of.

import { Problem, getBlob, queryText, token } from "../core/api.js";
import { h } from "../core/dom.js";
import { capitalized, formatAge, formatTime } from "../core/format.js";
import { icon } from "./icons.js";

const TOAST_MILLISECONDS = 6000;

export const pageUrl = (path, query) => `#/${path}${queryText(query)}`;

export function toast(text) {
  const element = document.getElementById("toasts").appendChild(h("div.toast", text));
  setTimeout(() => element.remove(), TOAST_MILLISECONDS);
}

/** A listener that tells the user of a refusal. */
export function reporting(action) {
  return async (event) => {
    try {
      await action(event);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      toast(capitalized(error.message));
    }
  };
}

const classesOf = (style = "") => ["button", ...style.split(" ").filter(Boolean)].join(".");

/** With the style "square", the label is read out but only the icon is seen. */
export function button(label, action, { style, icon: name, disabled } = {}) {
  const isSquare = style?.includes("square");
  const naming = isSquare && { "aria-label": label, title: label };
  const attributes = { type: "button", onclick: reporting(action), "data-key": label, disabled, ...naming };
  return h(`button.${classesOf(style)}`, attributes, name && icon(name), !isSquare && label);
}

export function linkButton(label, href, { style, icon: name } = {}) {
  return h(`a.${classesOf(style)}`, { href }, name && icon(name), label);
}

/** A link cannot carry a token, so with one the file is fetched first. */
export function downloadButton(label, url, fileName, style = "small") {
  async function fetchFirst(event) {
    if (!token.get()) return;
    event.preventDefault();
    const href = URL.createObjectURL(await getBlob(url));
    h("a", { href, download: fileName }).click();
    URL.revokeObjectURL(href);
  }
  const attributes = { href: url, download: fileName, onclick: reporting(fetchFirst), "data-key": url };
  return h(`a.${classesOf(style)}`, attributes, icon("download"), label);
}

/** `options` are [value, label]; the listener gets the value as it was given. */
export function select(label, options, chosen, onChange) {
  const element = h(
    "select",
    { onchange: () => onChange(options[element.selectedIndex][0]), "data-key": JSON.stringify(options) },
    options.map(([value, text]) => h("option", { selected: value === chosen }, text)),
  );
  return h("label.choice", { "data-key": label }, h("span", label), element);
}

/** Resolves to whether the user agreed. */
export function confirmed(question, consequence, verb) {
  const dialog = h("dialog", { "aria-label": question }, h("h2", question), h("p.muted", consequence));

  dialog.append(
    h(
      "div.actions",
      button("Keep it", () => dialog.close()),
      button(verb, () => dialog.close("yes"), { style: "danger" }),
    ),
  );
  document.body.appendChild(dialog).showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}

export const badge = (state) => h("span.badge", { "data-state": state }, capitalized(state));

export const age = (time) => h("time", { datetime: time, title: formatTime(time) }, formatAge(time));

export function progressBar(fraction, label) {
  return h(
    "span.progress",
    h("progress", { value: fraction, "aria-label": label }),
    `${Math.floor(100 * fraction)}%`,
  );
}

/** The head of a page, whose title it also sets. `back` is [label, href]. */
export function heading(title, { back, facts, actions } = {}) {
  document.title = `${title} · Throng`;
  return h(
    "header.heading",
    h(
      "div",
      back && h("a.back", { href: back[1] }, icon("newer"), back[0]),
      h("h1", title),
      facts && h("div.facts", facts),
    ),
    h("div.actions", actions),
  );
}

export function card(title, tools, ...content) {
  return h(
    "section.card",
    { "aria-label": title },
    h("header", h("h2", title), h("div.tools", tools)),
    content,
  );
}

/** `tone` is "error", "warning" or "info". */
export function notice(tone, ...content) {
  return h("div.notice", { "data-tone": tone }, tone !== "info" && icon("warning"), h("div", content));
}

export const emptyState = (title, text, action) => h("div.empty", h("h2", title), h("p.muted", text), action);

/** `facts` are [name, value]. */
export function factList(facts) {
  return h(
    "dl.fact-list",
    facts.map(([name, value]) => h("div", h("dt", name), h("dd", value))),
  );
}

export function codeBlock(text) {
  const code = h("pre.code", { tabindex: 0 }, text);

  async function copy() {
    getSelection().selectAllChildren(code);
    // Browsers keep the clipboard from a page that is neither local nor HTTPS.
    await navigator.clipboard?.writeText(text);
    toast(navigator.clipboard ? "Copied" : "Selected. Copy it with the keyboard.");
  }
  return h("div.code-block", code, button("Copy", copy, { style: "small square", icon: "copy" }));
}

/** A schema's description, with what stands in backticks as code. */
export function described(text = "") {
  return text.split("`").map((part, index) => (index % 2 ? h("code", part) : part));
}
