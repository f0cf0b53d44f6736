// One watch: its progress, its runs and its callback. Its notification leads here.

import { useState } from "preact/hooks";
import { call, saveFile } from "../api/bridge";
import { toJson } from "../api/json";
import { useLive } from "../api/live";
import type { WatchDetail, WatchSummary } from "../api/types";
import { Badge } from "../controls/Badge";
import { Button } from "../controls/Button";
import { count } from "../controls/count";
import { Empty } from "../controls/Empty";
import { Notice } from "../controls/Notice";
import { go, replace } from "../shell/location";
import { Page } from "../shell/Page";
import { href } from "../shell/route";
import { removalToast, toast } from "../shell/Toast";
import { duration, fullTime, shortTime } from "../time/format";
import { useNow } from "../time/now";
import { Callback } from "./Callback";
import { WATCHES } from "./NewWatchPage";
import { ProgressBar } from "./ProgressBar";
import { lookOf } from "./progress";
import { Runs } from "./Runs";

const EXTRA_MINUTES = 30;

export function WatchPage({ id }: { id: number }) {
  const { data, error } = useLive("watch", { id });
  if (error?.code === "notFound") {
    return (
      <Page title="Watch" parent={WATCHES}>
        <Empty icon="eye" title="No such watch" text="It was removed.">
          <Button onClick={() => go(WATCHES.route)}>Show all watches</Button>
        </Empty>
      </Page>
    );
  }
  const watch = data?.summary;
  return (
    <Page
      title={watch?.name ?? ""}
      parent={WATCHES}
      badge={watch && <Badge look={lookOf(watch)} />}
      actions={watch && <Actions watch={watch} />}
    >
      {error && <Notice tone="bad" text={error.message} detail={error.detail} />}
      {data && <Watch detail={data} />}
    </Page>
  );
}

function Actions({ watch: { id, name, finished } }: { watch: WatchSummary }) {
  async function save() {
    const result = await call("watchResult", { id, wait: false });
    const file = `${
      name
        .replace(/[^\p{L}\p{N}]+/gu, " ")
        .slice(0, 60)
        .trim() || "watch"
    }.json`;
    toast(`Saved as ${await saveFile(file, `${toJson(result, 2)}\n`)}`);
  }
  async function remove() {
    await call("removeWatch", { id });
    replace(WATCHES.route);
    removalToast(`Removed ${name}.`, () => call("restoreWatch", { id }));
  }
  return (
    <>
      <Button icon="download" onClick={save}>
        Export as JSON
      </Button>
      {finished && <Button icon="trash" label="Remove this watch" onClick={remove} />}
    </>
  );
}

function Watch({ detail: { summary: watch, runs, callback } }: { detail: WatchDetail }) {
  const { failure, connector } = watch;
  return (
    <>
      {failure && (
        <Notice tone="warn" text={failure.message} detail={failure.detail}>
          {connector && failure.field && (
            <Button onClick={() => go({ page: "connector", name: connector })}>Fix</Button>
          )}
        </Notice>
      )}
      <section class="card" aria-label="Progress">
        <div class="watch-head">
          <WatchControls watch={watch} />
          <ProgressBar watch={watch} />
        </div>
        <div class="card-foot">
          <Facts watch={watch} />
        </div>
      </section>
      {callback && <Callback id={watch.id} callback={callback} />}
      <Runs runs={runs} command={watch.command} />
    </>
  );
}

function WatchControls({ watch }: { watch: WatchSummary }) {
  const { id, finished, total, completed, failed, timedOut, uncertain } = watch;
  const [asking, setAsking] = useState(false);
  const isControllable = !finished && !watch.command && !watch.cancelling;

  const retry = () => call("retryWatch", { id }).then(() => setAsking(false));

  async function extend() {
    await call("extendWatch", { id, seconds: EXTRA_MINUTES * 60 });
    toast(`Each open run has ${EXTRA_MINUTES} more minutes.`);
  }

  return (
    <>
      <div class="watch-line">
        <strong class="spacer" role="status">
          {watch.headline}
        </strong>
        {isControllable && (
          <>
            <Button icon="clock" onClick={extend}>
              Allow {EXTRA_MINUTES} more minutes
            </Button>
            <Button kind="danger" onClick={() => setAsking(!asking)}>
              Cancel…
            </Button>
          </>
        )}
        {finished && watch.connector && completed < total && (
          <Button icon="sync" onClick={uncertain > 0 ? () => setAsking(!asking) : retry}>
            Retry {count(total - completed, "run")}
          </Button>
        )}
      </div>
      {finished && uncertain > 0 && asking && (
        <Notice
          tone="warn"
          text={`${count(uncertain, "run")} may have started already. Look at the service first, or a retry may start ${uncertain === 1 ? "it" : "them"} twice.`}
        >
          <Button onClick={() => setAsking(false)}>Not now</Button>
          <Button kind="danger" onClick={retry}>
            Retry anyway
          </Button>
        </Notice>
      )}
      {/* Ask for confirmation, since a stopped run cannot be resumed. */}
      {isControllable && asking && (
        <Notice
          tone="warn"
          text={`This stops ${count(total - completed - failed - timedOut, "run")} at the service, where it allows that. It cannot be undone.`}
        >
          <Button onClick={() => setAsking(false)}>Keep going</Button>
          <Button
            kind="danger"
            onClick={() => call("cancelWatch", { id }).then(() => setAsking(false))}
          >
            Stop
          </Button>
        </Notice>
      )}
    </>
  );
}

function Facts({
  watch: { created, finished, deadline, connector, command },
}: {
  watch: WatchSummary;
}) {
  const now = useNow(finished ? 60 : 1);
  return (
    <dl class="facts">
      <div>
        <dt>Started</dt>
        <dd title={fullTime(created)}>{shortTime(created, now)}</dd>
      </div>
      <div>
        <dt>{finished ? "Took" : "Running for"}</dt>
        <dd>{duration((finished ? Date.parse(finished) : now) - Date.parse(created))}</dd>
      </div>
      {!finished && deadline && (
        <div>
          <dt>Time left</dt>
          <dd title={`Until ${fullTime(deadline)}`}>{duration(Date.parse(deadline) - now)}</dd>
        </div>
      )}
      <div>
        <dt>Runs on</dt>
        <dd class="clip">
          {connector ? (
            <a class="link" href={href({ page: "connector", name: connector })}>
              {connector}
            </a>
          ) : command ? (
            "This computer"
          ) : (
            "A removed connector"
          )}
        </dd>
      </div>
    </dl>
  );
}
