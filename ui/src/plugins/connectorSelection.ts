// Which connectors are ticked for a change to several at once.

import { useRef, useState } from "preact/hooks";
import type { ConnectorStatus } from "../api/types";
import { useKeys } from "../shell/keys";

/** Only those in `shown` count, so a change never reaches a connector that a search hides. */
export function useConnectorSelection(shown: ConnectorStatus[]) {
  const [names, setNames] = useState<ReadonlySet<string>>(new Set());
  const anchor = useRef<string | undefined>(undefined);
  const selected = shown.filter(({ name }) => names.has(name));

  function set(connectors: ConnectorStatus[], on: boolean) {
    const next = new Set(selected.map(({ name }) => name));
    for (const { name } of connectors) {
      if (on) next.add(name);
      else next.delete(name);
    }
    setNames(next);
  }
  const clear = () => setNames(new Set());
  useKeys({ "mod+a": () => set(shown, true), escape: selected.length ? clear : undefined });

  return {
    shown,
    selected,
    set,
    clear,
    has: ({ name }: ConnectorStatus) => names.has(name),
    /** With `range`, also those in it between this one and the last that was toggled. */
    toggle(status: ConnectorStatus, range: ConnectorStatus[] = []) {
      const ends = [anchor.current, status.name].map((end) =>
        range.findIndex(({ name }) => name === end),
      );
      const between = ends.includes(-1)
        ? []
        : range.slice(Math.min(...ends), Math.max(...ends) + 1);
      anchor.current = status.name;
      set([status, ...between], !names.has(status.name));
    },
  };
}

export type ConnectorSelection = ReturnType<typeof useConnectorSelection>;
