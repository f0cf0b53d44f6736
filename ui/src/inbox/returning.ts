// Coming back to a list: from another page, from a search, or after the window was closed.

import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { remember, remembered } from "../shell/remembered";
import { href, type View } from "../shell/route";
import { useApp } from "../shell/state";
import { marksOf } from "./choices";
import type { Cursor } from "./cursor";
import type { Listing } from "./messages";
import { placeOf } from "./places";
import { filterOf } from "./view";

/** A place further down than this is not worth a slower start. */
const MAX_DEPTH = 2000;
/** As in inbox.css. In a smaller window, an open message hides the list. */
const SIDE_BY_SIDE = "(min-width: 701px)";

let lastSearch = { address: "", text: "" };

function addressOf(view: View): string {
  return href({ ...view, page: "inbox", message: undefined });
}

/** Call it once, before the list that the window was closed on is drawn. */
export function restorePlace(view: View): void {
  const { message, depth, unreadOnly } = remembered();
  if (!message) return;
  const place = placeOf(filterOf(view, "", unreadOnly));
  Object.assign(place, { depth, open: message, cursor: { id: message, index: 0 } });
}

/** The search box's text. It is still there after a visit to another page. */
export function useSearchText(view: View, message?: number) {
  const { visits } = useApp();
  const address = addressOf(view);
  const [text, setText] = useState(
    address === lastSearch.address && message === undefined ? lastSearch.text : "",
  );
  if (text || address === lastSearch.address) lastSearch = { address, text };
  // A notification or the tray asks for the list itself.
  const seen = useRef(visits);
  useLayoutEffect(() => {
    if (seen.current !== visits) setText("");
    seen.current = visits;
  }, [visits]);
  return [text, setText] as const;
}

/** Opens again the message that was open in this list, and remembers the list for the next start. */
export function useReturning(listing: Listing, cursor: Cursor, view: View, message?: number) {
  const { place, filter, isFresh } = listing;
  const address = addressOf(view);
  const isReturning = useRef(false);
  // A link to a message leads to its row, wherever the list was left.
  useMemo(() => {
    if (message !== undefined) place.scrollTop = undefined;
  }, []);
  useLayoutEffect(() => {
    isReturning.current = true;
  }, [address]);

  useLayoutEffect(() => {
    if (!isFresh || !isReturning.current) return;
    isReturning.current = false;
    const row = cursor.rows.find(({ id }) => id === place.open);
    cursor.setOpened(place.opened.filter(({ id }) => id === place.cursor?.id));
    // Opening must not mark as read what was left unread, or a reply that has come since.
    const isRead = row && marksOf(row, filter).read;
    if (message === undefined && isRead && matchMedia(SIDE_BY_SIDE).matches) cursor.open(row);
  }, [isFresh, listing.key, address]);

  const openRow = cursor.openRow?.id;
  useLayoutEffect(() => {
    if (!isFresh || isReturning.current) return;
    if (openRow !== undefined) place.open = openRow;
    const { id = 0, index = 0 } =
      (!filter.search && place.open !== undefined && place.cursor) || {};
    remember({ page: address, message: id, depth: Math.min(index + 1, MAX_DEPTH) });
  }, [isFresh, listing.key, openRow]);

  /** Call it as the search is cleared. */
  return function leaveSearch() {
    isReturning.current = true;
    const { open } = placeOf(filterOf(view, "", filter.unread === true));
    if (open !== undefined) cursor.close();
  };
}
