// A watch's runs on a shared timeline. Each expands to its input, result or error.

import { useMemo, useState } from "preact/hooks";
import { toJson } from "../api/json";
import type { JsonValue, RunView } from "../api/types";
import { Button, WebLink } from "../controls/Button";
import { Icon } from "../controls/Icon";
import { Linked } from "../controls/Linked";
import { canOpen } from "../controls/links";
import { Notice, Summary } from "../controls/Notice";
import { Segments } from "../controls/Segments";
import { duration } from "../time/format";
import { useNow } from "../time/now";
import { PHASES, statusOf, timeline } from "./progress";

const AT_FIRST = 50;
/** Characters of JSON. A scrape's whole dataset would freeze the window. */
const SHOWN = 20_000;

const FILTERS = {
  All: () => true,
  Open: ({ ended }: RunView) => !ended,
  Problems: ({ phase, failure }: RunView) => phase === "failed" || phase === "timeout" || failure,
};

export function Runs({ runs, command }: { runs: RunView[]; command: boolean }) {
  const now = useNow(runs.some(FILTERS.Open) ? 1 : 3600);
  const [filter, setFilter] = useState<keyof typeof FILTERS>("All");
  const [limit, setLimit] = useState(AT_FIRST);
  const place = timeline(runs, now);
  const matching = [...runs.entries()].filter(([, run]) => FILTERS[filter](run));

  return (
    <section class="group" aria-label="Runs">
      <div class="runs-head">
        <h2>{runs.length > 1 ? "Runs" : "Run"}</h2>
        {runs.length > 1 && (
          <Segments<keyof typeof FILTERS>
            label="Show"
            options={[
              ["All", "All"],
              ["Open", "Open"],
              ["Problems", "Problems"],
            ]}
            value={filter}
            onChange={setFilter}
          />
        )}
      </div>
      <div class="card rows">
        {matching.slice(0, limit).map(([index, run]) => (
          <Run
            key={index}
            run={run}
            name={run.runId ?? (command ? "Command" : `Input ${index + 1}`)}
            span={place(run)}
            alone={runs.length === 1}
          />
        ))}
        {matching.length === 0 && <p class="row hint">None.</p>}
        {matching.length > limit && (
          <div class="row">
            <Button kind="link" onClick={() => setLimit(limit * 4)}>
              Show more of the {matching.length.toLocaleString()}
            </Button>
          </div>
        )}
      </div>
    </section>
  );
}

interface RunProps {
  run: RunView;
  name: string;
  span?: { left: number; width: number; millis: number };
  alone: boolean;
}

function Run({ run, name, span, alone }: RunProps) {
  const [open, setOpen] = useState(alone);
  const { shape, tone } = PHASES[run.phase];
  const status = statusOf(run).replaceAll("_", " ");
  return (
    <details class="run" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <Summary>
        <span class={`badge ${tone}`}>
          <Icon name={shape} />
        </span>
        <span class="run-name">
          <span class="clip">{name}</span>
          <span class="hint clip">{(!open && (run.error ?? run.failure?.message)) || status}</span>
        </span>
        <span class={`track ${tone}`}>
          {span && !alone && <span style={{ left: `${span.left}%`, width: `${span.width}%` }} />}
        </span>
        <span class="hint run-time">{span && duration(span.millis)}</span>
      </Summary>
      {open && (
        <div class="run-body">
          {run.error && <Notice tone="bad" text={run.error} />}
          {run.failure && (
            <Notice tone="warn" text={run.failure.message} detail={run.failure.detail} />
          )}
          <Json title="Input" value={run.input} />
          <Json title="Result" value={run.data} />
          {run.data === null && !run.error && (
            <p class="hint">{run.ended ? "It gave no result." : "There is no result yet."}</p>
          )}
          {canOpen(run.url) && (
            <p>
              <WebLink url={run.url}>
                Open in browser
                <Icon name="external" />
              </WebLink>
            </p>
          )}
        </div>
      )}
    </details>
  );
}

function Json({ title, value }: { title: string; value: JsonValue }) {
  const text = useMemo(() => toJson(value, 2), [value]);
  if (value === null) return null;
  return (
    <figure>
      <figcaption class="hint">
        {title}
        {text.length > SHOWN && " (only its start; the export has every result in full)"}
      </figcaption>
      <pre class="code">
        <Linked text={text.slice(0, SHOWN)} />
      </pre>
    </figure>
  );
}
