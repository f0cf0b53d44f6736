// Today's rows for what Perch cannot see, meetings, watches and important messages.

import { call, openLink } from "../api/bridge";
import type { Meeting, MessageSummary, Problem, ProblemKind, WatchSummary } from "../api/types";
import type { Look } from "../controls/Badge";
import { Button } from "../controls/Button";
import { triage } from "../inbox/triage";
import { go } from "../shell/location";
import { href, parse } from "../shell/route";
import { ago, clockTime, isSameDay } from "../time/format";
import { ProgressBar } from "../watches/ProgressBar";
import { timing } from "./attention";
import { TodayRow } from "./TodayRow";

const PROBLEM_LOOKS: Record<ProblemKind, Omit<Look, "word">> = {
  failing: { shape: "alert", tone: "warn" },
  waiting: { shape: "clock", tone: "idle" },
  warning: { shape: "info", tone: "idle" },
};

export function ProblemRow({ problem }: { problem: Problem }) {
  const { kind, name, reason, page, connector, acknowledged } = problem;
  const look = PROBLEM_LOOKS[kind];
  return (
    <TodayRow
      look={acknowledged ? { ...look, tone: "idle" } : look}
      to={`#${page}`}
      title={name}
      tag={acknowledged ? { word: "Acknowledged", tone: "idle" } : undefined}
      reason={reason}
    >
      {connector && kind === "failing" && !acknowledged && (
        <Button
          icon="check"
          label="Acknowledge"
          rowKey="A"
          onClick={() => call("acknowledge", { name: connector })}
        />
      )}
      {connector && kind !== "warning" && (
        <Button
          icon="sync"
          label="Retry"
          rowKey="R"
          onClick={() => call("sync", { names: [connector] })}
        />
      )}
      <Button rowKey="O" hint="Open its settings" onClick={() => go(parse(page))}>
        {kind === "failing" ? "Fix" : "See why"}
      </Button>
    </TodayRow>
  );
}

export function MeetingRow({ meeting, now }: { meeting: Meeting; now: number }) {
  const { id, connector, title, start, end, allDay, url, place, isCall, joined } = meeting;
  const when = timing(meeting, now);
  const isLater = Date.parse(start) > now && !isSameDay(start, now);
  const span = allDay ? "All day" : `${clockTime(start)} – ${clockTime(end)}`;

  async function join(link: string) {
    await openLink(link);
    if (isCall) await call("markJoined", { id });
  }

  return (
    <TodayRow
      look={{ shape: isCall ? "video" : "clock", tone: when?.isDue ? "busy" : "idle" }}
      to={href({ page: "inbox", connector })}
      title={title}
      tag={when && { word: when.word, tone: when.isDue ? "busy" : "idle" }}
      facts={[isLater && "Tomorrow", span, place !== url && place, connector, joined && "Joined"]}
    >
      {url && (
        <Button
          kind={isCall && when?.isDue && !joined ? "primary" : undefined}
          hint={url}
          rowKey="O"
          onClick={() => join(url)}
        >
          {isCall ? "Join" : "Open"}
        </Button>
      )}
    </TodayRow>
  );
}

export function WatchRow({ watch }: { watch: WatchSummary }) {
  const page = { page: "watch", id: watch.id } as const;
  return (
    <TodayRow
      look={{ shape: "running", tone: "busy" }}
      to={href(page)}
      title={watch.name}
      facts={[watch.headline, watch.connector]}
    >
      {watch.total > 1 && <ProgressBar watch={watch} />}
      <Button hint="Show its runs" rowKey="O" onClick={() => go(page)}>
        Show
      </Button>
    </TodayRow>
  );
}

export function MessageRow({ message, now }: { message: MessageSummary; now: number }) {
  const { id, title, snippet, sender, connector, timestamp, priority, url } = message;
  const selection = { threads: [id] };

  async function open(link: string) {
    await openLink(link);
    await call("changeMessages", { selection, change: "read" });
  }

  return (
    <TodayRow
      look={{ shape: "flag", tone: priority === "urgent" ? "bad" : "busy" }}
      to={href({ page: "inbox", message: id })}
      title={title}
      tag={priority === "urgent" ? { word: "Urgent", tone: "bad" } : undefined}
      facts={[sender, connector, ago(timestamp, now), snippet]}
    >
      {url && (
        <Button icon="external" label="Open in browser" rowKey="O" onClick={() => open(url)} />
      )}
      <Button
        icon="check"
        label="Mark read"
        rowKey="U"
        onClick={() => triage([selection], "read")}
      />
    </TodayRow>
  );
}
