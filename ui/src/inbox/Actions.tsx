// The buttons and keys that change messages: the one that is open, or all that are selected.

import { useState } from "preact/hooks";
import type { Change } from "../api/types";
import { Button } from "../controls/Button";
import type { IconName } from "../controls/Icon";
import { Menu } from "../controls/Menu";
import { useKeys } from "../shell/keys";
import { classifyItems, type Marked, snoozeItems, type Toggle, togglesFor } from "./choices";
import { SnoozePrompt } from "./SnoozePrompt";

interface Props {
  messages: Marked[];
  onChange: (change: Change) => void;
}

export function Actions({ messages, onChange }: Props) {
  const [asking, setAsking] = useState(false);
  const { archive, star, read } = togglesFor(messages);
  const button = ({ change, ...look }: Toggle) => <Action {...look} act={() => onChange(change)} />;

  return (
    <div class="actions" role="toolbar" aria-label="Actions">
      {button(archive)}
      <Menu
        label="Snooze"
        icon="clock"
        shortcut="b"
        items={() => snoozeItems(onChange, () => setAsking(true))}
      />
      {button(star)}
      {button(read)}
      <Menu
        label="Classify"
        icon="tag"
        shortcut="c"
        items={() => classifyItems(messages, onChange)}
      />
      {asking && <SnoozePrompt onChange={onChange} onClose={() => setAsking(false)} />}
    </div>
  );
}

export function Action(props: {
  shortcut: string;
  icon: IconName;
  label: string;
  act: () => void;
}) {
  const { shortcut, icon, label, act } = props;
  useKeys({ [shortcut]: act });
  return (
    <Button icon={icon} label={label} hint={`${label} (${shortcut.toUpperCase()})`} onClick={act} />
  );
}
