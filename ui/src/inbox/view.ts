// The inbox's views: their labels, and the filter that each sends to the engine.

import type { Change, Classification, MessageFilter, Overview, Priority } from "../api/types";
import type { IconName } from "../controls/Icon";
import type { Section, View } from "../shell/route";

export const SECTIONS: Record<Section, { title: string; icon: IconName; empty: string }> = {
  starred: {
    title: "Starred",
    icon: "star",
    empty: "Star a message with S to find it here. Starred messages are never deleted.",
  },
  snoozed: {
    title: "Snoozed",
    icon: "clock",
    empty: "Snooze a message with B, and it comes back to the inbox when you choose.",
  },
  archive: {
    title: "Archive",
    icon: "archive",
    empty: "Archive a message with E when you are done with it. Search still finds it.",
  },
};

export const CLASSIFICATIONS: Record<Classification, string> = {
  personal: "Personal",
  work: "Work",
  automated: "Automated",
  spam: "Spam",
};

export const classifications = Object.entries(CLASSIFICATIONS) as [Classification, string][];

export const PRIORITIES: [Priority, string][] = [
  ["urgent", "Urgent"],
  ["high", "High"],
  ["normal", "Normal"],
];

/** A search from the inbox looks everywhere, since nobody remembers what they archived. */
export function filterOf(view: View, typed: string, unreadOnly: boolean): MessageFilter {
  const { section, group, connector, channel, classification, priority } = view;
  const search = typed.trim() || undefined;
  const narrowed = {
    group,
    connector,
    channel,
    classification,
    priority,
    search,
    unread: unreadOnly || undefined,
  };
  if (section === "starred") return { ...narrowed, starred: true };
  return search
    ? { ...narrowed, place: section }
    : { ...narrowed, place: section ?? "inbox", threads: true };
}

/** Of the view's group or connector, or else of all. Absent if that no longer exists. */
export function unreadIn({ group, connector }: View, overview: Overview): number | undefined {
  if (connector) return overview.connectors.find(({ name }) => name === connector)?.unread;
  return group ? overview.groups.find(({ path }) => path === group)?.unread : overview.unread;
}

export function viewExists(view: View, overview: Overview): boolean {
  return overview.connectors.length > 0 && unreadIn(view, overview) !== undefined;
}

/** Whether a message that `filter` lists is gone from the list after this change. */
export function removes(change: Change, filter: MessageFilter): boolean {
  const { place, starred, classification } = filter;
  if (typeof change === "object") {
    if ("snooze" in change) return place === "inbox" || place === "archive";
    return classification !== undefined && change.classify !== classification;
  }
  if (change === "archive") return place === "inbox" || place === "snoozed";
  if (change === "toInbox" || change === "unread")
    return place === "archive" || place === "snoozed";
  return change === "unstar" && starred === true;
}
