// Settings › General: what applies to all of Perch, and whether the desktop gives it what it needs.

import { call } from "../api/bridge";
import { useLive } from "../api/live";
import { Badge } from "../controls/Badge";
import { Button } from "../controls/Button";
import { Group, Row } from "../controls/Group";
import { Notice } from "../controls/Notice";
import { MOD } from "../shell/keys";
import { Page } from "../shell/Page";
import { useApp } from "../shell/state";
import { attempt } from "../shell/Toast";
import { clockTime, fullTime, isSameDay } from "../time/format";
import { useNow } from "../time/now";

const SHORTCUTS: [string, ...string[]][] = [
  ["Inbox", `${MOD} 1`],
  ["Watches", `${MOD} 2`],
  ["Plugins", `${MOD} ,`],
  ["Add a connector", `${MOD} N`],
  ["Undo", `${MOD} Z`],
  ["Search the inbox", "/"],
  ["Next or previous message", "J", "K"],
  ["Open a message’s link", "O"],
  ["Mark as read or unread", "U"],
  ["Mark all as read", "Shift A"],
];

export function GeneralPage() {
  const { paused, notificationProblem } = useApp().overview;
  const { data: about, error } = useLive("about", {});
  return (
    <Page title="General">
      {error && <Notice tone="bad" text={error.message} detail={error.detail} />}
      <Group title="Quiet">
        <Row
          title="Pause all syncing"
          text="Connectors catch up when you resume. Watches carry on."
        >
          <input
            type="checkbox"
            class="switch"
            aria-label="Pause all syncing"
            checked={paused}
            onChange={() => attempt(call("pauseAll", { paused: !paused }))}
          />
        </Row>
        <Mute />
      </Group>
      <Group title="This computer">
        <Service
          title="Notifications"
          purpose="How Perch tells you about updates and failures."
          problem={notificationProblem}
        />
        {about && (
          <Service
            title="Keyring"
            purpose="Where your tokens and passwords are kept."
            problem={about.keyringProblem}
          />
        )}
      </Group>
      {about && (
        <Group title="About">
          <Row title="Version" text={`Perch ${about.version}`} />
          <Row title="Data folder" text={about.dataFolder} />
          <Row title="Log folder" text={about.logFolder} />
        </Group>
      )}
      <Group title="Keyboard">
        {SHORTCUTS.map(([title, ...keys]) => (
          <Row key={title} title={title}>
            {keys.map((key) => (
              <kbd key={key}>{key}</kbd>
            ))}
          </Row>
        ))}
      </Group>
    </Page>
  );
}

function Mute() {
  const { mutedUntil } = useApp().overview;
  const now = useNow(10);
  const mute = (until: number) => call("mute", { until: new Date(until).toISOString() });

  if (mutedUntil && Date.parse(mutedUntil) > now) {
    const end = isSameDay(mutedUntil, now) ? clockTime(mutedUntil) : fullTime(mutedUntil);
    return (
      <Row title="Notifications are muted" text={`Until ${end}. Messages still reach the inbox.`}>
        <Button onClick={() => call("mute", {})}>Unmute</Button>
      </Row>
    );
  }
  return (
    <Row title="Mute notifications" text="Messages still reach the inbox.">
      <Button onClick={() => mute(Date.now() + 3_600_000)}>For an hour</Button>
      <Button onClick={() => mute(new Date().setHours(24 + 8, 0, 0, 0))}>Until tomorrow</Button>
    </Row>
  );
}

function Service(props: { title: string; purpose: string; problem: string | null }) {
  return (
    <Row title={props.title} text={props.problem ?? props.purpose}>
      <Badge
        look={
          props.problem
            ? { shape: "alert", word: "Not available", tone: "bad" }
            : { shape: "done", word: "No problems", tone: "good" }
        }
      />
    </Row>
  );
}
