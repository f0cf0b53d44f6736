import { expect, test } from "vitest";
import type { Position } from "../api/types";
import { pager } from "./pager";

function inbox(size: number) {
  const state = { rows: Array.from({ length: size }, (_, i) => size - i), shown: [0], reads: 0 };
  async function read(after?: Position) {
    state.reads += 1;
    const rest = state.rows.filter((row) => !after || row < after[0]);
    const last = rest.length > 10 ? rest[9] : undefined;
    return {
      items: rest.slice(0, 10).map((id) => ({ id })),
      next: last ? ([last, 0] as Position) : null,
    };
  }
  const list = pager(read, (items) => {
    state.shown = items.map(({ id }) => id);
  });
  return { state, list };
}

test("scrolling reads each page once, and no further than needed", async () => {
  const { state, list } = inbox(5000);
  for (const rows of [5, 8, 15, 25, 12]) await list.reach(rows);
  expect(state.shown).toEqual(state.rows.slice(0, 30));
  expect(state.reads).toBe(3);
});

test("a refresh keeps the depth that is in view", async () => {
  const { state, list } = inbox(50);
  await list.reach(25);
  state.rows.unshift(51);
  await list.refresh();
  expect(state.shown).toEqual(state.rows.slice(0, 30));
});

test("a refresh reaches the same rows, however far arrivals have pushed them down", async () => {
  const { state, list } = inbox(200);
  await list.reach(20);
  state.rows.unshift(...Array.from({ length: 50 }, (_, i) => 250 - i));
  await list.refresh();
  await list.refresh();
  expect(state.shown).toEqual(state.rows.slice(0, 70));
});

test("a change while a page is being read neither repeats nor skips a row", async () => {
  const { state, list } = inbox(25);
  list.reach(100);
  state.rows.unshift(26);
  await list.refresh();
  expect(state.shown).toEqual(state.rows);
});
