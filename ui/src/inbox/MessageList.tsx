// The list of messages. Only the rows in view exist, so its length costs nothing.

import "./list.css";
import { Fragment } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { MessageSummary } from "../api/types";
import { asksForMenu, menuAnchor } from "../controls/Menu";
import { useSourceIcons } from "../shell/state";
import { dayName } from "../time/format";
import { useNow } from "../time/now";
import { marksOf } from "./choices";
import type { Cursor } from "./cursor";
import { HEADING_HEIGHT, layOut, ROW_HEIGHT } from "./layout";
import { MessageRow } from "./MessageRow";
import type { Listing } from "./messages";
import type { RowSelection } from "./rowSelection";
import { useScrolling } from "./scrolling";

const SPARE_ROWS = 6;
const READ_AHEAD = 30;

interface Props {
  listing: Listing;
  cursor: Cursor;
  rowSelection: RowSelection;
  /** The row that a context menu is open for. */
  pointedAt?: number;
  onOpenLink: (row: MessageSummary) => void;
  onMenu: (row: MessageSummary, anchor: DOMRect) => void;
}

export function MessageList({
  listing,
  cursor,
  rowSelection,
  pointedAt,
  onOpenLink,
  onMenu,
}: Props) {
  const { filter, place, reach } = listing;
  const { rows, current, isOpen } = cursor;
  const now = useNow(60);
  const icons = useSourceIcons();
  const box = useRef<HTMLDivElement>(null);
  const slots = useMemo(
    () => layOut(rows, (row) => (filter.place === "snoozed" && row.snoozedUntil) || row.listedAt),
    [rows],
  );
  const { first, onScroll } = useScrolling(box, slots, place, current?.id);
  const start = Math.max(0, first - SPARE_ROWS);
  const end = first + Math.ceil(Math.max(screen.height, innerHeight) / ROW_HEIGHT) + SPARE_ROWS;
  const at = current ? rows.indexOf(current) : -1;
  const several = rowSelection.rows.length > 0;
  // A selected row that is no longer read from the engine would drop out of the selection.
  const lastTicked = rows.findLastIndex(({ id }) => rowSelection.chosen.ticks.has(id));
  const depth = Math.max(end, at, lastTicked) + READ_AHEAD;
  useLayoutEffect(() => reach(depth), [depth, reach, rows]);

  function pressed(event: KeyboardEvent) {
    if (asksForMenu(event) && current) {
      event.preventDefault();
      return onMenu(current, menuAnchor(event, document.getElementById(`message-${current.id}`)));
    }
    // With a message open, Space scrolls that.
    if (event.key === " " && isOpen && !several) return;
    const page = Math.floor((box.current?.clientHeight ?? 0) / ROW_HEIGHT);
    const moves = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page };
    const by = { ...moves, End: Infinity, Home: -Infinity, Enter: 0, " ": 0 }[event.key];
    const row = by === undefined ? undefined : cursor.step(by);
    if (!row) return;
    event.preventDefault();
    if (event.key === " " && several) return rowSelection.toggle(row.id);
    if (event.key === "Enter" && isOpen) return onOpenLink(row);
    if (event.shiftKey) rowSelection.extend(row.id, current?.id);
    if (event.shiftKey || several) cursor.moveTo(row);
    else cursor.open(row);
  }

  function clicked(event: MouseEvent, row: MessageSummary) {
    const onBox = event.target instanceof Element && event.target.closest(".message-box");
    if (event.shiftKey) rowSelection.extend(row.id, current?.id);
    else if (several || onBox || event.ctrlKey || event.metaKey) rowSelection.toggle(row.id);
    else cursor.open(row);
  }

  const pinned = slots[first];
  const height = (slots.at(-1)?.top ?? 0) + ROW_HEIGHT;
  return (
    <div
      ref={box}
      class={several ? "messages several" : "messages"}
      style={{ "--row": `${ROW_HEIGHT}px`, "--heading": `${HEADING_HEIGHT}px` }}
      role="listbox"
      aria-label="Messages"
      aria-busy={!listing.isFresh}
      aria-multiselectable
      aria-activedescendant={at >= start && at < end ? `message-${current?.id}` : undefined}
      tabIndex={0}
      onKeyDown={pressed}
      onScroll={onScroll}
    >
      <div style={{ height: `${height}px` }}>
        <div class="day pinned" aria-hidden="true">
          {pinned && dayName(pinned.time, now)}
        </div>
        {rows.slice(start, end).map((row, offset) => {
          const index = start + offset;
          const { top = 0, time = "", startsDay } = slots[index] ?? {};
          return (
            <Fragment key={row.id}>
              {startsDay && index > 0 && (
                <div class="day" style={{ top: `${top - HEADING_HEIGHT}px` }} aria-hidden="true">
                  {dayName(time, now)}
                </div>
              )}
              {/* biome-ignore lint/a11y: the list holds the focus and takes the keys for its rows */}
              <div
                id={`message-${row.id}`}
                class={marksOf(row, filter).read ? "message" : "message unread"}
                style={{ top: `${top}px` }}
                role="option"
                aria-current={row === current}
                aria-selected={several ? rowSelection.has(row.id) : isOpen && row === current}
                aria-posinset={index + 1}
                aria-setsize={-1}
                data-pointed-at={row.id === pointedAt || undefined}
                onClick={(event) => clicked(event, row)}
                onDblClick={() => several || row !== current || onOpenLink(row)}
                onContextMenu={(event) => {
                  event.preventDefault();
                  onMenu(row, menuAnchor(event));
                }}
              >
                <MessageRow
                  {...{ row, filter, now }}
                  day={time}
                  icon={icons.get(row.connector ?? "")}
                />
              </div>
            </Fragment>
          );
        })}
      </div>
    </div>
  );
}
