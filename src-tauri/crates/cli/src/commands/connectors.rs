//! `add`, `set`, `remove`, `pause` and `resume`.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal};
use std::process::ExitCode;

use perch_connector::Values;
use perch_engine::api::{
    AddConnector, AddConnectorTo, ChangeConnectors, ConnectorChange, GetConnector, GetOverview,
    Noise, PauseAll, PauseConnector, RemoveConnector, RestoreConnectorMarks, SecretInput,
    SecretPlace, UpdateConnector,
};
use serde_json::Value;

use crate::args::{Changes, NoiseChoice, Placement};
use crate::error::{CliError, Outcome};
use crate::output::{print_line, printable};
use crate::session::Session;

pub const ALL_PAUSED: &str = "All syncing is paused. `perchctl resume --all` resumes it.";

impl NoiseChoice {
    pub fn own(self) -> Option<Noise> {
        match self {
            Self::Notify => Some(Noise::Notify),
            Self::Count => Some(Noise::Count),
            Self::Mute => Some(Noise::Mute),
            Self::Inherit => None,
        }
    }
}

pub async fn add(
    session: &mut Session,
    plugin: String,
    name: String,
    changes: Changes,
    placement: Placement,
) -> Outcome {
    let (settings, secrets) = read(changes)?;
    let connector = AddConnector { plugin, name, settings, secrets };
    let noise = placement.noise.and_then(NoiseChoice::own);
    done(
        "Added",
        &session.call(AddConnectorTo { connector, group: placement.group, noise }).await?.name,
    )
}

pub async fn set(
    session: &mut Session,
    name: String,
    changes: Changes,
    placement: Placement,
) -> Outcome {
    let (mut settings, mut secrets) = read(changes)?;
    let moving = placement.group.map(|path| ConnectorChange::Move(Some(path)));
    let quieting = placement.noise.map(|noise| ConnectorChange::Noise(noise.own()));
    let changes: Vec<_> = moving.into_iter().chain(quieting).collect();
    let detail = session.call(GetConnector { name: name.clone() }).await?;
    // A new value for a private address is stored as a secret too.
    for (key, place) in detail.secrets {
        if place == SecretPlace::Keyring
            && let Some(Value::String(text)) = settings.shift_remove(&key)
        {
            secrets.entry(key).or_insert(SecretInput::Keyring(text));
        }
    }
    // The move comes first, so that the poll which new settings start finds the group's handling.
    let only_places = !changes.is_empty() && settings.is_empty() && secrets.is_empty();
    let mut marks = Vec::new();
    for change in changes {
        marks.extend(session.call(ChangeConnectors { names: vec![name.clone()], change }).await?);
    }
    if !only_places
        && let Err(refusal) =
            session.call(UpdateConnector { name, rename: None, settings, secrets }).await
    {
        if !marks.is_empty() {
            session.call(RestoreConnectorMarks { marks }).await?;
        }
        return Err(refusal);
    }
    done("Saved", &detail.status.name)
}

pub async fn remove(session: &mut Session, name: String) -> Outcome {
    session.call(RemoveConnector { name: name.clone(), undoable: false }).await?;
    done("Removed", &name)
}

/// Without a name, it is "Pause all syncing".
pub async fn pause(session: &mut Session, name: Option<String>, paused: bool) -> Outcome {
    let verb = if paused { "Paused" } else { "Resumed" };
    let Some(name) = name else {
        session.call(PauseAll { paused }).await?;
        return done(verb, "all syncing");
    };
    session.call(PauseConnector { name: name.clone(), paused }).await?;
    if !paused && session.call(GetOverview {}).await?.paused {
        eprintln!("{ALL_PAUSED}");
    }
    done(verb, &name)
}

fn done(verb: &str, name: &str) -> Outcome {
    print_line(&format!("{verb} {name}."))?;
    Ok(ExitCode::SUCCESS)
}

/// No error quotes an argument, which may be a secret typed in the wrong place.
pub fn read(changes: Changes) -> Result<(Values, BTreeMap<String, SecretInput>), CliError> {
    let split = |pair: &str, usage: String| match pair.split_once('=') {
        Some((key, value)) if is_key(key.trim()) => Ok((key.trim().to_owned(), value.to_owned())),
        _ => Err(CliError::Usage(usage)),
    };
    let mut settings = Values::new();
    let mut secrets = BTreeMap::new();
    for (number, pair) in (1..).zip(&changes.pairs) {
        let (key, value) = split(
            pair,
            format!("Setting {number} is not KEY=VALUE, as in url=https://example.org/."),
        )?;
        settings.insert(key, value.into());
    }
    for pair in &changes.secret_env {
        let (key, variable) =
            split(pair, "--secret-env takes KEY=VAR, as in token=GITHUB_TOKEN.".into())?;
        secrets.insert(key, SecretInput::Env(variable));
    }
    if !changes.secret.iter().all(|key| is_key(key)) {
        return Err(CliError::Usage(
            "--secret takes only a KEY, and reads its value from standard input.".into(),
        ));
    }
    for key in &changes.secret {
        secrets.insert(
            key.clone(),
            SecretInput::Keyring(read_secret(key, changes.secret.len() == 1)?),
        );
    }
    Ok((settings, secrets))
}

fn is_key(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c))
}

/// A single secret is all of standard input, so it may have several lines. Several secrets take one
/// line each.
fn read_secret(key: &str, alone: bool) -> Result<String, CliError> {
    let text = if io::stdin().is_terminal() {
        rpassword::prompt_password(format!("{}: ", printable(key)))?
    } else if alone {
        crate::input::standard_input()?
    } else {
        io::stdin().lines().next().transpose()?.unwrap_or_default()
    };
    if text.trim().is_empty() {
        return Err(CliError::Failed(format!(
            "{key}: Standard input held no value. Pipe the secret in."
        )));
    }
    Ok(text)
}
