// What a row of the list shows: its source, sender, title, priority and marks.

import type { MessageFilter, MessageSummary } from "../api/types";
import { Icon, PathIcon } from "../controls/Icon";
import { clockTime, isSameDay, nearTime, shortTime } from "../time/format";
import { marksOf } from "./choices";
import { CLASSIFICATIONS } from "./view";

const HUES = 8;

interface Props {
  row: MessageSummary;
  filter: MessageFilter;
  /** The icon of its connector's plugin. */
  icon?: string;
  /** A time on the day of the heading that the row is under. */
  day: string;
  now: number;
}

export function MessageRow({ row, filter, icon, day, now }: Props) {
  const { connector, sender, timestamp, priority, classification, snoozedUntil } = row;
  const { read, starred } = marksOf(row, filter);
  const tint = priority === "urgent" ? "bad" : `hue-${hueOf(connector ?? "")}`;
  return (
    <>
      <span class="message-box" title="Select" aria-hidden="true">
        <span class={`tile ${tint}`}>
          {connector ? <PathIcon path={icon} /> : <Icon name="terminal" />}
        </span>
      </span>
      {!read && <span class="spoken">Unread</span>}
      <div class="message-line message-from hint">
        <span class="clip">
          {connector}
          {connector && sender && " · "}
          <bdi>{sender}</bdi>
        </span>
        {row.hasAttachments && <Icon name="clip" label="Has attachments" />}
        {starred && <Icon name="starred" label="Starred" />}
        <time dateTime={timestamp}>
          {isSameDay(timestamp, Date.parse(day)) ? clockTime(timestamp) : shortTime(timestamp, now)}
        </time>
      </div>
      <div class="message-line">
        {priority === "urgent" && <span class="message-priority urgent">Urgent</span>}
        {priority === "high" && (
          <span class="message-priority">
            <Icon name="flag" label="High priority" />
          </span>
        )}
        <span class="message-title clip" dir="auto">
          {row.title}
        </span>
        {filter.threads && row.threadSize > 1 && (
          <span class="tag">
            {row.threadSize}
            <span class="spoken"> messages</span>
          </span>
        )}
      </div>
      <div class="message-line hint">
        <span class="clip" dir="auto">
          {row.snippet}
        </span>
        {classification && !filter.classification && (
          <span class="tag">{CLASSIFICATIONS[classification]}</span>
        )}
        {row.archived && !filter.place && <span class="tag">Archived</span>}
        {snoozedUntil && <span class="tag warn">Until {nearTime(snoozedUntil, now)}</span>}
      </div>
    </>
  );
}

/** Connectors of one plugin share an icon, so a colour helps to tell them apart. */
function hueOf(name: string): number {
  return [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 65_521, 0) % HUES;
}
