// The only file that knows Tauri.

import { invoke } from "@tauri-apps/api/core";
import { listen, TauriEvent } from "@tauri-apps/api/event";
import type { ApiError, Calls } from "./types";

export type Method = keyof Calls;
export type Params<M extends Method> = Calls[M]["params"];
export type Result<M extends Method> = Calls[M]["result"];

const readers = new Set<() => void>();

/** Starts to hear the app. `navigate` gets the page that a notification or the tray asks for. */
export async function connect(navigate: (page: string) => void): Promise<void> {
  await Promise.all([
    listen("changed", () => {
      for (const reread of readers) reread();
    }),
    listen<string>("navigate", (event) => navigate(event.payload)),
  ]);
}

/** Gives the function that stops listening. */
export function onChanged(reread: () => void): () => void {
  readers.add(reread);
  return () => readers.delete(reread);
}

/** Keeps the window open the first time that it is closed. Gives the function that lets it go. */
export function holdClosing(held: () => void): () => void {
  // Tauri leaves a window open for as long as its page listens to this.
  const listening = listen(
    TauriEvent.WINDOW_CLOSE_REQUESTED,
    () => {
      release();
      held();
    },
    { target: { kind: "Window", label: "main" } },
  );
  let released = false;
  function release() {
    if (!released) listening.then((stop) => stop());
    released = true;
  }
  return release;
}

export function call<M extends Method>(method: M, params: Params<M>): Promise<Result<M>> {
  return invoke("call", { method, params });
}

export function openLink(url: string): Promise<void> {
  return invoke("open_link", { url });
}

/** Sets it if `on` is given, and gives whether Perch starts at login. */
export function startAtLogin(on?: boolean): Promise<boolean> {
  return invoke("start_at_login", { on });
}

/** Writes a file to the Downloads folder and gives its path. */
export function saveFile(name: string, text: string): Promise<string> {
  return invoke("save_file", { name, text });
}

/** Asks where to save it, and gives the path, or null if the user cancelled. */
export function saveAttachment(id: number, index: number): Promise<string | null> {
  return invoke("save_attachment", { id, index });
}

/** Asks for a file with one of these extensions, or without any for a folder. */
export function pickPath(title: string, extensions: string[] = []): Promise<string | null> {
  return invoke("pick_path", { title, extensions });
}

/** Asks for a file to import and gives its text, or null if the user cancelled. */
export function pickImport(): Promise<string | null> {
  return invoke("pick_import");
}

/** The engine rejects with an `ApiError`, but Tauri itself rejects with a string. */
export function asApiError(thrown: unknown): ApiError {
  if (typeof thrown === "object" && thrown !== null && "code" in thrown && "message" in thrown) {
    return thrown as ApiError;
  }
  return { code: "failed", message: String(thrown), field: null, detail: null };
}
