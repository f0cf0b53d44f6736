// Keyboard shortcuts, written as "j", "shift+a" or "mod+f". `mod` is Command on a Mac, else Ctrl.

import { useLayoutEffect, useRef } from "preact/hooks";

export const MOD = navigator.userAgent.includes("Mac") ? "⌘" : "Ctrl";

const TYPING = "textarea, select, input:not([type=checkbox], [type=radio])";

export function useKeys(actions: Record<string, (() => void) | undefined>): void {
  const latest = useRef(actions);
  latest.current = actions;
  useLayoutEffect(() => {
    function pressed(event: KeyboardEvent) {
      if (event.defaultPrevented || event.altKey || event.isComposing) return;
      if (document.querySelector("dialog[open]")) return;
      const mod = MOD === "⌘" ? event.metaKey : event.ctrlKey;
      const key = event.key.toLowerCase();
      // Many layouts need Shift for a digit or a slash, so it only counts with a letter.
      const shift = event.shiftKey && /^[a-z]$/.test(key);
      const typing = event.target instanceof Element && event.target.matches(TYPING);
      if (typing && (!mod || key === "z" || key === "a")) return;
      const action = latest.current[`${mod ? "mod+" : ""}${shift ? "shift+" : ""}${key}`];
      if (!action) return;
      event.preventDefault();
      action();
    }
    addEventListener("keydown", pressed);
    return () => removeEventListener("keydown", pressed);
  }, []);
}
