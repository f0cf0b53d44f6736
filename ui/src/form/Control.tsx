// The control for each kind of input. Values go to the engine as typed, and it does the checking.

import { useState } from "preact/hooks";
import type { Field, JsonValue } from "../api/types";
import { asText } from "./draft";
import type { ControlAttributes } from "./FieldRow";
import { inWords, toSeconds, USUAL_LENGTHS } from "./seconds";

/** Turns off autocomplete, capitalisation and spell checking, for addresses, ids and tokens. */
export const NO_AUTOCORRECT = {
  autocomplete: "off",
  autocapitalize: "off",
  spellcheck: false,
} as const;

interface Props {
  field: Field;
  attributes: ControlAttributes;
  /** Null when the default applies. */
  value: JsonValue;
  suggestions?: string[];
  onInput: (value: JsonValue) => void;
}

export function Control({ field, attributes, value, suggestions, onInput }: Props) {
  const { input } = field;
  const effective = value ?? field.default;
  const text = asText(field, value);
  const typed = {
    ...attributes,
    ...NO_AUTOCORRECT,
    value: text,
    placeholder: asText(field, field.default) || (field.placeholder ?? ""),
    onInput: (event: { currentTarget: { value: string } }) => onInput(event.currentTarget.value),
  };

  switch (input.type) {
    case "text":
    case "path":
    case "address":
      return (
        <>
          <input
            type="text"
            list={suggestions?.length ? `${attributes.id}-offers` : undefined}
            {...typed}
          />
          <datalist id={`${attributes.id}-offers`}>
            {suggestions?.map((offer) => (
              <option key={offer} value={offer} />
            ))}
          </datalist>
        </>
      );
    case "secret":
      return <input type="password" {...typed} />;
    case "signIn":
      return null;
    case "number":
      if (input.unit === "seconds") return <Length {...{ field, attributes, value, onInput }} />;
      return (
        <div class="with-unit">
          <input type="text" inputMode={input.whole ? "numeric" : "decimal"} {...typed} />
          {input.unit}
        </div>
      );
    case "list":
    case "json": {
      const rows = Math.min(10, Math.max(2, (text || typed.placeholder).split("\n").length));
      return <textarea class={input.type} rows={rows} {...typed} />;
    }
    case "toggle":
      return (
        <input
          type="checkbox"
          class="switch"
          {...attributes}
          checked={effective === true}
          onChange={(event) => onInput(event.currentTarget.checked)}
        />
      );
    case "choice":
      return (
        <select
          {...attributes}
          value={asText(field, effective)}
          onChange={(event) => onInput(event.currentTarget.value)}
        >
          {field.default === null && (
            <option value="">{field.required ? "Choose…" : "None"}</option>
          )}
          {input.options.map((option) => (
            <option key={option.value} value={option.value}>
              {option.label}
            </option>
          ))}
        </select>
      );
    case "choices": {
      const chosen = Array.isArray(effective) ? effective : [];
      const toggle = (one: string) =>
        onInput(chosen.includes(one) ? chosen.filter((other) => other !== one) : [...chosen, one]);
      return (
        <fieldset class="choices" {...attributes}>
          {input.options.map((option) => (
            <label key={option.value} class="check">
              <input
                type="checkbox"
                value={option.value}
                checked={chosen.includes(option.value)}
                onChange={() => toggle(option.value)}
              />
              {option.label}
            </label>
          ))}
        </fieldset>
      );
    }
  }
}

/** Shows seconds in words. What cannot be read goes to the engine as typed, which names the fault. */
function Length({ field, attributes, value, onInput }: Props) {
  const [typed, setTyped] = useState<string>();
  const words = (seconds: JsonValue) =>
    typeof seconds === "number" ? inWords(seconds) : asText(field, seconds);
  const isAsTyped = typed !== undefined && (toSeconds(typed) ?? typed) === value;
  return (
    <>
      <input
        type="text"
        class="length"
        list={`${attributes.id}-offers`}
        {...attributes}
        {...NO_AUTOCORRECT}
        value={isAsTyped ? typed : words(value)}
        placeholder={words(field.default) || (field.placeholder ?? "")}
        onInput={({ currentTarget }) => {
          setTyped(currentTarget.value);
          onInput(toSeconds(currentTarget.value) ?? currentTarget.value);
        }}
        onBlur={() => setTyped(undefined)}
      />
      <datalist id={`${attributes.id}-offers`}>
        {USUAL_LENGTHS.map((length) => (
          <option key={length} value={length} />
        ))}
      </datalist>
    </>
  );
}
