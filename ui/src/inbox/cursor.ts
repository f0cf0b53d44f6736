// The rows of the list, the one that the keys move from, and the message that is open.

import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { useLive } from "../api/live";
import type { MessageSummary } from "../api/types";
import { replace } from "../shell/location";
import type { View } from "../shell/route";
import type { Listing } from "./messages";
import { stepFrom, withOpened } from "./rows";

const MAX_THREAD_LENGTH = 200;

export function useCursor(listing: Listing, view: View, message?: number) {
  const { place, filter } = listing;
  const [, setVersion] = useState(0);
  const redraw = () => setVersion((version) => version + 1);
  const rows = useMemo(
    () => withOpened(listing.rows ?? [], place.opened),
    [listing.rows, place.opened],
  );

  const threadOf = message === undefined ? undefined : { threadOf: message };
  const thread = useLive("messages", threadOf && { filter: threadOf, limit: MAX_THREAD_LENGTH })
    .data?.items;
  // A new reply replaces its thread's row, and that row must stay the current one.
  const isInThread = ({ id }: MessageSummary) => thread?.some((one) => one.id === id);
  const openRow =
    rows.find(({ id }) => id === message) ?? (filter.threads ? rows.find(isInThread) : undefined);
  const current = openRow ?? rows.find(({ id }) => id === place.cursor?.id);
  if (current) place.cursor = { id: current.id, index: rows.indexOf(current) };

  function setOpened(opened: MessageSummary[]) {
    place.opened = opened;
    redraw();
  }

  // The engine no longer lists an opened row, so its marks come from the open thread.
  useLayoutEffect(() => {
    if (!thread || place.opened.length === 0) return;
    const isReplaced = (row: MessageSummary) =>
      filter.threads &&
      isInThread(row) &&
      listing.rows?.some((one) => one.id !== row.id && isInThread(one));
    const kept = place.opened.filter((row) => !isReplaced(row));
    setOpened(kept.map((row) => thread.find(({ id }) => id === row.id) ?? row));
  }, [thread, listing.rows]);

  const shown = useRef<Listing["place"] | undefined>(place);
  shown.current = place;
  useLayoutEffect(
    () => () => {
      shown.current = undefined;
    },
    [],
  );

  function show(id?: number) {
    place.open = id;
    replace({ page: "inbox", ...view, message: id });
  }

  return {
    rows,
    thread,
    current,
    openRow,
    isOpen: openRow !== undefined,
    setOpened,
    /** Whether this list is still on the screen. An undo can come long after it was left. */
    isShown: () => shown.current === place,
    step: (by: number) => stepFrom(rows, place.cursor, by),
    close: () => show(),
    open(row?: MessageSummary) {
      if (!row) return;
      if (filter.unread && !place.opened.some(({ id }) => id === row.id))
        setOpened([...place.opened, row]);
      place.cursor = { id: row.id, index: place.cursor?.index ?? 0 };
      show(row.id);
    },
    /** Opens nothing, so nothing is marked as read. */
    moveTo(row?: MessageSummary) {
      if (!row) return;
      place.cursor = { id: row.id, index: Math.max(0, rows.indexOf(row)) };
      show();
    },
  };
}

export type Cursor = ReturnType<typeof useCursor>;
