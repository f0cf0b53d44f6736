// Which rows the list holds, and which of them are worth drawing.

import type { MessageSummary } from "../api/types";

const SPARE_ROWS = 6;

export function visibleRange(scrollTop: number, height: number, rowHeight: number) {
  const first = Math.max(0, Math.floor(scrollTop / rowHeight) - SPARE_ROWS);
  return { first, end: Math.ceil((scrollTop + height) / rowHeight) + SPARE_ROWS };
}

/** Opening a message reads it, and it must not vanish from "Unread" under the user's hand. */
export function withOpened(unread: MessageSummary[], opened: MessageSummary[]): MessageSummary[] {
  const listed = new Set(unread.map(({ id }) => id));
  const gone = new Map(opened.filter(({ id }) => !listed.has(id)).map((row) => [row.id, row]));
  if (gone.size === 0) return unread;
  return [...unread, ...[...gone.values()].map((row) => ({ ...row, read: true }))].sort(
    (a, b) => Date.parse(b.timestamp) - Date.parse(a.timestamp) || b.id - a.id,
  );
}

/** The row `by` places from the selected one, stopping at the ends. With no selection, the first. */
export function step<T extends { id: number }>(
  rows: T[],
  selected: number | undefined,
  by: number,
) {
  const from = rows.findIndex(({ id }) => id === selected);
  return rows[from < 0 ? 0 : Math.max(0, Math.min(rows.length - 1, from + by))];
}
