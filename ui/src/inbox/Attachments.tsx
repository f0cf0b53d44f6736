// A message's files. Stored pictures are read to be shown, and other files only to be saved. One
// that is only an address stays there until the user asks for it.

import { useState } from "preact/hooks";
import { call, openLink, saveAttachment } from "../api/bridge";
import { useOnce } from "../api/live";
import type { Attachment, OpenedMessage } from "../api/types";
import { Button } from "../controls/Button";
import { fileSize } from "../controls/count";
import { Icon } from "../controls/Icon";
import { canOpen } from "../controls/links";
import { toast } from "../shell/Toast";

/** Only formats that are nothing but pixels. */
const PICTURE = /^image\/(avif|bmp|gif|jpe?g|png|webp)$/i;

export function Attachments({ message }: { message: OpenedMessage }) {
  const { id, attachments, attachmentSizes, html } = message;
  if (attachments.length === 0) return null;
  return (
    <ul class="attachments" aria-label="Attachments">
      {attachments.map((attachment, index) => (
        <File
          key={index}
          id={id}
          index={index}
          attachment={attachment}
          storedBytes={attachmentSizes[index] ?? undefined}
          isInText={html?.includes(`src="cid:${index}"`) ?? false}
        />
      ))}
    </ul>
  );
}

interface FileProps {
  id: number;
  index: number;
  attachment: Attachment;
  storedBytes?: number;
  /** The message's text shows this picture already. */
  isInText: boolean;
}

function File({ id, index, attachment, storedBytes, isInText }: FileProps) {
  const { name, mimeType, url } = attachment;
  const [downloaded, setDownloaded] = useState<string>();
  const [broken, setBroken] = useState(false);
  const isPicture = PICTURE.test(mimeType);
  const isStoredPicture = isPicture && storedBytes !== undefined && !isInText;
  const stored = useOnce("fetchAttachment", isStoredPicture ? { id, index } : undefined);
  const content = stored.data?.content ?? downloaded;
  const bytes = downloaded === undefined ? storedBytes : downloaded.length * 0.75;
  const remote = bytes === undefined && canOpen(url) ? url : undefined;

  async function load() {
    setDownloaded((await call("fetchAttachment", { id, index })).content);
  }
  async function save() {
    const path = await saveAttachment(id, index);
    if (path) toast(`Saved to ${path}`);
  }
  function about() {
    if (broken || stored.error) return "This picture cannot be shown.";
    if (bytes !== undefined) return fileSize(bytes);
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
        {(bytes !== undefined || remote) && (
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
