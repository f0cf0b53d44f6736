// The only file that knows Tauri.

import { invoke } from "@tauri-apps/api/core";
import { fromJson, toJson } from "./json";
import type { ApiError, Calls } from "./types";

export type Method = keyof Calls;
export type Params<M extends Method> = Calls[M]["params"];
export type Result<M extends Method> = Calls[M]["result"];

const listeners = new Set<() => void>();
let onBlocked: ((quitting: boolean) => void) | undefined;
let known = { changes: 0, visits: 0, page: "", blockedCloses: 0, quitting: false };

/** For a window that was loaded unseen: waits until the app shows it, and returns the page. */
export async function firstPage(): Promise<string> {
  while (!known.visits) known = await invoke<typeof known>("next_signals", { known });
  return known.page;
}

/**
 * Listens for the app's signals forever. `navigate` gets the page that a notification or the tray
 * asks for.
 */
export async function listenForSignals(navigate: (page: string) => void): Promise<never> {
  // After a reload ("Try again"), the first reply repeats a navigation that has already happened.
  const [arrival] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  for (let isStale = arrival?.type === "reload"; ; isStale = false) {
    const signals = await invoke<typeof known>("next_signals", { known: isStale ? null : known });
    if (signals.visits > known.visits && !isStale) navigate(signals.page);
    if (signals.blockedCloses > known.blockedCloses) onBlocked?.(signals.quitting);
    if (signals.changes !== known.changes) for (const reread of listeners) reread();
    known = signals;
  }
}

/** Returns the function that stops listening. */
export function onChanged(reread: () => void): () => void {
  listeners.add(reread);
  return () => listeners.delete(reread);
}

/** Blocks the next Close or Quit, and calls `callback` instead. Without one, nothing is blocked. */
export function blockClosing(callback: typeof onBlocked): void {
  onBlocked = callback;
  invoke("set_unsaved", { unsaved: Boolean(callback) });
}

export async function call<M extends Method>(method: M, params: Params<M>): Promise<Result<M>> {
  return fromJson(await invoke<string>("call", { method, params: toJson(params) }));
}

/** What `writeView` last saved, or null. */
export function readView(): Promise<unknown> {
  return invoke("read_view");
}

/** Saves how the window is arranged, and applies its zoom. */
export function writeView(view: { zoom: number }): Promise<void> {
  return invoke("write_view", { view });
}

export function openLink(url: string): Promise<void> {
  return invoke("open_link", { url });
}

export function quit(): Promise<void> {
  return invoke("quit");
}

/** Sets it if `on` is given, and returns whether Perch starts at login. */
export function startAtLogin(on?: boolean): Promise<boolean> {
  return invoke("start_at_login", { on });
}

/** Writes a file to the Downloads folder and returns its path. */
export function saveFile(name: string, text: string): Promise<string> {
  return invoke("save_file", { name, text });
}

/** Asks where to save it, and returns the path, or null if the user cancelled. */
export function saveAttachment(id: number, index: number): Promise<string | null> {
  return invoke("save_attachment", { id, index });
}

/** Asks for a file with one of these extensions, or without any for a folder. */
export function pickPath(title: string, extensions: string[] = []): Promise<string | null> {
  return invoke("pick_path", { title, extensions });
}

/** Asks for a file to import and returns its text, or null if the user cancelled. */
export function pickImport(): Promise<string | null> {
  return invoke("pick_import");
}

/** The text of the file that was just dropped on the window, once. */
export function takeDropped(): Promise<string | null> {
  return invoke("take_dropped");
}

/** The engine rejects with an `ApiError`, but Tauri itself rejects with a string. */
export function asApiError(thrown: unknown): ApiError {
  if (typeof thrown === "object" && thrown !== null && "code" in thrown && "message" in thrown) {
    return thrown as ApiError;
  }
  return { code: "failed", message: String(thrown), field: null, detail: null };
}
