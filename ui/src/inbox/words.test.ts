import { expect, test } from "vitest";
import type { Marks } from "../api/types";
import { describeChange } from "./words";

const inInbox: Marks = {
  id: 1,
  read: true,
  starred: false,
  archived: false,
  snoozedUntil: null,
  classification: null,
};
const archived = { ...inInbox, archived: true };

test("marking as unread says which messages it also moved", () => {
  expect(describeChange("unread", [inInbox])).toBe("Marked 1 message as unread.");
  expect(describeChange("unread", [archived])).toContain("and moved it to the inbox");
  expect(describeChange("unread", [archived, inInbox])).toContain("moved 1 of them to");
});

test("archiving says that it cancelled a snooze", () => {
  const snoozed = { ...inInbox, snoozedUntil: "2030-01-01T08:00:00Z" };
  expect(describeChange("archive", [snoozed])).toBe("Archived 1 message, and cancelled 1 snooze.");
});
