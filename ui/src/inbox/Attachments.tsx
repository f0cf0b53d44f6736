// A message's files. One that is only an address stays there until the user asks for it.

import { useState } from "preact/hooks";
import { call, openLink, saveAttachment } from "../api/bridge";
import type { Attachment, StoredMessage } from "../api/types";
import { Button } from "../controls/Button";
import { Icon } from "../controls/Icon";
import { canOpen } from "../controls/links";
import { toast } from "../shell/Toast";

/** Only formats that are nothing but pixels. */
const PICTURE = /^image\/(avif|bmp|gif|jpe?g|png|webp)$/i;

export function Attachments({ message: { id, attachments } }: { message: StoredMessage }) {
  if (attachments.length === 0) return null;
  return (
    <ul class="attachments" aria-label="Attachments">
      {attachments.map((attachment, index) => (
        <File key={index} id={id} index={index} attachment={attachment} />
      ))}
    </ul>
  );
}

function File({ id, index, attachment }: { id: number; index: number; attachment: Attachment }) {
  const { name, mimeType, url } = attachment;
  const [content, setContent] = useState(attachment.content ?? undefined);
  const [broken, setBroken] = useState(false);
  const isPicture = PICTURE.test(mimeType);
  const remote = content === undefined && canOpen(url) ? url : undefined;

  async function load() {
    setContent((await call("fetchAttachment", { id, index })).content);
  }
  async function save() {
    const path = await saveAttachment(id, index);
    if (path) toast(`Saved to ${path}`);
  }
  function about() {
    if (broken) return "This picture cannot be shown.";
    if (content !== undefined) return size(content);
    return remote ? `At ${hostOf(remote)}, not loaded` : "Too large to keep.";
  }

  return (
    <li>
      {isPicture && content && !broken && (
        <img
          src={`data:${mimeType};base64,${content}`}
          alt={name}
          onError={() => setBroken(true)}
        />
      )}
      <div class="attachment">
        <Icon name={isPicture ? "picture" : "clip"} />
        <div class="spacer">
          <div class="clip" title={name}>
            <bdi>{name}</bdi>
          </div>
          <p class="hint clip">{about()}</p>
        </div>
        {isPicture && remote && <Button onClick={load}>Show</Button>}
        {!isPicture && remote && (
          <Button
            icon="external"
            label={`Open ${name} in the browser`}
            onClick={() => openLink(remote)}
          />
        )}
        {(content !== undefined || remote) && (
          <Button icon="download" onClick={save}>
            Save as…
          </Button>
        )}
      </div>
    </li>
  );
}

function hostOf(url: string): string {
  try {
    return new URL(url).host;
  } catch {
    return url;
  }
}

function size(base64: string): string {
  const kilobytes = Math.max(1, Math.round((base64.length * 0.75) / 1000));
  return kilobytes < 1000 ? `${kilobytes} kB` : `${(kilobytes / 1000).toFixed(1)} MB`;
}
