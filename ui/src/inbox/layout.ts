// Where each row of the list stands, with a heading above the first row of each day.

export const ROW_HEIGHT = 76;
export const HEADING_HEIGHT = 26;

export interface Slot {
  id: number;
  top: number;
  /** The time that the list is ordered by. */
  time: string;
  startsDay: boolean;
}

export function layOut<T extends { id: number }>(rows: T[], timeOf: (row: T) => string): Slot[] {
  let bottom = 0;
  let lastDay: string | undefined;
  return rows.map((row) => {
    const time = timeOf(row);
    const day = new Date(time).toDateString();
    const startsDay = day !== lastDay;
    const top = bottom + (startsDay ? HEADING_HEIGHT : 0);
    lastDay = day;
    bottom = top + ROW_HEIGHT;
    return { id: row.id, top, time, startsDay };
  });
}

/** The first row that shows below the pinned heading. */
export function firstInView(slots: Slot[], scrollTop: number): number {
  const index = slots.findIndex(({ top }) => top + ROW_HEIGHT > scrollTop + HEADING_HEIGHT);
  return index < 0 ? Math.max(0, slots.length - 1) : index;
}

/** The scroll position that leaves the rows in view where they were on the screen. */
export function keepInPlace(before: Slot[], after: Slot[], scrollTop: number): number {
  const tops = new Map(after.map(({ id, top }) => [id, top]));
  const anchor = before.slice(firstInView(before, scrollTop)).find(({ id }) => tops.has(id));
  return anchor ? scrollTop + (tops.get(anchor.id) ?? 0) - anchor.top : scrollTop;
}

/** The nearest scroll position that shows the whole row. */
export function revealing({ top }: Slot, scrollTop: number, height: number): number {
  return Math.min(top - HEADING_HEIGHT, Math.max(scrollTop, top + ROW_HEIGHT - height));
}
