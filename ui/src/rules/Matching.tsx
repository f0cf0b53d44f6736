// What a rule would match: stored messages, or for other events the recent ones.

import type { Live } from "../api/live";
import type { EventExample, Matches, StoredMatches } from "../api/types";
import { count } from "../controls/count";
import { Notice, Summary } from "../controls/Notice";
import { shortTime } from "../time/format";

const SHOWN = 5;

interface Props {
  preview: Live<Matches | StoredMatches>;
  /** Shown when nothing matches. */
  example?: EventExample;
}

export function Matching({ preview: { data, error }, example }: Props) {
  if (error) return <Notice tone="warn" text={error.message} />;
  if (!data) return null;
  const { examined, matched } = data;
  const recent = `the last ${count(examined, "events" in data ? "event" : "stored message")}`;
  const rows =
    "events" in data ? data.events.map(({ title, event }) => ({ ...event, title })) : data.messages;
  return (
    <div class="matching preview">
      <p role="status">
        {examined === 0 && "There is nothing yet to try this on."}
        {examined > 0 &&
          `This would match ${matched ? matched.toLocaleString() : "none"} of ${recent}.`}
      </p>
      <ul aria-label="Recent matches">
        {rows.slice(0, SHOWN).map(({ title, connector, timestamp }, place) => (
          <li key={place}>
            <span class="clip" dir="auto">
              {title}
            </span>
            <span class="hint clip">
              {[connector, shortTime(timestamp, Date.now())].filter(Boolean).join(" · ")}
            </span>
          </li>
        ))}
      </ul>
      {matched === 0 && example && (
        <details class="raw-error">
          <Summary>A made-up example: {example.title}</Summary>
          <pre class="code">{JSON.stringify(example.event.payload, null, 2)}</pre>
        </details>
      )}
    </div>
  );
}
