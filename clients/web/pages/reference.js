// The API's reference, drawn from openapi.json and the kinds' schemas.

import { apiUrl } from "../core/api.js";
import { getKinds, getOpenApi } from "../core/catalog.js";
import { h } from "../core/dom.js";
import { capitalized } from "../core/format.js";
import { oneLine } from "../core/json.js";
import { alternatives, rangeOf, resolve } from "../core/schema.js";
import { table } from "../parts/table.js";
import { card, described, downloadButton, heading } from "../parts/widgets.js";

function typeName(schema, root) {
  const nameOf = (option) => {
    if (option["x-file"]) return "file";
    return option.enum ? option.enum.map(oneLine) : (option.type ?? "any");
  };
  return [...new Set(alternatives(schema, root).flatMap(nameOf))].join(" | ");
}

/** A row for each field at any depth, as {name, schema, isRequired}. */
function fieldsOf(schema, root, prefix = "") {
  const whole = resolve(schema, root);
  if (whole.items) return fieldsOf(whole.items, root, `${prefix.replace(/\.$/, "")}[].`);
  if (whole["x-file"]) return [];

  return Object.entries(whole.properties ?? {}).flatMap(([name, member]) => [
    { name: prefix + name, schema: resolve(member, root), isRequired: whole.required?.includes(name) },
    ...fieldsOf(member, root, `${prefix}${name}.`),
  ]);
}

function meaningOf({ description, ...schema }) {
  const bounds = [rangeOf(schema), schema.default !== undefined && `by default ${oneLine(schema.default)}`];
  return [described(description), " ", h("span.muted", capitalized(bounds.filter(Boolean).join("; ")))];
}

function fieldTable(title, fields, root) {
  const columns = [
    {
      title,
      style: "field-name",
      cell: (field) => [h("code", field.name), field.isRequired && h("span.required", "required")],
    },
    { title: "Type", style: "type", cell: (field) => typeName(field.schema, root) },
    { title: "Meaning", cell: (field) => meaningOf(field.schema) },
  ];
  return fields.length > 0 && table(columns, fields);
}

function parameterField(reference, api) {
  const { name, in: place, schema, description, required } = resolve(reference, api);
  return {
    name: `${name} (${place})`,
    schema: { ...resolve(schema, api), description },
    isRequired: required,
  };
}

function bodyFields(body, api) {
  const typed = Object.values(body?.content ?? {}).find((content) => content.schema);
  return typed ? fieldsOf(typed.schema, api) : [];
}

function operationEntry({ path, method, operation }, api) {
  const answers = Object.entries(operation.responses).map(([status, answer]) => ({
    status,
    ...resolve(answer, api),
  }));
  const answerColumns = [
    {
      title: "Status",
      style: "field-name",
      cell: ({ status }) => h("code", status === "default" ? "other" : status),
    },
    { title: "Meaning", cell: ({ description }) => described(description) },
  ];

  return h(
    "details.entry",
    h(
      "summary",
      h("span.method", { "data-method": method }, method.toUpperCase()),
      h("code", path),
      h("span.muted", operation.summary),
    ),
    operation.description && h("p", described(operation.description)),
    fieldTable(
      "Parameter",
      (operation.parameters ?? []).map((each) => parameterField(each, api)),
      api,
    ),
    fieldTable("Request field", bodyFields(operation.requestBody, api), api),
    table(answerColumns, answers),
    fieldTable(
      "Answer field",
      bodyFields(answers[0], api).map(({ name, schema }) => ({ name, schema })),
      api,
    ),
  );
}

/** A collection with several routes has its own card, and the other routes share one. */
function routeCards(api) {
  const routes = Object.entries(api.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({
      path,
      method,
      operation,
      collection: path.split("/")[2],
    })),
  );
  const isLarge = (name) => name && routes.filter((route) => route.collection === name).length > 1;
  const groups = Map.groupBy(routes, ({ collection }) => (isLarge(collection) ? collection : "service"));

  return [...groups]
    .sort(([a], [b]) => (a === "service") - (b === "service"))
    .map(([name, members]) =>
      card(
        capitalized(name),
        null,
        members.map((route) => operationEntry(route, api)),
      ),
    );
}

function kindEntry({ name, description, schema }) {
  return h(
    "details.entry",
    h("summary", h("code", name), h("span.muted", description)),
    fieldTable("Field", fieldsOf(schema, schema), schema),
  );
}

export async function showReference(root) {
  const [api, kinds] = await Promise.all([getOpenApi(), getKinds()]);
  const facts = [h("span", `Version ${api.info.version}`), h("span", api.info.description)];
  const actions = downloadButton("openapi.json", apiUrl(["openapi.json"]), "openapi.json", "");

  root.append(
    heading("API reference", { facts, actions }),
    ...routeCards(api),
    card("Each kind's params", null, kinds.map(kindEntry)),
  );
}
