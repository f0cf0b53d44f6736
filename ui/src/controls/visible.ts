// Long lists draw only the rows that can be seen, so their length costs nothing.

import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

const SPARE_ROWS = 6;

export function visibleRange(scrollTop: number, height: number, rowHeight: number) {
  const first = Math.max(0, Math.floor(scrollTop / rowHeight) - SPARE_ROWS);
  return { first, end: Math.max(0, Math.ceil((scrollTop + height) / rowHeight) + SPARE_ROWS) };
}

/** Which rows of `list` to draw, whatever it is that scrolls it, and the style that places them. */
export function useVisible(list: RefObject<HTMLElement | null>, rows: number, rowHeight: number) {
  const [passed, setPassed] = useState(0);
  function measure() {
    setPassed(Math.floor(-(list.current?.getBoundingClientRect().top ?? 0) / rowHeight));
  }
  // After every draw too, since what stands above the list may have grown or shrunk.
  useLayoutEffect(measure);
  useLayoutEffect(() => {
    addEventListener("scroll", measure, true);
    return () => removeEventListener("scroll", measure, true);
  }, []);

  // The screen's height saves measuring on every resize. Only a zoomed-out window is taller.
  const range = visibleRange(passed * rowHeight, Math.max(screen.height, innerHeight), rowHeight);
  const first = Math.min(range.first, rows);
  const style = { height: `${rows * rowHeight}px`, paddingTop: `${first * rowHeight}px` };
  return { first, end: range.end, style };
}

/** Scrolls as little as will show the row at `place`. */
export function reveal(scroller: HTMLElement | null, place: number, rowHeight: number): void {
  if (!scroller || place < 0) return;
  const top = place * rowHeight;
  const least = top + rowHeight - scroller.clientHeight;
  scroller.scrollTop = Math.min(top, Math.max(scroller.scrollTop, least));
}
