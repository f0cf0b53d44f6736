// Fills in a form's JSONPaths by clicks in a sample of the service's reply.

import "./mapper.css";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Field, JsonValue } from "../api/types";
import { Button } from "../controls/Button";
import { Notice } from "../controls/Notice";
import { isContainer, isKeyedList, isName, type Line, lines } from "./paths";
import { advice, type Form, listField, pick, targetAfter, targetsOf, usesOf } from "./picking";

const MAX_LINES = 400;

interface Props extends Form {
  /** The field that Test has found fault with. */
  faultyKey?: string;
  /** Returns undefined after it has shown its own error. */
  fetchSample: () => Promise<JsonValue | undefined>;
  onPick: (paths: Record<string, string>) => void;
}

export function Mapper({ faultyKey, fetchSample, onPick, ...form }: Props) {
  const targets = targetsOf(form);
  const [sample, setSample] = useState<JsonValue>();
  const [targetKey, setTargetKey] = useState(targets[0]?.key);
  // A clicked value that waits for its field, or for leave to change the list.
  const [held, setHeld] = useState<Line>();
  const [showsAll, setShowsAll] = useState(false);
  const target = targets.find((field) => field.key === targetKey);
  const all = useMemo(
    () => (sample === undefined ? [] : lines(sample).slice(Array.isArray(sample) ? 0 : 1)),
    [sample],
  );

  async function fetchAnew() {
    setHeld(undefined);
    setSample(await fetchSample());
  }

  // A path that the user has not touched is no mistake of theirs. Show what there is to choose from.
  useEffect(() => {
    const faulty = form.fields.find(({ key }) => key === faultyKey);
    const isUntouched = faulty && form.textOf(faulty) === (faulty.default ?? "");
    if (isUntouched && sample === undefined) void fetchAnew();
  }, [faultyKey]);

  const fetchButton = (
    <Button icon="download" onClick={fetchAnew}>
      {sample === undefined ? "Fetch a sample" : "Fetch again"}
    </Button>
  );
  if (sample === undefined) {
    return (
      <div class="mapper-head">
        <p class="hint">Fetch a sample of the reply, and click the fields that Perch should use.</p>
        {fetchButton}
      </div>
    );
  }

  function apply(field: Field, paths: Record<string, string>) {
    onPick(paths);
    setHeld(undefined);
    setTargetKey(targetAfter(form, field)?.key);
  }

  function choose(field: Field | undefined, line: Line | undefined) {
    const found = field && line && pick(form, field, line);
    if (field && found && !found.otherList) return apply(field, found.paths);
    setTargetKey(field?.key);
    setHeld(field && !found ? undefined : line);
  }

  const change = target && held && pick(form, target, held);
  const list = listField(form);
  const warning = advice(form, all);
  const shownLines = showsAll ? all : all.slice(0, MAX_LINES);
  return (
    <div class="mapper">
      <div class="mapper-head">
        <p aria-live="polite">
          {target ? (
            <>
              Click the value for <strong>{target.label}</strong>.
            </>
          ) : held ? (
            `Choose the field that “${shown(held)}” is for.`
          ) : (
            "To use another value, click it and choose its field."
          )}
        </p>
        {fetchButton}
      </div>
      <fieldset class="targets" aria-label="Field to fill in">
        {targets.map((field) => (
          <button
            key={field.key}
            type="button"
            aria-pressed={field === target}
            onClick={() => choose(field, target ? undefined : held)}
          >
            {field.label}
          </button>
        ))}
      </fieldset>
      <ul class="sample" aria-label="Sample">
        {shownLines.map((line) => (
          <li key={JSON.stringify(line.steps)}>
            <button
              type="button"
              class={line === held ? "held" : undefined}
              disabled={!(target ? [target] : targets).some((field) => pick(form, field, line))}
              style={{ paddingLeft: `${line.steps.filter(isName).length * 14}px` }}
              onClick={() => choose(target, line)}
            >
              <span class="key">{line.isKey ? "Its key" : line.steps.filter(isName).at(-1)}</span>
              <span class="clip" dir="auto">
                {shown(line)}
              </span>
              {usesOf(form, line).map((field) => (
                <span key={field.key} class="tag">
                  {field.label}
                </span>
              ))}
            </button>
          </li>
        ))}
      </ul>
      {shownLines.length < all.length && (
        <div class="mapper-head">
          <p class="hint">
            These are the first {MAX_LINES} of {all.length} lines.
          </p>
          <Button onClick={() => setShowsAll(true)}>Show all lines</Button>
        </div>
      )}
      {target && list && change?.otherList ? (
        <Notice
          tone="warn"
          text={`That value is in ${change.otherList}, and Perch reads one list, now ${form.textOf(list)}. Changing it clears the values that you chose.`}
        >
          <Button onClick={() => apply(target, change.paths)}>Read that list instead</Button>
        </Notice>
      ) : (
        warning && <Notice tone="warn" text={warning} />
      )}
    </div>
  );
}

function shown(line: Line): string {
  const { value } = line;
  if (Array.isArray(value)) return value.length ? "A list. Its first item:" : "An empty list";
  if (isKeyedList(line)) return "A list by key. Its first item:";
  return isContainer(value) ? "" : String(value);
}
