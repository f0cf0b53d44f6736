//! What a notification's click and buttons do, and how it sounds.

use perch_connector::Priority;
use perch_model::link::web_address;
use perch_model::{
    ClickTarget, DesktopAction, MessageId, Notice, NoticeKind, Preferences, StoredIncident, page,
};
use perch_ports::{Button, Extras};
use perch_store::{Connection, Result, agenda, connectors, inbox, incidents};

/// A button carries the ids of its messages, so a larger summary has none.
const MARK_READ_LIMIT: usize = 500;

#[derive(Default)]
struct Actions {
    click: Option<DesktopAction>,
    buttons: Vec<(&'static str, DesktopAction)>,
}

/// `parts` are the notices that `notice` stands for, and `messages` those that it tells of.
pub(super) fn extras(
    db: &Connection,
    notice: &Notice,
    parts: &[Notice],
    messages: &[MessageId],
    preferences: &Preferences,
) -> Result<Extras> {
    let target = preferences.click_opens;
    let Actions { click, buttons } = match (notice.incident, notice.message) {
        (Some(id), _) => {
            incidents::get(db, id)?.map(|one| of_incident(one, target)).unwrap_or_default()
        }
        (_, Some(id)) => of_message(db, id, notice.kind() == NoticeKind::Reminder, target)?,
        _ if notice.kind() == NoticeKind::SyncError => of_sync_errors(db, parts)?,
        _ if (1..=MARK_READ_LIMIT).contains(&messages.len()) => {
            Actions { click: None, buttons: vec![mark_read(messages)] }
        }
        _ => Actions::default(),
    };
    let button = |(label, action): (&str, DesktopAction)| Button {
        label: label.into(),
        action: action.encode(),
    };
    Ok(Extras {
        click: click.map(|action| action.encode()),
        buttons: buttons.into_iter().map(button).collect(),
        sound: Some(preferences.sounds.of(notice.priority())),
        is_critical: notice.priority() == Priority::Urgent,
    })
}

fn of_incident(incident: StoredIncident, target: ClickTarget) -> Actions {
    let visit = incident.url.map(|url| DesktopAction::Visit { url, message: None });
    let click = visit.clone().filter(|_| target == ClickTarget::Source);
    let mut buttons = vec![("Acknowledge", DesktopAction::Acknowledge(incident.id.0))];
    buttons.extend(visit.map(|visit| ("Open", visit)));
    Actions { click: click.or(Some(DesktopAction::Open(page::TODAY.into()))), buttons }
}

fn of_message(
    db: &Connection,
    id: MessageId,
    is_reminder: bool,
    target: ClickTarget,
) -> Result<Actions> {
    if let Some(incident) = incidents::told_by(db, id)? {
        return Ok(of_incident(incident, target));
    }
    if let Some(meeting) = agenda::of_message(db, id)?
        && let Some(url) = meeting.row.url
    {
        let join = DesktopAction::Join { url, meeting: meeting.id };
        let label = if meeting.is_call { "Join" } else { "Open" };
        return Ok(Actions {
            click: Some(join.clone()),
            buttons: vec![(label, join), mark_read(&[id])],
        });
    }
    let url = inbox::get_summary(db, id)?.and_then(|message| web_address(&message.url?));
    let visit = url.map(|url| DesktopAction::Visit { url, message: Some(id.0) });
    let mut buttons: Vec<_> = visit.iter().map(|visit| ("Open", visit.clone())).collect();
    buttons.push(mark_read(&[id]));
    // An hour later, the event would be over.
    buttons.extend((!is_reminder).then_some(("Snooze", DesktopAction::Snooze(id.0))));
    Ok(Actions { click: visit.filter(|_| target == ClickTarget::Source), buttons })
}

fn of_sync_errors(db: &Connection, errors: &[Notice]) -> Result<Actions> {
    let mut names = Vec::new();
    for id in errors.iter().filter_map(|error| error.connector) {
        names.extend(connectors::get(db, id)?.map(|connector| connector.name));
    }
    let retry = (!names.is_empty()).then_some(("Retry", DesktopAction::Retry(names)));
    Ok(Actions { click: None, buttons: retry.into_iter().collect() })
}

fn mark_read(messages: &[MessageId]) -> (&'static str, DesktopAction) {
    ("Mark read", DesktopAction::MarkRead(messages.iter().map(|id| id.0).collect()))
}
