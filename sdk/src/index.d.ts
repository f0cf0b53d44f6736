// What a plugin's author sees of the SDK.

type Values = Record<string, unknown>;
type Awaitable<T> = T | Promise<T>;

/** One field of a form, as JSON Schema. */
export interface Property {
  type: "string" | "number" | "integer" | "boolean" | "array";
  /** The label. */
  title?: string;
  /** The help under it. */
  description?: string;
  /** A `password` is kept in the keyring. */
  format?: "uri" | "password";
  default?: unknown;
  enum?: readonly string[];
  minimum?: number;
  maximum?: number;
  items?: Property;
  perch?: { placeholder?: string; section?: string; unit?: string; advanced?: boolean };
}

export interface Schema {
  type: "object";
  properties: Record<string, Property>;
  required?: readonly string[];
}

type ValueOf<P> = P extends { enum: readonly (infer Choice)[] }
  ? Choice
  : P extends { type: "array" }
    ? (P extends { items: infer Item } ? ValueOf<Item> : string)[]
    : P extends { type: "string" }
      ? string
      : P extends { type: "boolean" }
        ? boolean
        : number;

/** The values that fit a schema, once Perch has filled in its defaults. */
export type Filled<S extends Schema> = {
  [Key in keyof S["properties"]]: S["properties"][Key] extends { default: unknown }
    ? ValueOf<S["properties"][Key]>
    : S extends { required: readonly (infer Required)[] }
      ? ValueOf<S["properties"][Key]> | (Key extends Required ? never : undefined)
      : ValueOf<S["properties"][Key]> | undefined;
};

export interface Message {
  /** Perch delivers each source once. Put a version in it to deliver each edit. */
  source: string;
  channel: string;
  /** Plain text. */
  content: string;
  /** Defaults to the first line of `content`. */
  title?: string;
  url?: string;
  sender?: { id: string; name: string; avatarUrl?: string };
  metadata?: Values;
  threadId?: string;
  classification?: "personal" | "work" | "automated" | "spam";
  /** Shown in the reader in place of `content`, once Perch has made it safe. At most 2 MiB. */
  html?: string;
  /** Defaults to `metadata.priority` if that is one of these, and otherwise to normal. */
  priority?: "urgent" | "high" | "normal";
  /** ISO 8601. Defaults to now. */
  timestamp?: string;
  /** `content` is base64. */
  attachments?: { name: string; mimeType: string; content?: string; url?: string }[];
}

/** Something that is wrong out there until it is resolved. */
export interface Incident {
  /** The same in every report while it lasts. */
  key: string;
  /** "The queue is stuck" */
  title: string;
  /** The reason. */
  detail?: string;
  url?: string;
  /** ISO 8601. Defaults to when it was first reported. */
  since?: string;
}

export interface PluginEvent {
  type: string;
  payload: Values;
}

export interface Status {
  state: "connected" | "connecting" | "disconnected" | "error" | "syncing";
  message?: string;
  /** From 0 to 100. */
  progress?: number;
}

export interface Notice {
  title: string;
  body: string;
  action?: { type: "open_settings" | "open_url" | "open_session"; target: string };
}

export interface Peer {
  id: string;
  displayName: string;
  provider: string;
  enabled: boolean;
  services: string[];
  status: "connected" | "disconnected" | "error";
}

export type Level = "debug" | "info" | "warn" | "error";

