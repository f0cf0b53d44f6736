// What the user has changed in a form, kept apart from what is saved. A live refresh replaces only
// the saved half, so it cannot undo any typing.

import { toJson } from "../api/json";
import type { ConnectorDetail, Field, JsonValue, SecretInput } from "../api/types";

export type Entry =
  | { place: "settings"; value: JsonValue }
  | { place: "keyring"; value: string }
  | { place: "env"; value: string }
  | { place: "signIn"; value: string };

export type Draft = Record<string, Entry>;
export type Saved = Pick<ConnectorDetail, "settings" | "secrets">;

export const NOTHING_SAVED: Saved = { settings: {}, secrets: {} };

export function draftOf(settings: Saved["settings"]): Draft {
  const entries = Object.entries(settings);
  return Object.fromEntries(entries.map(([key, value]) => [key, { place: "settings", value }]));
}

export function initialSettings(fields: Field[]): Saved["settings"] {
  const filled = fields.filter(({ initial }) => initial !== null);
  return Object.fromEntries(filled.map(({ key, initial }) => [key, initial]));
}

/** A field's entry before it is edited. A saved secret shows as an empty keyring entry. */
export function savedEntry(field: Field, saved: Saved): Entry {
  const place = saved.secrets[field.key];
  if (place === "keyring") return { place, value: "" };
  if (place) return { place: "env", value: place.env };
  if (field.input.type === "secret") return { place: "keyring", value: "" };
  return { place: "settings", value: saved.settings[field.key] ?? null };
}

/** A value as it is typed into its field. */
export function asText(field: Field, value: JsonValue): string {
  if (value === null) return "";
  if (field.input.type === "json") {
    return typeof value === "string" ? value : toJson(value, 2);
  }
  if (Array.isArray(value)) return value.join("\n");
  return typeof value === "object" ? toJson(value) : String(value);
}

/** The entries that differ from what is saved, as the engine takes them. */
export function changes(fields: Field[], saved: Saved, draft: Draft) {
  const settings: Record<string, JsonValue> = {};
  const secrets: Record<string, SecretInput> = {};
  for (const field of fields) {
    const entry = draft[field.key];
    if (!entry || isSame(field, entry, savedEntry(field, saved))) continue;
    if (entry.place === "settings") settings[field.key] = entry.value;
    else if (!entry.value.trim()) settings[field.key] = "";
    else if (entry.place === "env") secrets[field.key] = { env: entry.value.trim() };
    else if (entry.place === "signIn") secrets[field.key] = { signIn: entry.value };
    else secrets[field.key] = { keyring: entry.value };
  }
  return { settings, secrets };
}

function isSame(field: Field, entry: Entry, saved: Entry): boolean {
  // Choosing a variable without naming one must not discard the saved secret.
  if (entry.place === "env" && saved.place === "keyring") return !entry.value.trim();
  if (entry.place !== saved.place) return false;
  if (field.input.type === "choices") {
    const chosen = (value: JsonValue) =>
      asText(field, value ?? field.default)
        .split("\n")
        .sort();
    return chosen(entry.value).join() === chosen(saved.value).join();
  }
  if (field.input.type === "toggle") {
    return Boolean(entry.value ?? field.default) === Boolean(saved.value ?? field.default);
  }
  return asText(field, entry.value).trim() === asText(field, saved.value).trim();
}

/** The first field that a new connector cannot do without. */
export function firstMissing(fields: Field[], draft: Draft): Field | undefined {
  const isBlank = (field: Field) => !asText(field, draft[field.key]?.value ?? field.default).trim();
  return fields.find((field) => field.required && isBlank(field));
}

/** Neighbours that share a heading, in order. Hidden fields are left out. */
export function sections(fields: Field[]): { title: string | null; fields: Field[] }[] {
  const found: ReturnType<typeof sections> = [];
  for (const field of fields.filter(({ hidden }) => !hidden)) {
    const last = found.at(-1);
    if (last?.title === field.section) last.fields.push(field);
    else found.push({ title: field.section, fields: [field] });
  }
  return found;
}

/** A field that the window defines itself. It is rendered like a plugin's field. */
export function ownField(key: string, label: string, rest: Partial<Field> = {}): Field {
  const absent = {
    help: null,
    placeholder: null,
    link: null,
    default: null,
    initial: null,
    section: null,
  };
  return {
    key,
    label,
    input: { type: "text" },
    required: true,
    advanced: false,
    ...absent,
    ...rest,
  };
}
