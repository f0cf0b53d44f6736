// Generated from the engine's API by `make types`. Do not edit.

/**
 * Keeps a failure from colouring the tray, until the connector recovers and fails again.
 */
export type Acknowledge = { name: string, };

/**
 * An acknowledged incident no longer colours the tray. Acknowledging also marks its message
 * read, and ends its reminders.
 */
export type AcknowledgeIncident = { id: number, acknowledged: boolean, };

/**
 * Answers once the message's service has done it. `done` then archives its thread here.
 */
export type ActOnMessage = { id: number, action: ServiceAction, };

/**
 * Templates may hold `{{title}}`, `{{content}}`, `{{snippet}}` (its start), `{{url}}`, `{{sender}}`,
 * `{{channel}}`, `{{connector}}`, `{{type}}`, `{{timestamp}}`, `{{priority}}`, `{{priorityNumber}}`
 * (3, 4 or 5, as ntfy counts), or a JSONPath in the payload: `{{$.repo}}`.
 */
export type Action = { action: ActionKind,
/**
 * `notify`: a template.
 */
title?: string,
/**
 * `notify` and `webhook`: a template. A webhook without one gets the event's JSON.
 */
body?: string,
/**
 * `classify`.
 */
classification?: Classification,
/**
 * `prioritize`.
 */
priority?: Priority,
/**
 * `webhook`. A `private` one is null once saved. Sending null keeps the saved one.
 */
url?: string,
/**
 * `webhook`: keeps the URL in the keyring.
 */
private?: boolean,
/**
 * `webhook`: templates by header name.
 */
headers?: Record<string, string>,
/**
 * `webhook`: the header that carries the secret, `authorization` by default.
 */
header?: string,
/**
 * `webhook`: goes to the keyring, and is null once saved. Sending null keeps the saved one,
 * and an empty text removes it.
 */
secret?: string,
/**
 * `webhook`: the variable that holds the secret instead.
 */
secretEnv?: string,
/**
 * `webhook`: set by Perch, and to be handed back as it came.
 */
saved?: Endpoint,
/**
 * `command`: the program and its arguments, as they are. It gets the event on standard input.
 */
argv?: Array<string>,
/**
 * `command`: where it runs, by default the home folder.
 */
folder?: string,
/**
 * `webhook` and `command`: seconds, 30 by default.
 */
timeout?: number, };

export type ActionKind = "notify" | "mute" | "markRead" | "star" | "classify" | "prioritize" | "webhook" | "command";

/**
 * Values may be as typed ("60", "a, b"). A blank one takes its default.
 */
export type AddConnector = { plugin: string, name: string, settings: Record<string, JsonValue>, secrets: Record<string, SecretInput>, };

/**
 * The same, into the group with this path and with this noise, before its first sync.
 */
export type AddConnectorTo = { connector: AddConnector, group?: string, noise?: Noise, };

/**
 * A row of `perchctl agenda`.
 */
export type AgendaRow = { connector: string, title: string, start: string, end: string, allDay: boolean,
/**
 * The call to join, or else the event's page. Always `http` or `https`.
 */
url: string | null, };

export type ApiError = { code: ErrorCode,
/**
 * The cause and the fix.
 */
message: string,
/**
 * The key of the setting or parameter to mend, such as `token` or `name`.
 */
field: string | null,
/**
 * The raw error.
 */
detail: string | null,
/**
 * Trusting this would mend it: see `trustCertificate`.
 */
certificate?: RefusedCertificate, };

export type AppliedRule = { matched: number,
/**
 * The earlier marks of the messages that it changed, for `restoreMarks`.
 */
marks: Array<Marks>, };

/**
 * Marks as read, stars, classifies and prioritizes the stored messages that it matches, as its
 * actions say. Nothing notifies, and no webhook or command runs.
 */
export type ApplyRule = { id: number, };

export type Attachment = { name: string, mimeType: string,
/**
 * Base64.
 */
content?: string, url?: string, };

/**
 * The one value that the icon, the menu, the window and `perchctl glance` show. It is the first of
 * these that applies. What is acknowledged does not count.
 */
export type Attention = "incident" | "failing" | "waiting" | "running" | "unread" | "idle";

/**
 * Shows a command that the caller runs, for as long as it holds the folder's liveness lock
 * with this `token`.
 */
export type BeginCommand = { name: string, token: string, };

/**
 * Starts an OAuth sign-in with these settings, in place of any under way. `name` is as for
 * `testConnector`. `withCode` asks for the device flow.
 */
export type BeginSignIn = { plugin: string, name?: string, settings: Record<string, JsonValue>, secrets: Record<string, SecretInput>, withCode: boolean, };

/**
 * Arguments may be as typed.
 */
export type CallTool = { connector: string, tool: string, arguments: Record<string, JsonValue>, };

export type CallbackSpec = { url: string, threadId?: string,
/**
 * Goes to the keyring.
 */
secret?: string,
/**
 * The variable that holds the secret instead.
 */
secretEnv?: string,
/**
 * The secret's header: `x-callback-secret`.
 */
header?: string,
/**
 * Keeps the URL in the keyring too.
 */
private?: boolean, };

/**
 * Until it is delivered, Perch keeps trying.
 */
export type CallbackState = { attempts: number, delivered: string | null,
/**
 * The user has been alerted to its failure.
 */
told: boolean, error: string | null, };

export type CallbackView = { host: string,
/**
 * Null if the address is private.
 */
url: string | null,
/**
 * The header that carries its secret.
 */
header: string,
/**
 * Null until the first attempt, which follows the watch's end.
 */
state: CallbackState | null, };

export type CancelSignIn = { id: string, };

/**
 * Stops its runs at their service where that can be done, and starts no more.
 */
export type CancelWatch = { id: number, };

export type Change = "read" | "unread" | "star" | "unstar" | "archive" | "toInbox" | { "snooze": string } | { "classify": Classification | null };

/**
 * Changes them all or none. Returns what undoes it for those that it changed, for
 * `restoreConnectorMarks`.
 */
export type ChangeConnectors = { names: Array<string>, change: ConnectorChange, };

/**
 * Returns the earlier marks of the messages that it changed, for `restoreMarks`.
 */
export type ChangeMessages = { selection: Selection, change: Change, };

export type ChannelCount = { connector: string, channel: string, unread: number, };

export type Chart = {
/**
 * The time that it covers, such as "24 hours".
 */
name: string, from: string, slotSeconds: number,
/**
 * Oldest first.
 */
slots: Array<Slot>, };

