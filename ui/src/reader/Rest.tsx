// Stands for the parts of a long message that are not shown yet.

import { useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "../controls/Button";

interface Props {
  /** How many parts are shown. */
  shown: number;
  onShow: (parts: number) => void;
}

/** Asks for one more part whenever it comes near the visible area. */
export function Rest({ shown, onShow }: Props) {
  const place = useRef<HTMLParagraphElement>(null);
  useLayoutEffect(() => {
    if (!place.current) return;
    const observer = new IntersectionObserver(
      (entries) => entries.some((entry) => entry.isIntersecting) && onShow(shown + 1),
      { root: place.current.closest(".reader-scroll"), rootMargin: "2000px" },
    );
    observer.observe(place.current);
    return () => observer.disconnect();
  }, [shown]);
  return (
    <p ref={place} class="body-notice">
      <Button kind="link" onClick={() => onShow(Infinity)}>
        Show the rest
      </Button>
    </p>
  );
}
