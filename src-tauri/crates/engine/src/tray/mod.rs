//! What the tray shows, as plain data, and what its clicks do. The app only draws it.

mod menu;

use chrono::{DurationRound, TimeDelta};
use perch_model::views::{Attention, Change, MessageFilter, Selection};
use perch_model::{ApiError, TrayLabel};
use perch_store::state;

use crate::api::{
    AcknowledgeIncident, ChangeMessages, GetPreferences, GetToday, ListMessages, MarkJoined, Mute,
    PauseAll, SyncNow,
};
use crate::engine::Engine;

pub use perch_model::DesktopAction as Action;

/// How long the menu's mute and a notification's snooze last.
const HOUR: TimeDelta = TimeDelta::hours(1);

/// The icon for each [`Attention`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Failing,
    /// Paused by the user, or waiting for something.
    Paused,
    Running,
    Unread,
    Idle,
    Incident,
}

impl From<Attention> for Shape {
    fn from(attention: Attention) -> Self {
        match attention {
            Attention::Incident => Self::Incident,
            Attention::Failing => Self::Failing,
            Attention::Waiting => Self::Paused,
            Attention::Running => Self::Running,
            Attention::Unread => Self::Unread,
            Attention::Idle => Self::Idle,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tray {
    pub shape: Shape,
    /// A mute or quiet hours hold notifications.
    pub muted: bool,
    /// "Shop is down · 2 failing · 14 unread"
    pub summary: String,
    /// Stands beside the icon, where the desktop allows it.
    pub label: Option<String>,
    pub menu: Vec<Entry>,
}

/// Labels are plain text on one line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Entry {
    Item(String, Action),
    Folder(String, Vec<Entry>),
    Separator,
}

impl Engine {
    pub async fn tray(&self) -> Result<Tray, ApiError> {
        let now = self.clock.now();
        let today = self.call(GetToday {}).await?;
        let filter = MessageFilter { unread: Some(true), ..MessageFilter::default() };
        let latest = match today.rest_count {
            0 => Vec::new(),
            _ => {
                self.call(ListMessages { filter, after: None, limit: 4 * menu::MESSAGES as u32 })
                    .await?
                    .items
            }
        };
        let glance = &today.glance;
        let label = match self.call(GetPreferences {}).await?.tray_label {
            TrayLabel::Nothing => None,
            TrayLabel::Unread => (glance.unread > 0).then(|| glance.unread.to_string()),
            TrayLabel::Meeting => glance.next.as_ref().map(|meeting| meeting.in_short(24, now)),
        };
        Ok(Tray {
            shape: glance.attention.into(),
            muted: glance.muted,
            summary: glance.text.clone(),
            label,
            menu: menu::of(&today, &latest, now),
        })
    }

    /// Tells the user once if the desktop has no tray. At login, the tray may come after Perch.
    pub async fn report_missing_tray(&self) {
        self.clock.sleep(TimeDelta::seconds(15)).await;
        if let Err(error) = self.notifications.report_missing_tray().await {
            log::warn!("{error}");
        }
    }

    /// Waits until time alone may have changed the glance: at the next minute, or when a mute ends.
    pub async fn next_tick(&self) {
        let now = self.clock.now();
        let minute = TimeDelta::minutes(1);
        let next_minute = now.duration_trunc(minute).unwrap_or(now) + minute;
        let muted_until = self.store.read(|db| state::get(db, state::MUTED_UNTIL)).await;
        let mute_end = muted_until.ok().flatten().filter(|end| *end > now);
        let due = mute_end.map_or(next_minute, |end| end.min(next_minute));
        self.clock.sleep(due - now).await;
    }

    /// Carries out the part of an action that needs no window and no browser.
    pub async fn handle(&self, action: &Action) -> Result<(), ApiError> {
        let in_an_hour = self.clock.now() + HOUR;
        let change = async |ids, change| {
            self.call(ChangeMessages { selection: Selection::Messages(ids), change })
                .await
                .map(drop)
        };
        match action.clone() {
            Action::SyncNow => self.call(SyncNow::default()).await.map(drop),
            Action::Retry(names) => self.call(SyncNow { names }).await.map(drop),
            Action::Mute(on) => self.call(Mute { until: on.then_some(in_an_hour) }).await,
            Action::Pause(paused) => self.call(PauseAll { paused }).await,
            Action::Acknowledge(id) => {
                self.call(AcknowledgeIncident { id, acknowledged: true }).await
            }
            Action::Join { meeting, .. } => self.call(MarkJoined { id: meeting }).await,
            Action::MarkRead(ids) => change(ids, Change::Read).await,
            Action::Visit { message: Some(id), .. } => change(vec![id], Change::Read).await,
            Action::Snooze(id) => change(vec![id], Change::Snooze(in_an_hour)).await,
            Action::Visit { message: None, .. } | Action::Open(_) | Action::Quit => Ok(()),
        }
    }
}
