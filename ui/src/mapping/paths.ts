// Turns a click in a sample reply into JSONPaths.

import type { Field, JsonValue, PathTo } from "../api/types";

/** A name, the first item of a list, or the first item of an object that is keyed by id. */
type Step = string | 0 | typeof ENTRY;
const ENTRY = { entry: true } as const;
/** The path that stands for the key which an item is listed under. */
export const KEY_PATH = "~";

export interface Line {
  steps: Step[];
  value: JsonValue;
  /** The value is the key of the item at `steps`. */
  isKey?: boolean;
}

type JsonObject = Record<string, JsonValue>;

export function pathTo(field: Field): PathTo | undefined {
  return field.input.type === "path" ? field.input.to : undefined;
}

/** Every value in the sample, depth first. Of each list, only the first item is opened. */
export function lines(value: JsonValue, steps: Step[] = []): Line[] {
  const own = { steps, value };
  if (Array.isArray(value)) {
    const [first] = value;
    const inside = first === undefined ? [] : lines(first, [...steps, 0]);
    return [own, ...(isContainer(first) ? inside.slice(1) : inside)];
  }
  if (!isObject(value)) return [own];
  const fields = Object.entries(value);
  if (fields[0] && isKeyedList(own)) {
    const [key, first] = fields[0];
    const item = [...steps, ENTRY];
    return [own, { steps: item, value: key, isKey: true }, ...lines(first, item).slice(1)];
  }
  return [own, ...fields.flatMap(([key, inner]) => lines(inner, [...steps, key]))];
}

export function isContainer(value: JsonValue | undefined): boolean {
  return typeof value === "object" && value !== null;
}

function isObject(value: JsonValue | undefined): value is JsonObject {
  return isContainer(value) && !Array.isArray(value);
}

export function isName(step: Step): step is string {
  return typeof step === "string";
}

/** An object, outside any item, whose values are all objects of much the same shape. */
export function isKeyedList({ steps, value }: Line): boolean {
  if (!steps.every(isName) || !isObject(value)) return false;
  const items = Object.values(value);
  if (!items.every(isObject) || !items[0]) return false;
  // One key alone is more likely a wrapper, such as "data", unless it looks like an id.
  if (items.length === 1) return /\d/.test(Object.keys(value).join());
  const names = Object.keys(items[0]);
  return items.every((item) => 2 * names.filter((name) => name in item).length > names.length);
}

function toJsonPath(steps: Step[], index = "[0]"): string {
  const step = (one: Step) => {
    if (!isName(one)) return one === 0 ? index : ".*";
    return /^[A-Za-z_]\w*$/.test(one) ? `.${one}` : `[${JSON.stringify(one)}]`;
  };
  return `$${steps.map(step).join("")}`;
}

/** Whether two paths mean the same, however each was typed. */
export function isSamePath(one: string, other: string): boolean {
  const bare = (path: string) => path.trim().replace(/^\$?\.?|\[\*\]$/g, "");
  return Boolean(one.trim() && other.trim()) && bare(one) === bare(other);
}

/**
 * The paths that a click on `line` gives a field, or undefined where it makes no sense. A value in
 * an item also says which list is meant, which is the chosen one if it lies in that.
 */
export function pathsForClick(
  to: PathTo,
  { steps, value, isKey }: Line,
  chosenList: string,
): { path: string; list?: string } | undefined {
  if (to === "list") return Array.isArray(value) ? { path: toJsonPath(steps) } : undefined;
  if (isContainer(value)) return undefined;
  if (to === "reply") return isKey ? undefined : { path: toJsonPath(steps, "[*]") };
  const listAt = (at: number) => toJsonPath(steps.slice(0, steps[at] === 0 ? at : at + 1));
  const places = steps.flatMap((step, at) => (isName(step) ? [] : at));
  // A filter that was typed into the list's path stays.
  const chosen = places.find((at) => isSamePath(listAt(at), chosenList.replace(/\[\?.*\]$/, "")));
  const at = chosen ?? places[0];
  if (at === undefined) return undefined;
  return {
    path: isKey ? KEY_PATH : toJsonPath(steps.slice(at + 1)),
    list: chosen === undefined ? listAt(at) : chosenList,
  };
}
