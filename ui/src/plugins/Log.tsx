// A connector's log, newest first, folded away until it is wanted.

import type { LogLine } from "../api/types";
import { Summary } from "../controls/Notice";
import { exactTime, fullTime, isSameDay } from "../time/format";

export function Log({ lines }: { lines: LogLine[] }) {
  const now = Date.now();
  return (
    <details class="card log">
      <Summary>Log</Summary>
      {lines.length === 0 ? (
        <p class="hint">Nothing has been logged yet.</p>
      ) : (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        <ol class="selectable" tabIndex={0} aria-label="Log">
          {[...lines].reverse().map(({ at, level, text }, place) => (
            <li key={lines.length - place} class={level}>
              <time dateTime={at}>{isSameDay(at, now) ? exactTime(at) : fullTime(at)}</time>
              <span>{text}</span>
            </li>
          ))}
        </ol>
      )}
    </details>
  );
}
