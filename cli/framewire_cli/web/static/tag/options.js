// What the palettes offer, from the domain's frame types: a map from each to its fields.

import { notation } from "./frames.js";

/** The known spelling of a name that was typed in another case, or else the name as typed. */
function respell(name, known) {
  return known.find((other) => other?.toLowerCase() === name.toLowerCase()) ?? name;
}

export function topicOptions(types) {
  return [...types.keys()].map((type) => ({ tag: type, label: type, type, term: null }));
}

/** `Recall` is a new frame type. `Finding=cardiomegaly` is a topic with its own term. */
export function inventTopic(types, text) {
  const [name, term = null] = text.split("=").map((part) => part.trim());
  const type = respell(name, [...types.keys()]);
  const isNew = !types.has(type);
  const label = isNew ? `Add frame type ${type}` : `${type} with the term “${term}”`;
  return { label, group: "", type, term: term?.replaceAll("_", " ") || null, isNew };
}

/** Phrases first, and the first nine have digits for keys. Then the set values, field by field. */
export function fieldOptions(fields) {
  const options = fields.flatMap(({ property, field, values }) =>
    values.map((value) => {
      const [mark, name] = [{ property, field, value }, notation({ property, field })];
      return { tag: notation(mark), label: value ?? name, group: value ? name : undefined, mark };
    }),
  );
  const phrases = options.filter(({ mark }) => !mark.value);
  phrases.slice(0, 9).forEach((option, number) => (option.key = String(number + 1)));
  return [...phrases, ...options.filter(({ mark }) => mark.value)];
}

/** `Product` is a new property, `Product.model` a new field, and `Status=DENIED` a new value. */
export function inventField(fields, text) {
  const [, typedProperty, typedField = "value", typedValue] = text.match(
    /^([^.=]*?)\s*(?:\.([^=]*?))?\s*(?:=\s*(.*))?$/,
  );
  const property = respell(
    typedProperty,
    fields.map((known) => known.property),
  );
  const siblings = fields.filter((known) => known.property === property);
  const field = respell(
    typedField,
    siblings.map((known) => known.field),
  );
  const values = siblings.find((known) => known.field === field)?.values;
  const mark = { property, field, value: typedValue ? respell(typedValue, values ?? []) : null };
  const what = values ? (mark.value ? "value" : "a phrase to") : siblings.length ? "field" : "property";
  return { label: `Add ${what} ${notation(mark)}`, group: "", mark, isNew: true };
}
