//! Every call of the API, listed once: its name, parameters, result and handler.
//!
//! The list gives Rust a typed [`Call`] for each, the socket and the window their dispatcher, and
//! TypeScript its `Calls` map.

use std::collections::BTreeMap;

use perch_connector::installed::{Package, Tool, ToolResult};
use perch_connector::{Attachment, Manifest, ServiceAction, Time, TrustedCertificate, Values};
use perch_model::{ApiError, NetworkSettings, Preferences};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::typescript::Bindings;
use super::{attention, diagnosis, general, groups, plugins, sync, *};
use crate::engine::{Call, Engine};
use crate::transfer::{Exported, ImportRow, Imported};

/// The calls with which the user asks for something that needs a secret. After one, an unlock dialog
/// that they cancelled may come again. A sync and a new connector decide that for themselves.
const MAY_UNLOCK: &[&str] = &[
    TestConnector::NAME,
    FetchSample::NAME,
    UpdateConnector::NAME,
    ActOnMessage::NAME,
    FetchAttachment::NAME,
    SaveRule::NAME,
    TryRule::NAME,
    RetryFiring::NAME,
    StartWatch::NAME,
    CancelWatch::NAME,
    RetryWatch::NAME,
    CallTool::NAME,
    ImportRows::NAME,
    SetNetwork::NAME,
];

