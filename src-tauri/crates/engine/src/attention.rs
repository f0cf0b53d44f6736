//! Gathers what needs the user now from all the areas: the overview, its glance, and Today.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use chrono::TimeDelta;
use perch_connector::{FailureKind, Time};
use perch_model::views::{
    ConnectorCondition, Glance, Meeting, Overview, Problem, ProblemKind, Today, UnreadCount,
};
use perch_model::{Connector, WatchId, page};
use perch_store::{
    Connection, Result, Store, agenda, connectors, counts, groups, important, incidents, messages,
    state, watches,
};

use crate::clock::WallClock;
use crate::connectors::Statuses;
use crate::notifications::NotificationCenter;
use crate::rules::{self, Rules};

const AGENDA_SPAN: TimeDelta = TimeDelta::hours(24);
/// How many rows of each kind Today has at most.
const PROBLEMS: usize = 50;
const IMPORTANT: usize = 20;
const COUNTS: usize = 12;

#[derive(Clone)]
pub(crate) struct Attention {
    pub store: Store,
    pub clock: WallClock,
    pub statuses: Arc<Statuses>,
    pub rules: Arc<Rules>,
    pub notifications: Arc<NotificationCenter>,
}

impl Attention {
    pub async fn overview(&self) -> Result<Overview> {
        let this = self.clone();
        self.store.read(move |db| this.read_overview(db)).await
    }

    pub async fn agenda(&self) -> Result<Vec<Meeting>> {
        let now = self.clock.now();
        self.store.read(move |db| read_agenda(db, now)).await
    }

    pub async fn today(&self) -> Result<Today> {
        let this = self.clone();
        let now = self.clock.now();
        let reading = self.store.read(move |db| {
            let important = (important::newest(db, now, IMPORTANT)?, important::counts(db)?);
            Ok((this.read_overview(db)?, read_agenda(db, now)?, important))
        });
        let (overview, agenda, (important, important_counts)) = reading.await?;

        let mut problems = overview.problems();
        problems.extend(self.delivery_problems(&overview).await?);
        problems.sort_by_key(|problem| (problem.acknowledged, problem.kind));
        let problem_count = problems.len() as u32;
        problems.truncate(PROBLEMS);

        let important_count = important_counts.values().sum();
        let count = |condition| {
            overview.connectors.iter().filter(|one| one.condition == condition).count() as u32
        };
        Ok(Today {
            problems,
            problem_count,
            agenda,
            important,
            important_count,
            rest: most_unread(&overview, &important_counts),
            rest_count: overview.unread.saturating_sub(important_count),
            connectors: overview.connectors.len() as u32,
            healthy: count(ConnectorCondition::Working),
            paused_connectors: count(ConnectorCondition::Paused),
            last_looked: overview.connectors.iter().filter_map(|one| one.last_success).max(),
            paused: overview.paused,
            muted_until: overview.muted_until,
            quiet_until: overview.quiet_until,
            glance: overview.glance,
            incidents: overview.incidents,
            watches: overview.watches,
        })
    }

    fn read_overview(&self, db: &Connection) -> Result<Overview> {
        let now = self.clock.now();
        let unread = counts::unread_counts(db)?;
        let unread_of = |id| unread.get(&id).copied().unwrap_or(0);
        let all = connectors::all(db)?;
        let places: HashMap<_, _> = all.iter().map(|connector| connector.id).zip(0..).collect();
        let status = |connector: Connector| {
            let unread = unread_of(Some(connector.id));
            self.statuses.of(connector, unread)
        };
        let connectors: Vec<_> = all.into_iter().map(status).collect();
        let incidents = incidents::all(db)?.into_iter().filter_map(|incident| {
            let place: usize = *places.get(&incident.connector)?;
            Some(incident.into_view(&connectors[place]))
        });
        let watches = watches::running(db)?;
        let failures =
            connectors.iter().map(|one| &one.failure).chain(watches.iter().map(|one| &one.failure));
        let overview = Overview {
            offline: failures.flatten().any(|failure| failure.kind == FailureKind::Offline),
            unread: unread_of(None)
                + connectors.iter().map(|connector| connector.unread).sum::<u32>(),
            incidents: incidents.collect(),
            groups: groups::settings(db)?.tree(&connectors),
            newest_message: messages::newest(db)?.0,
            connectors,
            watches,
            failing_rules: rules::failing(db)?.into_iter().map(|id| id.0).collect(),
            failing_callbacks: watches::with_failing_callback(db)?
                .into_iter()
                .map(|id| id.0)
                .collect(),
            paused: state::get(db, state::PAUSED)?,
            muted_until: state::get(db, state::MUTED_UNTIL)?.filter(|until| *until > now),
            quiet_until: state::get(db, state::PREFERENCES)?.quiet_until(self.clock.port()),
            notification_problem: self.notifications.problem(),
            storage_problem: self.notifications.storage_problem(),
            glance: Glance::default(),
        };
        Ok(Overview { glance: Glance::of(&overview, &read_agenda(db, now)?, now), ..overview })
    }

    /// Those of rules and of watches' callbacks.
    async fn delivery_problems(&self, overview: &Overview) -> Result<Vec<Problem>> {
        if overview.failing_rules.is_empty() && overview.failing_callbacks.is_empty() {
            return Ok(Vec::new());
        }
        let callbacks = overview.failing_callbacks.clone();
        let reading = self.store.read(move |db| {
            let mut problems = Vec::new();
            for id in callbacks {
                let Some(watch) = watches::get(db, WatchId(id))? else { continue };
                let why = watches::summary(db, &watch)?.callback_error.unwrap_or_default();
                let why = format!("The callback is not getting through: {why}");
                problems.push(Problem::new(
                    ProblemKind::Failing,
                    &watch.name,
                    &why,
                    page::watch(id),
                ));
            }
            Ok(problems)
        });
        let mut problems = reading.await?;
        for view in self.rules.list().await? {
            if overview.failing_rules.contains(&view.id) {
                let why = view.failing.as_deref().unwrap_or("This rule cannot be used.");
                problems.push(Problem::new(
                    ProblemKind::Failing,
                    &view.rule.name,
                    why,
                    page::rule(view.id),
                ));
            }
        }
        Ok(problems)
    }
}

fn read_agenda(db: &Connection, now: Time) -> Result<Vec<Meeting>> {
    agenda::between(db, now, now + AGENDA_SPAN)
}

/// The connectors with the most unread messages that are not important.
fn most_unread(overview: &Overview, important: &HashMap<Option<String>, u32>) -> Vec<UnreadCount> {
    let mut counts = Vec::new();
    for connector in overview.connectors.iter().filter(|connector| connector.unread > 0) {
        let name = connector.name.clone();
        let unread =
            connector.unread.saturating_sub(*important.get(&Some(name.clone())).unwrap_or(&0));
        counts.extend((unread > 0).then_some(UnreadCount { connector: name, unread }));
    }
    counts.sort_by_key(|count| Reverse(count.unread));
    counts.truncate(COUNTS);
    counts
}
