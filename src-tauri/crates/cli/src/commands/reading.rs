//! `status`, `messages` and `events`.

use std::process::ExitCode;
use std::time::Duration;

use perch_connector::text::one_line;
use perch_engine::api::{
    ConnectorStatus, GetOverview, ListBriefEvents, ListEvents, ListMessages, ListRichMessages,
    MessageFilter, Overview, StoredEvent,
};
use serde_json::json;

use super::connectors::ALL_PAUSED;
use crate::error::Outcome;
use crate::output::{self, json_name, local, print_line};
use crate::session::{CallLength, Session};

/// How many messages a person is shown. `--json` gives all.
const SHOWN: u32 = 50;
const PAGE: u32 = 1000;

pub async fn status(session: &mut Session, json: bool) -> Outcome {
    let Overview { connectors, paused, .. } = session.call(GetOverview {}).await?;
    session.release().await;
    if json {
        let fields = |one: &ConnectorStatus| {
            json!({
                "name": one.name, "plugin": one.plugin, "state": one.state, "message": one.message,
                "failures": one.failures, "lastSuccess": one.last_success, "nextPoll": one.next_poll,
                "unread": one.unread, "group": one.group, "noise": one.noise,
            })
        };
        output::json(&connectors.iter().map(fields).collect::<Vec<_>>())?;
    } else if connectors.is_empty() {
        print_line(
            "No connectors yet. Try: perchctl add feed news url=https://example.org/feed.xml",
        )?;
    } else {
        output::table(
            ["NAME", "PLUGIN", "STATE", "UNREAD", "STATUS"],
            connectors.into_iter().map(status_row),
        )?;
        if paused {
            eprintln!("{ALL_PAUSED}");
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn status_row(one: ConnectorStatus) -> [String; 5] {
    let marks = [
        (one.paused, "paused"),
        (one.unreliable, "unreliable"),
        (one.acknowledged, "acknowledged"),
    ];
    let marks = marks
        .iter()
        .filter(|(set, _)| *set)
        .map(|(_, mark)| format!(", {mark}"))
        .collect::<String>();
    let notes = [one.remark.map(|remark| remark.text), one.warning.map(|warning| warning.message)];
    let notes = notes.into_iter().flatten().collect::<Vec<_>>().join(" ");
    [
        one.name,
        one.plugin,
        json_name(&one.state) + &marks,
        one.unread.to_string(),
        if notes.is_empty() {
            one.message
        } else {
            format!("{}. {notes}", one.message.trim_end_matches('.'))
        },
    ]
}

pub async fn messages(session: &mut Session, filter: MessageFilter, json: bool) -> Outcome {
    if json {
        let mut after = None;
        loop {
            let page = session
                .call(ListRichMessages { filter: filter.clone(), after, limit: PAGE })
                .await?;
            session.release().await;
            output::json_lines(&page.items)?;
            after = page.next;
            if after.is_none() {
                return Ok(ExitCode::SUCCESS);
            }
        }
    }
    let page = session.call(ListMessages { filter, after: None, limit: SHOWN }).await?;
    session.release().await;
    if page.items.is_empty() {
        eprintln!("No messages.");
        return Ok(ExitCode::SUCCESS);
    }
    let rows = page.items.into_iter().map(|message| {
        let mark = if message.read { "" } else { "•" };
        [
            mark.into(),
            local(message.timestamp),
            message.connector.unwrap_or_default(),
            one_line(&message.title, 120),
        ]
    });
    output::table(["", "TIME", "CONNECTOR", "TITLE"], rows)?;
    if page.next.is_some() {
        eprintln!("These are the latest {SHOWN}. --json prints all.");
    }
    Ok(ExitCode::SUCCESS)
}

pub async fn events(session: &mut Session, follow: bool, json: bool) -> Outcome {
    let mut after = 0;
    loop {
        let page = if json {
            let call = ListEvents { after, limit: PAGE, wait: follow };
            session.call_with_retry(call, CallLength::Brief).await?
        } else {
            let call = ListBriefEvents { after, limit: PAGE, wait: follow };
            session.call_with_retry(call, CallLength::Brief).await?
        };
        let served = session.is_served();
        if !served {
            session.release().await;
        }
        match page.last() {
            Some((id, _)) => after = *id,
            None if !follow => return Ok(ExitCode::SUCCESS),
            None if !served => tokio::time::sleep(Duration::from_millis(500)).await,
            None => {}
        }
        let mut events = page.iter().map(|(_, event)| event);
        if json {
            output::json_lines(events)?
        } else {
            events.try_for_each(|event| print_line(&event_line(event)))?
        }
    }
}

fn event_line(StoredEvent { kind, payload, connector, timestamp }: &StoredEvent) -> String {
    let about =
        ["title", "name"].iter().find_map(|key| payload.get(key)?.as_str().map(str::to_owned));
    let about = one_line(&about.unwrap_or_else(|| payload.to_string()), 120);
    format!("{} {} {kind} {about}", local(*timestamp), connector.as_deref().unwrap_or("-"))
}
