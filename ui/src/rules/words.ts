// Rules in plain words, and what the editor offers.

import { toJson } from "../api/json";
import type { Action, ActionKind, EventExample, JsonValue, Rule } from "../api/types";
import type { IconName } from "../controls/Icon";
import { MESSAGE_EVENT, type Subject } from "./draft";

export const ACTIONS: Record<ActionKind, { title: string; icon: IconName; effect: string }> = {
  notify: { title: "Notify me", icon: "bell", effect: "In place of the usual notification." },
  mute: { title: "Do not notify", icon: "muted", effect: "The message still reaches the inbox." },
  markRead: { title: "Mark as read", icon: "check", effect: "It neither notifies nor counts." },
  star: { title: "Star", icon: "star", effect: "Starred messages are never deleted." },
  classify: { title: "Classify", icon: "tag", effect: "Spam never notifies." },
  prioritize: { title: "Set the priority", icon: "flag", effect: "It decides how you are told." },
  webhook: { title: "Send to a web address", icon: "send", effect: "Slack, ntfy or any webhook." },
  command: { title: "Run a program", icon: "terminal", effect: "It gets the event as its input." },
};

export const SUBJECTS: Record<Subject, string> = {
  connector: "Connector is",
  group: "Group is",
  channel: "Channel is",
  sender: "Sender is",
  classification: "Classified as",
  priority: "Priority is",
  text: "Text contains",
  where: "Field",
};

/** Its example's label, or else "github: issue updated" for `github.issue_updated`. */
export function eventName(type: string, examples: EventExample[] = []): string {
  const example = examples.find(({ event }) => event.type === type);
  if (example) return [example.plugin, example.label].filter(Boolean).join(": ");
  if (type === MESSAGE_EVENT) return "A message arrives";
  if (type === "*") return "Anything happens";
  return type.replace(".", ": ").replaceAll(/[._]/g, " ").replace(/ \*$/, " anything");
}

export function summary({ when, then }: Rule, examples?: EventExample[]): string {
  const conditions = [
    when.connector && `in ${when.connector}`,
    when.group && `in the group ${when.group}`,
    when.channel && `on ${when.channel}`,
    when.sender && `from ${when.sender}`,
    when.classification && `classified as ${when.classification}`,
    when.priority && `of ${when.priority} priority`,
    when.text && `containing “${when.text}”`,
    ...Object.entries(when.where ?? {}).map(
      ([path, value]) => `with ${path.replace(/^\$\./, "")} ${toJson(value)}`,
    ),
  ];
  const cause = [eventName(when.event || MESSAGE_EVENT, examples), ...conditions]
    .filter(Boolean)
    .join(" ");
  return `${cause} → ${then.map(effectOf).join(", ")}`;
}

function effectOf({ action, classification, priority, saved, argv }: Action): string {
  if (action === "classify") return `classify as ${classification}`;
  if (action === "prioritize") return `set the priority to ${priority}`;
  if (action === "webhook") return `send to ${saved?.host ?? "a web address"}`;
  return action === "command" ? `run ${argv?.[0]}` : ACTIONS[action].title.toLowerCase();
}

/** The short values in these payloads, by JSONPath: what a condition on a field can be about. */
export function fieldsOf(payloads: JsonValue[]): Map<string, Set<string>> {
  const fields = new Map<string, Set<string>>();
  function walk(value: JsonValue, path: string) {
    if (Array.isArray(value)) {
      for (const item of value) walk(item, typeof item === "object" ? `${path}[*]` : path);
    } else if (value && typeof value === "object") {
      for (const [key, inner] of Object.entries(value)) {
        walk(
          inner,
          /^[a-z_]\w*$/i.test(key) ? `${path}.${key}` : `${path}[${JSON.stringify(key)}]`,
        );
      }
    } else if (value !== null && String(value).length <= 80) {
      fields.set(path, (fields.get(path) ?? new Set()).add(String(value)));
    }
  }
  for (const payload of payloads) walk(payload, "$");
  return fields;
}

export function isExternalAction(action: ActionKind): boolean {
  return action === "webhook" || action === "command";
}
