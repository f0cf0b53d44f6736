// A whole form, drawn from a plugin's fields. No plugin has any code of its own in the window.

import "./form.css";
import { type ComponentChildren, Fragment } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Field, JsonValue } from "../api/types";
import { Summary } from "../controls/Notice";
import { type Draft, type Entry, type Saved, savedEntry, sections } from "./draft";
import { type FieldMessage, FieldRow } from "./FieldRow";
import { Picker } from "./Picker";
import type { SignInHandlers } from "./SignInControl";

interface Props {
  fields: Field[];
  saved: Saved;
  draft: Draft;
  /** By key. */
  marks: Record<string, FieldMessage>;
  /** Texts to offer, by key. */
  suggestions?: Record<string, string[] | undefined>;
  signInHandlers?: SignInHandlers;
  /** What to draw at the top of a section, by the key of its first field. */
  above?: Record<string, ComponentChildren>;
  /** For the fields whose values can be picked. */
  fetchSample?: () => Promise<JsonValue | undefined>;
  onEdit: (key: string, entry: Entry) => void;
}

export function Fields({
  fields,
  saved,
  draft,
  marks,
  suggestions,
  signInHandlers,
  above,
  fetchSample,
  onEdit,
}: Props) {
  const advanced = fields.filter((field) => field.advanced);
  const fold = useRef<HTMLDetailsElement>(null);
  const hidesMark = advanced.some((field) => marks[field.key]);
  useLayoutEffect(() => {
    if (hidesMark && fold.current) fold.current.open = true;
  }, [hidesMark]);

  const draw = (some: Field[]) =>
    sections(some).map(({ title, fields }) => (
      <Fragment key={fields[0]?.key}>
        {title && <h3>{title}</h3>}
        {above?.[fields[0]?.key ?? ""]}
        {fields.map((field) => (
          <FieldRow
            key={field.key}
            field={field}
            entry={draft[field.key] ?? savedEntry(field, saved)}
            savedIn={saved.secrets[field.key]}
            suggestions={suggestions?.[field.key]}
            signInHandlers={signInHandlers}
            mark={marks[field.key]}
            onEdit={(entry) => onEdit(field.key, entry)}
          >
            {field.pick && fetchSample && (
              <Picker
                field={field}
                value={(draft[field.key] ?? savedEntry(field, saved)).value}
                fetchSample={fetchSample}
                onPick={(value) => onEdit(field.key, { place: "settings", value })}
              />
            )}
          </FieldRow>
        ))}
      </Fragment>
    ));

  return (
    <>
      <div class="fields">{draw(fields.filter((field) => !field.advanced))}</div>
      {advanced.length > 0 && (
        <details class="advanced" ref={fold}>
          <Summary>Advanced</Summary>
          <div class="fields">{draw(advanced)}</div>
        </details>
      )}
    </>
  );
}

/** Expands a field's section, scrolls to it and focuses its control. Returns the control. */
export function focusField(
  key: string,
  block: ScrollLogicalPosition | null = "nearest",
): HTMLElement | null | undefined {
  const row = document.querySelector(`[data-field="${CSS.escape(key)}"]`);
  row?.closest("details")?.setAttribute("open", "");
  const control = row?.querySelector<HTMLElement>("input, select, textarea, .sign-in button");
  control?.focus({ preventScroll: true });
  if (block) row?.scrollIntoView({ block });
  return control;
}
