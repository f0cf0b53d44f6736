// Fills a field by clicks on what the service has: a part of a page, a component, a calendar.

import { useState } from "preact/hooks";
import type { Field, JsonValue } from "../api/types";
import { Button } from "../controls/Button";
import { Icon } from "../controls/Icon";
import { asText } from "./draft";

interface Props {
  field: Field;
  value: JsonValue;
  /** Gives nothing if it failed, and shows that itself. */
  fetchSample: () => Promise<JsonValue | undefined>;
  onPick: (value: JsonValue) => void;
}

export function Picker({ field, value, fetchSample, onPick }: Props) {
  const [choices, setChoices] = useState<[string, JsonValue][]>();
  const chosen = asText(field, value).split("\n").filter(Boolean);

  async function open() {
    const sample = await fetchSample();
    if (sample && typeof sample === "object") setChoices(Object.entries(sample));
  }

  function toggle(key: string) {
    const others = chosen.filter((one) => one !== key);
    if (field.input.type !== "list") return onPick(chosen.includes(key) ? "" : key);
    onPick(chosen.includes(key) ? others : [...others, key]);
  }

  if (!choices) {
    return (
      <div>
        <Button icon="search" onClick={open}>
          {field.pick}
        </Button>
      </div>
    );
  }
  if (choices.length === 0) return <p class="hint">There is nothing to choose from.</p>;
  return (
    <fieldset class="picker" aria-label={field.pick}>
      {choices.map(([key, label]) => (
        <button
          key={key}
          type="button"
          aria-pressed={chosen.includes(key)}
          onClick={() => toggle(key)}
        >
          <Icon name="check" />
          <span class="clip" dir="auto">
            {String(label)}
          </span>
        </button>
      ))}
    </fieldset>
  );
}
