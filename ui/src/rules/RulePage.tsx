// One rule, or a new one. A "Rule Error" leads here.

import "./rules.css";
import { useState } from "preact/hooks";
import { call } from "../api/bridge";
import { useLive, useOnce } from "../api/live";
import type { RuleView } from "../api/types";
import { Badge, type Look } from "../controls/Badge";
import { Button } from "../controls/Button";
import { count } from "../controls/count";
import { Dialog } from "../controls/Dialog";
import { Empty } from "../controls/Empty";
import { Row } from "../controls/Group";
import { Notice } from "../controls/Notice";
import { Switch } from "../controls/Switch";
import { focusField } from "../form/Fields";
import { discardUnsavedEdits } from "../form/unsaved";
import { go, replace } from "../shell/location";
import { Page } from "../shell/Page";
import { attempt, removalToast, toast } from "../shell/Toast";
import { draftFrom, draftOf, missingAddress } from "./draft";
import { Editor } from "./Editor";
import { History } from "./History";
import { appliesToStored, applyToStored } from "./stored";
import { isExternalAction } from "./words";

const PARENT = { title: "Rules", route: { page: "rules" } } as const;

export function NewRulePage({ message }: { message?: number }) {
  const { data: model, error } = useOnce(
    "openMessage",
    message === undefined ? undefined : { id: message },
  );
  function created() {
    replace(PARENT.route);
    toast("The rule is on. It acts on what arrives from now on.");
  }
  return (
    <Page title="New rule" parent={PARENT}>
      {(message === undefined || model || error) && (
        <Editor start={() => draftFrom(model)} model={model} onSaved={created} />
      )}
    </Page>
  );
}

export function RulePage({ id }: { id: number }) {
  const { data: rules, error } = useLive("rules", {});
  const view = rules?.find((one) => one.id === id);

  function saved() {
    replace(PARENT.route);
    toast("Saved.");
  }

  return (
    <Page
      title={view?.rule.name ?? "Rule"}
      parent={PARENT}
      badge={view && <Badge look={lookOf(view)} />}
      actions={view && <Controls view={view} />}
    >
      {error && <Notice tone="bad" text={error.message} detail={error.detail} />}
      {rules && !view && (
        <Empty icon="bolt" title="No such rule" text="It was removed.">
          <Button onClick={() => go(PARENT.route)}>Show all rules</Button>
        </Empty>
      )}
      {view && missingAddress(view.rule.then) && (
        <Notice
          tone="warn"
          text="This rule is off until it has an address to send to. Exports leave addresses out, since they are secrets."
        />
      )}
      {view?.failing && (
        <Notice
          tone="bad"
          text={
            view.owed > 0 ? `${view.failing} Saving the rule tries again at once.` : view.failing
          }
        />
      )}
      {view && (
        <>
          <Editor id={id} start={() => draftOf(view.rule)} onSaved={saved} />
          <ApplyCard view={view} />
          <TestCard view={view} />
          <History rule={id} />
        </>
      )}
    </Page>
  );
}

function ApplyCard({ view: { id, rule } }: { view: RuleView }) {
  if (!appliesToStored(rule)) return null;
  return (
    <div class="card">
      <Row
        title="Stored messages"
        text="Marks those that match the rule as it is saved. Nothing is announced, sent or run."
      >
        <Button onClick={() => applyToStored(id, rule.name)}>Apply to stored messages</Button>
      </Row>
    </div>
  );
}

/**
 * A test button for webhooks and commands, the only actions that can fail. It saves waiting for a
 * real message.
 */
function TestCard({ view: { id, rule, enabled } }: { view: RuleView }) {
  if (!enabled || !rule.then.some(({ action }) => isExternalAction(action))) return null;
  return (
    <div class="card">
      <Row
        title="Try it"
        text="Sends the latest match, or a made-up message, as the rule is saved."
      >
        <Button icon="play" onClick={() => call("tryRule", { id })}>
          Send a test
        </Button>
      </Row>
    </div>
  );
}

export function lookOf({ rule, enabled, failing }: RuleView): Look {
  if (missingAddress(rule.then)) return { shape: "info", word: "Needs an address", tone: "warn" };
  if (!enabled) return { shape: "paused", word: "Off", tone: "idle" };
  return failing
    ? { shape: "alert", word: "Failing", tone: "bad" }
    : { shape: "done", word: "On", tone: "good" };
}

export function Controls({ view: { id, rule, enabled, owed } }: { view: RuleView }) {
  const [asking, setAsking] = useState(false);
  async function remove() {
    await call("removeRule", { id, undoable: true });
    discardUnsavedEdits();
    replace(PARENT.route);
    removalToast(`Removed ${rule.name}.`, () => call("restoreRule", { id }));
  }
  function turn(enabled: boolean) {
    const lacking = enabled && missingAddress(rule.then);
    if (!enabled && owed > 0) setAsking(true);
    else if (!lacking) attempt(call("enableRule", { id, enabled }));
    else if (!focusField(lacking)) go({ page: "rule", id });
  }
  return (
    <>
      <Switch label={`Use ${rule.name}`} on={enabled} onChange={turn} />
      <Button icon="trash" label={`Remove ${rule.name}`} onClick={remove} />
      {asking && (
        <Dialog label={`Turn off ${rule.name}?`} onClose={() => setAsking(false)}>
          <Notice
            tone="warn"
            text={`${rule.name} still has ${count(owed, "event")} to deliver. Turning it off gives ${owed === 1 ? "that" : "them"} up.`}
          >
            <Button onClick={() => setAsking(false)}>Keep it on</Button>
            <Button
              kind="danger"
              onClick={() =>
                call("enableRule", { id, enabled: false }).then(() => setAsking(false))
              }
            >
              Turn off
            </Button>
          </Notice>
        </Dialog>
      )}
    </>
  );
}
