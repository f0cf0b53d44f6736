// The form for a rule, with what it would match.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { asApiError, call } from "../api/bridge";
import { useLive, useOnce } from "../api/live";
import type { ActionKind, ApiError, Matches, StoredMessage } from "../api/types";
import { Button } from "../controls/Button";
import { Menu } from "../controls/Menu";
import { Notice } from "../controls/Notice";
import { ownField } from "../form/draft";
import { type FieldMessage, FieldRow } from "../form/FieldRow";
import { focusField } from "../form/Fields";
import { discardUnsavedEdits, restoredEdits, useUnsaved } from "../form/unsaved";
import { attempt } from "../shell/Toast";
import { Conditions } from "./Conditions";
import { missingAddress, type RuleDraft, ruleOf, stepOf, validationError, whenOf } from "./draft";
import { Matching } from "./Matching";
import { StepCard } from "./StepCard";
import { appliesToStored, applyToStored, isAboutMessages } from "./stored";
import { ACTIONS } from "./words";

interface Props {
  /** Absent for a new rule. */
  id?: number;
  start: () => RuleDraft;
  model?: StoredMessage;
  onSaved: (id: number) => void;
}

export function Editor({ id, start, model, onSaved }: Props) {
  const [saved] = useState(start);
  const [draft, setDraft] = useState(() => restoredEdits<RuleDraft>() ?? saved);
  const [error, setError] = useState<Pick<ApiError, "field" | "message"> & Partial<ApiError>>();
  const [busy, setBusy] = useState(false);
  const [applies, setApplies] = useState(false);
  const lacking = missingAddress(saved.steps.map((step) => step.action));
  const dirty = id === undefined || draft !== saved || Boolean(lacking);
  const canApply = dirty && appliesToStored(ruleOf(draft));
  useUnsaved(draft === saved ? undefined : draft);

  const preview = useLive("previewRuleBriefly", { when: whenOf(draft) });
  const stored = useLive(
    "previewStored",
    isAboutMessages(draft.event) ? { when: whenOf(draft) } : undefined,
  );
  const answer = isAboutMessages(draft.event) ? stored : preview;
  // The last answer stays while the next is on its way, or the page would jump with each key.
  const shown = useRef(answer);
  if (answer.data || answer.error) shown.current = answer;
  // Keep the last matches for suggestions, since a half-typed condition matches nothing.
  const matches = useRef<Matches["events"]>([]);
  if (preview.data?.matched) matches.current = preview.data.events;
  const examples = useOnce("eventExamples", {}).data ?? [];
  const example = examples.find(({ event }) => event.type === draft.event);
  const real = matches.current.filter(({ event }) => !example || event.type === draft.event);

  const field = error && placeOf(error, draft);
  const marks: Record<string, FieldMessage> =
    error && field ? { [field]: { tone: "bad", ...error } } : {};
  useLayoutEffect(() => {
    if (field) focusField(field);
  }, [error]);
  useLayoutEffect(() => {
    if (id === undefined) focusField("name");
    // Scroll it to the top, since the recent matches are about to appear above it.
    else if (lacking) focusField(lacking, "start");
  }, []);

  function edit(change: Partial<RuleDraft>) {
    setDraft((old) => ({ ...old, ...change }));
    setError(undefined);
  }

  function discard() {
    setDraft(saved);
    setError(undefined);
  }

  function add(kind: ActionKind) {
    const step = stepOf({
      action: kind,
      classification: kind === "classify" ? "work" : undefined,
      priority: kind === "prioritize" ? "high" : undefined,
    });
    edit({ steps: [...draft.steps, step] });
    requestAnimationFrame(() => focusField(`then[${draft.steps.length}]`));
  }
  const actions = () =>
    (Object.keys(ACTIONS) as ActionKind[]).map((kind) => ({
      text: ACTIONS[kind].title,
      icon: ACTIONS[kind].icon,
      pick: () => add(kind),
    }));

  async function submit(event: Event) {
    event.preventDefault();
    if (busy || !dirty) return;
    const fault = validationError(draft);
    if (fault) return setError(fault);
    setBusy(true);
    try {
      const savedId = await call("saveRule", { id, rule: ruleOf(draft) });
      if (lacking) await call("enableRule", { id: savedId, enabled: true });
      discardUnsavedEdits();
      onSaved(savedId);
      if (canApply && applies) attempt(applyToStored(savedId, draft.name.trim()));
    } catch (thrown) {
      setError(asApiError(thrown));
    }
    setBusy(false);
  }

  return (
    <form class="rule-form" aria-label="Rule" onSubmit={submit}>
      <div class="card fields">
        <FieldRow
          field={ownField("name", "Name", { placeholder: "What this rule is for" })}
          entry={{ place: "settings", value: draft.name }}
          mark={marks.name}
          onEdit={({ value }) => edit({ name: String(value) })}
        />
      </div>
      <section class="group">
        <h2>When</h2>
        <Conditions
          {...{ draft, marks, model, examples }}
          payloads={(real.length || !example ? real : [example]).map(({ event }) => event.payload)}
          onEdit={edit}
        />
        <Matching preview={shown.current} example={example} />
      </section>
      <section class="group">
        <h2>Then</h2>
        {draft.steps.map((step, place) => (
          <StepCard
            key={step.key}
            {...{ step, marks }}
            prefix={`then[${place}]`}
            onEdit={(next) => edit({ steps: draft.steps.with(place, next) })}
            onRemove={() => {
              edit({ steps: draft.steps.filter((other) => other !== step) });
              document.querySelector<HTMLElement>(".add-step button")?.focus();
            }}
          />
        ))}
        <div class="add-step">
          <Menu label="Add an action" icon="plus" items={actions}>
            Add an action
          </Menu>
        </div>
      </section>
      <footer class={dirty ? "page-foot pinned" : "page-foot"}>
        {error && !field && <Notice tone="bad" text={error.message} detail={error.detail} />}
        {canApply && (
          <label class="check apply-stored">
            <input type="checkbox" checked={applies} onChange={() => setApplies(!applies)} />
            Also apply to stored messages
          </label>
        )}
        {draft !== saved && (
          <Button kind="quiet" onClick={discard}>
            Discard changes
          </Button>
        )}
        <Button kind="primary" submit busy={busy} disabled={!dirty}>
          {id === undefined ? "Create rule" : lacking ? "Save and turn on" : "Save"}
        </Button>
      </footer>
    </form>
  );
}

/** The key of the row that an error belongs beside, if the form has one. */
function placeOf({ field, message }: Pick<ApiError, "field" | "message">, draft: RuleDraft) {
  if (field === "when.where") {
    const quoted = draft.conditions.find(
      ({ path }) => path && message.includes(`"${path.trim()}"`),
    );
    return quoted && `condition${quoted.key}`;
  }
  const key = field?.replace(/secretEnv$/, "secret");
  return key && document.querySelector(`[data-field="${CSS.escape(key)}"]`) ? key : undefined;
}
