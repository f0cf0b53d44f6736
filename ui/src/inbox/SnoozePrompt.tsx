// Asks for the day and time at which snoozed messages come back.

import { useState } from "preact/hooks";
import type { Change } from "../api/types";
import { Prompt } from "../controls/Prompt";
import { clockTime, dayName } from "../time/format";
import { useNow } from "../time/now";
import { inputValues, nextMorning } from "./snooze";

export function SnoozePrompt(props: { onChange: (change: Change) => void; onClose: () => void }) {
  const now = useNow(5);
  const [typed, setTyped] = useState(() => inputValues(nextMorning(new Date())));
  const until = new Date(`${typed.day}T${typed.time}`);
  const snooze = +until > now ? until.toISOString() : undefined;
  const problem = Number.isNaN(+until) ? "Fill in a day and a time." : "That time has passed.";

  return (
    <Prompt
      title="Snooze until"
      verb="Snooze"
      disabled={!snooze}
      onSubmit={() => snooze && props.onChange({ snooze })}
      onClose={props.onClose}
    >
      <div class="snooze-time">
        <input
          type="date"
          name="day"
          aria-label="Day"
          max="9999-12-31"
          defaultValue={typed.day}
          onInput={({ currentTarget: { value } }) => setTyped((old) => ({ ...old, day: value }))}
        />
        <input
          type="time"
          name="time"
          aria-label="Time"
          defaultValue={typed.time}
          onInput={({ currentTarget: { value } }) => setTyped((old) => ({ ...old, time: value }))}
        />
      </div>
      <p class={snooze ? "hint" : "hint warn"} role="status">
        {snooze ? `${dayName(snooze, now)} at ${clockTime(snooze)}` : problem}
      </p>
    </Prompt>
  );
}
