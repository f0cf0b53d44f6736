// A change to messages in words, with all that it did.

import type { Change, Marks } from "../api/types";
import { count } from "../controls/count";
import { fullTime } from "../time/format";
import { CLASSIFICATIONS } from "./view";

/** `before` is how the messages were marked until then. */
export function describeChange(change: Change, before: Marks[]): string {
  const messages = count(before.length, "message");
  if (typeof change === "object") {
    if ("snooze" in change) return `Snoozed ${messages} until ${fullTime(change.snooze)}.`;
    return change.classify
      ? `Classified ${messages} as ${CLASSIFICATIONS[change.classify].toLowerCase()}.`
      : `Cleared the classification of ${messages}.`;
  }
  const moved = before.filter((one) => one.archived || one.snoozedUntil).length;
  const all = before.length === 1 ? "it" : "them";
  const which = moved === before.length ? all : `${moved.toLocaleString()} of them`;
  const woken = before.filter((one) => one.snoozedUntil).length;
  return {
    read: `Marked ${messages} as read.`,
    unread: `Marked ${messages} as unread${moved ? `, and moved ${which} to the inbox` : ""}.`,
    star: `Starred ${messages}.`,
    unstar: `Took the star off ${messages}.`,
    archive: `Archived ${messages}${woken ? `, and cancelled ${count(woken, "snooze")}` : ""}.`,
    toInbox: `Moved ${messages} to the inbox.`,
  }[change];
}
