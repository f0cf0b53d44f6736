// How notifications behave, and what stands beside the tray's icon.

import type { ClickTarget, Preferences, Sound, TrayLabel } from "../api/types";
import { Group, Row } from "../controls/Group";
import { Select } from "../controls/Select";
import { PRIORITIES } from "../inbox/view";
import { every, REMINDER_MINUTES } from "../today/IncidentRow";
import { SwitchRow, setPreferences } from "./preferences";

const SOUNDS: [Sound, string][] = [
  ["off", "None"],
  ["message", "Message"],
  ["bell", "Bell"],
  ["alarm", "Alarm"],
];

const EXAMPLES = {
  urgent: "An incident, or a meeting that is about to begin.",
  high: "Mail from a person, a mention, or the end of a watch.",
  normal: "Everything else.",
};

export function NotificationPreferences({ preferences }: { preferences: Preferences }) {
  const { clickOpens, sounds, incidentReminderMinutes, trayLabel } = preferences;
  const set = (what: string, change: Partial<Preferences>) =>
    setPreferences(change, `Changed ${what}.`);
  const reminders = [...new Set([null, ...REMINDER_MINUTES, incidentReminderMinutes])];
  return (
    <Group title="Notifications and tray">
      <Row title="A click on a message opens">
        <Select<ClickTarget>
          label="A click on a message opens"
          options={[
            ["perch", "Perch"],
            ["source", "Its source, in the browser"],
          ]}
          value={clickOpens}
          onChange={(clickOpens) => set("what a click opens", { clickOpens })}
        />
      </Row>
      {PRIORITIES.map(([priority, name]) => (
        <Row key={priority} title={`${name} priority sound`} text={EXAMPLES[priority]}>
          <Select
            label={`${name} priority sound`}
            options={SOUNDS}
            value={sounds[priority]}
            onChange={(sound) =>
              set(`the ${priority} priority sound`, { sounds: { ...sounds, [priority]: sound } })
            }
          />
        </Row>
      ))}
      <Row title="Remind me of a new incident" text="Until it is over, or you acknowledge it.">
        <Select
          label="Remind me of a new incident"
          options={reminders.map((minutes) => [minutes, minutes ? every(minutes) : "Never"])}
          value={incidentReminderMinutes}
          onChange={(incidentReminderMinutes) =>
            set("the reminder of incidents", { incidentReminderMinutes })
          }
        />
      </Row>
      <SwitchRow
        title="Hide message text"
        text="Notifications say that something came, but not what."
        name="hideText"
        preferences={preferences}
      />
      <Row title="Beside the tray icon" text="On macOS. Linux shows it in the icon’s name.">
        <Select<TrayLabel>
          label="Beside the tray icon"
          options={[
            ["nothing", "Nothing"],
            ["unread", "The unread count"],
            ["meeting", "The next meeting"],
          ]}
          value={trayLabel}
          onChange={(trayLabel) => set("what is beside the tray icon", { trayLabel })}
        />
      </Row>
    </Group>
  );
}
