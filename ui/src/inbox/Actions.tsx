// The buttons and keys that change messages: the one that is open, or all that are selected.

import type { Change, MessageSummary } from "../api/types";
import { Button } from "../controls/Button";
import type { IconName } from "../controls/Icon";
import { type Item, Menu } from "../controls/Menu";
import { useKeys } from "../shell/keys";
import { nearTime } from "../time/format";
import { snoozeTimes } from "./snooze";
import { classifications } from "./view";

export type Marked = Pick<
  MessageSummary,
  "read" | "starred" | "archived" | "snoozedUntil" | "classification"
> & { threadUnread?: number };

interface Props {
  messages: Marked[];
  onChange: (change: Change) => void;
}

export function Actions({ messages, onChange }: Props) {
  const all = (test: (message: Marked) => unknown) => messages.every(test);

  const snoozes = (): Item[] =>
    snoozeTimes(new Date()).map(([text, time]) => ({
      text,
      note: nearTime(time.toISOString(), Date.now()),
      pick: () => onChange({ snooze: time.toISOString() }),
    }));
  const classes = (): Item[] =>
    [...classifications, [null, "None"] as const].map(([classify, text]) => ({
      text,
      note: classify === "spam" ? "Never notifies" : undefined,
      current: classify !== null && all((message) => message.classification === classify),
      pick: () => onChange({ classify }),
    }));

  function action(shortcut: string, change: Change, icon: IconName, label: string) {
    return <Action {...{ shortcut, icon, label }} act={() => onChange(change)} />;
  }

  return (
    <div class="actions" role="toolbar" aria-label="Actions">
      {all((message) => message.archived || message.snoozedUntil)
        ? action("e", "toInbox", "inbox", "Move to the inbox")
        : action("e", "archive", "archive", "Archive")}
      <Menu label="Snooze" icon="clock" shortcut="b" items={snoozes} />
      {all((message) => message.starred)
        ? action("s", "unstar", "starred", "Remove the star")
        : action("s", "star", "star", "Star")}
      {all((message) => message.read && !message.threadUnread)
        ? action("u", "unread", "mail", "Mark as unread")
        : action("u", "read", "check", "Mark as read")}
      <Menu label="Classify" icon="tag" shortcut="c" items={classes} />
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
