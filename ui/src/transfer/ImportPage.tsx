// Imports a file, and lists the rows that were skipped or need attention.

import "./transfer.css";
import { useLayoutEffect, useState } from "preact/hooks";
import { asApiError, call, pickImport, takeDropped } from "../api/bridge";
import type { ApiError, Imported } from "../api/types";
import { Button } from "../controls/Button";
import { Group, Row } from "../controls/Group";
import { Notice } from "../controls/Notice";
import { go } from "../shell/location";
import { Page } from "../shell/Page";
import { useApp } from "../shell/state";

const ROWS_AT_ONCE = 100;
const LISTS: [string, Imported["outcome"]][] = [
  ["Added, with something left to do", "added"],
  ["Could not be added", "refused"],
  ["Already in Perch", "known"],
];

interface Progress {
  total?: number;
  report: Imported[];
  error?: ApiError;
}

// Kept outside the page, since its list leads to other pages and must be there on the way back.
let latest: Progress = { report: [] };
let show: ((progress: Progress) => void) | undefined;

function update(change: Partial<Progress>) {
  latest = { ...latest, ...change };
  show?.(latest);
}

async function run(read: () => Promise<string | null>) {
  try {
    const text = await read();
    if (text === null) return;
    update({ error: undefined, total: undefined, report: [] });
    const rows = await call("readImport", { text });
    update({ total: rows.length });
    // Each call rereads what Perch has, so a large file takes larger steps.
    const step = Math.max(ROWS_AT_ONCE, Math.ceil(rows.length / 10));
    for (let from = 0; from < rows.length; from += step) {
      const done = await call("importRows", { rows: rows.slice(from, from + step) });
      update({ report: [...latest.report, ...done] });
    }
  } catch (thrown) {
    update({ error: asApiError(thrown) });
  }
}

/** Opens this page, with the dialog that asks for a file. */
export function beginImport() {
  go({ page: "import" });
  void run(pickImport);
}

export function ImportPage() {
  const [{ total, report, error }, setProgress] = useState(latest);
  show = setProgress;
  useLayoutEffect(() => void run(takeDropped), [useApp().visits]);

  const added = report.filter((row) => row.outcome === "added").length;
  const isDone = report.length === total;
  return (
    <Page title="Import" keepsScroll parent={{ title: "General", route: { page: "general" } }}>
      <div class="card rows">
        <Row
          title="Bring your feeds or your settings"
          text="An OPML file from any feed reader, with its folders, or a settings file from Perch. An address that you follow already is skipped, and nothing is replaced."
        >
          <Button
            kind={isDone ? undefined : "primary"}
            icon="folder"
            busy={total !== undefined && !isDone && !error}
            onClick={() => run(pickImport)}
          >
            Choose a file…
          </Button>
        </Row>
        {total !== undefined && (
          <div class="row import-progress">
            <p role="status">
              {isDone
                ? `Added ${added.toLocaleString()}, skipped ${(total - added).toLocaleString()}.`
                : `${report.length.toLocaleString()} of ${total.toLocaleString()}`}
            </p>
            {isDone ? (
              <Button kind="primary" onClick={() => go({ page: "plugins" })}>
                Show connectors
              </Button>
            ) : (
              <progress aria-label="Import" max={total} value={report.length} />
            )}
          </div>
        )}
      </div>
      {error && <Notice tone="bad" text={error.message} detail={error.detail} />}
      {LISTS.map(([title, outcome]) => {
        const rows = report.filter((row) => row.outcome === outcome && row.note);
        return rows.length > 0 && <Rows key={outcome} title={title} rows={rows} />;
      })}
    </Page>
  );
}

function Rows({ title, rows }: { title: string; rows: Imported[] }) {
  return (
    <Group title={title}>
      {rows.map(({ name, note, page }, place) => (
        <Row key={place} title={name || "Without a name"} text={note ?? undefined}>
          {page && (
            <a class="button" href={`#${page}`} aria-label={`Open ${name}`}>
              Open
            </a>
          )}
        </Row>
      ))}
    </Group>
  );
}