export type Check = { name: string,
/**
 * What is wrong, and how to mend it.
 */
problem: string | null, };

export type Choice = { value: string, label: string, };

export type Classification = "personal" | "work" | "automated" | "spam";

export type ClickTarget = "perch" | "source";

export type ConnectorChange = { "move": string | null } | { "pause": boolean } | { "noise": Noise | null };

/**
 * What a connector's status comes down to. The tray and the window both count by this.
 */
export type ConnectorCondition = "paused" | "failing" | "waiting" | "disconnected" | "incident" | "needsAttention" | "connecting" | "working";

export type ConnectorDetail = { status: ConnectorStatus,
/**
 * What the user set, without defaults and without secrets.
 */
settings: Record<string, JsonValue>,
/**
 * Where each secret is kept. Its value never leaves the engine.
 */
secrets: Record<string, SecretPlace>,
/**
 * The last 60, oldest first.
 */
polls: Array<Poll>, charts: Array<Chart>,
/**
 * The last 200, oldest first.
 */
log: Array<LogLine>, };

/**
 * For undo: the change that puts one connector back as it was.
 */
export type ConnectorMarks = { id: number, change: ConnectorChange, };

export type ConnectorStatus = { name: string, plugin: string, state: State,
/**
 * "Synced 3 items at 14:05:09", "Sync failed (attempt 2): …"
 */
message: string,
/**
 * Failures in a row. Stays above zero while a retry is `syncing`.
 */
failures: number, lastSuccess: string | null, nextPoll: string | null, unread: number, paused: boolean,
/**
 * The cause of an error or a wait, with the field to mend and the raw error.
 */
failure: Failure | null, warning: Warning | null,
/**
 * What the last sync saw, while that is current.
 */
remark: Remark | null,
/**
 * Many recent polls failed.
 */
unreliable: boolean,
/**
 * The failure no longer colours the tray.
 */
acknowledged: boolean,
/**
 * Its own, or else its group's.
 */
noise: Noise,
/**
 * The path of its group.
 */
group: string | null,
/**
 * What is set on the connector itself.
 */
own: Handling,
/**
 * The address or host that it reads, unless that is a secret or the plugin's default.
 */
address: string | null,
/**
 * It has not contacted its service, so being `connected` says nothing about that.
 */
unchecked: boolean,
/**
 * How many are open, acknowledged or not.
 */
incidents: number, condition: ConnectorCondition, };

/**
 * With `thorough`, it reads the whole database for damage, which can take seconds.
 */
export type Diagnose = { thorough: boolean, };

export type Diagnosis = { checks: Array<Check>,
/**
 * For "Copy diagnostics". It holds no secret, setting or name.
 */
report: string, };

/**
 * The choices that fit a pasted web or mail address. It asks that host, and sends no secret.
 * With `askDirectory`, it may also tell a mail address's domain to Thunderbird's list of
 * providers.
 */
export type Discover = { text: string, askDirectory: boolean, };

/**
 * What Perch can do with something pasted.
 */
export type Discovery = {
/**
 * Best first, and at least one.
 */
offers: Array<Offered>,
/**
 * Why the address could not be looked at, so that the offers are guesses.
 */
obstacle: ApiError | null,
/**
 * No mail server was found, and asking a third party's list of providers may help.
 */
canAskDirectory: boolean, };

export type DistrustCertificate = { certificate: TrustedCertificate, };

/**
 * Turning a rule off gives up what it has not delivered.
 */
export type EnableRule = { id: number, enabled: boolean, };

export type EndCommand = { id: number, data: JsonValue, error?: string, };

/**
 * Where a POST goes. Its secrets are those of `owner`, under the keys `url` and `secret`.
 */
export type Endpoint = { owner: string,
/**
 * Absent when the address is itself a secret.
 */
url: string | null, host: string, header: string, secret: SecretPlace | null, };

export type ErrorCode = "invalid" | "notFound" | "keyring" | "stopping" | "failed";

/**
 * An event that can happen, with a made-up example.
 */
export type EventExample = {
/**
 * "A site goes down or is back"
 */
label: string,
/**
 * The name of the plugin that raises it. Null for Perch's own events.
 */
plugin: string | null, event: StoredEvent, title: string, };

/**
 * Connectors, rules and preferences without their secrets, or with `opml` the feeds.
 */
export type Export = { opml: boolean, };

export type Exported = { text: string,
/**
 * The names of feeds that OPML cannot hold, since their addresses are secrets.
 */
leftOut: Array<string>, };

/**
 * Gives every run that has not ended this much more time.
 */
export type ExtendWatch = { id: number, seconds: number, };

/**
 * The ways to narrow the inbox, with their unread counts.
 */
export type Facets = {
/**
 * By connector, then by name.
 */
channels: Array<ChannelCount>,
/**
 * Only those with unread messages.
 */
classifications: Array<[Classification, number]>,
/**
 * Unread messages of high or urgent priority.
 */
important: number, starred: number, snoozed: number, };

export type Failure = { kind: FailureKind,
/**
 * A sentence or two with the cause and the fix: "The token was rejected. Paste a new one."
 */
message: string,
/**
 * The key of the setting to fix.
 */
field: string | null,
/**
 * The raw error, one click away.
 */
detail: string | null,
/**
 * No request may be made before this, not even by "Sync now".
 */
retryAt: string | null,
/**
 * Trusting this would mend the failure.
 */
certificate?: RefusedCertificate, };

export type FailureKind = "network" | "remote" | "rateLimited" | "offline" | "auth" | "settings" | "keyring" | "internal";

/**
 * An attachment with its content. One that has only a `url` is downloaded, without credentials,
 * so call this only when the user asks.
 */
export type FetchAttachment = { id: number, index: number, };

/**
 * The picture with this `src` in a message's `html`, as a `data:` address. One that starts with
 * `cid:` is attached. Any other is downloaded, without credentials: see `picturesOnRequest`.
 */
export type FetchPicture = { id: number, src: string, };

/**
 * A raw reply to these settings, cut short. The user clicks its fields to fill in a plugin's
 * paths.
 */
export type FetchSample = { trial: TestConnector, };

