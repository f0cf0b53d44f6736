// Where the user was in each list, so that a search or a visit to another page loses nothing.

import type { MessageFilter, MessageSummary } from "../api/types";

const MAX_LISTS = 12;

export interface Place {
  /** As they were last read. They are shown while the list is read again. */
  rows?: MessageSummary[];
  /** How many rows it takes to reach what is in view. */
  depth: number;
  scrollTop?: number;
  /** The row that J and K move from. Once it has left the list, `index` marks the gap. */
  cursor?: { id: number; index: number };
  /** The row whose message was open. */
  open?: number;
  /** Rows that stay in the "Unread" list although opening them has marked them as read. */
  opened: MessageSummary[];
}

const places = new Map<string, { place: Place; isSearch: boolean }>();

export function placeOf(filter: MessageFilter): Place {
  const key = JSON.stringify(filter);
  const isSearch = Boolean(filter.search);
  const entry = places.get(key) ?? { place: { depth: 1, opened: [] }, isSearch };
  // Each letter typed makes a new list, and those must not push out the others.
  for (const [other, one] of places) {
    if (other === key || (isSearch && one.isSearch)) places.delete(other);
  }
  places.set(key, entry);
  for (const oldest of [...places.keys()].slice(0, -MAX_LISTS)) places.delete(oldest);
  return entry.place;
}
