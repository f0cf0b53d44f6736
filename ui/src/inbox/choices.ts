// What can be done to some messages, as the toolbar and the context menu both offer it.

import type { Change, MessageFilter, MessageSummary } from "../api/types";
import type { IconName } from "../controls/Icon";
import type { Item } from "../controls/Menu";
import { nearTime } from "../time/format";
import { snoozeTimes } from "./snooze";
import { classifications } from "./view";

export type Marked = Pick<
  MessageSummary,
  "read" | "starred" | "archived" | "snoozedUntil" | "classification"
>;

export interface Toggle {
  shortcut: string;
  change: Change;
  icon: IconName;
  label: string;
}

/** A row that stands for a thread has a star, or is unread, if any of its messages is. */
export function marksOf(row: MessageSummary, { threads }: MessageFilter): Marked {
  if (!threads) return row;
  return { ...row, read: row.read && !row.threadUnread, starred: row.starred || row.threadStarred };
}

export function togglesFor(messages: Marked[]): Record<"archive" | "star" | "read", Toggle> {
  const isAway = (one: Marked) => one.archived || one.snoozedUntil;
  const unread = messages.some(isAway) ? "Mark as unread and move to the inbox" : "Mark as unread";
  return {
    archive: messages.every(isAway)
      ? { shortcut: "e", change: "toInbox", icon: "inbox", label: "Move to the inbox" }
      : { shortcut: "e", change: "archive", icon: "archive", label: "Archive" },
    star: messages.every((one) => one.starred)
      ? { shortcut: "s", change: "unstar", icon: "starred", label: "Remove the star" }
      : { shortcut: "s", change: "star", icon: "star", label: "Star" },
    read: messages.every((one) => one.read)
      ? { shortcut: "u", change: "unread", icon: "mail", label: unread }
      : { shortcut: "u", change: "read", icon: "check", label: "Mark as read" },
  };
}

export function snoozeItems(onChange: (change: Change) => void, askForTime: () => void): Item[] {
  const usual = snoozeTimes(new Date()).map(([text, time]) => ({
    text,
    note: nearTime(time.toISOString(), Date.now()),
    pick: () => onChange({ snooze: time.toISOString() }),
  }));
  return [...usual, { text: "Pick a time…", startsSection: true, pick: askForTime }];
}

export function classifyItems(messages: Marked[], onChange: (change: Change) => void): Item[] {
  return [...classifications, [null, "None"] as const].map(([classify, text]) => ({
    text,
    note: classify === "spam" ? "Never notifies" : undefined,
    current: classify !== null && messages.every((one) => one.classification === classify),
    pick: () => onChange({ classify }),
  }));
}