export type Field = { key: string, label: string, help: string | null, placeholder: string | null,
/**
 * A page that helps to fill this in, such as where to create a token.
 */
link: Link | null, input: Input, required: boolean, default: JsonValue | null,
/**
 * What the form for a new connector starts with, in place of the default.
 */
initial: JsonValue | null,
/**
 * Folded away until the user asks for it.
 */
advanced: boolean,
/**
 * A heading over this field and its neighbours.
 */
section: string | null,
/**
 * The words on a button that offers values to click. They are the keys of the plugin's sample,
 * each with its label.
 */
pick?: string,
/**
 * It is accepted and does nothing, so the form leaves it out.
 */
hidden?: boolean, };

/**
 * Answers once the user has signed in. The id can then be tested and saved as a secret.
 */
export type FinishSignIn = { id: string, };

/**
 * One action of one rule, for one event.
 */
export type Firing = { id: number, ruleId: number, rule: string, action: ActionKind, at: string,
/**
 * What the event was about.
 */
title: string, state: FiringState, attempts: number, error: string | null, };

export type FiringState = "done" | "pending" | "failing" | "dropped";

export type GetAbout = Record<symbol, never>;

/**
 * Events under way or in the next 24 hours, in order.
 */
export type GetAgenda = Record<symbol, never>;

export type GetConnector = { name: string, };

export type GetFacets = Record<symbol, never>;

/**
 * Whether anything needs the user now.
 */
export type GetGlance = Record<symbol, never>;

export type GetMessage = { id: number, };

export type GetNetwork = Record<symbol, never>;

/**
 * Everything that the tray and the sidebar show.
 */
export type GetOverview = Record<symbol, never>;

export type GetPreferences = Record<symbol, never>;

/**
 * Everything that needs the user now, and counts of the rest.
 */
export type GetToday = Record<symbol, never>;

export type GetTrustedCertificates = Record<symbol, never>;

export type GetWatch = { id: number, };

/**
 * What `perchctl watch --wait` prints and the callback receives. With `wait`, answers only
 * once the watch has ended.
 */
export type GetWatchResult = { id: number, wait: boolean, };

export type Glance = { attention: Attention,
/**
 * "Shop is down · 2 failing · 14 unread"
 */
text: string,
/**
 * These two leave out what is acknowledged.
 */
incidents: number, failing: number, unread: number,
/**
 * A mute or quiet hours hold notifications.
 */
muted: boolean,
/**
 * The next meeting, or one that is under way.
 */
next: AgendaRow | null, };

/**
 * A group exists while it, or a group within it, has a connector.
 */
export type Group = {
/**
 * The names from the top, joined by `/`. A `/` or `\` within a name has a `\` before it.
 */
path: string, name: string, parent: string | null,
/**
 * These two include the groups within it.
 */
connectors: number, unread: number,
/**
 * What is set on the group itself.
 */
own: Handling,
/**
 * That, with what it takes from the groups above.
 */
handling: Handling, };

/**
 * How new messages arrive. What is null is taken from the nearest group that sets it.
 */
export type Handling = { noise: Noise | null,
/**
 * Perch's own quiet hours apply as well.
 */
quiet: QuietTimes | null,
/**
 * For the messages that come without one.
 */
classification: Classification | null, };

/**
 * A group by its path, or a connector by its name.
 */
export type HandlingOwner = { "group": string } | { "connector": string };

export type ImportOutcome = "added" | "known" | "refused";

export type ImportRow = { "kind": "feed", title: string, url: string,
/**
 * The path of its folder.
 */
group?: string, noise?: Noise, } | { "kind": "group" } & SavedGroup | { "kind": "connector" } & SavedConnector | { "kind": "rule", rule: Rule, enabled: boolean, } | { "kind": "preferences" } & Preferences | { "kind": "unusable", name: string, why: string, };

/**
 * Adds those of the rows that Perch lacks, and says what became of each.
 */
export type ImportRows = { rows: Array<ImportRow>, };

/**
 * What became of one row.
 */
export type Imported = { name: string, outcome: ImportOutcome,
/**
 * Why it was skipped, or what is left to do.
 */
note: string | null,
/**
 * Where to do that.
 */
page: string | null, };

export type Input = { "type": "text" } | { "type": "address", private: boolean, } | { "type": "secret" } | { "type": "signIn", replaces: string, } | { "type": "number", min: number | null, max: number | null, whole: boolean, unit: string | null, } | { "type": "path", to: PathTo, } | { "type": "toggle" } | { "type": "list" } | { "type": "choice", options: Array<Choice>, } | { "type": "choices", options: Array<Choice>, } | { "type": "json" };

/**
 * What the package in a folder or an `npm pack` archive asks for. Runs none of its code.
 */
export type InspectPlugin = { path: string, };

export type Inspected = { package: Package,
/**
 * The installed version that it would replace.
 */
replaces: Package | null, };

/**
 * Installs or updates it, given the names of the permissions that the user agreed to. An
 * update keeps its connectors' settings, cursors and data.
 */
export type InstallPlugin = { path: string, permissions: Array<string>, };

export type Installation = { version: string, dataFolder: string, logFolder: string,
/**
 * What is wrong with the keyring, and what to do about it.
 */
keyringProblem: string | null, };

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

export type Level = "debug" | "info" | "warn" | "error";

export type Link = { label: string, url: string,
/**
 * The same page on a server of the user's own, from the root of its web site.
 */
path?: string, };

/**
 * The same without the contents of attachments.
 */
export type ListBriefEvents = { after: number, limit: number, wait: boolean, };

/**
 * Every event that Perch or one of its connectors can raise, whether or not it has happened.
 */
export type ListEventExamples = Record<symbol, never>;

/**
 * The types of recent events, most frequent first.
 */
export type ListEventTypes = Record<symbol, never>;

/**
 * Events after the one with the id `after`, oldest first. With `wait`, waits a while for one.
 * Large events make a page shorter than `limit`, so only an empty one is the end.
 */
export type ListEvents = { after: number, limit: number, wait: boolean, };

/**
 * Of one rule or all, newest first.
 */
export type ListFirings = { rule?: number, limit: number, };

/**
 * The same page with every field of each message. Large messages make it shorter than `limit`.
 */
export type ListFullMessages = { filter: MessageFilter, after?: Position, limit: number, };

/**
 * The open ones, newest first, and those that are acknowledged last.
 */
export type ListIncidents = Record<symbol, never>;

/**
 * A page of the inbox, newest first. `after` is the `next` of the page before.
 */
export type ListMessages = { filter: MessageFilter, after?: Position, limit: number, };

export type ListPlugins = Record<symbol, never>;

/**
 * The same with each message's `html`.
 */
export type ListRichMessages = { filter: MessageFilter, after?: Position, limit: number, };

