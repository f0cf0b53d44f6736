//! What happened in an issue or a pull request, in terms that fit every forge.

use perch_connector::{Sender, Time};
use serde_json::Value;

use super::rows::FieldNames;
use crate::digest::hash32;
use crate::markdown::mentions;
use crate::service::{id, text, time};

/// Why someone waits for the user.
#[derive(Clone, Copy, PartialEq)]
pub enum Reason {
    ReviewRequested,
    Assigned,
    Mentioned,
}

impl Reason {
    pub fn name(self) -> &'static str {
        match self {
            Self::ReviewRequested => "review_requested",
            Self::Assigned => "assigned",
            Self::Mentioned => "mentioned",
        }
    }

    /// From any forge's word for it.
    pub fn parse(word: &str) -> Option<Self> {
        match word {
            "review_requested" => Some(Self::ReviewRequested),
            "assign" | "assigned" => Some(Self::Assigned),
            "mention" | "team_mention" | "mentioned" | "directly_addressed" => {
                Some(Self::Mentioned)
            }
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Opened,
    Commented,
    Reviewed,
    Approved,
    ChangesRequested,
    ReviewRequested,
    Assigned,
    Ready,
    Closed,
    Reopened,
    Merged,
}

#[derive(Clone)]
pub struct Activity {
    pub kind: Kind,
    pub actor: Option<Sender>,
    pub at: Option<Time>,
    /// A comment's or a review's id.
    pub id: Option<String>,
    /// Markdown.
    pub body: Option<String>,
    /// The logins that were asked or assigned. Empty for a team.
    pub targets: Vec<String>,
}

impl Activity {
    /// From a comment, an entry of a timeline, or the issue itself.
    pub fn read(fields: &FieldNames, kind: Kind, entry: &Value) -> Self {
        let is_comment = matches!(
            kind,
            Kind::Commented | Kind::Reviewed | Kind::Approved | Kind::ChangesRequested
        );
        let body = match kind {
            Kind::Opened => text(&entry[fields.body]),
            _ => text(&entry["body"]).filter(|_| is_comment),
        };
        let target = [&entry["requested_reviewer"], &entry["assignee"]].into_iter();
        Self {
            kind,
            actor: fields.sender(&entry["actor"]).or(fields.sender(&entry[fields.author])),
            at: time(&entry["submitted_at"]).or(time(&entry["created_at"])),
            id: id(&entry["id"]).filter(|_| is_comment),
            body: body.map(str::to_owned),
            targets: target
                .filter_map(|user| text(&user[fields.login]))
                .map(str::to_owned)
                .collect(),
        }
    }

    pub fn is_comment(&self) -> bool {
        !matches!(self.kind, Kind::Opened | Kind::ReviewRequested | Kind::Assigned)
            && self.body.is_some()
    }

    /// The same whichever list told of it.
    pub fn key(&self) -> u32 {
        match self.id.as_ref().filter(|_| self.is_comment()) {
            Some(id) => hash32(id),
            None => hash32(&format!("{:?}", self.kind)),
        }
    }

    /// Tells it from the others of its topic.
    pub fn fingerprint(&self) -> u32 {
        hash32(&format!("{} {:?} {:?}", self.key(), self.at, self.targets))
    }
}

/// What a forge says about an item's topic. Any part may be missing.
#[derive(Default)]
pub struct Detail {
    /// Oldest first.
    pub activities: Vec<Activity>,
    /// The issue's own text.
    pub description: Option<String>,
    pub state: Option<&'static str>,
    pub is_draft: bool,
    pub checks_fail: bool,
    /// The user's login.
    pub login: Option<String>,
    /// What the service says of the whole topic. It decides where `login` cannot.
    pub reasons: Vec<Reason>,
    /// The item is about exactly these activities, whatever their time and author.
    pub is_exact: bool,
}

impl Detail {
    /// From an issue, a pull request or a merge request, which may be null.
    pub fn of(fields: &FieldNames, issue: &Value) -> Self {
        let is_merged = issue["merged"] == true || issue["merged_at"].is_string();
        let state = match text(&issue["state"]) {
            _ if is_merged => Some("merged"),
            Some("merged") => Some("merged"),
            Some("closed") => Some("closed"),
            other => other.map(|_| "open"),
        };
        let opened = state.map(|_| Activity::read(fields, Kind::Opened, issue));
        Self {
            activities: opened.into_iter().collect(),
            description: text(&issue[fields.body]).map(str::to_owned),
            is_draft: state == Some("open") && issue["draft"] == true,
            state,
            ..Self::default()
        }
    }

    /// Adds a comment that the timeline lacks.
    pub fn add_comment(&mut self, comment: Activity) {
        if comment.is_comment() && self.activities.iter().all(|known| known.id != comment.id) {
            let is_earlier = |known: &Activity| comment.at.is_none() || known.at <= comment.at;
            let place = self.activities.iter().rposition(is_earlier).map_or(0, |place| place + 1);
            self.activities.insert(place, comment);
        }
    }

    pub fn is_own(&self, activity: &Activity) -> bool {
        activity.actor.as_ref().is_some_and(|actor| self.is_user(&actor.name))
    }

    fn is_user(&self, name: &str) -> bool {
        self.login.as_ref().is_some_and(|login| login.eq_ignore_ascii_case(name))
    }

    /// What this activity asks of the user.
    pub fn reason_of(&self, activity: &Activity) -> Option<Reason> {
        let reason = match activity.kind {
            Kind::ReviewRequested => Reason::ReviewRequested,
            Kind::Assigned => Reason::Assigned,
            _ => Reason::Mentioned,
        };
        let body = activity.body.as_deref().unwrap_or_default();
        let is_given = self.reasons.contains(&reason);
        let holds = match (reason, &self.login) {
            _ if self.is_exact => is_given,
            _ if self.is_own(activity) => false,
            (Reason::Mentioned, Some(login)) => mentions(body, login),
            (Reason::Mentioned, None) => {
                is_given && body.split_whitespace().any(|word| word.starts_with('@'))
            }
            (_, Some(_)) if !activity.targets.is_empty() => {
                activity.targets.iter().any(|name| self.is_user(name))
            }
            _ => is_given,
        };
        holds.then_some(reason)
    }
}
