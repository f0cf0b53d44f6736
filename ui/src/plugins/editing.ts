// The state of a connector's form: what was typed, what Test found, and what the engine refused.

import { useRef, useState } from "preact/hooks";
import { asApiError, call } from "../api/bridge";
import type { ApiError, ConnectorDetail, Manifest, Preset, Preview, Proposed } from "../api/types";
import {
  asText,
  changes,
  type Draft,
  draftOf,
  type Entry,
  initialSettings,
  NOTHING_SAVED,
  ownField,
  type Saved,
} from "../form/draft";
import type { FieldMessage } from "../form/FieldRow";
import { type Move, secretMove, withOwnLinks } from "../form/hosts";
import type { SignInHandlers } from "../form/SignInControl";
import { asksForSignIn, isSignedIn, withSignInFirst } from "../form/signIn";
import { restoredEdits, useUnsaved } from "../form/unsaved";
import { useApp } from "../shell/state";

/** No plugin's key can be this, so a plugin is free to have a setting called `name`. */
export const NAME = ownField("connector name", "Name", {
  help: "How it appears in the tray and in notifications.",
});

export function useEditing(plugin: Manifest, existing?: ConnectorDetail, proposed?: Proposed) {
  const taken = useApp().overview.connectors.map((status) => status.name);
  const [untouched] = useState(() =>
    existing ? {} : draftOf({ ...initialSettings(plugin.fields), ...proposed?.settings }),
  );
  const [left] = useState(restoredEdits<{ draft: Draft; preset?: Preset }>);
  const [draft, setDraft] = useState(left?.draft ?? untouched);
  const [preset, setPreset] = useState(left?.preset);
  const usualName = (chosen?: Preset) =>
    chosen ? uniqueName(chosen.name, taken) : (proposed?.name ?? uniqueName(plugin.name, taken));
  const [suggestion, setSuggestion] = useState(() => usualName(preset));
  const [busy, setBusy] = useState<"test" | "save">();
  const [error, setError] = useState<ApiError>();
  const [preview, setPreview] = useState<Preview>();
  // Incremented on each edit, so that the result of a slow test is ignored if the settings have
  // changed.
  const editCount = useRef(0);
  const [question, setQuestion] = useState<Move & { answer: (isAllowed: boolean) => void }>();
  const allowedOrigin = useRef<string>(undefined);

  const { settings, secrets } = existing ?? NOTHING_SAVED;
  const oldName = existing?.status.name;
  const saved: Saved = { settings: { ...settings, [NAME.key]: oldName ?? suggestion }, secrets };
  const name = asText(NAME, draft[NAME.key]?.value ?? oldName ?? suggestion).trim();
  const changed = changes(plugin.fields, saved, draft);
  const dirty =
    name !== oldName || Object.keys({ ...changed.settings, ...changed.secrets }).length > 0;

  const edited = existing ? dirty : draft !== untouched;
  useUnsaved(edited ? { draft, preset } : undefined);

  const offered = (preset ?? proposed)?.settings ?? {};
  const signsIn = isSignedIn(plugin.fields, saved) || asksForSignIn(plugin.fields, offered);

  function keyOf(field: string | null): string | undefined {
    if (plugin.fields.some(({ key }) => key === field)) return field ?? undefined;
    return field === "name" || field === "rename" ? NAME.key : undefined;
  }

  const marks: Record<string, FieldMessage> = {};
  const { warning, failure } = existing?.status ?? {};
  for (const [tone, cause] of [["warn", warning] as const, ["bad", failure] as const]) {
    const key = cause && keyOf(cause.field);
    const isEdited = key && (key in changed.settings || key in changed.secrets);
    if (key && !isEdited) marks[key] = { tone, message: cause.message };
  }
  const errorKey = error && keyOf(error.field);
  if (errorKey) marks[errorKey] = { tone: "bad", message: error.message, detail: error.detail };

  function edit(entries: Record<string, Entry>) {
    setDraft((draft) => ({ ...draft, ...entries }));
    if (!errorKey || errorKey in entries) setError(undefined);
    if (NAME.key in entries) return;
    editCount.current += 1;
    setPreview(undefined);
  }

  /** Also clears what another preset filled in and this one leaves out. */
  function fillIn(preset: Preset) {
    const keys = plugin.presets.flatMap(({ settings }) => Object.keys(settings));
    edit(draftOf({ ...Object.fromEntries(keys.map((key) => [key, null])), ...preset.settings }));
    setPreset(preset);
    setSuggestion(usualName(preset));
  }

  function revert() {
    editCount.current += 1;
    setDraft(untouched);
    setPreset(undefined);
    setSuggestion(usualName());
    setError(undefined);
    setPreview(undefined);
  }

  const trial = { plugin: plugin.id, name: oldName, ...changed };
  const signInHandlers: SignInHandlers = {
    async begin(withCode) {
      if (!(await mayContact())) return undefined;
      setError(undefined);
      return call("beginSignIn", { ...trial, withCode });
    },
    fail: (thrown) => setError(asApiError(thrown)),
  };

  /** Asks before a saved secret goes to a new host, and resolves to whether it may. */
  async function mayContact(): Promise<boolean> {
    const move = secretMove(plugin.fields, saved, draft);
    if (!move || move.origin === allowedOrigin.current) return true;
    const isAllowed = await new Promise<boolean>((answer) => setQuestion({ ...move, answer }));
    setQuestion(undefined);
    if (isAllowed) allowedOrigin.current = move.origin;
    return isAllowed;
  }

  async function fetchSample() {
    if (!(await mayContact())) return undefined;
    setError(undefined);
    return call("fetchSample", { trial }).catch((thrown) => void signInHandlers.fail(thrown));
  }

  async function test() {
    if (await mayContact()) await showTest(call("testConnector", trial));
  }

  async function showTest(testing: Promise<Preview>) {
    const tested = editCount.current;
    setBusy("test");
    setError(undefined);
    setPreview(undefined);
    try {
      const found = await testing;
      if (tested !== editCount.current) return;
      setPreview(found);
      if (found.suggestedName) setSuggestion(found.suggestedName);
    } catch (thrown) {
      if (tested === editCount.current) setError(asApiError(thrown));
    } finally {
      setBusy((busy) => (busy === "test" ? undefined : busy));
    }
  }

  /** Returns the connector's name once it is saved. */
  async function save(): Promise<string | undefined> {
    if (!(await mayContact())) return undefined;
    editCount.current += 1;
    setBusy("save");
    setError(undefined);
    try {
      const rename = name === oldName ? undefined : name;
      const status = await (oldName === undefined
        ? call("addConnector", { plugin: plugin.id, name, ...changed })
        : call("updateConnector", { name: oldName, rename, ...changed }));
      // Clear only the edits that were sent. The user may have typed more during a keyring prompt.
      setDraft((now) => Object.fromEntries(Object.entries(now).filter(([k, v]) => draft[k] !== v)));
      setPreview(undefined);
      return status.name;
    } catch (thrown) {
      setError(asApiError(thrown));
    } finally {
      setBusy(undefined);
    }
  }

  const fields = withOwnLinks(plugin.fields, saved, draft);
  return {
    fields: signsIn ? withSignInFirst(fields, offered) : fields,
    question,
    signsIn,
    preset,
    edited,
    saved,
    draft,
    marks,
    dirty,
    busy,
    error,
    errorKey,
    preview,
    signInHandlers,
    edit,
    fetchSample,
    fillIn,
    revert,
    test,
    showTest,
    save,
  };
}

function uniqueName(name: string, taken: string[]): string {
  const isTaken = (one: string) => taken.some((other) => other.toLowerCase() === one.toLowerCase());
  let candidate = name;
  for (let number = 2; isTaken(candidate); number++) candidate = `${name} ${number}`;
  return candidate;
}
