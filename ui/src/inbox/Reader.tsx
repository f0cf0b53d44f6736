// The reading pane: a message, and the rest of its thread.

import "./reader.css";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { call, openLink } from "../api/bridge";
import { useOnce } from "../api/live";
import type { Change, MessageSummary, OpenedMessage, StoredMessage } from "../api/types";
import { Button, ShrinkingButton } from "../controls/Button";
import { count } from "../controls/count";
import { Empty } from "../controls/Empty";
import { Icon } from "../controls/Icon";
import { Linked } from "../controls/Linked";
import { canOpen } from "../controls/links";
import { Summary } from "../controls/Notice";
import { Body } from "../reader/Body";
import { useKeys } from "../shell/keys";
import { go } from "../shell/location";
import { attempt } from "../shell/Toast";
import { fullTime, shortTime } from "../time/format";
import { Action, Actions } from "./Actions";
import { Attachments } from "./Attachments";
import type { Marked } from "./choices";
import { detailsOf, forgeTags } from "./details";
import { Remedy } from "./Remedy";
import { ServiceActions } from "./ServiceActions";
import { useSpaceScrolls } from "./spaceScrolls";
import { CLASSIFICATIONS } from "./view";

const UNFOLDED = 10;

interface Props {
  id: number;
  /** The live thread, including the message itself. Absent until it has loaded. */
  thread?: MessageSummary[];
  /** Opening marks the whole thread as read. */
  readsThread: boolean;
  onChange: (change: Change) => void;
  onDone: () => void;
  onClose: () => void;
}

export function Reader({ id, thread, readsThread, onChange, onDone, onClose }: Props) {
  const { data: message, error } = useOnce("openMessage", { id });
  const loaded = message && thread;
  const [unreadAtFirst, setUnreadAtFirst] = useState<number[]>([]);
  // Until the engine confirms the read mark, shortcuts must treat the message as read.
  const [reading, setReading] = useState(true);
  const stored = thread?.find((one) => one.id === id) ?? message;
  const starred = Boolean(stored?.starred || (readsThread && thread?.some((one) => one.starred)));
  const marks = stored && { ...stored, read: stored.read || reading, starred };
  const scroller = useRef<HTMLDivElement>(null);
  useSpaceScrolls(scroller);

  useLayoutEffect(() => {
    if (!loaded) return;
    const unread = thread.filter(({ read }) => !read).map((one) => one.id);
    setUnreadAtFirst(unread.slice(0, UNFOLDED));
    if (message.read && !(readsThread && unread.length)) return;
    const selection = readsThread ? { threads: [id] } : { messages: [id] };
    attempt(call("changeMessages", { selection, change: "read" }));
  }, [Boolean(loaded)]);
  useLayoutEffect(() => {
    if (stored?.read) setReading(false);
  }, [stored?.read]);

  function change(wanted: Change) {
    if (wanted === "unread") setReading(false);
    onChange(wanted);
  }

  const url = message?.url;
  const watch = message?.source.startsWith("perch:watch:") && message.metadata?.watchId;
  const open = canOpen(url) ? () => void attempt(openLink(url)) : undefined;
  useKeys({ o: open });

  return (
    <article class="reader" aria-label="Message">
      <div class={message?.serviceActions.length || watch ? "reader-bar crowded" : "reader-bar"}>
        <Button icon="back" label="Back to the list" onClick={onClose} />
        {marks && (
          <>
            <Actions messages={[marks]} onChange={change} />
            <Action
              shortcut="r"
              icon="bolt"
              label="Create a rule"
              act={() => go({ page: "newRule", message: id })}
            />
          </>
        )}
        <span class="spacer" />
        {message && <ServiceActions message={message} onDone={onDone} />}
        {typeof watch === "number" && (
          <ShrinkingButton
            icon="eye"
            text="Show the watch"
            onClick={() => go({ page: "watch", id: watch })}
          />
        )}
        {open && (
          <ShrinkingButton
            icon="external"
            text="Open in browser"
            hint={`Open ${url} (O)`}
            onClick={open}
          />
        )}
      </div>
      {error && <Empty icon="mail" title="This message cannot be shown" text={error.message} />}
      {message && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        <div ref={scroller} class="reader-scroll selectable" tabIndex={0}>
          <Heading message={message} marks={marks ?? message} />
          <Content message={message} />
          <Thread others={thread?.filter((one) => one.id !== id) ?? []} unfolded={unreadAtFirst} />
        </div>
      )}
    </article>
  );
}

function Heading({ message, marks }: { message: StoredMessage; marks: Marked }) {
  const { title, connector, sender, timestamp } = message;
  const from = sender?.name || sender?.id;
  // Anyone can send mail under any name.
  const address = message.channel === "email" && sender?.id !== from && sender?.id;
  return (
    <header>
      <h2 dir="auto">{title}</h2>
      <p class="hint reader-from">
        {from && <strong dir="auto">{from}</strong>}
        {address && <bdi>{address}</bdi>}
        <span>
          {[connector && from ? `in ${connector}` : connector, fullTime(timestamp)]
            .filter(Boolean)
            .join(" · ")}
        </span>
        {forgeTags(message).map(({ text, tone }) => (
          <span key={text} class={`tag ${tone}`}>
            {text}
          </span>
        ))}
        {message.priority === "urgent" && <span class="tag bad">Urgent</span>}
        {marks.classification && <span class="tag">{CLASSIFICATIONS[marks.classification]}</span>}
        {marks.archived && <span class="tag">Archived</span>}
        {marks.snoozedUntil && (
          <span class="tag warn">Snoozed until {fullTime(marks.snoozedUntil)}</span>
        )}
      </p>
    </header>
  );
}

function Content({ message }: { message: OpenedMessage }) {
  return (
    <>
      <Body message={message} />
      <Remedy message={message} />
      <Attachments message={message} />
      <details class="metadata">
        <Summary>Details</Summary>
        <dl>
          {detailsOf(message).map(([name, value], place) => (
            <div key={place}>
              <dt>{name}</dt>
              <dd>
                <Linked text={value} />
              </dd>
            </div>
          ))}
        </dl>
      </details>
    </>
  );
}

function Thread({ others, unfolded }: { others: MessageSummary[]; unfolded: number[] }) {
  if (others.length === 0) return null;
  return (
    <section class="thread" aria-label="Thread">
      <h3 class="hint">{count(others.length, "more message")} in this thread</h3>
      {others.map((row) => (
        <Folded key={row.id} row={row} startsOpen={unfolded.includes(row.id)} />
      ))}
    </section>
  );
}

function Folded({ row, startsOpen }: { row: MessageSummary; startsOpen: boolean }) {
  const [toggled, setToggled] = useState<boolean>();
  const open = toggled ?? startsOpen;
  const message = useOnce("openMessage", open ? { id: row.id } : undefined).data;
  return (
    <details open={open} onToggle={(event) => setToggled(event.currentTarget.open)}>
      <Summary>
        {!row.read && <span class="tag busy">New</span>}
        {row.starred && <Icon name="starred" label="Starred" />}
        {row.sender && <strong dir="auto">{row.sender}</strong>}
        <span class="clip spacer hint" dir="auto">
          {open ? row.title : row.snippet || row.title}
        </span>
        <time class="hint" dateTime={row.timestamp} title={fullTime(row.timestamp)}>
          {shortTime(row.timestamp, Date.now())}
        </time>
      </Summary>
      {message && <Content message={message} />}
    </details>
  );
}
