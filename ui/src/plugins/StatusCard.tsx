// How a connector is doing, why, and what can be done about it.

import { call } from "../api/bridge";
import type { ConnectorDetail, ConnectorStatus, Manifest } from "../api/types";
import { Button } from "../controls/Button";
import { Icon } from "../controls/Icon";
import { Notice, RawError } from "../controls/Notice";
import { focusField } from "../form/Fields";
import { TrustButton } from "../general/certificates";
import { go } from "../shell/location";
import { href } from "../shell/route";
import { useApp } from "../shell/state";
import { ago, countdown, fullTime } from "../time/format";
import { useNow } from "../time/now";
import { isBusy, isFailing, lookOf, statusLine } from "./health";
import { PollChart } from "./PollChart";

/** The one field that a failure can name outside the connector's own form. */
const PROXY_PASSWORD = "proxy password";

export function StatusCard({ detail, plugin }: { detail: ConnectorDetail; plugin: Manifest }) {
  const { status, polls } = detail;
  const { name, failure, warning, remark } = status;
  const look = lookOf(status, useApp().overview.paused);
  // During a retry the status line is about the retry, and the reason would be lost from view.
  const reason = failure && !status.message.includes(failure.message) && failure.message;

  function fixButton(key?: string | null) {
    if (key === PROXY_PASSWORD) {
      return <Button onClick={() => go({ page: "general" })}>Open Settings › General</Button>;
    }
    const field = plugin.fields.find((field) => field.key === key);
    if (field?.input.type === "signIn") {
      return <Button onClick={() => focusField(field.key)?.click()}>Sign in again</Button>;
    }
    return field && <Button onClick={() => focusField(field.key)}>Change “{field.label}”</Button>;
  }

  return (
    <>
      <section class={`card status ${look.tone}`} aria-label="Status">
        <div class="status-head">
          <span class={`tile ${look.tone}`}>
            <Icon name={look.shape} />
          </span>
          <div class="status-text">
            <p class="status-line selectable">
              {remark?.text ?? statusLine(status)} <Marks status={status} />
            </p>
            {remark && !remark.isBad && !status.unchecked && (
              <p class="hint">{statusLine(status)}</p>
            )}
            {reason && <p class="selectable">{reason}</p>}
            <RawError detail={failure?.detail} />
            <div class="status-actions">
              {fixButton(failure?.field)}
              {failure?.certificate && <TrustButton certificate={failure.certificate} />}
              {isFailing(status) && !status.acknowledged && (
                <Button
                  hint="Stop showing this failure in the tray. Perch keeps trying."
                  onClick={() => call("acknowledge", { name })}
                >
                  Acknowledge
                </Button>
              )}
            </div>
          </div>
        </div>
        <div class="card-foot">
          <Facts status={status} hasOwnLoop={Boolean(plugin.package)} />
          {/* Hidden when there are charts: a check that finds a site down still succeeds, and would show as green. */}
          {detail.charts.length === 0 && <PollChart polls={polls} />}
        </div>
      </section>
      {warning && (
        <Notice tone="warn" text={warning.message}>
          {fixButton(warning.field)}
        </Notice>
      )}
    </>
  );
}

function Facts({ status, hasOwnLoop }: { status: ConnectorStatus; hasOwnLoop: boolean }) {
  const now = useNow(1);
  const { name, lastSuccess, nextPoll, unread } = status;
  const untimed =
    hasOwnLoop && status.state !== "disconnected" ? "Up to the plugin" : "Not planned";
  const next = nextPoll ? countdown(nextPoll, now) : untimed;
  return (
    <dl class="facts">
      <div>
        <dt>{status.remark?.isBad ? "Last check" : "Last success"}</dt>
        <dd title={lastSuccess ? fullTime(lastSuccess) : undefined}>
          {lastSuccess ? ago(lastSuccess, now) : "Never"}
        </dd>
      </div>
      <div>
        <dt>Next check</dt>
        <dd>{isBusy(status) ? "Now" : next}</dd>
      </div>
      <div>
        <dt>Inbox</dt>
        <dd>
          <a class="link" href={href({ page: "inbox", connector: name })}>
            {unread ? `${unread.toLocaleString()} unread` : "All read"}
          </a>
        </dd>
      </div>
    </dl>
  );
}

export function Marks({ status }: { status: ConnectorStatus }) {
  return (
    <>
      {status.unreliable && (
        <span class="tag warn" title="Many of the recent checks failed.">
          Unreliable
        </span>
      )}
      {status.acknowledged && (
        <span class="tag idle" title="This failure no longer shows in the tray.">
          Acknowledged
        </span>
      )}
    </>
  );
}
