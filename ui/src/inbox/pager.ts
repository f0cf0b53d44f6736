// A long list that is read a page at a time, and only as far as the user has scrolled.

import { coalesce } from "../api/coalesce";
import type { Page, Position } from "../api/types";

export const PAGE_SIZE = 100;

interface Pager {
  /** Reads on until `rows` are there, or the list ends. */
  reach(rows: number): Promise<void>;
  /** Reads again from the top, as far as the last `reach` asked. */
  refresh(): Promise<void>;
}

export function pager<T>(
  read: (after?: Position) => Promise<Page<T>>,
  show: (items: T[]) => void,
): Pager {
  let list: Page<T> | undefined;
  let wanted = 1;
  let stale = false;

  const update = coalesce(async () => {
    const before = list;
    const restart = stale;
    stale = false;
    let grown = before && !restart ? before : await read();
    while (grown.next && grown.items.length < wanted) {
      const page = await read(grown.next);
      grown = { items: [...grown.items, ...page.items], next: page.next };
    }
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
