// How the engine's attention value looks, and what Today says when nothing needs the user.

import type { Attention, Glance, Meeting, Today } from "../api/types";
import type { Look } from "../controls/Badge";
import { count } from "../controls/count";
import { ago, duration } from "../time/format";

const MINUTE = 60_000;

const LOOKS: Record<Attention, Omit<Look, "word">> = {
  incident: { shape: "incident", tone: "bad" },
  failing: { shape: "alert", tone: "warn" },
  waiting: { shape: "clock", tone: "warn" },
  running: { shape: "running", tone: "busy" },
  unread: { shape: "inbox", tone: "busy" },
  idle: { shape: "done", tone: "good" },
};

/** Each part of the summary gets a line. */
export function lookOfGlance({ attention, text }: Glance): Look {
  return { ...LOOKS[attention], word: text.replaceAll(" · ", "\n") };
}

/** Nothing is wrong that the user has not acknowledged, and nothing important is unread. */
export function isCalm({ incidents, problems, important, paused }: Today): boolean {
  const areAcknowledged = [...incidents, ...problems].every((one) => one.acknowledged);
  return areAcknowledged && important.length === 0 && !paused;
}

export function lastLook(today: Today, now: number): string {
  const { lastLooked, healthy, connectors, pausedConnectors } = today;
  if (!lastLooked) return "Perch has not looked yet.";
  const all = count(connectors, "connector");
  const working = healthy === connectors ? all : `${healthy.toLocaleString()} of ${all}`;
  const paused = pausedConnectors > 0 ? `, ${pausedConnectors.toLocaleString()} paused` : "";
  const looked = `Last looked ${ago(lastLooked, now).toLowerCase()}`;
  // A connector that reports an incident is not counted, although it works.
  if (healthy === 0 && today.incidents.length > 0) return looked + paused;
  return `${looked} · ${working} working${paused}`;
}

/** "Now" or "In 12 min", and whether it is time to join. Nothing for a whole day. */
export function timing({ start, allDay }: Meeting, now: number) {
  const minutes = Math.floor((Date.parse(start) - now) / MINUTE);
  if (allDay) return undefined;
  const word = Date.parse(start) <= now ? "Now" : `In ${duration(Math.max(minutes, 1) * MINUTE)}`;
  return { word, isDue: minutes < 15 };
}
