//! The command line. Scripts rely on it: add to it, and change nothing.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{ArgGroup, Parser, Subcommand};

/// Perch on the command line.
///
/// Talks to the running Perch, or opens the data folder (PERCH_HOME) itself when none runs.
/// Exit status: 0 done, 1 failed, 2 wrong usage.
#[derive(Parser)]
#[command(name = "perchctl", version)]
pub struct Args {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run the engine without a desktop; notifications go to the log
    Serve,
    /// Add a connector
    #[command(after_help = "Example: perchctl add feed news url=https://example.org/feed.xml")]
    Add {
        /// The kind of source, such as feed or github
        plugin: String,
        /// A name of your choice
        name: String,
        #[command(flatten)]
        changes: Changes,
        #[command(flatten)]
        placement: Placement,
    },
    /// Change a connector's settings; an empty value restores the default
    Set {
        name: String,
        #[command(flatten)]
        changes: Changes,
        #[command(flatten)]
        placement: Placement,
    },
    /// Sign a connector in with OAuth, once it has a client_id
    SignIn {
        name: String,
        /// Type a code on any device, in place of using this computer's browser
        #[arg(long)]
        code: bool,
    },
    /// Remove a connector with its messages and secrets
    Remove { name: String },
    /// Stop polling a connector
    Pause(Paused),
    /// Poll a paused connector again
    Resume(Paused),
    /// Poll now, through the last page, and wait
    Sync {
        /// Without a name, all that are not paused
        #[arg(value_name = "NAME")]
        names: Vec<String>,
    },
    /// Show each connector's state
    Status {
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
    /// Say in one line whether anything needs you
    Glance {
        /// Print a JSON object
        #[arg(long)]
        json: bool,
        /// Print the JSON of a Waybar custom module
        #[arg(long, conflicts_with = "json")]
        waybar: bool,
    },
    /// List what is wrong out there, such as a site that is down
    Incidents {
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
    /// List the events that are under way or in the next 24 hours
    Agenda {
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
    /// List messages, newest first
    Messages {
        /// Only this connector's
        #[arg(long, value_name = "NAME")]
        connector: Option<String>,
        /// Only this group's, and those of the groups within it
        #[arg(long, value_name = "PATH")]
        group: Option<String>,
        /// Only the unread ones
        #[arg(long)]
        unread: bool,
        /// Only those with all of these words
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        search: Option<String>,
        /// Print every match as a line of JSON
        #[arg(long)]
        json: bool,
    },
    /// List events, oldest first
    Events {
        /// Go on printing new ones
        #[arg(long)]
        follow: bool,
        /// Print each as a line of JSON
        #[arg(long)]
        json: bool,
    },
    /// Add the feeds of an OPML file, or what a settings file holds; - for standard input
    Import {
        file: PathBuf,
        /// How the new messages of the connectors that it adds arrive
        #[arg(long)]
        noise: Option<NoiseChoice>,
    },
    /// Print connectors, rules and preferences as JSON, without secrets
    Export {
        /// Print the feeds as OPML
        #[arg(long)]
        opml: bool,
    },
    /// Follow long-running jobs, or a local command, to their end
    Watch(Watch),
    /// Check the keyring, notifications, tray, network and database
    Doctor,
    /// Add, list or remove rules
    #[command(subcommand)]
    Rule(Rule),
    /// Install, use and write plugins
    #[command(subcommand)]
    Plugin(PluginCommand),
    /// List watches, newest first
    Watches {
        /// Print a JSON array with every result
        #[arg(long)]
        json: bool,
        /// Cancel the running watches with this name, and wait for their end
        #[arg(long, value_name = "NAME", conflicts_with = "json")]
        cancel: Option<String>,
    },
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Paused {
    pub name: Option<String>,
    /// All syncing, as in the tray. Each connector keeps its own pause
    #[arg(long)]
    all: bool,
}

#[derive(clap::Args)]
pub struct Placement {
    /// Its group, such as Work/Clients; empty for none
    #[arg(long, value_name = "PATH")]
    pub group: Option<String>,
    /// How its new messages arrive
    #[arg(long)]
    pub noise: Option<NoiseChoice>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum NoiseChoice {
    /// As unread, with a notification
    Notify,
    /// As unread, without one
    Count,
    /// As read
    Mute,
    /// As its group's do
    Inherit,
}

#[derive(clap::Args)]
pub struct Changes {
    /// Lists are comma-separated
    #[arg(value_name = "KEY=VALUE")]
    pub pairs: Vec<String>,
    /// Read this setting from standard input, and keep it in the keyring
    #[arg(long, value_name = "KEY")]
    pub secret: Vec<String>,
    /// Have the engine read this setting from an environment variable
    #[arg(long, value_name = "KEY=VAR")]
    pub secret_env: Vec<String>,
}

#[derive(clap::Args)]
#[command(group(ArgGroup::new("what").required(true).args(["url", "file", "command"])))]
pub struct Watch {
    /// The address of a run that one of the connectors knows
    pub url: Option<String>,
    /// A JSON spec of runs to follow or start; - for standard input
    #[arg(long, value_name = "SPEC")]
    pub file: Option<PathBuf>,
    /// Print the result as JSON at the end, and exit 0 only if it completed
    #[arg(long)]
    pub wait: bool,
    /// A command to run, whose output and exit status are passed through
    #[arg(last = true)]
    pub command: Vec<OsString>,
}

#[derive(Subcommand)]
pub enum Rule {
    /// Add the rule in a JSON file; - for standard input
    Add { file: PathBuf },
    /// List the rules in the order in which they apply
    List {
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
    /// Turn a rule on
    Enable { name: String },
    /// Turn a rule off, and give up what it has not delivered
    Disable { name: String },
    /// Remove a rule, with its history and what it has not delivered
    Remove { name: String },
}

#[derive(Subcommand)]
pub enum PluginCommand {
    /// Install or update a plugin from a folder or an `npm pack` archive
    Install {
        path: PathBuf,
        /// Agree to its permissions without being asked
        #[arg(long, short)]
        yes: bool,
    },
    /// List the installed plugins
    List {
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
    /// Remove a plugin, with its connectors and all that they stored
    Remove { id: String },
    /// Run one of a connector's tools, and print its result
    Call {
        /// A connector of an installed plugin
        name: String,
        tool: String,
        /// The arguments, as an object
        json: Option<String>,
    },
    /// Write a new plugin into the folder NAME
    New { name: PathBuf },
    /// Run a plugin on a temporary data folder, and print what it emits
    Dev {
        path: PathBuf,
        #[command(flatten)]
        changes: Changes,
        /// End after its first sync, and exit 1 if that failed
        #[arg(long)]
        once: bool,
    },
}
