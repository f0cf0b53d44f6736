import { useEffect, useState } from "preact/hooks";

/** The present time. Draws the component again every `seconds`, while the window can be seen. */
export function useNow(seconds: number): number {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => document.hidden || setTick(Date.now()), seconds * 1000);
    return () => clearInterval(timer);
  }, [seconds]);
  return Date.now();
}
