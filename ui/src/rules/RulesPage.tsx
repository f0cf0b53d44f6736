// Every rule in the order in which they apply, over what they have done lately.

import { useLayoutEffect } from "preact/hooks";
import { call } from "../api/bridge";
import { useLive, useOnce } from "../api/live";
import type { RuleView } from "../api/types";
import { Badge } from "../controls/Badge";
import { Button } from "../controls/Button";
import { Empty } from "../controls/Empty";
import { Notice } from "../controls/Notice";
import { go } from "../shell/location";
import { Page } from "../shell/Page";
import { href } from "../shell/route";
import { toast } from "../shell/Toast";
import { changes } from "../shell/undo";
import { ago } from "../time/format";
import { useNow } from "../time/now";
import { History } from "./History";
import { Controls, lookOf } from "./RulePage";
import { summary } from "./words";

const PURPOSE =
  "A rule can silence what is noisy, star what matters, or pass it on to Slack or your phone. To start from a message, open it and press R.";

export function RulesPage() {
  const { data: rules, error } = useLive("rules", {});
  const examples = useOnce("eventExamples", {}).data;
  const now = useNow(60);
  // A row that is moved in the page loses the focus, which the keyboard needs for its next move.
  const focused = document.activeElement;
  useLayoutEffect(() => {
    if (focused instanceof HTMLElement && focused.closest(".reorder")) focused.focus();
  }, [rules]);
  return (
    <Page
      title="Rules"
      actions={
        <Button kind="primary" icon="plus" onClick={() => go({ page: "newRule" })}>
          New rule
        </Button>
      }
    >
      {error && <Notice tone="bad" text={error.message} detail={error.detail} />}
      {rules?.length === 0 && <Empty icon="bolt" title="No rules yet" text={PURPOSE} />}
      {rules && rules.length > 0 && (
        <>
          <ul class="card rows" aria-label="Rules">
            {rules.map((view, place) => (
              <li key={view.id} class="row rule">
                {rules.length > 1 && (
                  <Reorder view={view} isFirst={place === 0} isLast={place === rules.length - 1} />
                )}
                <a class="row-text" href={href({ page: "rule", id: view.id })}>
                  <div class="rule-name">
                    <strong class="clip" dir="auto">
                      {view.rule.name}
                    </strong>
                    <span class="hint">
                      {view.lastFired
                        ? `Last used ${ago(view.lastFired, now).toLowerCase()}`
                        : "Not used yet"}
                    </span>
                  </div>
                  <p class="hint two-lines">{summary(view.rule, examples)}</p>
                  {view.failing && <p class="hint bad two-lines">{view.failing}</p>}
                </a>
                <Badge look={lookOf(view)} />
                <Controls view={view} />
              </li>
            ))}
          </ul>
          {rules.length > 1 && (
            <p class="hint rule-order">
              Rules apply from the top. Where two disagree, the lower one has the last word.
            </p>
          )}
          <History />
        </>
      )}
    </Page>
  );
}

function Reorder(props: { view: RuleView; isFirst: boolean; isLast: boolean }) {
  const { id, rule } = props.view;

  /** Returns whether it had room to move. */
  async function shift(by: number) {
    const ids = (await call("rules", {})).map((one) => one.id);
    const from = ids.indexOf(id);
    const neighbour = ids[from + by];
    if (from < 0 || neighbour === undefined) return false;
    await call("reorderRules", { ids: ids.with(from, neighbour).with(from + by, id) });
    return true;
  }
  const move = (by: number) =>
    changes.inOrder(async () => {
      if (await shift(by)) toast(`Moved ${rule.name} ${by < 0 ? "up" : "down"}.`, () => shift(-by));
    });

  return (
    <div class="reorder">
      <Button
        icon="up"
        label={`Move ${rule.name} up`}
        disabled={props.isFirst}
        onClick={() => move(-1)}
      />
      <Button
        icon="down"
        label={`Move ${rule.name} down`}
        disabled={props.isLast}
        onClick={() => move(1)}
      />
    </div>
  );
}
