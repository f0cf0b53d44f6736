import { expect, test } from "vitest";
import type { Group } from "../api/types";
import { groupTitle, treeRows } from "./tree";

const unset = { noise: null, quiet: null, classification: null };
const group = (path: string, name: string, parent: string | null): Group => ({
  path,
  name,
  parent,
  connectors: 1,
  unread: 0,
  own: unset,
  handling: unset,
});
const groups = [
  group("Home", "Home", null),
  group("Work", "Work", null),
  group("Work/CI\\/CD", "CI/CD", "Work"),
];
const connectors = [
  { name: "builds", group: "Work/CI\\/CD" },
  { name: "loose", group: null },
  { name: "mail", group: "Work" },
];
const outline = (isFolded: (path: string) => boolean, root?: string) =>
  treeRows(groups, connectors, isFolded, root).map(
    (row) =>
      " ".repeat(row.depth) +
      (row.group ? `${row.group.name} (${row.members.length})` : row.connector.name),
  );

test("groups come before connectors, and one with nothing to show is left out", () => {
  expect(outline(() => false)).toEqual(["Work (2)", " CI/CD (1)", "  builds", " mail", "loose"]);
});

test("a folded group hides its rows and keeps its members", () => {
  expect(outline((path) => path === "Work")).toEqual(["Work (2)", "loose"]);
});

test("a tree can start inside a group", () => {
  expect(outline(() => false, "Work")).toEqual(["CI/CD (1)", " builds", "mail"]);
});

test("a title is made of names, and not of the path's escapes", () => {
  expect(groupTitle(groups, "Work/CI\\/CD")).toBe("Work › CI/CD");
});
