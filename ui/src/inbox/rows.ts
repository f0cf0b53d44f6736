// Which rows the list holds, and moving among them.

import type { Change, MessageSummary } from "../api/types";
import type { Place } from "./places";

type Identified = { id: number };

/**
 * Keeps opened messages in the "Unread" list. Opening marks them as read, which would otherwise
 * remove them at once.
 */
export function withOpened(unread: MessageSummary[], opened: MessageSummary[]): MessageSummary[] {
  const listed = new Set(unread.map(({ id }) => id));
  const gone = new Map(opened.filter(({ id }) => !listed.has(id)).map((row) => [row.id, row]));
  if (gone.size === 0) return unread;
  const rows = [...unread];
  for (const row of gone.values()) {
    const isOlder = (other: MessageSummary) =>
      (Date.parse(other.listedAt) - Date.parse(row.listedAt) || other.id - row.id) < 0;
    const place = rows.findIndex(isOlder);
    rows.splice(place < 0 ? rows.length : place, 0, { ...row, read: true, threadUnread: 0 });
  }
  return rows;
}

/** An opened row as it is after a change that leaves it in the list. */
export function marked(row: MessageSummary, change: Change): MessageSummary {
  if (change === "star" || change === "unstar") {
    return { ...row, starred: change === "star", threadStarred: change === "star" };
  }
  const isClassify = typeof change === "object" && "classify" in change;
  return isClassify ? { ...row, classification: change.classify } : row;
}

/**
 * The row `by` places from the cursor, stopping at the ends. With no cursor, the first. If the
 * cursor's row has left, the count starts from the gap that it left.
 */
export function stepFrom<T extends Identified>(
  rows: T[],
  cursor: Place["cursor"],
  by: number,
): T | undefined {
  if (!cursor) return rows[0];
  const found = rows.findIndex(({ id }) => id === cursor.id);
  const from = found < 0 ? cursor.index - (by > 0 ? 1 : 0) : found;
  return rows[Math.max(0, Math.min(rows.length - 1, from + by))];
}

/** The row to open when this one leaves the list: the next, or at the end the one before. */
export function successor<T extends Identified>(rows: T[], leaving?: number): T | undefined {
  const place = rows.findIndex(({ id }) => id === leaving);
  return place < 0 ? undefined : (rows[place + 1] ?? rows[place - 1]);
}

/** Both ends included, in either direction. */
export function between<T extends Identified>(
  rows: T[],
  from: number | undefined,
  to: number,
): T[] {
  const ends = [from, to]
    .map((end) => rows.findIndex(({ id }) => id === end))
    .filter((at) => at >= 0);
  return rows.slice(Math.min(...ends), Math.max(...ends) + 1);
}
