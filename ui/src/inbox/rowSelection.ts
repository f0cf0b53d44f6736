// Which rows are selected for an action on several at once.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { MessageFilter, MessageSummary, Selection } from "../api/types";
import { useApp } from "../shell/state";
import { between } from "./rows";

export interface Chosen {
  /** Every row up to `upTo`, including those that have not been read from the engine yet. */
  all: boolean;
  upTo: number;
  /** The rows that the user has ticked or unticked one by one. */
  ticks: ReadonlyMap<number, boolean>;
}

const NONE: Chosen = { all: false, upTo: 0, ticks: new Map() };

export function isChosen({ all, upTo, ticks }: Chosen, id: number): boolean {
  return ticks.get(id) ?? (all && id <= upTo);
}

/** These rows of the list, which may include opened ones that are no longer unread. */
export function rowsSelection(filter: MessageFilter, ids: number[], newest: number): Selection {
  const upTo = ids.reduce((most, id) => Math.max(most, id), newest);
  return { rows: { filter: { ...filter, unread: undefined }, ids, except: [], upTo } };
}

/** `lingering` are the rows that are shown although `filter` no longer lists them. */
export function selectionsOf(
  chosen: Chosen,
  filter: MessageFilter,
  shown: number[],
  lingering: number[],
): Selection[] {
  const { all, upTo, ticks } = chosen;
  const ticked = shown.filter((id) => isChosen(chosen, id));
  if (!all) return [rowsSelection(filter, ticked, upTo)];
  const except = [...ticks].flatMap(([id, isTicked]) => (isTicked ? [] : id));
  const others = ticked.filter((id) => id > upTo || lingering.includes(id));
  const listed = { rows: { filter, ids: null, except, upTo } };
  return others.length ? [listed, rowsSelection(filter, others, upTo)] : [listed];
}

/** A new `listKey` clears the selection. */
export function useRowSelection(rows: MessageSummary[], listKey: string) {
  const { newestMessage } = useApp().overview;
  const [chosen, setChosen] = useState(NONE);
  const anchor = useRef<number | undefined>(undefined);
  const has = (id: number) => isChosen(chosen, id);
  const selected = rows.filter(({ id }) => has(id));

  function clear() {
    anchor.current = undefined;
    setChosen(NONE);
  }
  useLayoutEffect(clear, [listKey]);
  // With no tick left to see, rows that are out of sight must not stay selected.
  useLayoutEffect(() => {
    if (selected.length === 0) setChosen(NONE);
  }, [selected.length]);

  function tick(ids: number[], on: boolean) {
    setChosen((old) => ({
      all: old.all,
      upTo: old.all ? old.upTo : newestMessage,
      ticks: new Map([...old.ticks, ...ids.map((id) => [id, on] as const)]),
    }));
  }

  const unticked = rows.length - selected.length;
  const allBut = unticked ? `All but ${unticked.toLocaleString()}` : "All";
  return {
    chosen,
    rows: selected,
    isAll: chosen.all && unticked === 0,
    text: `${chosen.all ? allBut : selected.length.toLocaleString()} selected`,
    has,
    clear,
    all() {
      const upTo = rows.reduce((most, { id }) => Math.max(most, id), newestMessage);
      setChosen({ ...NONE, all: true, upTo });
    },
    toggle(id: number) {
      anchor.current = id;
      tick([id], !has(id));
    },
    /** Adds the rows from the last one that was toggled, or else from `open`, to this one. */
    extend(id: number, open?: number) {
      const span = between(rows, anchor.current ?? open, id).map((row) => row.id);
      anchor.current = id;
      tick(span, true);
    },
  };
}

export type RowSelection = ReturnType<typeof useRowSelection>;