/**
 * In the order in which they apply.
 */
export type ListRules = Record<symbol, never>;

/**
 * Whether this connector can start runs, and which tasks its service offers.
 */
export type ListTargets = { connector: string, };

/**
 * The actions of a connector of an installed plugin. May have to start its process.
 */
export type ListTools = { connector: string, };

/**
 * Newest first.
 */
export type ListWatches = Record<symbol, never>;

/**
 * The connector and run that a pasted URL names. Makes no request.
 */
export type LocateRun = { url: string, };

export type Located = { connector: string, runId: string, };

export type LogLine = { at: string, level: Level, text: string, };

export type Manifest = { id: string, name: string, description: string,
/**
 * SVG path data on a 24 × 24 grid, drawn as a round stroke with no fill.
 */
icon: string, fields: Array<Field>, presets: Array<Preset>,
/**
 * Set when the plugin's runs can be watched.
 */
runs: RunSupport | null,
/**
 * Set for an installed plugin.
 */
package: Package | null, };

/**
 * Call it once a meeting's link has been opened. Its reminder is then read, even one that is
 * still to come.
 */
export type MarkJoined = { id: number, };

/**
 * All that a [`Change`] can alter in a message, to be handed back for undo.
 */
export type Marks = { id: number, read: boolean, starred: boolean, archived: boolean, snoozedUntil: string | null, classification: Classification | null,
/**
 * Set only where a rule has changed it.
 */
priority?: Priority, };

export type MatchedEvent = { event: StoredEvent, title: string, };

export type Matches = {
/**
 * How many recent events were looked at.
 */
examined: number, matched: number,
/**
 * The newest few.
 */
events: Array<MatchedEvent>, };

export type Meeting = { id: number,
/**
 * Where it takes place, or empty.
 */
place: string,
/**
 * Its `url` is a call.
 */
isCall: boolean, joined: boolean, connector: string, title: string, start: string, end: string, allDay: boolean,
/**
 * The call to join, or else the event's page. Always `http` or `https`.
 */
url: string | null, };

/**
 * Every condition that is set must hold.
 */
export type MessageFilter = { place?: Place, connector?: string,
/**
 * The path of a group. It includes the groups within it.
 */
group?: string, channel?: string, classification?: Classification,
/**
 * This priority or a higher one.
 */
priority?: Priority, unread?: boolean, starred?: boolean,
/**
 * The thread of the message with this id.
 */
threadOf?: number,
/**
 * Words as typed, in any script. Case and accents are ignored.
 */
search?: string,
/**
 * Lists each thread once, by its latest message that matches. A search lists every match.
 */
threads?: boolean,
/**
 * No higher id than this, which leaves out what has arrived since.
 */
upTo?: number, };

export type MessageSummary = { id: number,
/**
 * Null for the end of a watched command.
 */
connector: string | null, channel: string, title: string,
/**
 * The start of the content, on one line.
 */
snippet: string, sender: string | null, url: string | null, timestamp: string, read: boolean, starred: boolean, archived: boolean, snoozedUntil: string | null, classification: Classification | null, priority: Priority, hasAttachments: boolean,
/**
 * The messages in its thread, itself included.
 */
threadSize: number, threadUnread: number,
/**
 * It has a star, or another message of its thread has.
 */
threadStarred: boolean,
/**
 * What lists are ordered by: its time, or its arrival if that is earlier, or the end of its
 * last snooze.
 */
listedAt: string, };

/**
 * Holds notifications until then. Without `until`, ends the hold.
 */
export type Mute = { until?: string, };

export type NetworkSettings = {
/**
 * The proxy's address, with its user but never its password. Null for the system's proxy.
 */
proxy: string | null,
/**
 * The keyring holds a password for it.
 */
hasPassword: boolean,
/**
 * PEM, trusted beside the system's certificates.
 */
certificates: string | null, };

/**
 * How a connector's new messages arrive. Its failures raise alerts whichever is chosen.
 */
export type Noise = "notify" | "count" | "mute";

export type Offered = {
/**
 * What the user gets: "Tell me when it is down".
 */
label: string,
/**
 * What the user should know or have at hand first.
 */
note: string | null, link: Link | null, proposed: Proposed, };

export type OpenIncident = { id: number,
/**
 * The message that told of it, while that is in the inbox.
 */
message: number | null,
/**
 * How often the user is reminded of it.
 */
remindMinutes: number | null, connector: string, key: string, title: string, detail: string, url: string | null, since: string, acknowledged: boolean,
/**
 * Its connector cannot see, so it may be over.
 */
stale: boolean, };

/**
 * The same as the reader shows it, without the contents of its attachments, which
 * `fetchAttachment` gives. Makes no request.
 */
export type OpenMessage = { id: number, };

/**
 * A message whose attachments have no `content`.
 */
export type OpenedMessage = {
/**
 * In bytes, for each attachment. Null for one whose content is not stored.
 */
attachmentSizes: Array<number | null>,
/**
 * Its body, made safe. Null if it came as plain text, or cannot be laid out.
 */
html: string | null,
/**
 * Why `html` is null although it came with markup.
 */
notice: string | null,
/**
 * Its remote pictures are to be fetched only when the user asks.
 */
picturesOnRequest: boolean,
/**
 * What `actOnMessage` can do to it.
 */
serviceActions: Array<ServiceAction>, id: number,
/**
 * Null for the end of a watched command.
 */
connector: string | null, source: string, channel: string, title: string,
/**
 * Plain text.
 */
content: string, url: string | null, sender: Sender | null, metadata: Record<string, JsonValue> | null, threadId: string | null, classification: Classification | null, priority: Priority, timestamp: string,
/**
 * One with neither `content` nor `url` was too large to keep.
 */
attachments: Array<Attachment>, read: boolean, starred: boolean, archived: boolean, snoozedUntil: string | null, };

export type Overview = {
/**
 * By name.
 */
connectors: Array<ConnectorStatus>,
/**
 * Those still running, oldest first.
 */
watches: Array<WatchSummary>, unread: number,
/**
 * "Pause all syncing" is on.
 */
paused: boolean,
/**
 * A connector or a watch is waiting for the network.
 */
offline: boolean, mutedUntil: string | null,
/**
 * Why the last notification could not be shown, until one is.
 */
notificationProblem: string | null,
/**
 * Why nothing can be saved, until something can.
 */
storageProblem: string | null,
/**
 * The ids of the rules that are on and failing.
 */
failingRules: Array<number>,
/**
 * The ids of the watches whose callback is failing.
 */
failingCallbacks: Array<number>, glance: Glance,
/**
 * Newest first, and those that are acknowledged last.
 */
incidents: Array<OpenIncident>,
/**
 * Set during quiet hours.
 */
quietUntil: string | null,
/**
 * Each is followed by those within it.
 */
groups: Array<Group>,
/**
 * No stored message has a higher id.
 */
newestMessage: number, };

