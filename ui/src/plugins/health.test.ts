import { expect, test } from "vitest";
import type { ConnectorStatus } from "../api/types";
import { byCondition, lookOf, overall, searchText } from "./health";

function status(rest: Partial<ConnectorStatus> = {}): ConnectorStatus {
  return {
    name: "work",
    plugin: "github",
    state: "connected",
    message: "",
    failures: 0,
    lastSuccess: "2026-01-01T00:00:00Z",
    nextPoll: null,
    unread: 0,
    paused: false,
    failure: null,
    warning: null,
    remark: null,
    unreliable: false,
    acknowledged: false,
    noise: "notify",
    group: null,
    own: { noise: null, quiet: null, classification: null },
    address: null,
    unchecked: false,
    incidents: 0,
    condition: "working",
    ...rest,
  };
}
const summary = (...connectors: ConnectorStatus[]) => overall(connectors, false).word;

test("one failure outweighs any number of healthy or waiting connectors", () => {
  const failing = status({ state: "error", failures: 1, condition: "failing" });
  const waiting = status({ state: "waiting", condition: "waiting" });
  expect(summary(status(), waiting, failing)).toBe("1 failing");
});

test("a retry still shows as a failure, and a routine sync as working", () => {
  const retry = status({ state: "syncing", failures: 2, condition: "failing" });
  expect(lookOf(retry, false)).toMatchObject({ word: "Retrying", tone: "bad" });
  expect(summary(retry)).toBe("1 failing");
  expect(summary(status({ state: "syncing" }))).toBe("All working");
});

test("a connector that has never synced is not called working", () => {
  const first = status({ state: "syncing", lastSuccess: null, condition: "connecting" });
  expect(summary(first)).toBe("1 connecting");
});

test("a paused connector is neither failing nor working", () => {
  const paused = status({ state: "disconnected", failures: 5, paused: true, condition: "paused" });
  expect(summary(status(), paused)).toBe("1 working, 1 paused");
  expect(summary(paused)).toBe("Paused");
});

test("a warning keeps the summary from saying that all is well", () => {
  const warning = { message: "Expires", field: null };
  expect(summary(status({ warning, condition: "needsAttention" }))).toBe("1 to look at");
});

test("a connector that has not contacted its service is not called connected", () => {
  expect(lookOf(status({ unchecked: true }), false)).toMatchObject({
    word: "Not checked",
    tone: "idle",
  });
});

test("a site that is down comes before any number of feeds, working or not", () => {
  const down = status({ name: "shop", incidents: 1, condition: "incident" });
  const dead = status({ state: "error", condition: "failing" });
  expect([status(), dead, down].sort(byCondition)).toEqual([down, dead, status()]);
  expect(lookOf(down, false)).toMatchObject({ word: "Incident", tone: "bad" });
});

test("a connector is found by its address, its group and the word for its condition", () => {
  const broken = status({
    condition: "failing",
    address: "https://example.org/feed",
    group: "Home",
  });
  for (const word of ["failing", "example.org", "Home"])
    expect(searchText(broken, false)).toContain(word);
  expect(searchText(status(), false)).not.toContain("failing");
});
