// Space pages through the open message, and Shift with it goes back, wherever the focus is.

import type { RefObject } from "preact";
import { useLayoutEffect } from "preact/hooks";

const TAKES_SPACE = "button, summary, input, select, textarea, dialog";
/** A few lines stay in view, to read on from. */
const OVERLAP = 60;

export function useSpaceScrolls(scroller: RefObject<HTMLElement | null>): void {
  useLayoutEffect(() => {
    function pressed(event: KeyboardEvent) {
      const { key, target, defaultPrevented, shiftKey } = event;
      if (key !== " " || defaultPrevented || !scroller.current) return;
      if (target instanceof Element && target.closest(TAKES_SPACE)) return;
      event.preventDefault();
      const page = scroller.current.clientHeight - OVERLAP;
      scroller.current.scrollBy(0, shiftKey ? -page : page);
    }
    addEventListener("keydown", pressed);
    return () => removeEventListener("keydown", pressed);
  }, []);
}
