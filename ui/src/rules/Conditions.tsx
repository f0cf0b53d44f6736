// The "When" half of a rule: the kind of event, and the conditions that must all hold.

import { useState } from "preact/hooks";
import { useOnce } from "../api/live";
import type { EventExample, JsonValue, StoredMessage } from "../api/types";
import { Button } from "../controls/Button";
import { Menu } from "../controls/Menu";
import { matching } from "../controls/matching";
import { Select } from "../controls/Select";
import { NO_AUTOCORRECT } from "../form/Control";
import { type FieldMessage, FieldMessageLine } from "../form/FieldRow";
import { focusField } from "../form/Fields";
import { classifications, PRIORITIES } from "../inbox/view";
import { useApp } from "../shell/state";
import {
  type Condition,
  condition,
  MESSAGE_EVENT,
  type RuleDraft,
  type Subject,
  senderOf,
} from "./draft";
import { eventName, fieldsOf, SUBJECTS } from "./words";

const OTHER = "";
/** Limits the suggestions, since the browser renders the whole list however long it is. */
const MAX_SUGGESTIONS = 30;

interface Props {
  draft: RuleDraft;
  marks: Record<string, FieldMessage>;
  /** The message that the rule is being built from. */
  model?: StoredMessage;
  /** Of recent events that match, for suggestions. */
  payloads: JsonValue[];
  examples: EventExample[];
  onEdit: (change: Partial<RuleDraft>) => void;
}

export function Conditions({ draft, marks, model, payloads, examples, onEdit }: Props) {
  const { conditions } = draft;
  const { connectors, groups } = useApp().overview;
  const channels = useOnce("facets", {}).data?.channels ?? [];
  const fields = fieldsOf(payloads);

  function suggestions({ subject, path }: Condition): Iterable<string> {
    if (subject === "connector") return connectors.map(({ name }) => name);
    if (subject === "group") return groups.map(({ path }) => path);
    if (subject === "channel") return new Set(channels.map(({ channel }) => channel));
    if (subject === "text") return [];
    const wanted = subject === "sender" ? "sender.id" : path;
    return fields.get(wanted) ?? fields.get(`$.${wanted}`) ?? [];
  }

  /** Warns of an unknown connector or group, unless it is the start of a known one. */
  function unknownNameWarning({ subject, value }: Condition): FieldMessage | undefined {
    const typed = value.trim().toLowerCase();
    if ((subject !== "connector" && subject !== "group") || typed.includes("*")) return;
    const known =
      subject === "group" ? groups.map(({ path }) => path) : connectors.map(({ name }) => name);
    if (!typed || known.some((name) => name.toLowerCase().startsWith(typed))) return;
    return {
      tone: "warn",
      message: `No ${subject} has this name, so nothing matches until one has.`,
    };
  }

  function add(subject: Subject) {
    const known: Partial<Record<Subject, string | null>> = {
      connector: model?.connector,
      group: connectors.find(({ name }) => name === model?.connector)?.group,
      channel: model?.channel,
      sender: senderOf(model),
      classification: model?.classification ?? "work",
      priority: model?.priority ?? "urgent",
    };
    const added = condition(subject, known[subject] ?? "");
    onEdit({ conditions: [...conditions, added] });
    requestAnimationFrame(() => focusField(`condition${added.key}`));
  }

  function remove({ key }: Condition) {
    onEdit({ conditions: conditions.filter((one) => one.key !== key) });
    document.querySelector<HTMLElement>(".conditions .adding button")?.focus();
  }

  const addable = () =>
    (Object.keys(SUBJECTS) as Subject[])
      .filter(
        (subject) => subject === "where" || conditions.every((one) => one.subject !== subject),
      )
      .map((subject) => ({
        text: subject === "where" ? "A field has a value" : SUBJECTS[subject],
        pick: () => add(subject),
      }));

  return (
    <div class="card conditions">
      <div class="fields">
        <Event type={draft.event} examples={examples} onChange={(event) => onEdit({ event })} />
        {conditions.map((one) => (
          <ConditionRow
            key={one.key}
            condition={one}
            mark={marks[`condition${one.key}`] ?? unknownNameWarning(one)}
            paths={[...fields.keys()].map((path) => path.replace(/^\$\./, ""))}
            values={[...suggestions(one)]}
            onEdit={(next) =>
              onEdit({ conditions: conditions.map((old) => (old === one ? next : old)) })
            }
            onRemove={() => remove(one)}
          />
        ))}
      </div>
      <div class="adding">
        <Menu label="Add a condition" icon="plus" items={addable}>
          Add a condition
        </Menu>
        {conditions.length > 0 && (
          <p class="hint">All must hold. In a name, * stands for any text.</p>
        )}
      </div>
    </div>
  );
}

