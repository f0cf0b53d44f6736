// Changing rows of the list, and where the cursor goes then and after an undo.

import type { Change, MessageSummary, Selection } from "../api/types";
import { parse } from "../shell/route";
import { useApp } from "../shell/state";
import { attempt } from "../shell/Toast";
import type { Cursor } from "./cursor";
import type { Listing } from "./messages";
import { type RowSelection, rowsSelection, selectionsOf } from "./rowSelection";
import { marked, successor } from "./rows";
import { triage } from "./triage";
import { removes } from "./view";

export function useChanging(listing: Listing, cursor: Cursor, rowSelection: RowSelection) {
  const { filter, place } = listing;
  const { rows, openRow } = cursor;
  const { newestMessage } = useApp().overview;

  /** The engine does not list opened rows among the unread, so they are changed here too. */
  function apply(
    selections: Selection[],
    targets: MessageSummary[],
    change: Change,
    onUndone?: () => void,
  ) {
    const ids = new Set(targets.map(({ id }) => id));
    const before = place.opened.filter(({ id }) => ids.has(id));
    const others = () => place.opened.filter(({ id }) => !ids.has(id));
    const after = removes(change, filter) ? [] : before.map((row) => marked(row, change));
    if (before.length) cursor.setOpened([...others(), ...after]);
    attempt(
      triage(selections, change, () => {
        if (before.length) cursor.setOpened([...others(), ...before]);
        if (cursor.isShown()) onUndone?.();
      }),
    );
  }

  function changeRow(row: MessageSummary, change: Change) {
    const selection = rowsSelection(filter, [row.id], newestMessage);
    if (row.id !== openRow?.id || !removes(change, filter))
      return apply([selection], [row], change);
    apply([selection], [row], change, () => cursor.open(row));
    moveOnFrom(row);
  }

  function moveOnFrom(row: MessageSummary) {
    const next = successor(rows, row.id);
    // While rows are selected the reader is hidden, and must not read on unseen.
    if (next && rowSelection.rows.length === 0) cursor.open(next);
    else cursor.close();
  }

  return {
    changeRow,
    /** The open message may be an earlier one of its row's thread, or in no row at all. */
    changeOpen(id: number, change: Change) {
      const isOwnMark = change === "star" || (change === "unread" && !removes(change, filter));
      if (openRow && (openRow.id === id || !isOwnMark)) return changeRow(openRow, change);
      const isThreadStar = change === "unstar" && filter.threads;
      apply([isThreadStar ? { threads: [id] } : { messages: [id] }], [], change);
    },
    changeSelected(change: Change) {
      const shown = rows.map(({ id }) => id);
      const listed = new Set(listing.rows?.map(({ id }) => id));
      const lingering = shown.filter((id) => !listed.has(id));
      const selections = selectionsOf(rowSelection.chosen, filter, shown, lingering);
      apply(selections, rowSelection.rows, change);
      rowSelection.clear();
      // Opening the row at the cursor would mark it as read.
      cursor.moveTo(removes(change, filter) ? rowSelection.rows[0] : cursor.current);
      cursor.close();
    },
    /** The service can be slow to answer, and the user may have opened another message by then. */
    archivedByEngine(id: number) {
      if (!openRow || !removes("archive", filter)) return;
      cursor.setOpened(place.opened.filter((row) => row.id !== openRow.id));
      const route = parse(location.hash);
      if (cursor.isShown() && route.page === "inbox" && route.message === id) moveOnFrom(openRow);
    },
    markAllRead() {
      cursor.setOpened([]);
      const upTo = rows.reduce((most, { id }) => Math.max(most, id), newestMessage);
      return triage([{ matching: { ...filter, unread: true, upTo } }], "read");
    },
  };
}
