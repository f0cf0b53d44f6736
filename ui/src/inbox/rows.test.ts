import { expect, test } from "vitest";
import type { MessageSummary } from "../api/types";
import { between, stepFrom, successor, withOpened } from "./rows";

function row(id: number): MessageSummary {
  const words = {
    connector: "news",
    channel: "feed",
    title: "",
    snippet: "",
    sender: null,
    url: null,
  };
  const marks = {
    read: false,
    starred: false,
    archived: false,
    snoozedUntil: null,
    classification: null,
  };
  const thread = { threadSize: 1, threadUnread: 1, threadStarred: false };
  return {
    id,
    timestamp: "2026-01-01T00:00:00Z",
    listedAt: "2026-01-01T00:00:00Z",
    hasAttachments: false,
    priority: "normal",
    ...words,
    ...marks,
    ...thread,
  };
}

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
  const at = (id: number) => ({ id, index: 0 });
  expect(stepFrom(rows, undefined, -1)?.id).toBe(3);
  expect(stepFrom(rows, at(3), 1)?.id).toBe(2);
  expect(stepFrom(rows, at(3), -1)?.id).toBe(3);
  expect(stepFrom(rows, at(2), Infinity)?.id).toBe(1);
  expect(stepFrom([], at(2), 1)).toBeUndefined();
});

test("the keys go on from the gap that a row left, and not from the top", () => {
  const rows = [row(5), row(4), row(2), row(1)];
  expect([1, -1].map((by) => stepFrom(rows, { id: 3, index: 2 }, by)?.id)).toEqual([2, 4]);
});

test("when a row leaves, the next one opens, or at the end the one before", () => {
  const rows = [row(3), row(2), row(1)];
  expect([3, 1].map((id) => successor(rows, id)?.id)).toEqual([2, 2]);
  expect(successor([row(1)], 1)).toBeUndefined();
});

test("a range of rows can be selected upwards, and without a start is one row", () => {
  const rows = [row(4), row(3), row(2), row(1)];
  expect(between(rows, 1, 3).map(({ id }) => id)).toEqual([3, 2, 1]);
  expect(between(rows, undefined, 3).map(({ id }) => id)).toEqual([3]);
});