macro_rules! calls {
    ($(
        $(#[$doc:meta])*
        $name:literal $call:ident { $($(#[$note:meta])* $field:ident: $type:ty),* $(,)? }
            -> $output:ty = $handler:path;
    )*) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Default, Serialize, Deserialize, TS)]
            #[serde(rename_all = "camelCase")]
            #[ts(optional_fields)]
            pub struct $call { $($(#[$note])* pub $field: $type),* }

            impl Call for $call {
                const NAME: &'static str = $name;
                type Output = $output;

                async fn run(self, engine: &Engine) -> Result<$output, ApiError> {
                    if MAY_UNLOCK.contains(&$name) {
                        engine.vault.allow_prompt();
                    }
                    $handler(engine, self).await
                }
            }
        )*

        impl Engine {
            /// Answers a call that came as JSON.
            pub async fn dispatch(&self, name: &str, params: Value) -> Result<Value, ApiError> {
                match name {
                    $($name => Box::pin(answer::<$call>(self, params)).await,)*
                    _ => Err(ApiError::invalid(format!(
                        "The running Perch does not know \"{name}\". Restart it."
                    ))),
                }
            }
        }

        pub(super) fn describe(bindings: &mut Bindings) {
            $(bindings.call::<$call, $output>($name);)*
        }
    };
}

async fn answer<C: Call + DeserializeOwned>(
    engine: &Engine,
    params: Value,
) -> Result<Value, ApiError> {
    let call: C = serde_path_to_error::deserialize(params).map_err(|error| {
        let path = error.path().to_string();
        let field = path.split_once('.').map_or(&*path, |(_, within)| within);
        ApiError::invalid(format!("This is not valid: {}.", error.inner())).on(field)
    })?;
    Ok(serde_json::to_value(call.run(engine).await?)?)
}

calls! {
    /// Everything that the tray and the sidebar show.
    "overview" GetOverview {} -> Overview = attention::overview;

    /// Whether anything needs the user now.
    "glance" GetGlance {} -> Glance = attention::glance;

    /// Everything that needs the user now, and counts of the rest.
    "today" GetToday {} -> Today = attention::today;

    /// The open ones, newest first, and those that are acknowledged last.
    "incidents" ListIncidents {} -> Vec<OpenIncident> = attention::list_incidents;

    /// An acknowledged incident no longer colours the tray. Acknowledging also marks its message
    /// read, and ends its reminders.
    "acknowledgeIncident" AcknowledgeIncident { id: i64, acknowledged: bool } -> () = attention::acknowledge_incident;

    /// Tells of an incident again this often while it lasts. Without `minutes`, stops that.
    "remindOfIncident" RemindOfIncident { id: i64, minutes: Option<u32> } -> () = attention::remind_of_incident;

    /// Events under way or in the next 24 hours, in order.
    "agenda" GetAgenda {} -> Vec<Meeting> = attention::agenda;

    /// Call it once a meeting's link has been opened. Its reminder is then read, even one that is
    /// still to come.
    "markJoined" MarkJoined { id: i64 } -> () = attention::mark_joined;

    "plugins" ListPlugins {} -> Vec<Manifest> = plugins::list_plugins;

    /// The plugin and settings for a pasted URL. Makes no request.
    "propose" Propose { text: String } -> Proposed = connectors::propose;

    /// The choices that fit a pasted web or mail address. It asks that host, and sends no secret.
    /// With `askDirectory`, it may also tell a mail address's domain to Thunderbird's list of
    /// providers.
    "discover" Discover { text: String, #[serde(default)] ask_directory: bool } -> Discovery = connectors::discover;

    "connector" GetConnector { name: String } -> ConnectorDetail = connectors::connector;

    /// Polls once with these settings and stores nothing. With `name`, they are changes to that
    /// connector's settings, so its saved secrets need not be typed again.
    "testConnector" TestConnector {
        plugin: String,
        name: Option<String>,
        #[ts(type = "Record<string, JsonValue>")]
        settings: Values,
        #[ts(type = "Record<string, SecretInput>")]
        secrets: BTreeMap<String, SecretInput>,
    } -> Preview = connectors::test_connector;

    /// A raw reply to these settings, cut short. The user clicks its fields to fill in a plugin's
    /// paths.
    "fetchSample" FetchSample { trial: TestConnector } -> Value = connectors::fetch_sample;

    /// Starts an OAuth sign-in with these settings, in place of any under way. `name` is as for
    /// `testConnector`. `withCode` asks for the device flow.
    "beginSignIn" BeginSignIn {
        plugin: String,
        name: Option<String>,
        #[ts(type = "Record<string, JsonValue>")]
        settings: Values,
        #[ts(type = "Record<string, SecretInput>")]
        secrets: BTreeMap<String, SecretInput>,
        with_code: bool,
    } -> SignInPrompt = connectors::begin_sign_in;

    /// Answers once the user has signed in. The id can then be tested and saved as a secret.
    "finishSignIn" FinishSignIn { id: String } -> () = connectors::finish_sign_in;

    "cancelSignIn" CancelSignIn { id: String } -> () = connectors::cancel_sign_in;

    /// Values may be as typed ("60", "a, b"). A blank one takes its default.
    "addConnector" AddConnector {
        plugin: String,
        name: String,
        #[ts(type = "Record<string, JsonValue>")]
        settings: Values,
        #[ts(type = "Record<string, SecretInput>")]
        secrets: BTreeMap<String, SecretInput>,
    } -> ConnectorStatus = connectors::add_connector;

    /// The same, into the group with this path and with this noise, before its first sync.
    "addConnectorTo" AddConnectorTo {
        connector: AddConnector,
        group: Option<String>,
        noise: Option<Noise>,
    } -> ConnectorStatus = connectors::add_connector_to;

    /// Changes the keys given and polls at once. A blank value clears its key, even a secret one.
    "updateConnector" UpdateConnector {
        name: String,
        rename: Option<String>,
        #[ts(type = "Record<string, JsonValue>")]
        settings: Values,
        #[ts(type = "Record<string, SecretInput>")]
        secrets: BTreeMap<String, SecretInput>,
    } -> ConnectorStatus = connectors::update_connector;

    /// Removes a connector with its messages and secrets, and returns its id. When `undoable`, they
    /// are hidden at once and deleted half a minute later, unless `restoreConnector` comes first.
    "removeConnector" RemoveConnector { name: String, undoable: bool } -> i64 = connectors::remove_connector;

    "restoreConnector" RestoreConnector { id: i64 } -> ConnectorStatus = connectors::restore_connector;

    "pauseConnector" PauseConnector { name: String, paused: bool } -> () = connectors::pause_connector;

    /// Sets its own noise, which then no longer follows its group's.
    "setNoise" SetNoise { name: String, noise: Noise } -> () = connectors::set_noise;

    /// Changes them all or none. Returns what undoes it for those that it changed, for
    /// `restoreConnectorMarks`.
    "changeConnectors" ChangeConnectors { names: Vec<String>, change: ConnectorChange } -> Vec<ConnectorMarks> = groups::change_connectors;

    "restoreConnectorMarks" RestoreConnectorMarks { marks: Vec<ConnectorMarks> } -> () = groups::restore_connector_marks;

    /// Removes them all or none, and returns their ids. `restoreConnectors` undoes it for half a minute.
    "removeConnectors" RemoveConnectors { names: Vec<String> } -> Vec<i64> = groups::remove_connectors;

    "restoreConnectors" RestoreConnectors { ids: Vec<i64> } -> () = groups::restore_connectors;

    /// Replaces all that is set on a group or a connector itself. It applies to what arrives from now on.
    "setHandling" SetHandling { of: HandlingOwner, handling: Handling } -> () = groups::set_handling;

    /// Gives a group another name in the same place, and returns its new path. Its settings, the
    /// groups within it and the rules that name it follow.
    "renameGroup" RenameGroup { path: String, name: String } -> String = groups::rename_group;

    /// Keeps a failure from colouring the tray, until the connector recovers and fails again.
    "acknowledge" Acknowledge { name: String } -> () = connectors::acknowledge;

    /// Polls these connectors now, through the last page, and answers when all have ended. With no
    /// name, all that are not paused.
    "sync" SyncNow { names: Vec<String> } -> Vec<Synced> = sync::sync;

    /// A page of the inbox, newest first. `after` is the `next` of the page before.
    "messages" ListMessages {
        filter: MessageFilter,
        after: Option<Position>,
        limit: u32,
    } -> Page<MessageSummary> = inbox::list_messages;

    /// The same page with every field of each message. Large messages make it shorter than `limit`.
    "fullMessages" ListFullMessages {
        filter: MessageFilter,
        after: Option<Position>,
        limit: u32,
    } -> Page<StoredMessage> = inbox::list_full_messages;

    /// The same with each message's `html`.
    "richMessages" ListRichMessages {
        filter: MessageFilter,
        after: Option<Position>,
        limit: u32,
    } -> Page<RichMessage> = inbox::list_rich_messages;

    "message" GetMessage { id: i64 } -> StoredMessage = inbox::message;

    /// The same as the reader shows it, without the contents of its attachments, which
    /// `fetchAttachment` gives. Makes no request.
    "openMessage" OpenMessage { id: i64 } -> OpenedMessage = inbox::open_message;

    /// The picture with this `src` in a message's `html`, as a `data:` address. One that starts with
    /// `cid:` is attached. Any other is downloaded, without credentials: see `picturesOnRequest`.
    "fetchPicture" FetchPicture { id: i64, src: String } -> String = inbox::fetch_picture;

    /// Answers once the message's service has done it. `done` then archives its thread here.
    "actOnMessage" ActOnMessage { id: i64, action: ServiceAction } -> () = inbox::act_on_message;

    "facets" GetFacets {} -> Facets = inbox::facets;

    /// Returns the earlier marks of the messages that it changed, for `restoreMarks`.
    "changeMessages" ChangeMessages { selection: Selection, change: Change } -> Vec<Marks> = inbox::change_messages;

    "restoreMarks" RestoreMarks { marks: Vec<Marks> } -> () = inbox::restore_marks;

    /// An attachment with its content. One that has only a `url` is downloaded, without credentials,
    /// so call this only when the user asks.
    "fetchAttachment" FetchAttachment { id: i64, index: u32 } -> Attachment = inbox::fetch_attachment;

    /// In the order in which they apply.
    "rules" ListRules {} -> Vec<RuleView> = rules::list_rules;

    /// Adds a rule, or replaces the one with this id, and returns the id. Errors name a field such as
    /// `name`, `when.where` or `then[0].url`.
    "saveRule" SaveRule { id: Option<i64>, rule: Rule } -> i64 = rules::save_rule;

    /// Turning a rule off gives up what it has not delivered.
    "enableRule" EnableRule { id: i64, enabled: bool } -> () = rules::enable_rule;

    /// When `undoable`, `restoreRule` brings it back for half a minute.
    "removeRule" RemoveRule { id: i64, undoable: bool } -> () = rules::remove_rule;

    /// Sends its webhooks and runs its commands now, on the latest event that it matches or else on
    /// a made-up one. The history shows how that went.
    "tryRule" TryRule { id: i64 } -> () = rules::try_rule;

    "restoreRule" RestoreRule { id: i64 } -> () = rules::restore_rule;

    /// Which recent events these conditions would match.
    "previewRule" PreviewRule { when: When } -> Matches = rules::preview_rule;

    /// The same without the contents of attachments.
    "previewRuleBriefly" PreviewRuleBriefly { when: When } -> Matches = rules::preview_rule_briefly;

    /// Which stored messages these conditions would match.
    "previewStored" PreviewStored { when: When } -> StoredMatches = rules::preview_stored;

    /// Marks as read, stars, classifies and prioritizes the stored messages that it matches, as its
    /// actions say. Nothing notifies, and no webhook or command runs.
    "applyRule" ApplyRule { id: i64 } -> AppliedRule = rules::apply_rule;

    /// Puts these rules first, in this order.
    "reorderRules" ReorderRules { ids: Vec<i64> } -> () = rules::reorder_rules;

    /// The types of recent events, most frequent first.
    "eventTypes" ListEventTypes {} -> Vec<String> = rules::list_event_types;

    /// Every event that Perch or one of its connectors can raise, whether or not it has happened.
    "eventExamples" ListEventExamples {} -> Vec<EventExample> = rules::list_event_examples;

    /// Of one rule or all, newest first.
    "firings" ListFirings { rule: Option<i64>, limit: u32 } -> Vec<Firing> = rules::list_firings;

    /// Sends a webhook or runs a command again now, with the same idempotency key.
    "retryFiring" RetryFiring { id: i64 } -> () = rules::retry_firing;

    /// Events after the one with the id `after`, oldest first. With `wait`, waits a while for one.
    /// Large events make a page shorter than `limit`, so only an empty one is the end.
    "events" ListEvents { after: i64, limit: u32, wait: bool } -> Vec<(i64, StoredEvent)> = inbox::list_events;

    /// The same without the contents of attachments.
    "briefEvents" ListBriefEvents { after: i64, limit: u32, wait: bool } -> Vec<(i64, StoredEvent)> = inbox::list_brief_events;

    /// Newest first.
    "watches" ListWatches {} -> Vec<WatchSummary> = watches::list_watches;

    "watch" GetWatch { id: i64 } -> WatchDetail = watches::watch;

    /// What `perchctl watch --wait` prints and the callback receives. With `wait`, answers only
    /// once the watch has ended.
    "watchResult" GetWatchResult { id: i64, wait: bool } -> WatchResult = watches::watch_result;

    /// The connector and run that a pasted URL names. Makes no request.
    "locateRun" LocateRun { url: String } -> Located = watches::locate_run;

    /// Whether this connector can start runs, and which tasks its service offers.
    "watchTargets" ListTargets { connector: String } -> Targets = watches::list_targets;

    /// Returns the new watch's id. Errors name a field of the spec, such as `callback.url`.
    "startWatch" StartWatch { spec: WatchSpec } -> i64 = watches::start_watch;

    /// Stops its runs at their service where that can be done, and starts no more.
    "cancelWatch" CancelWatch { id: i64 } -> () = watches::cancel_watch;

    /// Gives every run that has not ended this much more time.
    "extendWatch" ExtendWatch { id: i64, seconds: u32 } -> () = watches::extend_watch;

    /// For a watch that has ended. Failed runs that it started are started anew; runs that timed
    /// out or were only followed are followed again.
    "retryWatch" RetryWatch { id: i64 } -> () = watches::retry_watch;

    /// Replaces the watch's callback if one is given, keeping its `threadId`. If the watch has ended,
    /// sends the result now, with the same idempotency key.
    "sendCallback" SendCallback { id: i64, callback: Option<CallbackSpec> } -> () = watches::send_callback;

    /// For a watch that has ended. `restoreWatch` undoes it for half a minute.
    "removeWatch" RemoveWatch { id: i64 } -> () = watches::remove_watch;

    "restoreWatch" RestoreWatch { id: i64 } -> () = watches::restore_watch;

    /// Shows a command that the caller runs, for as long as it holds the folder's liveness lock
    /// with this `token`.
    "beginCommand" BeginCommand { name: String, token: String } -> i64 = watches::begin_command;

    "endCommand" EndCommand { id: i64, data: Value, error: Option<String> } -> () = watches::end_command;

    /// What the package in a folder or an `npm pack` archive asks for. Runs none of its code.
    "inspectPlugin" InspectPlugin { path: String } -> Inspected = plugins::inspect_plugin;

    /// Installs or updates it, given the names of the permissions that the user agreed to. An
    /// update keeps its connectors' settings, cursors and data.
    "installPlugin" InstallPlugin { path: String, permissions: Vec<String> } -> Package = plugins::install_plugin;

    /// Removes an installed plugin, with its connectors and all that they stored.
    "removePlugin" RemovePlugin { id: String } -> () = plugins::remove_plugin;

    /// The actions of a connector of an installed plugin. May have to start its process.
    "tools" ListTools { connector: String } -> Vec<Tool> = plugins::list_tools;

    /// Arguments may be as typed.
    "callTool" CallTool {
        connector: String,
        tool: String,
        #[ts(type = "Record<string, JsonValue>")]
        arguments: Values,
    } -> ToolResult = plugins::call_tool;

    /// The rows of an OPML file or a settings file. Changes nothing.
    "readImport" ReadImport { text: String } -> Vec<ImportRow> = general::read_import;

    /// Adds those of the rows that Perch lacks, and says what became of each.
    "importRows" ImportRows { rows: Vec<ImportRow> } -> Vec<Imported> = general::import_rows;

    /// Connectors, rules and preferences without their secrets, or with `opml` the feeds.
    "export" Export { opml: bool } -> Exported = general::export;

    "pauseAll" PauseAll { paused: bool } -> () = general::pause_all;

    /// Holds notifications until then. Without `until`, ends the hold.
    "mute" Mute { until: Option<Time> } -> () = general::mute;

    "preferences" GetPreferences {} -> Preferences = general::preferences;

    /// A shorter retention deletes nothing until the next hourly sweep.
    "setPreferences" SetPreferences { preferences: Preferences } -> () = general::set_preferences;

    "network" GetNetwork {} -> NetworkSettings = general::network_settings;

    /// Applies at once. Without `password`, the saved one stays while the proxy does; an empty one
    /// removes it. Errors name `proxy`, `password` or `certificates`.
    "setNetwork" SetNetwork {
        proxy: Option<String>,
        password: Option<String>,
        certificates: Option<String>,
    } -> () = general::set_network;

    "trustedCertificates" GetTrustedCertificates {} -> Vec<TrustedCertificate> = general::trusted_certificates;

    /// Trusts one certificate for one host, in place of any other at that port. A failure's
    /// `certificate.trust` is the value to pass, once the user has seen its fingerprint.
    "trustCertificate" TrustCertificate { certificate: TrustedCertificate } -> () = general::trust_certificate;

    "distrustCertificate" DistrustCertificate { certificate: TrustedCertificate } -> () = general::distrust_certificate;

    /// With `thorough`, it reads the whole database for damage, which can take seconds.
    "diagnose" Diagnose { thorough: bool } -> Diagnosis = diagnosis::diagnose;

    /// Succeeds if the desktop took it.
    "sendTestNotification" SendTestNotification {} -> () = diagnosis::send_test_notification;

    "about" GetAbout {} -> Installation = general::about;
}
