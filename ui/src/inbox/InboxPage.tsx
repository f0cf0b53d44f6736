// The inbox: filters over a list, beside the message that is open.

import "./inbox.css";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { call, openLink } from "../api/bridge";
import type { MessageFilter, MessageSummary } from "../api/types";
import { Button } from "../controls/Button";
import { count } from "../controls/count";
import { Empty } from "../controls/Empty";
import { Icon } from "../controls/Icon";
import { canOpen } from "../controls/links";
import { Segments } from "../controls/Segments";
import { BlindSpotNotice } from "../general/notices";
import { useKeys } from "../shell/keys";
import { go, replace } from "../shell/location";
import { Page } from "../shell/Page";
import { useApp } from "../shell/state";
import { attempt, toast } from "../shell/Toast";
import { MessageList } from "./MessageList";
import { useMessages } from "./messages";
import { Reader } from "./Reader";
import { step, withOpened } from "./rows";

export function InboxPage({ connector, message }: { connector?: string; message?: number }) {
  const { overview } = useApp();
  const [search, setSearch] = useState("");
  const [unreadOnly, setUnreadOnly] = useState(false);
  const [opened, setOpened] = useState<MessageSummary[]>([]);
  const filter = { connector, unread: unreadOnly || undefined, search: search.trim() || undefined };
  const { rows: listed, question, error, reach } = useMessages(filter);
  const rows = useMemo(() => withOpened(listed ?? [], opened), [listed, opened]);
  const unread = connector
    ? overview.connectors.find(({ name }) => name === connector)?.unread
    : overview.unread;

  useLayoutEffect(() => setOpened([]), [question]);

  function select(row?: MessageSummary) {
    if (!row) return;
    if (unreadOnly) setOpened([...opened, row]);
    replace({ page: "inbox", connector, message: row.id });
  }

  async function markAllRead() {
    const ids = await call("markAllRead", { filter });
    setOpened([]);
    if (ids.length === 0) return;
    const undo = () => call("markRead", { ids, read: false });
    toast(`Marked ${count(ids.length, "message")} as read.`, undo);
  }

  useKeys({
    j: () => select(step(rows, message, 1)),
    k: () => select(step(rows, message, -1)),
    "shift+a": () => attempt(markAllRead()),
  });

  return (
    <Page
      title="Inbox"
      layout="full"
      actions={
        <>
          <Search text={search} onInput={setSearch} />
          <Button icon="checks" disabled={!unread} onClick={markAllRead}>
            Mark all read
          </Button>
        </>
      }
    >
      <BlindSpotNotice only={connector} />
      <div class={message === undefined ? "inbox" : "inbox reading"}>
        <div class="inbox-list">
          <Filters connector={connector} unreadOnly={unreadOnly} onUnreadOnly={setUnreadOnly} />
          {error && <Empty icon="alert" title="The inbox cannot be read" text={error.message} />}
          {listed && rows.length === 0 && <NoMessages filter={filter} />}
          {rows.length > 0 && (
            <MessageList
              key={question}
              rows={rows}
              selected={message}
              onSelect={select}
              onOpen={({ url }) => canOpen(url) && attempt(openLink(url))}
              onReach={reach}
            />
          )}
        </div>
        {message === undefined ? (
          <div class="reader">
            {rows.length > 0 && (
              <Empty
                icon="mail"
                title={unread ? count(unread, "unread message") : "All caught up"}
                text="Pick a message to read it, or move through them with J and K."
              />
            )}
          </div>
        ) : (
          <Reader
            key={message}
            id={message}
            read={rows.find(({ id }) => id === message)?.read}
            onClose={() => replace({ page: "inbox", connector })}
          />
        )}
      </div>
    </Page>
  );
}

function Search({ text, onInput }: { text: string; onInput: (text: string) => void }) {
  const box = useRef<HTMLInputElement>(null);
  function focus() {
    box.current?.focus();
    box.current?.select();
  }
  useKeys({ "/": focus, "mod+f": focus });

  function pressed(event: KeyboardEvent) {
    if (event.isComposing || !["Escape", "Enter", "ArrowDown"].includes(event.key)) return;
    if (event.key === "Escape") onInput("");
    box.current?.blur();
    document.querySelector<HTMLElement>(".messages")?.focus();
    event.preventDefault();
  }

  return (
    <div class="with-icon search">
      <Icon name="search" />
      <input
        ref={box}
        type="search"
        name="search"
        placeholder="Search"
        aria-label="Search messages"
        value={text}
        onInput={(event) => onInput(event.currentTarget.value)}
        onKeyDown={pressed}
      />
    </div>
  );
}

interface FilterProps {
  connector?: string;
  unreadOnly: boolean;
  onUnreadOnly: (only: boolean) => void;
}

function Filters({ connector, unreadOnly, onUnreadOnly }: FilterProps) {
  const { connectors } = useApp().overview;
  const gone = connector && !connectors.some(({ name }) => name === connector);
  return (
    <div class="inbox-filters">
      <select
        aria-label="Connector"
        value={connector ?? ""}
        onChange={(event) =>
          replace({ page: "inbox", connector: event.currentTarget.value || undefined })
        }
      >
        <option value="">All connectors</option>
        {gone && <option value={connector}>{connector}</option>}
        {connectors.map(({ name, unread }) => (
          <option key={name} value={name}>
            {unread ? `${name} (${unread})` : name}
          </option>
        ))}
      </select>
      <Segments
        label="Show"
        options={[
          [false, "All"],
          [true, "Unread"],
        ]}
        value={unreadOnly}
        onChange={onUnreadOnly}
      />
    </div>
  );
}

function NoMessages({ filter }: { filter: MessageFilter }) {
  const { connectors } = useApp().overview;
  if (filter.search) {
    return (
      <Empty icon="search" title="No matches" text={`Nothing here mentions “${filter.search}”.`} />
    );
  }
  if (connectors.length === 0) {
    return (
      <Empty
        icon="inbox"
        title="Nothing to follow yet"
        text="Add a connector, and its updates arrive here."
      >
        <Button kind="primary" icon="plus" onClick={() => go({ page: "gallery" })}>
          Add connector
        </Button>
      </Empty>
    );
  }
  if (filter.unread) return <Empty icon="done" title="All caught up" text="Nothing is unread." />;
  return (
    <Empty
      icon="inbox"
      title="No messages yet"
      text="New updates arrive here as Perch finds them."
    />
  );
}
