import { expect, test } from "vitest";
import type { MessageSummary } from "../api/types";
import { step, visibleRange, withOpened } from "./rows";

function row(id: number): MessageSummary {
  const words = { connector: "news", channel: "feed", title: "", snippet: "" };
  return { id, ...words, sender: null, url: null, timestamp: "2026-01-01T00:00:00Z", read: false };
}

test("deep in a long list, only the rows in view and a few more are drawn", () => {
  expect(visibleRange(70_000, 700, 70)).toEqual({ first: 994, end: 1016 });
  expect(visibleRange(0, 700, 70).first).toBe(0);
});

test("an opened message keeps its place among the unread, once, and shows as read", () => {
  const rows = withOpened([row(3), row(1)], [row(2), row(1), row(2)]);
  expect(rows.map(({ id, read }) => [id, read])).toEqual([
    [3, false],
    [2, true],
    [1, false],
  ]);
});

test("the keys start at the top and stop at either end", () => {
  const rows = [row(3), row(2), row(1)];
  expect(step(rows, undefined, -1)?.id).toBe(3);
  expect(step(rows, 3, 1)?.id).toBe(2);
  expect(step(rows, 3, -1)?.id).toBe(3);
  expect(step(rows, 2, Infinity)?.id).toBe(1);
  expect(step([], 2, 1)).toBeUndefined();
});
