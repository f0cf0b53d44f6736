// A rule while it is being edited: as rows that can be half filled in, and back to what is saved.

import { toJson } from "../api/json";
import type { Action, ActionKind, Rule, StoredMessage, When } from "../api/types";
import type { Entry } from "../form/draft";

export type Subject =
  "connector" | "group" | "channel" | "sender" | "classification" | "priority" | "text" | "where";

export interface Condition {
  key: number;
  subject: Subject;
  /** For `where`. */
  path: string;
  value: string;
}

export interface Step {
  key: number;
  action: Action;
  /** One "Name: value" on each line. */
  headers: string;
  secret: Entry;
  timeout: string;
}

export interface RuleDraft {
  name: string;
  event: string;
  conditions: Condition[];
  steps: Step[];
}

export const MESSAGE_EVENT = "message.received";

const SINGLE = [
  "connector",
  "group",
  "channel",
  "sender",
  "classification",
  "priority",
  "text",
] as const;

let keys = 0;

export function condition(subject: Subject, value = "", path = ""): Condition {
  keys += 1;
  return { key: keys, subject, path, value };
}

export function stepOf(action: Action | ActionKind): Step {
  if (typeof action === "string") return stepOf({ action });
  keys += 1;
  const headers = Object.entries(action.headers ?? {}).map(([name, value]) => `${name}: ${value}`);
  const secret: Entry = {
    place: action.secretEnv ? "env" : "keyring",
    value: action.secretEnv ?? "",
  };
  return {
    key: keys,
    action,
    headers: headers.join("\n"),
    secret,
    timeout: `${action.timeout ?? ""}`,
  };
}

export function draftOf({ name, when, then }: Rule): RuleDraft {
  const single = SINGLE.flatMap((subject) =>
    when[subject] ? condition(subject, when[subject]) : [],
  );
  const fields = Object.entries(when.where ?? {}).map(([path, value]) =>
    condition("where", typeof value === "string" ? value : toJson(value), path),
  );
  const event = when.event || MESSAGE_EVENT;
  return { name, event, conditions: [...single, ...fields], steps: then.map(stepOf) };
}

/** The key of the first address that a webhook lacks, as it does after an import. */
export function missingAddress(actions: Action[]): string | undefined {
  const place = actions.findIndex((one) => one.action === "webhook" && !one.saved && !one.url);
  return place < 0 ? undefined : `then[${place}].url`;
}

/** The sender's address or login. Anyone can take a display name, and a sender can change theirs. */
export function senderOf(message?: StoredMessage): string | undefined {
  return message?.sender?.id || message?.sender?.name;
}

/** Matches messages like this one. */
export function draftFrom(message?: StoredMessage): RuleDraft {
  if (!message) return { name: "", event: MESSAGE_EVENT, conditions: [], steps: [] };
  const { connector, channel } = message;
  const sender = senderOf(message);
  const conditions = [
    connector ? condition("connector", connector) : condition("channel", channel),
  ];
  if (sender) conditions.push(condition("sender", sender));
  const name = `Messages from ${message.sender?.name || sender || connector || channel}`;
  return { name, event: MESSAGE_EVENT, conditions, steps: [] };
}

/** Rows that are still blank are left out. */
export function whenOf({ event, conditions }: RuleDraft): When {
  const filled = conditions.filter(isFilled);
  const single = filled.filter(({ subject }) => subject !== "where");
  const fields = filled.filter(({ subject }) => subject === "where");
  return {
    event,
    ...Object.fromEntries(single.map(({ subject, value }) => [subject, value])),
    where: fields.length
      ? Object.fromEntries(fields.map((one) => [one.path, one.value]))
      : undefined,
  };
}

export function ruleOf(draft: RuleDraft): Rule {
  // biome-ignore lint/suspicious/noThenProperty: a rule's actions have this name, and it is no function
  return { name: draft.name, when: whenOf(draft), then: draft.steps.map(actionOf) };
}

function actionOf({ action, headers, secret, timeout }: Step): Action {
  const typed = String(secret.value ?? "");
  const argv = action.argv?.slice(0, action.argv.findLastIndex(Boolean) + 1);
  const pairs = lines(headers).map((line) => {
    const colon = line.indexOf(":");
    return [line.slice(0, colon).trim(), line.slice(colon + 1).trim()];
  });
  return {
    ...action,
    argv,
    headers: pairs.length ? Object.fromEntries(pairs) : undefined,
    // Left out, the saved secret stays. Empty, it is removed.
    secret: secret.place === "settings" ? "" : (secret.place === "keyring" && typed) || undefined,
    secretEnv: (secret.place === "env" && typed.trim()) || undefined,
    timeout: timeout.trim() ? Number(timeout) : undefined,
  };
}

/**
 * Finds errors that the engine cannot report, because the faulty input would be dropped before it
 * is sent.
 */
export function validationError({
  conditions,
  steps,
}: RuleDraft): { field: string; message: string } | undefined {
  for (const one of conditions) {
    const field = `condition${one.key}`;
    // Dropping it in silence would make the rule match more than the user meant.
    if (!isFilled(one)) return { field, message: "Fill in this condition, or remove it." };
    if (one.path && conditions.find(({ path }) => path === one.path) !== one) {
      return { field, message: "This field already has a condition. Remove one of the two." };
    }
  }
  for (const [place, { headers, timeout }] of steps.entries()) {
    if (lines(headers).some((line) => !line.includes(":"))) {
      return { field: `then[${place}].headers`, message: "Write each header as “Name: value”." };
    }
    if (!/^\d{0,6}$/.test(timeout.trim())) {
      return { field: `then[${place}].timeout`, message: "Use a whole number of seconds." };
    }
  }
  return undefined;
}

function isFilled({ subject, path, value }: Condition): boolean {
  return Boolean((subject === "where" ? path : value).trim());
}

function lines(text: string): string[] {
  return text.split("\n").filter((line) => line.trim());
}
