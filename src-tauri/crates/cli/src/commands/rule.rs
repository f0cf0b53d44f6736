//! `rule add`, `rule list` and `rule remove`.

use std::path::Path;
use std::process::ExitCode;

use perch_engine::api::{GetOverview, ListRules, RemoveRule, Rule, RuleView, SaveRule};
use serde_json::{Value, json};

use crate::output::{self, say, word};
use crate::problem::{Outcome, Problem};
use crate::session::Session;
use crate::{args, input};

pub async fn run(session: &mut Session, command: args::Rule) -> Outcome {
    match command {
        args::Rule::Add { file } => {
            let mut rule: Rule = input::json_file(&file)?;
            anchor_commands(&mut rule, &file)?;
            let (name, connector) = (rule.name.clone(), rule.when.connector.clone());
            session.call(SaveRule { id: None, rule }).await?;
            say(&format!("Added {name}."))?;
            let known = session.call(GetOverview {}).await?.connectors;
            let is_known = |name: &str| {
                known.iter().any(|one| one.name.to_lowercase() == name.trim().to_lowercase())
            };
            if let Some(unknown) = connector.filter(|name| !name.contains('*') && !is_known(name)) {
                eprintln!(
                    "No connector is named \"{}\" yet, so the rule matches nothing until one is.",
                    output::plain(&unknown)
                );
            }
        }
        args::Rule::List { json } => {
            let rules = session.call(ListRules {}).await?;
            session.release().await;
            if json {
                output::json(&rules.iter().map(as_json).collect::<Vec<_>>())?;
            } else if rules.is_empty() {
                say("No rules yet.")?;
            } else {
                output::table(["NAME", "EVENT", "ACTIONS", "STATUS"], rules.into_iter().map(row))?;
            }
        }
        args::Rule::Remove { name } => {
            let found = session
                .call(ListRules {})
                .await?
                .into_iter()
                .find(|view| view.rule.name == name.trim());
            let missing = || {
                Problem::Failed(format!("There is no rule named \"{name}\". Check the spelling."))
            };
            session.call(RemoveRule { id: found.ok_or_else(missing)?.id, undoable: false }).await?;
            say(&format!("Removed {name}."))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// The engine runs elsewhere, so `./page.sh` is tied to where it was meant: this folder, or the
/// rule file's if only that has it.
fn anchor_commands(rule: &mut Rule, file: &Path) -> Result<(), Problem> {
    let here = std::env::current_dir()?;
    let beside = here.join(file.parent().unwrap_or(Path::new("")));
    for action in &mut rule.then {
        let Some(program) = action.argv.iter().flatten().next() else { continue };
        let meant = if !here.join(program).exists() && beside.join(program).exists() {
            &beside
        } else {
            &here
        };
        let folder = action.folder.as_ref().map_or(meant.clone(), |given| here.join(given));
        action.folder = Some(folder.display().to_string());
    }
    Ok(())
}

fn as_json(view: &RuleView) -> Value {
    let set = |mut value: Value| {
        value
            .as_object_mut()
            .into_iter()
            .for_each(|fields| fields.retain(|key, value| !value.is_null() && key != "saved"));
        value
    };
    let then: Vec<_> = view.rule.then.iter().map(|action| set(json!(action))).collect();
    json!({"name": view.rule.name, "when": set(json!(view.rule.when)), "then": then, "enabled": view.enabled, "failing": view.failing})
}

fn row(RuleView { rule, enabled, failing, .. }: RuleView) -> [String; 4] {
    let actions =
        rule.then.iter().map(|action| word(&action.action)).collect::<Vec<_>>().join(", ");
    let status = failing
        .map_or(if enabled { "on" } else { "off" }.into(), |error| format!("failing: {error}"));
    [rule.name, rule.when.event.unwrap_or("message.received".into()), actions, status]
}
