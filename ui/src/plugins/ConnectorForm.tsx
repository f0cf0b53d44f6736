// The form that adds a connector or changes one, with Test and its preview.

import { useLayoutEffect, useRef } from "preact/hooks";
import type { ConnectorDetail, Manifest, Preview, Proposed } from "../api/types";
import { Badge } from "../controls/Badge";
import { Button } from "../controls/Button";
import { count } from "../controls/count";
import { Notice } from "../controls/Notice";
import { Prompt } from "../controls/Prompt";
import { asText, draftOf, firstMissing, savedEntry } from "../form/draft";
import { Fields, focusField } from "../form/Fields";
import { TrustButton } from "../general/certificates";
import { Mapper } from "../mapping/Mapper";
import { pathTo } from "../mapping/paths";
import { go } from "../shell/location";
import { shortTime } from "../time/format";
import { NAME, useEditing } from "./editing";
import { UNCHECKED } from "./health";

interface Props {
  plugin: Manifest;
  /** Absent for a new connector. */
  existing?: ConnectorDetail;
  proposed?: Proposed;
  /** A test of `proposed` that has been asked for already. */
  previewed?: Promise<Preview>;
  onSaved: (name: string) => void;
}

export function ConnectorForm({ plugin, existing, proposed, previewed, onSaved }: Props) {
  const form = useEditing(plugin, existing, proposed);
  const { error, errorKey, preview, busy, question } = form;
  const outcome = useRef<HTMLDivElement>(null);
  // The choices and notes above a proposed form stay in view until the user acts on the form.
  const isUnasked = useRef(Boolean(previewed));

  useLayoutEffect(() => {
    if (existing) return;
    const missing = firstMissing(form.fields, form.draft);
    focusField((missing ?? NAME).key, proposed ? null : "nearest");
    if (previewed) void form.showTest(previewed);
  }, []);

  useLayoutEffect(() => {
    const missing = form.preset && firstMissing(form.fields, form.draft);
    // A sign-in is at the form's end, which this brings into view.
    if (missing) focusField(missing.key, form.signsIn ? "start" : "nearest");
  }, [form.preset]);

  useLayoutEffect(() => {
    if (errorKey) focusField(errorKey);
    else if (error || (preview && !isUnasked.current))
      outcome.current?.scrollIntoView({ block: "nearest" });
  }, [error, errorKey, preview]);

  // After a sign-in, save an existing connector, since that completes the fix. Test a new one, to
  // show that it works.
  const signIn = Object.values(form.draft).find((entry) => entry.place === "signIn")?.value;
  useLayoutEffect(() => {
    if (signIn) void (existing ? submit() : form.test());
  }, [signIn]);

  async function submit(event?: Event) {
    event?.preventDefault();
    if (busy === "save" || !form.dirty) return;
    const name = await form.save();
    if (name !== undefined) onSaved(name);
  }

  const paths = plugin.fields.filter(pathTo);
  const mapper = (
    <Mapper
      fields={paths}
      textOf={(field) =>
        asText(
          field,
          (form.draft[field.key] ?? savedEntry(field, form.saved)).value ?? field.default,
        )
      }
      faultyKey={errorKey}
      fetchSample={form.fetchSample}
      onPick={(picked) => form.edit(draftOf(picked))}
    />
  );

  return (
    <form
      class="card form"
      aria-label="Settings"
      onSubmit={submit}
      onClickCapture={() => {
        isUnasked.current = false;
      }}
    >
      {plugin.presets.length > 0 && !existing && (
        <div class="presets">
          <span class="hint">Fill in for</span>
          {plugin.presets.map((preset) => (
            <Button
              key={preset.id}
              pressed={preset.id === form.preset?.id}
              onClick={() => form.fillIn(preset)}
            >
              {preset.name}
            </Button>
          ))}
        </div>
      )}
      <Fields
        fields={[NAME, ...form.fields]}
        saved={form.saved}
        draft={form.draft}
        marks={form.marks}
        signInHandlers={form.signInHandlers}
        above={paths[0] && { [paths[0].key]: mapper }}
        fetchSample={form.fetchSample}
        onEdit={(key, entry) => form.edit({ [key]: entry })}
      />
      <div class="outcome" ref={outcome} aria-live="polite">
        {error && !errorKey && <Notice tone="bad" text={error.message} detail={error.detail} />}
        {error?.certificate && (
          <div>
            <TrustButton certificate={error.certificate} onTrusted={form.test} />
          </div>
        )}
        {preview && <Found preview={preview} />}
      </div>
      {question && (
        <Prompt
          title={`Send the saved ${question.secret.toLowerCase()} to ${question.to}?`}
          verb="Send it"
          onSubmit={() => question.answer(true)}
          onClose={() => question.answer(false)}
        >
          <p>
            It was entered for another address. If this is the same service under a new name, send
            it. Otherwise cancel, and fill in a new one.
          </p>
        </Prompt>
      )}
      <footer class={form.dirty ? "form-actions pinned" : "form-actions"}>
        <Button icon="play" busy={busy === "test"} disabled={busy === "save"} onClick={form.test}>
          Test
        </Button>
        <span class="spacer" />
        {form.edited && (
          <Button kind="quiet" onClick={form.revert}>
            Discard changes
          </Button>
        )}
        <Button kind="primary" submit busy={busy === "save"} disabled={!form.dirty}>
          {existing ? "Save" : "Add connector"}
        </Button>
      </footer>
    </form>
  );
}

function Found({ preview }: { preview: Preview }) {
  const { found, items, twin, remark, unchecked, warning } = preview;
  const works = found ? `Found ${count(found, "item")}.` : "Nothing is there yet.";
  const word = remark?.text ?? `It works. ${works}`;
  return (
    <div class="preview">
      <Badge look={unchecked ? { ...UNCHECKED, word } : { shape: "done", word, tone: "good" }} />
      <ul>
        {items.map(({ title, sender, timestamp }, place) => (
          <li key={place}>
            <span class="clip" dir="auto">
              {title}
            </span>
            <span class="hint clip">
              {[sender, timestamp && shortTime(timestamp, Date.now())].filter(Boolean).join(" · ")}
            </span>
          </li>
        ))}
      </ul>
      {twin !== null && (
        <Notice tone="warn" text={`“${twin}” brings these already, so each would arrive twice.`}>
          <Button onClick={() => go({ page: "connector", name: twin })}>Show it</Button>
        </Notice>
      )}
      {warning && <Notice tone="warn" text={warning.message} />}
    </div>
  );
}
