// Keeps the list where the user left it, through arrivals and when they come back to it.

import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { firstInView, keepInPlace, revealing, type Slot } from "./layout";
import type { Place } from "./places";

/** Returns the index of the first row in view. `current` is the id of the row at the cursor. */
export function useScrolling(
  box: RefObject<HTMLElement | null>,
  slots: Slot[],
  place: Place,
  current?: number,
) {
  const [, setFirst] = useState(0);
  const before = useRef({ slots, current: place.scrollTop === undefined ? undefined : current });
  const wasHidden = useRef(false);

  function scrollTo(top: number) {
    place.scrollTop = top;
    if (box.current && box.current.scrollTop !== top) box.current.scrollTop = top;
    setFirst(firstInView(slots, top));
  }

  useLayoutEffect(() => {
    const was = before.current;
    before.current = { slots, current };
    // A small window hides the list while a message is open.
    const height = box.current?.clientHeight || innerHeight / 2;
    const slotOf = (all: Slot[]) => all.find(({ id }) => id === current);
    const from = place.scrollTop ?? 0;
    const oldSlot = slotOf(was.slots);
    const wasInView = oldSlot && revealing(oldSlot, from, height) === from;
    // At the very top, arrivals are shown, but only as far as the cursor stays in view.
    const top = from > 0 ? keepInPlace(was.slots, slots, from) : 0;
    const slot = slotOf(slots);
    const follows = slot && (current !== was.current || wasInView);
    scrollTo(follows ? revealing(slot, top, height) : Math.max(0, top));
  }, [slots, current]);

  // Hiding the list resets its scroll position.
  useLayoutEffect(() => {
    const list = box.current;
    if (list?.clientHeight && list.scrollTop === 0 && wasHidden.current)
      scrollTo(place.scrollTop ?? 0);
    wasHidden.current = !list?.clientHeight;
  });

  return {
    first: firstInView(slots, place.scrollTop ?? 0),
    onScroll() {
      if (box.current?.clientHeight) scrollTo(box.current.scrollTop);
    },
  };
}