/**
 * What a package says about itself, for the user to agree to.
 */
export type Package = { id: string, name: string, version: string, description: string, permissions: Array<Permission>,
/**
 * Plain sentences on what Perch enforces for this package on this machine.
 */
enforced: Array<string>,
/**
 * Plain sentences on what rests on trust in its author.
 */
trusted: Array<string>, };

export type Page<T> = { items: Array<T>,
/**
 * Null on the last page.
 */
next: Position | null, };

export type PathTo = "list" | "item" | "reply";

export type PauseAll = { paused: boolean, };

export type PauseConnector = { name: string, paused: boolean, };

export type Permission = {
/**
 * As declared: `network:example.org`.
 */
name: string,
/**
 * "Contact example.org"
 */
meaning: string, };

export type Phase = "queued" | "starting" | "running" | "completed" | "failed" | "timeout";

/**
 * Where a message is. It is always in exactly one place.
 */
export type Place = "inbox" | "archive" | "snoozed";

export type Poll = { at: string, outcome: PollOutcome, millis: number,
/**
 * New messages.
 */
items: number, };

export type PollOutcome = "ok" | "failed" | "waited";

/**
 * A place in a list, to be handed back as it came.
 */
export type Position = [number, number];

export type Preferences = {
/**
 * Messages are deleted this long after they arrived, unless starred or snoozed.
 */
retentionDays: number,
/**
 * Beyond this many, the oldest go too.
 */
retentionCount: number,
/**
 * And beyond this much text and attachments. Starred and snoozed messages do not count.
 */
retentionMegabytes: number,
/**
 * During these, notifications are deferred. They come afterwards as one digest.
 */
quietHours: QuietHours | null,
/**
 * Notifications say that something came, and not what.
 */
hideText: boolean,
/**
 * The times that quiet hours had when they were turned off.
 */
lastQuietHours: QuietHours | null, urgentPassesMute: boolean, urgentPassesQuietHours: boolean,
/**
 * What a click on a message's notification opens.
 */
clickOpens: ClickTarget, sounds: Sounds,
/**
 * A new incident is told again this often, until it is acknowledged.
 */
incidentReminderMinutes: number | null, trayLabel: TrayLabel, };

/**
 * Ready-made settings for one well-known service.
 */
export type Preset = { id: string, name: string, settings: Record<string, JsonValue>, };

export type Preview = {
/**
 * The newest few. May be empty although the settings work.
 */
items: Array<PreviewItem>,
/**
 * How many were found.
 */
found: number,
/**
 * What the source calls itself, as a name that is not taken.
 */
suggestedName: string | null,
/**
 * Another connector that has brought these items already.
 */
twin: string | null,
/**
 * The service was not contacted, so the settings may still be wrong.
 */
unchecked: boolean, remark: Remark | null, warning: Warning | null, };

export type PreviewItem = { title: string, sender: string | null, timestamp: string | null, };

/**
 * Which recent events these conditions would match.
 */
export type PreviewRule = { when: When, };

/**
 * The same without the contents of attachments.
 */
export type PreviewRuleBriefly = { when: When, };

/**
 * Which stored messages these conditions would match.
 */
export type PreviewStored = { when: When, };

/**
 * How much a message matters, from least to most.
 */
export type Priority = "normal" | "high" | "urgent";

/**
 * Something that Perch cannot see or do, and where to mend it.
 */
export type Problem = { kind: ProblemKind,
/**
 * Of the connector, watch or rule, or a word such as "Offline".
 */
name: string, reason: string,
/**
 * The page with the fix.
 */
page: string,
/**
 * Set for a connector, which can be synced again and acknowledged under this name.
 */
connector: string | null, acknowledged: boolean, };

/**
 * In order of importance.
 */
export type ProblemKind = "failing" | "waiting" | "warning";

/**
 * The plugin and settings for a pasted URL. Makes no request.
 */
export type Propose = { text: string, };

export type Proposed = { plugin: string,
/**
 * A name that is not taken.
 */
name: string, settings: Record<string, JsonValue>, };

/**
 * Local times of day, as `22:00`. They may span midnight.
 */
export type QuietHours = { from: string, to: string, };

/**
 * When notifications are held. With neither hours nor days, that is never.
 */
export type QuietTimes = {
/**
 * On every day.
 */
hours: QuietHours | null,
/**
 * From midnight to midnight.
 */
days: Array<Weekday>, };

/**
 * The rows of an OPML file or a settings file. Changes nothing.
 */
export type ReadImport = { text: string, };

/**
 * A certificate that failed the checks, and that the user may choose to trust.
 */
export type RefusedCertificate = { trust: TrustedCertificate, issuer: string, expires: string,
/**
 * The user trusts a different certificate for this server.
 */
hasChanged: boolean, };

/**
 * How the thing that a connector watches is doing, such as "Up". Unlike a [`Warning`], it raises
 * no notification.
 */
export type Remark = { text: string, isBad: boolean, };

/**
 * Tells of an incident again this often while it lasts. Without `minutes`, stops that.
 */
export type RemindOfIncident = { id: number, minutes?: number, };

/**
 * Removes a connector with its messages and secrets, and returns its id. When `undoable`, they
 * are hidden at once and deleted half a minute later, unless `restoreConnector` comes first.
 */
export type RemoveConnector = { name: string, undoable: boolean, };

/**
 * Removes them all or none, and returns their ids. `restoreConnectors` undoes it for half a minute.
 */
export type RemoveConnectors = { names: Array<string>, };

/**
 * Removes an installed plugin, with its connectors and all that they stored.
 */
export type RemovePlugin = { id: string, };

/**
 * When `undoable`, `restoreRule` brings it back for half a minute.
 */
export type RemoveRule = { id: number, undoable: boolean, };

/**
 * For a watch that has ended. `restoreWatch` undoes it for half a minute.
 */
export type RemoveWatch = { id: number, };

/**
 * Gives a group another name in the same place, and returns its new path. Its settings, the
 * groups within it and the rules that name it follow.
 */
