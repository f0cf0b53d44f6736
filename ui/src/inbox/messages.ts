// The messages that match a filter, kept up to date.

import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { asApiError, call, onChanged } from "../api/bridge";
import type { ApiError, MessageFilter, MessageSummary, Position } from "../api/types";
import { PAGE_SIZE, pager } from "./pager";
import { type Place, placeOf } from "./places";

export interface Listing {
  /** Absent until the first reply. */
  rows?: MessageSummary[];
  error?: ApiError;
  /** What `rows` answer. The previous filter's rows stay until the new ones arrive. */
  filter: MessageFilter;
  /** The same as JSON. */
  key: string;
  place: Place;
  /** The rows were read for the wanted filter just now, and are not left from earlier. */
  isFresh: boolean;
  /** Asks for at least this many rows. */
  reach: (rows: number) => void;
}

export function useMessages(filter: MessageFilter): Listing {
  const key = JSON.stringify(filter);
  const [answer, setAnswer] = useState<Listing>();

  const list = useMemo(() => {
    let wanted = true;
    const place = placeOf(filter);
    const start: Listing = { rows: place.rows, filter, key, place, isFresh: false, reach };
    const read = (after?: Position) => call("messages", { filter, after, limit: PAGE_SIZE });
    const pages = pager(read, arrived, { items: place.rows ?? [], depth: place.depth });

    function arrived(rows: MessageSummary[]) {
      if (!wanted) return;
      place.rows = rows;
      setAnswer({ ...start, rows, isFresh: true });
    }
    function failed(thrown: unknown) {
      if (wanted) setAnswer({ ...start, rows: undefined, error: asApiError(thrown) });
    }
    function reach(rows: number) {
      if (!wanted) return;
      place.depth = rows;
      pages.reach(rows).catch(failed);
    }
    return {
      start,
      refresh: () => void pages.refresh().catch(failed),
      drop() {
        wanted = false;
      },
    };
  }, [key]);

  useLayoutEffect(() => {
    const stop = onChanged(list.refresh);
    list.refresh();
    return () => {
      stop();
      list.drop();
    };
  }, [list]);

  if (answer?.reach === list.start.reach) return answer;
  return list.start.rows || !answer ? list.start : { ...answer, isFresh: false };
}
