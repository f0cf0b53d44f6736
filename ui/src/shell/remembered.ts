// How the user left the window, kept from one opening to the next.

import { useLayoutEffect, useState } from "preact/hooks";
import { readView, writeView } from "../api/bridge";
import { coalesce } from "../api/coalesce";

const DEFAULTS = {
  /** The address of the list that was last read. Empty if Today was seen since. */
  page: "",
  /** The message that was open in that list, or 0, and how many rows it takes to reach it. */
  message: 0,
  depth: 0,
  unreadOnly: false,
  zoom: 1,
  /** The paths of groups. They start folded in the sidebar, and unfolded in Settings. */
  unfoldedInSidebar: [] as string[],
  foldedInSettings: [] as string[],
  listsByPlugin: false,
};

type Remembered = typeof DEFAULTS;

let state = DEFAULTS;
const listeners = new Set<() => void>();

/** A value of the wrong kind takes its default, so a damaged file cannot break the window. */
export function withDefaults(saved: unknown): Remembered {
  const found = new Map(Object.entries(saved ?? {}));
  const entries = Object.entries(DEFAULTS).map(([key, usual]) => {
    const value = found.get(key);
    const fits = Array.isArray(usual) ? Array.isArray(value) : typeof value === typeof usual;
    return [key, fits ? value : usual];
  });
  return Object.fromEntries(entries);
}

export async function loadRemembered(): Promise<void> {
  state = withDefaults(await readView());
}

export function remembered(): Remembered {
  return state;
}

const save = coalesce(() => writeView(state));

export function remember(change: Partial<Remembered>): void {
  const next = { ...state, ...change };
  if (JSON.stringify(next) === JSON.stringify(state)) return;
  state = next;
  for (const listener of listeners) listener();
  save();
}

export function useRemembered<K extends keyof Remembered>(key: K) {
  const [value, setValue] = useState(state[key]);
  useLayoutEffect(() => {
    const changed = () => setValue(state[key]);
    listeners.add(changed);
    return () => void listeners.delete(changed);
  }, [key]);
  return [value, (next: Remembered[K]) => remember({ [key]: next })] as const;
}
