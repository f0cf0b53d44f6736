// Notices that explain why updates may be missing.

import { call } from "../api/bridge";
import { Button } from "../controls/Button";
import { count } from "../controls/count";
import { Notice } from "../controls/Notice";
import { isFailing } from "../plugins/health";
import { go } from "../shell/location";
import { useApp } from "../shell/state";

export function SyncStoppedNotice() {
  const { paused, offline } = useApp().overview;
  if (offline && !paused) {
    return (
      <Notice tone="warn" text="Perch is offline. It catches up as soon as the network is back.">
        <Button onClick={() => go({ page: "general" })}>Check the network</Button>
      </Notice>
    );
  }
  if (!paused) return null;
  return (
    <Notice tone="idle" text="All syncing is paused, so nothing new arrives.">
      <Button onClick={() => call("pauseAll", { paused: false })}>Resume syncing</Button>
    </Notice>
  );
}

/** Names what is wrong out there, on a page that does not show it. */
export function IncidentNotice() {
  const open = useApp().overview.incidents.filter(({ acknowledged }) => !acknowledged);
  const [first] = open;
  if (!first) return null;
  const more = open.length > 1 ? `, and ${count(open.length - 1, "more incident")}` : "";
  const doubt = first.stale ? " (Perch cannot see whether it is over)" : "";
  return (
    <Notice tone="bad" text={`${first.title}${doubt}${more}.`}>
      <Button onClick={() => go({ page: "today" })}>Show</Button>
    </Notice>
  );
}

/** Shown on every page, since nothing that the user does can be saved. */
export function StorageNotice() {
  const problem = useApp().overview.storageProblem;
  return problem ? <Notice tone="bad" text={problem} /> : null;
}

/**
 * Warns that the inbox may be quiet only because syncing fails. `only` limits it to one connector.
 */
export function NotSyncingNotice({ only }: { only?: string }) {
  const { connectors, paused, offline, notificationProblem, storageProblem } = useApp().overview;
  // A storage problem has its own notice, and no connector's settings can fix it.
  if (storageProblem) return null;
  if (paused || offline) return <SyncStoppedNotice />;
  const notSyncing = connectors
    .filter((status) => (only ? status.name === only : !status.acknowledged))
    .filter((status) => isFailing(status) || status.state === "waiting");
  const [first] = notSyncing;
  if (!first) return notificationProblem ? <Notice tone="warn" text={notificationProblem} /> : null;

  const alone = notSyncing.length === 1;
  const failing = notSyncing.some(isFailing);
  const who = alone ? `${first.name} is` : `${notSyncing.length} connectors are`;
  const text = `${who} ${failing ? "not syncing" : "waiting"}, so updates may be missing.`;
  return (
    <Notice tone={failing ? "bad" : "warn"} text={text}>
      <Button
        onClick={() => go(alone ? { page: "connector", name: first.name } : { page: "plugins" })}
      >
        {failing ? "Fix" : "See why"}
      </Button>
    </Notice>
  );
}