export type RenameGroup = { path: string, name: string, };

/**
 * Puts these rules first, in this order.
 */
export type ReorderRules = { ids: Array<number>, };

export type RestoreConnector = { id: number, };

export type RestoreConnectorMarks = { marks: Array<ConnectorMarks>, };

export type RestoreConnectors = { ids: Array<number>, };

export type RestoreMarks = { marks: Array<Marks>, };

export type RestoreRule = { id: number, };

export type RestoreWatch = { id: number, };

/**
 * Sends a webhook or runs a command again now, with the same idempotency key.
 */
export type RetryFiring = { id: number, };

/**
 * For a watch that has ended. Failed runs that it started are started anew; runs that timed
 * out or were only followed are followed again.
 */
export type RetryWatch = { id: number, };

export type RichMessage = {
/**
 * Its body, made safe. Null if it came as plain text, or cannot be laid out.
 */
html: string | null, id: number,
/**
 * Null for the end of a watched command.
 */
connector: string | null, source: string, channel: string, title: string,
/**
 * Plain text.
 */
content: string, url: string | null, sender: Sender | null, metadata: Record<string, JsonValue> | null, threadId: string | null, classification: Classification | null, priority: Priority, timestamp: string,
/**
 * One with neither `content` nor `url` was too large to keep.
 */
attachments: Array<Attachment>, read: boolean, starred: boolean, archived: boolean, snoozedUntil: string | null, };

/**
 * Rows of a list, as the user selected them. A thread's row stands for those of its messages that
 * are in the same place. A star or "unread" goes on the row's own message, and a star comes off
 * the whole thread.
 */
export type Rows = { filter: MessageFilter,
/**
 * Null for all rows.
 */
ids: Array<number> | null, except: Array<number>,
/**
 * The overview's `newestMessage` when they were selected. What arrived later is not touched.
 * Without `ids`, neither is a thread that has had a reply since.
 */
upTo: number, };

export type Rule = { name: string, when: When, then: Array<Action>, };

export type RuleView = { id: number, rule: Rule, enabled: boolean, lastFired: string | null,
/**
 * The latest error, while any of its actions is failing.
 */
failing: string | null,
/**
 * How many deliveries it still owes. Turning it off gives them up.
 */
owed: number, };

export type RunResult = {
/**
 * Null for a run that did not start.
 */
runId: string | null, status: WatchStatus, data: JsonValue, error: string | null, };

/**
 * Words for the form that starts a watch.
 */
export type RunSupport = {
/**
 * What a run's id looks like: "run_cm4x…".
 */
idExample: string,
/**
 * What the service calls the thing that is started: "Task". `None` if nothing has to be named.
 */
targetLabel: string | null, targetExample: string | null, };

export type RunView = { runId: string | null, phase: Phase,
/**
 * The service's own word, as it came.
 */
serviceStatus: string | null, url: string | null, input: JsonValue, data: JsonValue, error: string | null, started: string | null, ended: string | null, deadline: string | null,
/**
 * Why it cannot be read or started at the moment.
 */
failure: Failure | null, };

/**
 * Adds a rule, or replaces the one with this id, and returns the id. Errors name a field such as
 * `name`, `when.where` or `then[0].url`.
 */
export type SaveRule = { id?: number, rule: Rule, };

/**
 * A connector in the settings file.
 */
export type SavedConnector = { name: string, plugin: string, settings: Record<string, JsonValue>,
/**
 * Where its secrets were kept. An import takes the keys as a list of what to ask for.
 */
secrets: Record<string, JsonValue>, paused: boolean, noise: Noise, group?: string,
/**
 * What is set on the connector itself. Its noise, if it has one, counts before `noise`.
 */
handling?: Handling, };

/**
 * A group in the settings file.
 */
export type SavedGroup = { path: string, handling: Handling, };

/**
 * A secret on its way in: `{"keyring": "the value"}` or `{"env": "VARIABLE"}`.
 */
export type SecretInput = { "keyring": string } | { "env": string } | { "signIn": string };

export type SecretPlace = "keyring" | { "env": string };

export type Selection = { "messages": Array<number> } | { "threads": Array<number> } | { "matching": MessageFilter } | { "rows": Rows };

/**
 * Replaces the watch's callback if one is given, keeping its `threadId`. If the watch has ended,
 * sends the result now, with the same idempotency key.
 */
export type SendCallback = { id: number, callback?: CallbackSpec, };

/**
 * Succeeds if the desktop took it.
 */
export type SendTestNotification = Record<symbol, never>;

export type Sender = { id: string, name: string, avatarUrl?: string, };

/**
 * What the user can do to an item at its service, beyond reading it.
 */
export type ServiceAction = "done" | "unsubscribe";

/**
 * Replaces all that is set on a group or a connector itself. It applies to what arrives from now on.
 */
export type SetHandling = { of: HandlingOwner, handling: Handling, };

/**
 * Applies at once. Without `password`, the saved one stays while the proxy does; an empty one
 * removes it. Errors name `proxy`, `password` or `certificates`.
 */
export type SetNetwork = { proxy?: string, password?: string, certificates?: string, };

/**
 * Sets its own noise, which then no longer follows its group's.
 */
export type SetNoise = { name: string, noise: Noise, };

/**
 * A shorter retention deletes nothing until the next hourly sweep.
 */
export type SetPreferences = { preferences: Preferences, };

/**
 * A sign-in that waits for the user.
 */
export type SignInPrompt = { id: string,
/**
 * The page to open in the browser.
 */
url: string,
/**
 * What to type there, for a sign-in with a code.
 */
code: string | null,
/**
 * The service also offers a sign-in with a code.
 */
offersCode: boolean, };

/**
 * Seconds that are neither `up` nor `down` are unknown: Perch was asleep, closed or offline.
 */
export type Slot = { up: number, down: number,
/**
 * The mean time to answer.
 */
millis: number | null, };

/**
 * Each desktop has its own recording for these.
 */
export type Sound = "off" | "message" | "bell" | "alarm";

/**
 * By priority. Perch's own alerts sound as `high` does.
 */
export type Sounds = { urgent: Sound, high: Sound, normal: Sound, };

/**
 * Returns the new watch's id. Errors name a field of the spec, such as `callback.url`.
 */
export type StartWatch = { spec: WatchSpec, };

export type State = "connecting" | "syncing" | "connected" | "error" | "disconnected" | "waiting";

export type StoredEvent = { type: string, payload: JsonValue, connector: string | null, timestamp: string, };

