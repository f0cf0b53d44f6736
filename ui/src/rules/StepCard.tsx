// One action of a rule, with the fields that its kind needs.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Action, Field } from "../api/types";
import { Button } from "../controls/Button";
import { Icon } from "../controls/Icon";
import { Menu } from "../controls/Menu";
import { Summary } from "../controls/Notice";
import { Segments } from "../controls/Segments";
import { Select } from "../controls/Select";
import { ownField } from "../form/draft";
import { FieldRow, type Mark } from "../form/FieldRow";
import { classifications } from "../inbox/view";
import type { Step } from "./draft";
import { PRESETS } from "./presets";
import { ACTIONS } from "./words";

const PLACEHOLDERS = [
  "title",
  "content",
  "url",
  "sender",
  "channel",
  "connector",
  "type",
  "timestamp",
];
const OPTIONAL = { required: false };

interface Props {
  step: Step;
  /** Begins the keys of its fields: `then[0]`. */
  prefix: string;
  marks: Record<string, Mark>;
  onEdit: (step: Step) => void;
  onRemove: () => void;
}

export function StepCard(props: Props) {
  const { step, prefix, onRemove } = props;
  const { action: kind, classification } = step.action;
  const { title, icon, effect } = ACTIONS[kind];
  return (
    <section class="card step" aria-label={title} data-field={prefix}>
      <header class="row">
        <Icon name={icon} />
        <h3>{title}</h3>
        <p class="hint clip spacer">{effect}</p>
        {kind === "classify" && (
          <Select
            label="Classification"
            options={classifications}
            value={classification ?? "work"}
            onChange={(classification) => fieldsOf(props).set({ classification })}
          />
        )}
        <Button icon="close" label={`Remove “${title}”`} onClick={onRemove} />
      </header>
      {kind === "notify" && <Notify {...props} />}
      {kind === "webhook" && <Webhook {...props} />}
      {kind === "command" && <Command {...props} />}
    </section>
  );
}

function fieldsOf({ step, prefix, marks, onEdit }: Props) {
  const set = (change: Partial<Action>) =>
    onEdit({ ...step, action: { ...step.action, ...change } });

  function text(
    field: Field,
    value: string | null | undefined,
    onInput: (text: string) => void,
    below?: ComponentChildren,
  ) {
    const key = `${prefix}.${field.key}`;
    return (
      <FieldRow
        field={{ ...field, key }}
        entry={{ place: "settings", value: value ?? "" }}
        mark={marks[key]}
        onEdit={(entry) => onInput(String(entry.value))}
      >
        {below}
      </FieldRow>
    );
  }

  function template(field: Field, key: "title" | "body") {
    const value = step.action[key] ?? "";
    function insert(placeholder: string) {
      const box = document.getElementsByName(`${prefix}.${key}`)[0] as HTMLInputElement;
      box.focus();
      box.setRangeText(placeholder, box.selectionStart ?? 0, box.selectionEnd ?? 0, "end");
      set({ [key]: box.value });
    }
    const items = () =>
      PLACEHOLDERS.map((name) => ({ text: name, pick: () => insert(`{{${name}}}`) }));
    return text(
      field,
      value,
      (typed) => set({ [key]: typed }),
      <div class="inserting">
        <Menu label="Insert a detail of the event" kind="link" items={items}>
          Insert a detail…
        </Menu>
      </div>,
    );
  }

  const timeout = text(
    ownField("timeout", "Give up after", {
      ...OPTIONAL,
      default: 30,
      input: { type: "number", min: 1, max: null, whole: true, unit: "seconds" },
    }),
    step.timeout,
    (timeout) => onEdit({ ...step, timeout }),
  );
  return { set, text, template, timeout };
}

function Notify(props: Props) {
  const { template } = fieldsOf(props);
  return (
    <div class="fields">
      {template(
        ownField("title", "Title", { ...OPTIONAL, placeholder: "The rule’s name" }),
        "title",
      )}
      {template(
        ownField("body", "Text", { ...OPTIONAL, placeholder: "The message’s title" }),
        "body",
      )}
    </div>
  );
}

