// One line at the foot of the window that says what just happened, and offers to undo it.

import "./toast.css";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { asApiError } from "../api/bridge";
import { Button } from "../controls/Button";
import { Icon } from "../controls/Icon";
import { useKeys } from "./keys";

interface News {
  text: string;
  failed?: boolean;
  lingers?: boolean;
  undo?: () => Promise<unknown>;
  action?: { text: string; run: () => void };
}

let show: ((news: News) => void) | undefined;

export function toast(text: string, undo?: News["undo"]): void {
  show?.({ text, undo });
}

/** Stays long enough to be acted on. */
export function offer(text: string, action?: News["action"]): void {
  show?.({ text, action, lingers: true });
}

/** For an action with no form to show its error in. Never rejects. */
export async function attempt(action: Promise<unknown>): Promise<void> {
  try {
    await action;
  } catch (thrown) {
    show?.({ text: asApiError(thrown).message, failed: true });
  }
}

export function Toast() {
  const [news, setNews] = useState<News>();
  useLayoutEffect(() => {
    show = setNews;
  }, []);
  useEffect(() => {
    if (!news || news.failed) return;
    // The engine keeps a removed connector for half a minute, so the offer ends before that.
    const seconds = news.undo ? 20 : news.lingers ? 10 : 5;
    const timer = setTimeout(() => setNews(undefined), seconds * 1000);
    return () => clearTimeout(timer);
  }, [news]);

  function undo() {
    setNews(undefined);
    if (news?.undo) attempt(news.undo());
  }
  function act() {
    setNews(undefined);
    news?.action?.run();
  }
  useKeys({ z: news?.undo && undo, "mod+z": news?.undo && undo });

  return (
    <div class="toast-place" role="status">
      {news && (
        <div class="toast">
          {news.failed && <Icon name="alert" />}
          <span>{news.text}</span>
          {news.undo && <Button onClick={undo}>Undo</Button>}
          {news.action && <Button onClick={act}>{news.action.text}</Button>}
          <Button icon="close" label="Dismiss" onClick={() => setNews(undefined)} />
        </div>
      )}
    </div>
  );
}
