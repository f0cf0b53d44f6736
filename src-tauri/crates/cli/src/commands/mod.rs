//! One function for each command.

mod attention;
mod connectors;
mod doctor;
mod local_command;
mod plugin;
mod plugin_dev;
mod plugin_new;
mod reading;
mod rule;
mod serve;
mod sign_in;
mod sync;
mod transfer;
mod watch;

use perch_engine::api::MessageFilter;
use perch_engine::{Folder, logging};

use crate::args::{Command, NoiseChoice};
use crate::error::Outcome;
use crate::session::Session;

pub async fn run(command: Command) -> Outcome {
    let folder = Folder::locate()?;
    let makes_requests =
        matches!(command, Command::Serve | Command::Sync { .. } | Command::Watch(_));
    let _logging =
        makes_requests.then(|| logging::start(&folder, matches!(command, Command::Serve)));
    let mut session = Session::new(folder);
    let outcome = dispatch(command, &mut session).await;
    session.release().await;
    outcome
}

async fn dispatch(command: Command, session: &mut Session) -> Outcome {
    match command {
        Command::Serve => serve::serve(&session.folder).await,
        Command::Add { plugin, name, changes, placement } => {
            connectors::add(session, plugin, name, changes, placement).await
        }
        Command::Set { name, changes, placement } => {
            connectors::set(session, name, changes, placement).await
        }
        Command::SignIn { name, code } => sign_in::sign_in(session, name, code).await,
        Command::Remove { name } => connectors::remove(session, name).await,
        Command::Pause(which) => connectors::pause(session, which.name, true).await,
        Command::Resume(which) => connectors::pause(session, which.name, false).await,
        Command::Sync { names } => sync::sync(session, names).await,
        Command::Status { json } => reading::status(session, json).await,
        Command::Glance { waybar: true, .. } => attention::waybar(session).await,
        Command::Glance { json, .. } => attention::glance(session, json).await,
        Command::Incidents { json } => attention::incidents(session, json).await,
        Command::Agenda { json } => attention::agenda(session, json).await,
        Command::Messages { connector, group, unread, search, json } => {
            let filter = MessageFilter {
                connector,
                group,
                unread: unread.then_some(true),
                search,
                ..MessageFilter::default()
            };
            reading::messages(session, filter, json).await
        }
        Command::Events { follow, json } => reading::events(session, follow, json).await,
        Command::Import { file, noise } => {
            transfer::import(session, &file, noise.and_then(NoiseChoice::own)).await
        }
        Command::Export { opml } => transfer::export(session, opml).await,
        Command::Watch(watch) if watch.command.is_empty() => watch::watch(session, watch).await,
        Command::Watch(watch) => local_command::watch(session, &watch.command).await,
        Command::Rule(command) => rule::run(session, command).await,
        Command::Doctor => doctor::doctor(session).await,
        Command::Plugin(command) => plugin::run(session, command).await,
        Command::Watches { cancel: Some(name), .. } => watch::cancel(session, &name).await,
        Command::Watches { json, .. } => watch::list(session, json).await,
    }
}