function Webhook(props: Props) {
  const { step, prefix, marks, onEdit } = props;
  const { set, text, template, timeout } = fieldsOf(props);
  const { url, body, header, saved } = step.action;
  const preset = PRESETS.find((one) => one.body === (body ?? ""));
  const hidden =
    saved && saved.url === null ? `Saved, at ${saved.host}. Paste a new one to replace it.` : null;

  function choose(name?: string) {
    const chosen = PRESETS.find((one) => one.name === name);
    if (!chosen) return;
    const action = {
      ...step.action,
      body: chosen.body,
      private: chosen.private || step.action.private,
    };
    onEdit({ ...step, action, headers: chosen.headers });
  }

  return (
    <>
      <div class="fields">
        <div class="field">
          <span class="label">Service</span>
          <Segments<string | undefined>
            label="Service"
            options={PRESETS.map(({ name }) => [name, name])}
            value={preset?.name}
            onChange={choose}
          />
        </div>
        {text(
          ownField("url", "Address", {
            placeholder: hidden ?? preset?.example ?? null,
            help: preset?.help ?? null,
          }),
          url,
          (url) => set({ url }),
          <label class="check">
            <input
              type="checkbox"
              checked={step.action.private === true}
              // Saving it in the open would bring a secret back to the window.
              disabled={Boolean(hidden) && !url}
              onChange={(event) => set({ private: event.currentTarget.checked })}
            />
            Keep this address private, in the keyring
          </label>,
        )}
      </div>
      <Advanced title="Body, headers and secret" startsOpen={!preset}>
        {template(
          ownField("body", "Body", {
            ...OPTIONAL,
            input: { type: "json" },
            help: "Plain text or JSON. Left empty, the whole event is sent.",
          }),
          "body",
        )}
        {text(
          ownField("headers", "Headers", {
            ...OPTIONAL,
            input: { type: "list" },
            placeholder: "Name: value",
          }),
          step.headers,
          (headers) => onEdit({ ...step, headers }),
        )}
        <FieldRow
          field={ownField(`${prefix}.secret`, "Secret", {
            ...OPTIONAL,
            input: { type: "secret" },
            help: "The header’s whole value, such as “Bearer abc123”.",
          })}
          entry={step.secret}
          savedIn={saved?.secret ?? undefined}
          mark={marks[`${prefix}.secret`]}
          onEdit={(secret) => onEdit({ ...step, secret })}
        />
        {text(
          ownField("header", "Secret’s header", { ...OPTIONAL, default: "Authorization" }),
          header,
          (header) => set({ header }),
        )}
        {timeout}
      </Advanced>
    </>
  );
}

function Command(props: Props) {
  const { set, text, timeout } = fieldsOf(props);
  const { argv: given, folder } = props.step.action;
  const [program = "", ...rest] = given ?? [];
  return (
    <>
      <div class="fields">
        {text(
          ownField("argv", "Program", { help: "Its name or path. No shell is involved." }),
          program,
          (typed) => set({ argv: [typed, ...rest] }),
        )}
        {text(
          ownField("arguments", "Arguments", { ...OPTIONAL, input: { type: "list" } }),
          rest.join("\n"),
          (typed) => set({ argv: [program, ...typed.split("\n")] }),
        )}
      </div>
      <Advanced title="Advanced" startsOpen={false}>
        {text(
          ownField("folder", "Run it in", { ...OPTIONAL, placeholder: "Your home folder" }),
          folder,
          (folder) => set({ folder }),
        )}
        {timeout}
      </Advanced>
    </>
  );
}

function Advanced(props: { title: string; startsOpen: boolean; children: ComponentChildren }) {
  const fold = useRef<HTMLDetailsElement>(null);
  useLayoutEffect(() => {
    if (fold.current) fold.current.open = props.startsOpen;
  }, []);
  return (
    <details class="advanced" ref={fold}>
      <Summary>{props.title}</Summary>
      <div class="fields">{props.children}</div>
    </details>
  );
}
