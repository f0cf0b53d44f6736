// The list of messages. Only the rows in view exist, so its length costs nothing.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { MessageSummary } from "../api/types";
import { shortTime } from "../time/format";
import { useNow } from "../time/now";
import { step, visibleRange } from "./rows";

const ROW_HEIGHT = 76;
const READ_AHEAD = 30;

interface Props {
  rows: MessageSummary[];
  selected?: number;
  onSelect: (row: MessageSummary) => void;
  onOpen: (row: MessageSummary) => void;
  /** Asks for at least this many rows. */
  onReach: (rows: number) => void;
}

export function MessageList({ rows, selected, onSelect, onOpen, onReach }: Props) {
  const now = useNow(60);
  const box = useRef<HTMLDivElement>(null);
  const [scrollTop, setScrollTop] = useState(0);
  // The list is never taller than the screen, which saves measuring it on every resize.
  const { first, end } = visibleRange(scrollTop, screen.height, ROW_HEIGHT);
  const place = rows.findIndex(({ id }) => id === selected);

  useLayoutEffect(() => onReach(end + READ_AHEAD), [end, onReach]);

  // New arrivals must not push away what is being read further down.
  const before = useRef(rows);
  useLayoutEffect(() => {
    const list = box.current;
    if (list?.scrollTop) {
      const was = Math.floor(list.scrollTop / ROW_HEIGHT);
      const is = rows.findIndex(({ id }) => id === before.current[was]?.id);
      if (is >= 0 && is !== was) list.scrollTop += (is - was) * ROW_HEIGHT;
    }
    before.current = rows;
  }, [rows]);

  // Only when the selection moves, or each new message would undo the user's scrolling.
  useLayoutEffect(() => {
    const list = box.current;
    if (!list || place < 0) return;
    const top = place * ROW_HEIGHT;
    list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + ROW_HEIGHT - list.clientHeight));
  }, [selected]);

  function pressed(event: KeyboardEvent) {
    const page = Math.floor((box.current?.clientHeight ?? 0) / ROW_HEIGHT);
    const moves = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page };
    const by = { ...moves, End: Infinity, Home: -Infinity, Enter: 0 }[event.key];
    const row = by === undefined ? undefined : step(rows, selected, by);
    if (!row) return;
    event.preventDefault();
    if (event.key === "Enter" && row.id === selected) onOpen(row);
    else onSelect(row);
  }

  return (
    <div
      ref={box}
      class="messages"
      role="listbox"
      aria-label="Messages"
      aria-activedescendant={place < 0 ? undefined : `message-${selected}`}
      tabIndex={0}
      onKeyDown={pressed}
      onScroll={(event) => setScrollTop(event.currentTarget.scrollTop)}
    >
      <div
        style={{ height: `${rows.length * ROW_HEIGHT}px`, paddingTop: `${first * ROW_HEIGHT}px` }}
      >
        {rows.slice(first, end).map((row, offset) => (
          // biome-ignore lint/a11y: the list holds the focus and takes the keys for its rows
          <div
            key={row.id}
            id={`message-${row.id}`}
            class={row.read ? "message" : "message unread"}
            style={{ height: `${ROW_HEIGHT}px` }}
            role="option"
            aria-selected={row.id === selected}
            aria-posinset={first + offset + 1}
            aria-setsize={-1}
            onClick={() => onSelect(row)}
            onDblClick={() => onOpen(row)}
          >
            {!row.read && <span class="spoken">Unread</span>}
            <div class="message-from hint">
              <span class="clip">{[row.connector, row.sender].filter(Boolean).join(" · ")}</span>
              <time dateTime={row.timestamp}>{shortTime(row.timestamp, now)}</time>
            </div>
            <div class="message-title clip" dir="auto">
              {row.title}
            </div>
            <div class="hint clip" dir="auto">
              {row.snippet}
            </div>
          </div>
        ))}
      </div>
    </div>
  );
}
