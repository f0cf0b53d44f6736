// How the state of a connector, or of several, is put into a shape, a word and a colour.

import type { ConnectorCondition, ConnectorStatus, State } from "../api/types";
import type { Look } from "../controls/Badge";
import { count } from "../controls/count";
import { exactTime } from "../time/format";

const PAUSED: Look = { shape: "paused", word: "Paused", tone: "idle" };

export const UNCHECKED: Look = { shape: "info", word: "Not checked", tone: "idle" };

const INCIDENT: Look = { shape: "incident", word: "Incident", tone: "bad" };

const LOOKS: Record<State, Look> = {
  connecting: { shape: "spinner", word: "Connecting", tone: "busy" },
  syncing: { shape: "spinner", word: "Syncing", tone: "busy" },
  connected: { shape: "done", word: "Connected", tone: "good" },
  error: { shape: "alert", word: "Error", tone: "bad" },
  waiting: { shape: "clock", word: "Waiting", tone: "warn" },
  disconnected: { shape: "stopped", word: "Disconnected", tone: "idle" },
};

const WORST_FIRST: [ConnectorCondition, Look, string][] = [
  ["incident", INCIDENT, "with an incident"],
  ["failing", LOOKS.error, "failing"],
  ["waiting", LOOKS.waiting, "waiting"],
  ["disconnected", LOOKS.disconnected, "disconnected"],
  ["needsAttention", { ...LOOKS.waiting, shape: "info" }, "to look at"],
  ["connecting", LOOKS.connecting, "connecting"],
];

export function isBusy({ state }: ConnectorStatus): boolean {
  return state === "syncing" || state === "connecting";
}

export function isFailing(status: ConnectorStatus): boolean {
  return status.condition === "failing";
}

/** Sorts the worst first. */
export function byCondition(a: ConnectorStatus, b: ConnectorStatus): number {
  const rank = ({ condition }: ConnectorStatus) =>
    ["needsAttention", "failing", "incident"].indexOf(condition);
  return rank(b) - rank(a);
}

export function lookOf(status: ConnectorStatus, allPaused: boolean): Look {
  if (isBusy(status) && isFailing(status)) {
    return { shape: "spinner", word: "Retrying", tone: "bad" };
  }
  if (status.condition === "incident") return INCIDENT;
  if (status.remark?.isBad) return { shape: "info", word: "Needs a look", tone: "warn" };
  const stopped = status.paused || (allPaused && status.state === "disconnected");
  if (stopped && !isBusy(status)) return PAUSED;
  return status.unchecked ? UNCHECKED : LOOKS[status.state];
}

/** The status for people. Its own words are fixed, since programs read them. */
export function statusLine({ state, message, lastSuccess, paused }: ConnectorStatus): string {
  const synced = /^Synced (\d+) items at /.exec(message);
  if (synced && lastSuccess) {
    return `Synced ${count(Number(synced[1]), "item")} at ${exactTime(lastSuccess)}`;
  }
  if (state === "disconnected" && lastSuccess) return paused ? "Paused" : "Stopped";
  return message;
}

/** All that a search can find a connector by. */
export function searchText(status: ConnectorStatus, allPaused: boolean): string {
  const { name, plugin, address, group, condition, noise, unreliable } = status;
  const conditionWord = WORST_FIRST.find(([one]) => one === condition)?.[2];
  const marks = [noise === "mute" && "muted", unreliable && "unreliable"];
  const state = lookOf(status, allPaused).word;
  return [name, plugin, address, group, state, conditionWord, ...marks].filter(Boolean).join(" ");
}

function worstOf(connectors: ConnectorStatus[]) {
  return WORST_FIRST.find(([worst]) =>
    connectors.some(({ condition, paused }) => !paused && condition === worst),
  );
}

/** The search that finds those in the worst condition. Absent if all is well. */
export function worstWord(connectors: ConnectorStatus[], allPaused: boolean): string | undefined {
  return allPaused ? undefined : worstOf(connectors)?.[2];
}

/** The worst condition among them, and how many are in it. The engine works out each condition. */
export function overall(connectors: ConnectorStatus[], allPaused: boolean): Look {
  const active = connectors.filter((status) => !status.paused);
  if (allPaused || active.length === 0) return PAUSED;
  const worst = worstOf(active);
  if (worst) {
    const [condition, look, word] = worst;
    const affected = active.filter((status) => status.condition === condition).length;
    return { ...look, word: `${affected} ${word}` };
  }
  const paused = connectors.length - active.length;
  const word = paused ? `${active.length} working, ${paused} paused` : "All working";
  return { ...LOOKS.connected, word };
}
