// A message's safe HTML, with its links and pictures.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { openLink } from "../api/bridge";
import { Button } from "../controls/Button";
import { count } from "../controls/count";
import { Notice } from "../controls/Notice";
import { attempt } from "../shell/Toast";
import { hideLaterParts, showParts } from "./parts";
import { ATTACHED, loadPictures, REMOTE } from "./pictures";
import { prepare } from "./prepare";
import { Rest } from "./Rest";

interface Props {
  id: number;
  html: string;
  picturesOnRequest: boolean;
}

export function RichText({ id, html, picturesOnRequest }: Props) {
  const body = useRef<HTMLDivElement>(null);
  const [remotePictures, setRemotePictures] = useState(0);
  const [requests, setRequests] = useState(picturesOnRequest ? 0 : 1);
  const [failures, setFailures] = useState<string[]>([]);
  const [target, setTarget] = useState<string>();
  const [laterParts, setLaterParts] = useState<HTMLElement[][]>([]);
  const [shown, setShown] = useState(1);

  useLayoutEffect(() => {
    const nodes = prepare(html);
    setLaterParts(hideLaterParts(nodes));
    body.current?.replaceChildren(nodes);
    setRemotePictures(body.current?.querySelectorAll(REMOTE).length ?? 0);
  }, [html]);
  useLayoutEffect(() => showParts(laterParts.slice(0, shown - 1)), [laterParts, shown]);
  useLayoutEffect(() => {
    if (!body.current) return;
    const which = requests > 0 ? `${ATTACHED}, ${REMOTE}` : ATTACHED;
    return loadPictures(body.current, id, which, (why) => setFailures((all) => [...all, why]));
  }, [html, requests]);

  function request() {
    setFailures([]);
    setRequests(requests + 1);
  }

  function follow(event: Event) {
    const url = linkAt(event);
    if (!url) return;
    event.preventDefault();
    event.stopPropagation();
    attempt(openLink(url));
  }

  const point = (event: Event) => setTarget(linkAt(event));
  const leave = () => setTarget(undefined);

  return (
    <>
      {requests === 0 && remotePictures > 0 && (
        <p class="body-notice hint">
          Pictures are not loaded, since that tells the sender that you opened this.{" "}
          <Button kind="link" onClick={request}>
            Load pictures
          </Button>
        </p>
      )}
      {/* biome-ignore lint/a11y/noStaticElementInteractions: it acts for the links within it */}
      <div
        ref={body}
        class="reader-text rich"
        dir="auto"
        onClick={follow}
        onKeyDown={(event) => event.key === "Enter" && follow(event)}
        onPointerOver={point}
        onFocusIn={point}
        onPointerLeave={leave}
        onFocusOut={leave}
      />
      {shown <= laterParts.length && <Rest shown={shown} onShow={setShown} />}
      {failures.length > 0 && (
        <div class="body-notice">
          <Notice
            tone="idle"
            text={`${count(failures.length, "picture")} could not be loaded. ${failures[0]}`}
          >
            <Button onClick={request}>Try again</Button>
          </Notice>
        </div>
      )}
      {target && <LinkTarget url={target} />}
    </>
  );
}

function linkAt(event: Event): string | undefined {
  return (event.target as Element).closest<HTMLElement>("a[data-url]")?.dataset.url;
}

/** The host stands out, and a name before an `@` is left out, so that neither can mislead. */
function LinkTarget({ url }: { url: string }) {
  const [, start = "", host = "", rest = url] =
    /^(https?:\/\/)(?:[^/]*@)?([^/]*)(.*)/.exec(url) ?? [];
  return (
    <p class="link-target" role="status">
      {start}
      <strong>{host}</strong>
      <span class="clip">{rest}</span>
    </p>
  );
}
