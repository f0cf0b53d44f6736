// The lines at the foot of the window: what just happened, and the offer to undo the latest step.

import "./toast.css";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { asApiError } from "../api/bridge";
import { Button } from "../controls/Button";
import { Icon } from "../controls/Icon";
import { useKeys } from "./keys";
import { changes, hasExpired, REMOVAL_SECONDS, type Step } from "./undo";

const OFFER_SECONDS = 20;

interface News {
  text: string;
  failed?: boolean;
  staysLonger?: boolean;
  action?: { text: string; run: () => void };
}

interface Offer {
  step: Step;
  /** It is offered because the step after it was undone. */
  isEarlier?: boolean;
}

let showNews: ((news?: News) => void) | undefined;
let showOffer: ((offer?: Offer) => void) | undefined;

export function toast(text: string, undo?: Step["undo"]): void {
  if (undo) offer({ text, undo });
  else showNews?.({ text });
}

/** For what the engine deletes for good after a short while. */
export function removalToast(text: string, undo: Step["undo"]): void {
  offer({ text, undo, expires: Date.now() + REMOVAL_SECONDS * 1000 });
}

function offer(step: Step) {
  changes.record(step);
  showNews?.(undefined);
  showOffer?.({ step });
}

/** Stays long enough to be acted on. */
export function actionToast(text: string, action?: News["action"]): void {
  showNews?.({ text, action, staysLonger: true });
}

/** For an action with no form to show its error in. Never rejects. */
export async function attempt(action: Promise<unknown>): Promise<void> {
  try {
    await action;
  } catch (thrown) {
    showNews?.({ text: asApiError(thrown).message, failed: true });
  }
}

async function undo() {
  await attempt(changes.undo().then(toast));
  const step = changes.latest();
  showOffer?.(step && !hasExpired(step) ? { step, isEarlier: true } : undefined);
}

export function Toast() {
  const [news, setNews] = useState<News>();
  const [offer, setOffer] = useState<Offer>();
  useLayoutEffect(() => {
    showNews = setNews;
    showOffer = setOffer;
  }, []);
  useEffect(() => {
    if (!news || news.failed) return;
    const timer = setTimeout(() => setNews(undefined), news.staysLonger ? 10_000 : 5000);
    return () => clearTimeout(timer);
  }, [news]);
  useEffect(() => {
    if (!offer) return;
    const { expires } = offer.step;
    const millis = expires ? expires - Date.now() : OFFER_SECONDS * 1000;
    const timer = setTimeout(() => setOffer(undefined), millis);
    return () => clearTimeout(timer);
  }, [offer]);

  function act() {
    setNews(undefined);
    news?.action?.run();
  }
  useKeys({ z: undo, "mod+z": undo });

  return (
    <div class="toast-place" role="status">
      {news && (
        <div key="news" class="toast">
          {news.failed && <Icon name="alert" />}
          <span>{news.text}</span>
          {news.action && <Button onClick={act}>{news.action.text}</Button>}
          <Button icon="close" label="Dismiss" onClick={() => setNews(undefined)} />
        </div>
      )}
      {offer && (
        <div key="offer" class="toast">
          <span>{offer.isEarlier ? `Before that: ${offer.step.text}` : offer.step.text}</span>
          <Button hint="Undo (Z)" onClick={undo}>
            Undo
          </Button>
          <Button icon="close" label="Dismiss" onClick={() => setOffer(undefined)} />
        </div>
      )}
    </div>
  );
}