interface EventProps {
  type: string;
  examples: EventExample[];
  onChange: (type: string) => void;
}

function Event({ type, examples, onChange }: EventProps) {
  const seen = useOnce("eventTypes", {}).data ?? [];
  const [typing, setTyping] = useState(false);
  const possible = examples.map(({ event }) => event.type);
  const types = [...new Set([MESSAGE_EVENT, ...possible, ...seen, "*", ...(typing ? [] : [type])])];
  return (
    <div class="field">
      <span class="label">Event</span>
      <div class="condition">
        <Select
          label="Event"
          options={[
            ...types.map((one): [string, string] => [one, eventName(one, examples)]),
            [OTHER, "Other…"],
          ]}
          value={typing ? OTHER : type}
          onChange={(chosen) => {
            setTyping(chosen === OTHER);
            if (chosen !== OTHER) onChange(chosen);
          }}
        />
        {typing && (
          <Box name="event" label="Event type" hint="github.*" text={type} onInput={onChange} />
        )}
      </div>
    </div>
  );
}

interface RowProps {
  condition: Condition;
  mark?: FieldMessage;
  paths: string[];
  values: string[];
  onEdit: (condition: Condition) => void;
  onRemove: () => void;
}

function ConditionRow({ condition, mark, paths, values, onEdit, onRemove }: RowProps) {
  const { key, subject, path, value } = condition;
  const label = SUBJECTS[subject];
  const setValue = (value: string) => onEdit({ ...condition, value });
  return (
    <div class="field" data-field={`condition${key}`}>
      <span class="label">{label}</span>
      <div class="field-body">
        <div class="condition">
          {subject === "where" && (
            <>
              <Box
                name={`path${key}`}
                label={label}
                hint="metadata.priority"
                text={path}
                suggestions={paths}
                invalid={Boolean(mark)}
                onInput={(path) => onEdit({ ...condition, path })}
              />
              is
            </>
          )}
          {subject === "classification" || subject === "priority" ? (
            <Select<string>
              label={label}
              options={subject === "priority" ? PRIORITIES : classifications}
              value={value}
              onChange={setValue}
            />
          ) : (
            <Box
              name={subject === "where" ? `value${key}` : `when.${subject}`}
              label={subject === "where" ? "Value" : label}
              text={value}
              suggestions={values}
              invalid={mark?.tone === "bad" && subject !== "where"}
              onInput={setValue}
            />
          )}
          <Button icon="close" label={`Remove “${label}”`} onClick={onRemove} />
        </div>
        {mark && <FieldMessageLine mark={mark} />}
      </div>
    </div>
  );
}

interface BoxProps {
  name: string;
  label: string;
  hint?: string;
  text: string;
  suggestions?: string[];
  invalid?: boolean;
  onInput: (text: string) => void;
}

function Box({ name, label, hint, text, suggestions = [], invalid, onInput }: BoxProps) {
  const fitting = suggestions.filter(matching(text)).slice(0, MAX_SUGGESTIONS);
  return (
    <>
      <input
        type="text"
        name={name}
        aria-label={label}
        aria-invalid={invalid}
        placeholder={hint}
        list={suggestions.length ? `${name}-offers` : undefined}
        value={text}
        onInput={(event) => onInput(event.currentTarget.value)}
        {...NO_AUTOCORRECT}
      />
      <datalist id={`${name}-offers`}>
        {fitting.map((offer) => (
          <option key={offer} value={offer} />
        ))}
      </datalist>
    </>
  );
}
