// A connector's log, newest first, folded away until it is wanted.

import { useState } from "preact/hooks";
import type { LogLine } from "../api/types";
import { Summary } from "../controls/Notice";
import { exactTime, fullTime, isSameDay } from "../time/format";

export function Log({ lines }: { lines: LogLine[] }) {
  const [open, setOpen] = useState(false);
  return (
    <details class="card log" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <Summary>Log</Summary>
      {open && <Lines lines={lines} />}
    </details>
  );
}

function Lines({ lines }: { lines: LogLine[] }) {
  const now = Date.now();
  if (lines.length === 0) return <p class="hint">Nothing has been logged yet.</p>;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <ol class="selectable" tabIndex={0} aria-label="Log">
      {[...lines].reverse().map(({ at, level, text }, place) => (
        <li key={lines.length - place} class={level}>
          <time dateTime={at}>{isSameDay(at, now) ? exactTime(at) : fullTime(at)}</time>
          <span>{text}</span>
        </li>
      ))}
    </ol>
  );
}
