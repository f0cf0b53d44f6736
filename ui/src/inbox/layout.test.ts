import { expect, test } from "vitest";
import { HEADING_HEIGHT, keepInPlace, layOut, ROW_HEIGHT, revealing } from "./layout";

const slots = (...rows: [id: number, day: number][]) =>
  layOut(
    rows.map(([id, day]) => ({ id, day })),
    ({ day }) => new Date(2026, 5, day, 12).toISOString(),
  );

test("each day has one heading, above its first row", () => {
  const laid = slots([3, 2], [2, 2], [1, 1]);
  expect(laid.map(({ startsDay }) => startsDay)).toEqual([true, false, true]);
  expect(laid[2]?.top).toBe(2 * HEADING_HEIGHT + 2 * ROW_HEIGHT);
});

test("an arrival on a new day moves the view by its row and its heading", () => {
  const before = slots([3, 1], [2, 1], [1, 1]);
  const after = slots([4, 2], [3, 1], [2, 1], [1, 1]);
  expect(keepInPlace(before, after, 100)).toBe(100 + ROW_HEIGHT + HEADING_HEIGHT);
});

test("when the top row in view leaves, the one below it stays where it was", () => {
  const before = slots([4, 1], [3, 1], [2, 1], [1, 1]);
  const after = slots([6, 1], [5, 1], [4, 1], [2, 1], [1, 1]);
  expect(keepInPlace(before, after, 100)).toBe(100 + ROW_HEIGHT);
});

test("a row is not revealed under the pinned heading", () => {
  const laid = slots([2, 1], [1, 1]);
  expect(laid.map((slot) => revealing(slot, 500, 300))).toEqual([0, ROW_HEIGHT]);
});
