// The recent checks as a strip, newest on the right. Height tells them apart as well as colour.

import type { Poll } from "../api/types";
import { count } from "../controls/count";
import { exactTime } from "../time/format";

const SLOTS = 60;

export function PollChart({ polls }: { polls: Poll[] }) {
  const recent = polls.slice(-SLOTS);
  const failed = recent.filter((poll) => poll.outcome === "failed").length;
  const summary = `${count(recent.length, "recent check")}, ${failed || "none"} failed`;
  return (
    <figure class="polls">
      <figcaption class="hint">{recent.length ? summary : "No checks yet"}</figcaption>
      <div class="strip" aria-hidden="true">
        {Array.from({ length: SLOTS }, (_, slot) => {
          const poll = recent[slot - SLOTS + recent.length];
          const look = poll?.outcome === "ok" && poll.items ? "news" : poll?.outcome;
          return <span key={slot} class={look} title={poll && describe(poll)} />;
        })}
      </div>
    </figure>
  );
}

function describe({ at, outcome, items, millis }: Poll): string {
  const found = items ? count(items, "new item") : "Nothing new";
  const what = { ok: found, failed: "Failed", waited: "Had to wait" }[outcome];
  return `${exactTime(at)} · ${what} · ${millis.toLocaleString()} ms`;
}
