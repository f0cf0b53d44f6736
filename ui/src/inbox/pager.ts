// A long list that is read a page at a time, and only as far as the user has scrolled.

import { coalesce } from "../api/coalesce";
import type { Page, Position } from "../api/types";

export const PAGE_SIZE = 100;
/** Past this many arrivals at once, keeping the place would take too long. */
const MAX_ARRIVALS = 2000;

interface Pager {
  /** Reads on until `rows` are there, or the list ends. */
  reach(rows: number): Promise<void>;
  /** Reads again from the top, down to the same rows, however many have arrived above them. */
  refresh(): Promise<void>;
}

/** `earlier` is what an earlier visit to this list had read. */
export function pager<T extends { id: number }>(
  read: (after?: Position) => Promise<Page<T>>,
  show: (items: T[]) => void,
  earlier: { items: T[]; depth: number } = { items: [], depth: 1 },
): Pager {
  let list: Page<T> | undefined;
  let wanted = earlier.depth;
  let stale = false;

  const update = coalesce(async () => {
    const before = list;
    const restart = stale;
    stale = false;
    const known = before?.items ?? earlier.items;
    const newest = known.length ? known.reduce((most, { id }) => Math.max(most, id), 0) : Infinity;
    const arrivals = ({ items }: Page<T>) =>
      before && !restart ? 0 : Math.min(MAX_ARRIVALS, items.filter(({ id }) => id > newest).length);

    let grown = before && !restart ? before : await read();
    while (grown.next && grown.items.length < wanted + arrivals(grown)) {
      const page = await read(grown.next);
      grown = { items: [...grown.items, ...page.items], next: page.next };
    }
    wanted += arrivals(grown);
    list = grown;
    if (grown !== before) show(grown.items);
  });

  return {
    reach(rows) {
      wanted = rows;
      return update();
    },
    refresh() {
      stale = true;
      return update();
    },
  };
}