export type StoredMatches = {
/**
 * How many stored messages were looked at, from the newest back. A condition on text or on
 * fields looks at fewer than all.
 */
examined: number, matched: number,
/**
 * The newest few.
 */
messages: Array<MessageSummary>, };

export type StoredMessage = { id: number,
/**
 * Null for the end of a watched command.
 */
connector: string | null, source: string, channel: string, title: string,
/**
 * Plain text.
 */
content: string, url: string | null, sender: Sender | null, metadata: Record<string, JsonValue> | null, threadId: string | null, classification: Classification | null, priority: Priority, timestamp: string,
/**
 * One with neither `content` nor `url` was too large to keep.
 */
attachments: Array<Attachment>, read: boolean, starred: boolean, archived: boolean, snoozedUntil: string | null, };

/**
 * Polls these connectors now, through the last page, and answers when all have ended. With no
 * name, all that are not paused.
 */
export type SyncNow = { names: Array<string>, };

/**
 * How a requested sync ended.
 */
export type Synced = { name: string, ok: boolean, message: string, };

export type Targets = { canStart: boolean,
/**
 * Suggestions: others may be typed.
 */
targets: Array<string>, };

/**
 * Polls once with these settings and stores nothing. With `name`, they are changes to that
 * connector's settings, so its saved secrets need not be typed again.
 */
export type TestConnector = { plugin: string, name?: string, settings: Record<string, JsonValue>, secrets: Record<string, SecretInput>, };

/**
 * The window's first page, from the top. The tray's menu is the same in short.
 */
export type Today = { glance: Glance,
/**
 * Newest first, and those that are acknowledged last.
 */
incidents: Array<OpenIncident>,
/**
 * The 50 most important of `problem_count`.
 */
problems: Array<Problem>, problemCount: number,
/**
 * Under way or within 24 hours, in order.
 */
agenda: Array<Meeting>, watches: Array<WatchSummary>,
/**
 * The newest 20 threads with an unread message of high or urgent priority, each by the latest
 * of those. What `incidents` and `agenda` show is left out.
 */
important: Array<MessageSummary>,
/**
 * All unread messages of high or urgent priority.
 */
importantCount: number,
/**
 * The 12 connectors with the most other unread messages, of `rest_count` such messages.
 */
rest: Array<UnreadCount>, restCount: number, connectors: number,
/**
 * Connectors that work and have no incident.
 */
healthy: number, pausedConnectors: number,
/**
 * The latest successful sync.
 */
lastLooked: string | null, paused: boolean, mutedUntil: string | null,
/**
 * Set during quiet hours.
 */
quietUntil: string | null, };

export type Tool = { name: string, description: string, fields: Array<Field>,
/**
 * By its own account it may change or delete something.
 */
destructive: boolean, };

export type ToolResult = {
/**
 * Text or JSON.
 */
content: JsonValue, isError: boolean, };

/**
 * What stands beside the tray's icon, where the desktop allows it.
 */
export type TrayLabel = "nothing" | "unread" | "meeting";

/**
 * Trusts one certificate for one host, in place of any other at that port. A failure's
 * `certificate.trust` is the value to pass, once the user has seen its fingerprint.
 */
export type TrustCertificate = { certificate: TrustedCertificate, };

/**
 * One certificate, accepted for one host whatever the usual checks say.
 */
export type TrustedCertificate = {
/**
 * A name or an IP address.
 */
host: string,
/**
 * Where it was met. Trusting another certificate at this host and port replaces it.
 */
port: number,
/**
 * Its SHA-256, as `AB:CD:…`.
 */
fingerprint: string, };

/**
 * Sends its webhooks and runs its commands now, on the latest event that it matches or else on
 * a made-up one. The history shows how that went.
 */
export type TryRule = { id: number, };

export type UnreadCount = { connector: string, unread: number, };

/**
 * Changes the keys given and polls at once. A blank value clears its key, even a secret one.
 */
export type UpdateConnector = { name: string, rename?: string, settings: Record<string, JsonValue>, secrets: Record<string, SecretInput>, };

/**
 * Something that works today and needs the user soon, such as a token about to expire.
 */
export type Warning = {
/**
 * The user is notified once for each distinct text, so it must not change from poll to poll.
 */
message: string, field: string | null, };

export type WatchDetail = { summary: WatchSummary, target: string | null,
/**
 * In input order.
 */
runs: Array<RunView>, callback: CallbackView | null, };

export type WatchResult = { threadId: string | null, status: WatchStatus,
/**
 * In input order.
 */
results: Array<RunResult>, };

/**
 * `runs` follows existing runs, and `start` starts one of `target` for each input.
 */
export type WatchSpec = { name?: string,
/**
 * May be left out when the runs are URLs.
 */
connector?: string,
/**
 * Ids or URLs.
 */
runs?: Array<string | number>, target?: string, start?: Array<JsonValue>,
/**
 * 10 when starting runs. Runs that are only followed are all read at once without it.
 */
batchSize?: number,
/**
 * Seconds between reads: 10.
 */
interval?: number,
/**
 * Seconds that each run may take: 2100.
 */
deadline?: number, callback?: CallbackSpec, };

export type WatchStatus = "running" | "completed" | "failed" | "timeout";

export type WatchSummary = { id: number, name: string, connector: string | null,
/**
 * A local command, which only its terminal can stop or repeat.
 */
command: boolean, status: WatchStatus,
/**
 * "7 of 12 done, 1 failed". Done counts every run that has ended.
 */
progress: string, total: number, completed: number, failed: number, timedOut: number, created: string, finished: string | null,
/**
 * When the first of its open runs times out.
 */
deadline: string | null,
/**
 * Why an open run cannot be read or started at the moment.
 */
failure: Failure | null,
/**
 * The user has cancelled it. It stays so once the watch has ended.
 */
cancelling: boolean,
/**
 * Why its callback has not been delivered, while Perch keeps trying.
 */
callbackError: string | null,
/**
 * `progress` as people are shown it. For a cancelled watch, it says what became of the runs.
 */
headline: string,
/**
 * Failed runs that may have started all the same. A retry may start them twice.
 */
uncertain: number,
/**
 * Runs that may still be going although the watch was cancelled.
 */
unstopped: number, };

export type Weekday = "mon" | "tue" | "wed" | "thu" | "fri" | "sat" | "sun";

/**
 * Every condition that is set must hold. Text is compared without regard to case.
 */
