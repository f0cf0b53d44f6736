// Quiet hours and retention. Each is a choice that applies at once, with nothing to save.

import { call } from "../api/bridge";
import type { Preferences } from "../api/types";
import { count } from "../controls/count";
import { Group, Row } from "../controls/Group";
import { Select } from "../controls/Select";
import { Switch } from "../controls/Switch";
import { attempt, toast } from "../shell/Toast";
import { changes } from "../shell/undo";
import { HoursRange, hoursText, NIGHT } from "./HoursRange";

const DAYS = [7, 30, 90, 180, 365, 1825];
const COUNTS = [1000, 10_000, 50_000, 250_000, 1_000_000];
const MEGABYTES = [500, 1000, 5000, 20_000, 100_000];

/** Changes only these keys, as one step that can be undone. `text` says what happened. */
export function setPreferences(change: Partial<Preferences>, text: string): void {
  async function apply(values: Partial<Preferences>) {
    const before = await call("preferences", {});
    await call("setPreferences", { preferences: { ...before, ...values } });
    return before;
  }
  const changing = changes.inOrder(async () => {
    const before = Object.entries(await apply(change)).filter(([key]) => key in change);
    toast(text, () => apply(Object.fromEntries(before)));
  });
  attempt(changing);
}

interface SwitchProps {
  title: string;
  text?: string;
  name: "hideText" | "urgentPassesMute" | "urgentPassesQuietHours";
  preferences: Preferences;
}

export function SwitchRow({ title, text, name, preferences }: SwitchProps) {
  const turn = (on: boolean) =>
    setPreferences({ [name]: on }, `Turned ${on ? "on" : "off"} “${title}”.`);
  return (
    <Row title={title} text={text}>
      <Switch label={title} on={preferences[name]} onChange={turn} />
    </Row>
  );
}

export function QuietPreferences({ preferences }: { preferences: Preferences }) {
  const { quietHours, lastQuietHours } = preferences;

  function turn(on: boolean) {
    if (on) setPreferences({ quietHours: lastQuietHours ?? NIGHT }, "Turned on quiet hours.");
    else
      setPreferences({ quietHours: null, lastQuietHours: quietHours }, "Turned off quiet hours.");
  }

  return (
    <>
      <div>
        <Row title="Quiet hours" text="Notifications wait, and come as one summary afterwards.">
          <Switch label="Quiet hours" on={Boolean(quietHours)} onChange={turn} />
        </Row>
        {quietHours && (
          <div class="row continued">
            Every day
            <HoursRange
              hours={quietHours}
              onChange={(hours) =>
                setPreferences({ quietHours: hours }, `Set quiet hours to ${hoursText(hours)}.`)
              }
            />
          </div>
        )}
      </div>
      <SwitchRow
        title="Let urgent through a mute"
        text="Incidents and reminders of meetings."
        name="urgentPassesMute"
        preferences={preferences}
      />
      <SwitchRow
        title="Let urgent through quiet hours"
        name="urgentPassesQuietHours"
        preferences={preferences}
      />
    </>
  );
}

export function Retention({ preferences }: { preferences: Preferences }) {
  function choice(
    key: "retentionDays" | "retentionCount" | "retentionMegabytes",
    label: string,
    usual: number[],
    name: (n: number) => string,
  ) {
    function change(value: number) {
      const text =
        value > preferences[key]
          ? `Set “${label}” to ${name(value)}.`
          : `Messages beyond ${name(value)} will be deleted within the hour.`;
      setPreferences({ [key]: value }, text);
    }
    const values = [...new Set([...usual, preferences[key]])].sort((a, b) => a - b);
    return (
      <Select
        label={label}
        options={values.map((value) => [value, name(value)])}
        value={preferences[key]}
        onChange={change}
      />
    );
  }
  const span = (days: number) => (days % 365 ? count(days, "day") : count(days / 365, "year"));
  const size = (megabytes: number) =>
    megabytes % 1000 ? `${megabytes.toLocaleString()} MB` : `${megabytes / 1000} GB`;

  return (
    <Group title="Old messages">
      <Row title="Keep messages for" text="Starred and snoozed messages are always kept.">
        {choice("retentionDays", "Keep messages for", DAYS, span)}
      </Row>
      <Row title="Keep at most" text="The oldest go first. A deleted message never arrives again.">
        {choice("retentionCount", "Keep at most", COUNTS, (most) => most.toLocaleString())}
      </Row>
      <Row title="Limit their size to" text="Text and attachments count. The oldest go first.">
        {choice("retentionMegabytes", "Limit their size to", MEGABYTES, size)}
      </Row>
    </Group>
  );
}
