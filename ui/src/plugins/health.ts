// How the state of a connector, or of several, is put into a shape, a word and a colour.

import type { ConnectorStatus, State } from "../api/types";
import type { Look } from "../controls/Badge";

const PAUSED: Look = { shape: "paused", word: "Paused", tone: "idle" };

const LOOKS: Record<State, Look> = {
  connecting: { shape: "spinner", word: "Connecting", tone: "busy" },
  syncing: { shape: "spinner", word: "Syncing", tone: "busy" },
  connected: { shape: "done", word: "Connected", tone: "good" },
  error: { shape: "alert", word: "Error", tone: "bad" },
  waiting: { shape: "clock", word: "Waiting", tone: "warn" },
  disconnected: { shape: "stopped", word: "Disconnected", tone: "idle" },
};

export function isBusy({ state }: ConnectorStatus): boolean {
  return state === "syncing" || state === "connecting";
}

/** A retry is still a failure until it has worked. */
export function isFailing(status: ConnectorStatus): boolean {
  return !status.paused && (status.state === "error" || (isBusy(status) && status.failures > 0));
}

export function lookOf(status: ConnectorStatus, allPaused: boolean): Look {
  if (isBusy(status) && status.failures > 0) {
    return { shape: "spinner", word: "Retrying", tone: "bad" };
  }
  if (status.remark?.isBad) return { shape: "info", word: "Needs a look", tone: "warn" };
  const stopped = status.paused || (allPaused && status.state === "disconnected");
  return stopped && !isBusy(status) ? PAUSED : LOOKS[status.state];
}

/** The worst news among them. A routine sync is no news, so that the summary does not flicker. */
export function overall(connectors: ConnectorStatus[], allPaused: boolean): Look {
  const active = connectors.filter((status) => !status.paused);
  if (allPaused || active.length === 0) return PAUSED;
  const troubles: [Look, string, (status: ConnectorStatus) => unknown][] = [
    [LOOKS.error, "failing", isFailing],
    [LOOKS.waiting, "waiting", (status) => status.state === "waiting"],
    [LOOKS.disconnected, "disconnected", (status) => status.state === "disconnected"],
    [
      { ...LOOKS.waiting, shape: "info" },
      "to look at",
      (one) => one.warning || one.unreliable || one.remark?.isBad,
    ],
    [LOOKS.connecting, "connecting", (status) => !status.lastSuccess],
  ];
  for (const [look, word, applies] of troubles) {
    const affected = active.filter(applies).length;
    if (affected) return { ...look, word: `${affected} ${word}` };
  }
  const paused = connectors.length - active.length;
  const word = paused ? `${active.length} working, ${paused} paused` : "All working";
  return { ...LOOKS.connected, word };
}
