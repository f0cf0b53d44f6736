// Keeps unsaved edits when the user leaves a page. A toast says so, and returning restores them.

import { useLayoutEffect, useState } from "preact/hooks";
import { blockClosing } from "../api/bridge";
import { go } from "../shell/location";
import { href, parse, type Route } from "../shell/route";
import { actionToast } from "../shell/Toast";

/** By the page's address. In memory only, since they can hold secrets. */
const left = new Map<string, { edits: unknown; title: string; route: Route }>();

/** A page has at most one editor. */
let open: { edits?: unknown; settled?: boolean } | undefined;

/** What was left unsaved on this page. */
export function restoredEdits<T>(): T | undefined {
  return left.get(href(parse(location.hash)))?.edits as T | undefined;
}

/** `edits` is absent while there is nothing to lose. */
export function useUnsaved(edits: unknown): void {
  const [editor] = useState<NonNullable<typeof open>>({});
  editor.edits = edits;

  useLayoutEffect(() => {
    const route = parse(location.hash);
    left.delete(href(route));
    open = editor;
    // The page above sets the window's title after this.
    let title = "";
    queueMicrotask(() => {
      title = document.title.split(" – ")[0] ?? "";
    });
    return () => {
      if (open === editor) open = undefined;
      if (editor.edits && !editor.settled) {
        left.set(href(route), { edits: editor.edits, title, route });
        actionToast(`Your changes to “${title}” are not saved yet.`, goBack(route));
      }
      guardClosing();
    };
  }, []);

  useLayoutEffect(guardClosing, [Boolean(edits)]);
}

function goBack(route: Route) {
  return { text: "Go back", run: () => go(route) };
}

/** Edits hold up one Close or Quit, whether their form is open or was left. */
function guardClosing(): void {
  const away = open?.edits ? undefined : [...left.values()].at(-1);
  function warn(quitting: boolean) {
    const changes = away ? `Your changes to “${away.title}”` : "Your changes";
    const text = `${changes} are not saved. ${quitting ? "Quit" : "Close"} again to discard them.`;
    actionToast(text, away && goBack(away.route));
  }
  blockClosing(open?.edits || away ? warn : undefined);
}

/** Drops the unsaved edits. Call it before leaving a page whose item was just saved or removed. */
export function discardUnsavedEdits(): void {
  if (open) open.settled = true;
}
