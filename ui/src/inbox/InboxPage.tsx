// The inbox: filters over a list, beside the message that is open.

import "./inbox.css";
import { useState } from "preact/hooks";
import { openLink } from "../api/bridge";
import type { Change, MessageSummary } from "../api/types";
import { Button } from "../controls/Button";
import { count } from "../controls/count";
import { Empty } from "../controls/Empty";
import { canOpen } from "../controls/links";
import { Search } from "../controls/Search";
import { IncidentNotice, NotSyncingNotice } from "../general/notices";
import { useKeys } from "../shell/keys";
import { Page } from "../shell/Page";
import { useRemembered } from "../shell/remembered";
import type { View } from "../shell/route";
import { useApp } from "../shell/state";
import { attempt } from "../shell/Toast";
import { Actions } from "./Actions";
import { useChanging } from "./changing";
import { type Marked, marksOf } from "./choices";
import { useCursor } from "./cursor";
import { Filters } from "./Filters";
import { MessageList } from "./MessageList";
import { useMessages } from "./messages";
import { NoMessages } from "./NoMessages";
import { Reader } from "./Reader";
import { RowMenu } from "./RowMenu";
import { useReturning, useSearchText } from "./returning";
import { type RowSelection, useRowSelection } from "./rowSelection";
import { SnoozePrompt } from "./SnoozePrompt";
import { filterOf, SECTIONS, unreadIn } from "./view";

export function InboxPage({ view, message }: { view: View; message?: number }) {
  const { overview } = useApp();
  const [search, setSearch] = useSearchText(view, message);
  const [unreadOnly, setUnreadOnly] = useRemembered("unreadOnly");
  const listing = useMessages(filterOf(view, search, unreadOnly));
  const { filter, error } = listing;
  const cursor = useCursor(listing, view, message);
  const { rows, current } = cursor;
  const leaveSearch = useReturning(listing, cursor, view, message);
  const rowSelection = useRowSelection(rows, listing.key);
  const { changeRow, changeOpen, changeSelected, archivedByEngine, markAllRead } = useChanging(
    listing,
    cursor,
    rowSelection,
  );
  const [menu, setMenu] = useState<{ row: MessageSummary; anchor: DOMRect }>();
  const [snoozing, setSnoozing] = useState<MessageSummary>();

  const several = rowSelection.rows.length > 0;
  const selected = rowSelection.rows.map((row) => marksOf(row, filter));
  const isMenuForSeveral = menu && rowSelection.has(menu.row.id);
  const unread = unreadIn(view, overview);
  const isNarrowed =
    view.section || view.channel || view.classification || view.priority || filter.search;

  /** A row's menu acts on the whole selection if the row is part of it. */
  const changeAt = (row: MessageSummary) => (change: Change) =>
    rowSelection.has(row.id) ? changeSelected(change) : changeRow(row, change);

  function searchFor(text: string) {
    if (search.trim() && !text.trim()) leaveSearch();
    setSearch(text);
  }

  function move(by: number) {
    if (several) cursor.moveTo(cursor.step(by));
    else cursor.open(cursor.step(by));
  }

  function extend(by: number) {
    const row = cursor.step(by);
    if (!row) return;
    rowSelection.extend(row.id, current?.id);
    cursor.moveTo(row);
  }

  useKeys({
    j: () => move(1),
    k: () => move(-1),
    "shift+j": () => extend(1),
    "shift+k": () => extend(-1),
    x: () => (current ? rowSelection.toggle(current.id) : extend(0)),
    "mod+a": rows.length ? rowSelection.all : undefined,
    "shift+a": () => attempt(markAllRead()),
    escape: several ? rowSelection.clear : cursor.close,
  });

  return (
    <Page
      title={view.section ? SECTIONS[view.section].title : "Inbox"}
      layout="full"
      actions={
        <>
          <Search label="Search messages" results=".messages" text={search} onInput={searchFor} />
          {!view.section && (
            <Button icon="checks" disabled={!unread} onClick={markAllRead}>
              Mark all read
            </Button>
          )}
        </>
      }
    >
      <IncidentNotice />
      <NotSyncingNotice only={view.connector} />
      <div class={message === undefined || several ? "inbox" : "inbox reading"}>
        <div class="inbox-list">
          {several ? (
            <Selected rowSelection={rowSelection} messages={selected} onChange={changeSelected} />
          ) : (
            <Filters view={view} unreadOnly={unreadOnly} onUnreadOnly={setUnreadOnly} />
          )}
          {error && <Empty icon="alert" title="The inbox cannot be read" text={error.message} />}
          {listing.rows && rows.length === 0 && (
            <NoMessages filter={filter} section={view.section} />
          )}
          {rows.length > 0 && (
            <MessageList
              key={listing.key}
              {...{ listing, cursor, rowSelection }}
              pointedAt={menu?.row.id}
              onOpenLink={({ url }) => canOpen(url) && attempt(openLink(url))}
              onMenu={(row, anchor) => setMenu({ row, anchor })}
            />
          )}
        </div>
        {message === undefined || several ? (
          <div class="reader">
            {several ? (
              <Empty
                icon="checks"
                title={rowSelection.text}
                text="Archive them with E, snooze with B, star with S, or press Esc to let go."
              />
            ) : (
              rows.length > 0 && <Unopened unread={isNarrowed ? undefined : unread} />
            )}
          </div>
        ) : (
          <Reader
            key={message}
            id={message}
            thread={cursor.thread}
            readsThread={filter.threads === true}
            onChange={(change) => changeOpen(message, change)}
            onDone={() => archivedByEngine(message)}
            onClose={cursor.close}
          />
        )}
      </div>
      {menu && (
        <RowMenu
          anchor={menu.anchor}
          messages={isMenuForSeveral ? selected : [marksOf(menu.row, filter)]}
          row={isMenuForSeveral && selected.length > 1 ? undefined : menu.row}
          onChange={changeAt(menu.row)}
          onAskTime={() => setSnoozing(menu.row)}
          onClose={() => setMenu(undefined)}
        />
      )}
      {snoozing && (
        <SnoozePrompt onChange={changeAt(snoozing)} onClose={() => setSnoozing(undefined)} />
      )}
    </Page>
  );
}

interface SelectedProps {
  rowSelection: RowSelection;
  messages: Marked[];
  onChange: (change: Change) => void;
}

function Selected({ rowSelection, messages, onChange }: SelectedProps) {
  const { isAll, text, all, clear } = rowSelection;
  return (
    <div class="inbox-filters selected">
      <input
        type="checkbox"
        aria-label="Select all"
        title="Select all"
        checked={isAll}
        onChange={isAll ? clear : all}
      />
      <strong class="spacer two-lines" role="status">
        {text}
      </strong>
      <Actions messages={messages} onChange={onChange} />
      <Button icon="close" label="Select none" onClick={clear} />
    </div>
  );
}

function Unopened({ unread }: { unread?: number }) {
  const caughtUp = unread === 0 ? "Nothing is unread" : "No message is open";
  return (
    <Empty
      icon="mail"
      title={unread ? count(unread, "unread message") : caughtUp}
      text="Pick a message, or move through them with J and K. Press ? for the other keys."
    />
  );
}
