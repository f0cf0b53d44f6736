// What a click in the sample does, and what the user should be told about the paths so far.

import type { Field, JsonValue } from "../api/types";
import { isSamePath, type Line, pathsForClick, pathTo } from "./paths";

export interface Form {
  /** Those that are paths. */
  fields: Field[];
  /** A field's text, or its default. */
  textOf: (field: Field) => string;
}

export interface Pick {
  paths: Record<string, string>;
  /** Set if the value lies in another list than the chosen one. `paths` then starts over in it. */
  otherList?: string;
}

export function listField({ fields }: Form): Field | undefined {
  return fields.find((field) => pathTo(field) === "list");
}

export function targetsOf({ fields }: Form): Field[] {
  return fields.filter((field) => pathTo(field) !== "list");
}

/** Undefined if that value cannot serve this field. */
export function pick(form: Form, field: Field, line: Line): Pick | undefined {
  const list = listField(form);
  const chosenList = list ? form.textOf(list) : "";
  const found = pathsForClick(pathTo(field) ?? "reply", line, chosenList);
  if (!found || (line.isKey && field !== targetsOf(form)[0])) return undefined;
  const own = { [field.key]: found.path };
  if (!list || !found.list) return { paths: own };
  const paths = { ...own, [list.key]: found.list };
  if (!chosenList || found.list === chosenList) return { paths };
  const earlier = form.fields.filter((one) => pathTo(one) === "item");
  const cleared = Object.fromEntries(earlier.map(({ key }) => [key, ""]));
  return { paths: { ...cleared, ...paths }, otherList: found.list };
}

/** The fields that hold the path of this value. */
export function usesOf(form: Form, line: Line): Field[] {
  return targetsOf(form).filter((field) => {
    const found = pick(form, field, line);
    return (
      found && !found.otherList && isSamePath(found.paths[field.key] ?? "", form.textOf(field))
    );
  });
}

/**
 * The field that the next click fills in. It is never an optional one that changes how often items
 * arrive, since a stray click would set it.
 */
export function targetAfter(form: Form, field: Field): Field | undefined {
  const targets = targetsOf(form);
  const next = targets[targets.indexOf(field) + 1];
  return next && (next.required || next.placeholder) ? next : undefined;
}

/** What is wrong with the paths so far, judged by the sample. */
export function advice(form: Form, sample: Line[]): string | undefined {
  const [id] = targetsOf(form);
  const list = listField(form);
  if (!id || !list) return undefined;
  if (!sample.some((line) => pick(form, id, line))) {
    return "This reply has no items to click. Fetch it again when it has one, or type the paths.";
  }
  const lineOf = (field: Field) => sample.find((line) => usesOf(form, line).includes(field));
  if (!lineOf(id) && form.textOf(id) === id.default) {
    return `These items have nothing at ${id.default}. For ${id.label}, click a value that differs from item to item, such as a number or a link.`;
  }
  const time = form.fields.find(({ key }) => key === "time");
  const value = time && lineOf(time)?.value;
  if (time && value !== undefined && value !== null && !looksLikeDate(value)) {
    return `“${value}” does not look like a date. Click another value for ${time.label}, or empty that field.`;
  }
  return undefined;
}

/** Lenient, since the engine reads dates in many languages. Test has the last word. */
export function looksLikeDate(value: JsonValue): boolean {
  const text = String(value);
  if (/^\d{8}$/.test(text)) return /^(19|20)/.test(text);
  if (/^[\d.]+$/.test(text) && !Number.isNaN(Number(text))) {
    return Number(text) >= 1e8 && Number(text) < 1e14;
  }
  return /(19|20)\d\d\D+\d|\d\D+(19|20)\d\d|\d\d:\d\d|\d{8}T|\d+[/.]\d+[/.]\d+/.test(text);
}