/** A write resolves once Perch has committed it. */
export interface Context<Config = Values> {
  readonly pluginId: string;
  readonly config: Config;
  readonly host: {
    version: string;
    platform: "linux" | "macos" | "windows";
    capabilities: string[];
  };
  /** Aborted on stop. */
  readonly signal: AbortSignal;
  /** Counts the time that the machine sleeps. Rejects with an `AbortError` on stop. */
  sleep(ms: number): Promise<void>;
  emitMessage(message: Message): Promise<void>;
  /** Stores all of them or none. */
  emitMessages(messages: Message[]): Promise<void>;
  emitEvent(type: string, payload: Values): Promise<void>;
  /** Takes all that is wrong now, at most 1,000. An open incident that is missing is resolved. */
  reportIncidents(incidents: Incident[]): Promise<void>;
  updateStatus(status: Status): Promise<void>;
  notify(notice: Notice): Promise<void>;
  schedule(task: {
    id: string;
    intervalSeconds: number;
    handler: () => Awaitable<void>;
  }): Promise<void>;
  unschedule(id: string): Promise<void>;
  logger: Record<Level, (msg: string, data?: Values) => void>;
  store: {
    get<T = unknown>(key: string): Promise<T | null>;
    set(key: string, value: unknown): Promise<void>;
    delete(key: string): Promise<void>;
    keys(): Promise<string[]>;
  };
  secrets: {
    get(key: string): Promise<string | null>;
    set(key: string, value: string): Promise<void>;
    delete(key: string): Promise<void>;
    has(key: string): Promise<boolean>;
  };
  /** Through Perch's client, with its proxy and its limits. Bodies are text. */
  http: { fetch(url: string | URL, init?: RequestInit): Promise<Response> };
  dataDir: {
    resolve(path: string): Promise<string>;
    readFile(path: string): Promise<string>;
    writeFile(path: string, content: string | Uint8Array): Promise<void>;
    readDir(path: string): Promise<string[]>;
    exists(path: string): Promise<boolean>;
    mkdir(path: string): Promise<void>;
    remove(path: string): Promise<void>;
  };
  connectors: { list(): Promise<Peer[]> };
  /** Always empty in Perch. */
  personas: { list(): Promise<Values[]> };
}

export interface ToolResult {
  /** Text or JSON. */
  content: unknown;
  isError?: boolean;
}

export interface Tool<Config = Values, Arguments = Values> {
  name: string;
  description: string;
  parameters?: Schema;
  annotations?: { sideEffects?: boolean; readOnly?: boolean };
  execute(args: Arguments, ctx: Context<Config>): Awaitable<ToolResult>;
}

export interface Plugin<Config = Values> {
  configSchema?: Schema;
  /** Checks what the schema cannot express. `path` is the key of the setting to fix. */
  validate?(config: Config): { path: string; message: string }[];
  tools?: Tool<Config>[];
  loop?(ctx: Context<Config>): Promise<void>;
  /** Throw to say that the settings do not work. */
  onActivate?(ctx: Context<Config>): Awaitable<void>;
  onDeactivate?(ctx: Context<Config>): Awaitable<void>;
}

/** Serves the plugin on standard input and output, unless the test harness has been imported. */
export function definePlugin<const S extends Schema>(
  plugin: { configSchema?: S } & Omit<Plugin<NoInfer<Filled<S>>>, "configSchema">,
): Plugin<Filled<S>>;

/** Types a tool's arguments from its parameters. */
export function defineTool<const S extends Schema, Config = Values>(
  tool: { parameters: S } & Omit<Tool<Config, NoInfer<Filled<S>>>, "parameters">,
): Tool<NoInfer<Config>>;

export interface Batch<Cursor> {
  messages?: Message[];
  events?: PluginEvent[];
  /** All that is wrong now. Leave it out of a page that cannot tell. */
  incidents?: Incident[];
  /** Saved once the rest is stored, and passed to the next `fetch`. */
  cursor?: Cursor;
  /** Another page follows at once. */
  more?: boolean;
}

export interface Polling<Config, Cursor> {
  /** One request's worth of work. Throw to fail. */
  fetch(ctx: Context<Config>, cursor: Cursor | null): Promise<Batch<Cursor>>;
  /** Seconds between polls. Defaults to the setting `interval`, and then to 60. */
  interval?: number;
  /** Seconds that one `fetch` may take. Defaults to 60. */
  timeout?: number;
}

/** A loop with a cursor, a status, backoff, and a notification at the third failure in a row. */
export function pollLoop<Config, Cursor = unknown>(
  polling: Polling<Config, Cursor>,
): (ctx: Context<Config>) => Promise<void>;