export type When = {
/**
 * `*` stands for any text. Without it, `message.received`.
 */
event?: string,
/**
 * May hold `*`.
 */
connector?: string,
/**
 * The path of the connector's group, or of a group above that. May hold `*`.
 */
group?: string,
/**
 * May hold `*`.
 */
channel?: string,
/**
 * The sender's name or id. May hold `*`.
 */
sender?: string, classification?: Classification,
/**
 * Exactly this priority.
 */
priority?: Priority,
/**
 * Occurs in the title or content. Accents are ignored.
 */
text?: string,
/**
 * JSONPaths in the payload, and the values that they must have.
 */
where?: Record<string, JsonValue>, };

export type Calls = {
  overview: { params: GetOverview; result: Overview };
  glance: { params: GetGlance; result: Glance };
  today: { params: GetToday; result: Today };
  incidents: { params: ListIncidents; result: Array<OpenIncident> };
  acknowledgeIncident: { params: AcknowledgeIncident; result: null };
  remindOfIncident: { params: RemindOfIncident; result: null };
  agenda: { params: GetAgenda; result: Array<Meeting> };
  markJoined: { params: MarkJoined; result: null };
  plugins: { params: ListPlugins; result: Array<Manifest> };
  propose: { params: Propose; result: Proposed };
  discover: { params: Discover; result: Discovery };
  connector: { params: GetConnector; result: ConnectorDetail };
  testConnector: { params: TestConnector; result: Preview };
  fetchSample: { params: FetchSample; result: JsonValue };
  beginSignIn: { params: BeginSignIn; result: SignInPrompt };
  finishSignIn: { params: FinishSignIn; result: null };
  cancelSignIn: { params: CancelSignIn; result: null };
  addConnector: { params: AddConnector; result: ConnectorStatus };
  addConnectorTo: { params: AddConnectorTo; result: ConnectorStatus };
  updateConnector: { params: UpdateConnector; result: ConnectorStatus };
  removeConnector: { params: RemoveConnector; result: number };
  restoreConnector: { params: RestoreConnector; result: ConnectorStatus };
  pauseConnector: { params: PauseConnector; result: null };
  setNoise: { params: SetNoise; result: null };
  changeConnectors: { params: ChangeConnectors; result: Array<ConnectorMarks> };
  restoreConnectorMarks: { params: RestoreConnectorMarks; result: null };
  removeConnectors: { params: RemoveConnectors; result: Array<number> };
  restoreConnectors: { params: RestoreConnectors; result: null };
  setHandling: { params: SetHandling; result: null };
  renameGroup: { params: RenameGroup; result: string };
  acknowledge: { params: Acknowledge; result: null };
  sync: { params: SyncNow; result: Array<Synced> };
  messages: { params: ListMessages; result: Page<MessageSummary> };
  fullMessages: { params: ListFullMessages; result: Page<StoredMessage> };
  richMessages: { params: ListRichMessages; result: Page<RichMessage> };
  message: { params: GetMessage; result: StoredMessage };
  openMessage: { params: OpenMessage; result: OpenedMessage };
  fetchPicture: { params: FetchPicture; result: string };
  actOnMessage: { params: ActOnMessage; result: null };
  facets: { params: GetFacets; result: Facets };
  changeMessages: { params: ChangeMessages; result: Array<Marks> };
  restoreMarks: { params: RestoreMarks; result: null };
  fetchAttachment: { params: FetchAttachment; result: Attachment };
  rules: { params: ListRules; result: Array<RuleView> };
  saveRule: { params: SaveRule; result: number };
  enableRule: { params: EnableRule; result: null };
  removeRule: { params: RemoveRule; result: null };
  tryRule: { params: TryRule; result: null };
  restoreRule: { params: RestoreRule; result: null };
  previewRule: { params: PreviewRule; result: Matches };
  previewRuleBriefly: { params: PreviewRuleBriefly; result: Matches };
  previewStored: { params: PreviewStored; result: StoredMatches };
  applyRule: { params: ApplyRule; result: AppliedRule };
  reorderRules: { params: ReorderRules; result: null };
  eventTypes: { params: ListEventTypes; result: Array<string> };
  eventExamples: { params: ListEventExamples; result: Array<EventExample> };
  firings: { params: ListFirings; result: Array<Firing> };
  retryFiring: { params: RetryFiring; result: null };
  events: { params: ListEvents; result: Array<[number, StoredEvent]> };
  briefEvents: { params: ListBriefEvents; result: Array<[number, StoredEvent]> };
  watches: { params: ListWatches; result: Array<WatchSummary> };
  watch: { params: GetWatch; result: WatchDetail };
  watchResult: { params: GetWatchResult; result: WatchResult };
  locateRun: { params: LocateRun; result: Located };
  watchTargets: { params: ListTargets; result: Targets };
  startWatch: { params: StartWatch; result: number };
  cancelWatch: { params: CancelWatch; result: null };
  extendWatch: { params: ExtendWatch; result: null };
  retryWatch: { params: RetryWatch; result: null };
  sendCallback: { params: SendCallback; result: null };
  removeWatch: { params: RemoveWatch; result: null };
  restoreWatch: { params: RestoreWatch; result: null };
  beginCommand: { params: BeginCommand; result: number };
  endCommand: { params: EndCommand; result: null };
  inspectPlugin: { params: InspectPlugin; result: Inspected };
  installPlugin: { params: InstallPlugin; result: Package };
  removePlugin: { params: RemovePlugin; result: null };
  tools: { params: ListTools; result: Array<Tool> };
  callTool: { params: CallTool; result: ToolResult };
  readImport: { params: ReadImport; result: Array<ImportRow> };
  importRows: { params: ImportRows; result: Array<Imported> };
  export: { params: Export; result: Exported };
  pauseAll: { params: PauseAll; result: null };
  mute: { params: Mute; result: null };
  preferences: { params: GetPreferences; result: Preferences };
  setPreferences: { params: SetPreferences; result: null };
  network: { params: GetNetwork; result: NetworkSettings };
  setNetwork: { params: SetNetwork; result: null };
  trustedCertificates: { params: GetTrustedCertificates; result: Array<TrustedCertificate> };
  trustCertificate: { params: TrustCertificate; result: null };
  distrustCertificate: { params: DistrustCertificate; result: null };
  diagnose: { params: Diagnose; result: Diagnosis };
  sendTestNotification: { params: SendTestNotification; result: null };
  about: { params: GetAbout; result: Installation };
};
