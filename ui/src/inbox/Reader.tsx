// The reading pane. Whatever a message holds is drawn as text.

import { useLayoutEffect, useState } from "preact/hooks";
import { call, openLink } from "../api/bridge";
import { useOnce } from "../api/live";
import type { StoredMessage } from "../api/types";
import { Button, WebLink } from "../controls/Button";
import { Empty } from "../controls/Empty";
import { Icon } from "../controls/Icon";
import { Linked } from "../controls/Linked";
import { canOpen } from "../controls/links";
import { useKeys } from "../shell/keys";
import { go } from "../shell/location";
import { attempt } from "../shell/Toast";
import { fullTime } from "../time/format";

interface Props {
  id: number;
  /** As the list has it. Absent when the message is not among its rows. */
  read?: boolean;
  onClose: () => void;
}

export function Reader({ id, read: listedAsRead, onClose }: Props) {
  const { data: message, error } = useOnce("message", { id });
  const [markedRead, setMarkedRead] = useState(true);
  const read = listedAsRead ?? markedRead;
  const url = message?.url;
  const watch = message?.source.startsWith("perch:watch:") && message.metadata?.watchId;

  useLayoutEffect(() => {
    if (message && !message.read) attempt(call("markRead", { ids: [message.id], read: true }));
  }, [message]);

  function toggle() {
    setMarkedRead(!read);
    attempt(call("markRead", { ids: [id], read: !read }));
  }
  const open = canOpen(url) ? () => void attempt(openLink(url)) : undefined;
  useKeys({ u: toggle, o: open, escape: onClose });

  return (
    <article class="reader" aria-label="Message">
      <div class="reader-bar">
        <Button icon="back" label="Back to the list" onClick={onClose} />
        {open && (
          <Button icon="external" hint={url ?? undefined} onClick={open}>
            Open in browser
          </Button>
        )}
        {typeof watch === "number" && (
          <Button icon="eye" onClick={() => go({ page: "watch", id: watch })}>
            Show the watch
          </Button>
        )}
        {message && (
          <Button kind="quiet" icon={read ? "mail" : "check"} onClick={toggle}>
            {read ? "Mark as unread" : "Mark as read"}
          </Button>
        )}
      </div>
      {error && <Empty icon="mail" title="This message cannot be shown" text={error.message} />}
      {message && <Body message={message} />}
    </article>
  );
}

function Body({ message }: { message: StoredMessage }) {
  const { title, content, connector, sender, timestamp, attachments } = message;
  const repeatsTitle = `${content}\n`.startsWith(`${title}\n`);

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div class="reader-scroll selectable" tabIndex={0}>
      <h2 dir="auto">{title}</h2>
      <p class="hint">
        {[connector, sender?.name, fullTime(timestamp)].filter(Boolean).join(" · ")}
      </p>
      <p class="reader-text" dir="auto">
        <Linked text={repeatsTitle ? content.slice(title.length).trimStart() : content} />
      </p>
      {attachments.length > 0 && (
        <ul class="attachments" aria-label="Attachments">
          {attachments.map(({ name, url }, place) => (
            <li key={place}>
              <Icon name="clip" />
              {canOpen(url) ? <WebLink url={url}>{name}</WebLink> : name}
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
