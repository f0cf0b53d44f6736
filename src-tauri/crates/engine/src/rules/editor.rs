//! Saving, switching and removing rules, and trying them on recent events.

use perch_connector::Time;
use perch_connector::text::one_line;
use perch_model::views::{Firing, FiringState, Rule, RuleView};
use perch_model::{ApiError, FiringId, Job, RuleId, UNDO_TIME, failure_policy, tag};
use perch_store::{Connection, Result, firings, outbox, rules};

use super::Samples;
use super::condition::Condition;
use super::{Rules, queue};
use crate::secrets;

impl Rules {
    /// In the order in which they apply. One that this version cannot use is shown as failing.
    pub async fn list(&self) -> Result<Vec<RuleView>> {
        let mut all = self.store.read(rules::all).await?;
        for view in &mut all {
            if !is_usable(&view.rule) {
                view.failing =
                    Some("This rule cannot be used, so it is skipped. Edit and save it.".into());
            }
        }
        Ok(all)
    }

    /// The firings of one rule or of all, newest first.
    pub async fn history(&self, rule: Option<RuleId>, limit: u32) -> Result<Vec<Firing>> {
        let mut latest = self.store.read(move |db| firings::latest(db, rule, limit)).await?;
        for firing in latest.iter_mut().filter(|firing| firing.state == FiringState::Dropped) {
            firing.error = firing.error.as_deref().map(failure_policy::without_promise_to_retry);
        }
        Ok(latest)
    }

    /// Adds a rule, or replaces the one with this id.
    pub async fn save(&self, id: Option<RuleId>, rule: Rule) -> Result<RuleId, ApiError> {
        let all = self.store.read(rules::all).await?;
        let earlier =
            all.iter().find(|view| Some(RuleId(view.id)) == id).map(|view| view.rule.clone());
        if id.is_some() && earlier.is_none() {
            return Err(ApiError::not_found("This rule is gone."));
        }
        check_name_is_free(&all, id, &rule.name)?;
        let positions =
            earlier.as_ref().map(|earlier| earlier.action_positions_in(&rule)).unwrap_or_default();
        let rule = self.prepare(rule, earlier.as_ref()).await?;
        let now = self.clock.now();
        let saving = self.store.write_rows(usize::MAX, move |db| {
            let id = rules::save(db, id, &rule)?;
            earlier.iter().try_for_each(|earlier| forget_secrets(db, earlier, now))?;
            queue::follow_edit(db, id, &positions, now)?;
            Ok(id)
        });
        Ok(saving.await?)
    }

    pub async fn enable(&self, id: RuleId, enabled: bool) -> Result<(), ApiError> {
        let rule = self.store.read(move |db| rules::get(db, id)).await?;
        if enabled && rule.is_some_and(|rule| rule.is_missing_address()) {
            return Err(ApiError::invalid("Its webhook has no address. Fill that in first."));
        }
        let now = self.clock.now();
        let switching = self.store.write(move |db| {
            rules::set_enabled(db, id, enabled)?;
            if enabled { Ok(()) } else { queue::drop_all(db, id, now) }
        });
        Ok(switching.await?)
    }

    /// Those that `ids` leaves out keep their order, after the others.
    pub async fn reorder(&self, ids: Vec<RuleId>) -> Result<()> {
        let ranking = self.store.write(move |db| {
            let mut all: Vec<_> = rules::all(db)?.into_iter().map(|view| RuleId(view.id)).collect();
            all.sort_by_key(|id| ids.iter().position(|wanted| wanted == id).unwrap_or(usize::MAX));
            (0..).zip(all).try_for_each(|(rank, id)| rules::set_rank(db, id, rank))
        });
        ranking.await
    }

    /// Hides it, and queues its purge for when it is too late to undo.
    pub async fn remove(&self, id: RuleId) -> Result<()> {
        let now = self.clock.now();
        let hiding = self.store.write(move |db| {
            rules::set_removed(db, id, true)?;
            queue::suspend(db, id, now)?;
            outbox::put(db, &tag::purge_rule(id), &Job::PurgeRule { id }, now + UNDO_TIME)
        });
        hiding.await
    }

    pub async fn restore(&self, id: RuleId) -> Result<(), ApiError> {
        let (rule, all) =
            self.store.read(move |db| Ok((rules::get_removed(db, id)?, rules::all(db)?))).await?;
        let rule = rule.ok_or_else(|| ApiError::not_found("It is too late to undo."))?;
        check_name_is_free(&all, None, &rule.name)?;
        let now = self.clock.now();
        let showing = self.store.write_rows(usize::MAX, move |db| {
            outbox::cancel(db, &tag::purge_rule(id))?;
            rules::set_removed(db, id, false)?;
            queue::add_all(db, id, now)
        });
        Ok(showing.await?)
    }

    /// Deletes a removed rule for good, and queues the deletion of its secrets.
    pub async fn purge(&self, id: RuleId) -> Result<()> {
        let now = self.clock.now();
        let purging = self.store.write(move |db| {
            let Some(rule) = rules::get_removed(db, id)? else { return Ok(()) };
            forget_secrets(db, &rule, now)?;
            rules::delete(db, id)
        });
        purging.await
    }

    /// Queues its webhooks and commands for the latest event that it matches, or for a sample.
    pub async fn send_test(&self, id: RuleId, samples: Samples) -> Result<(), ApiError> {
        let enabled = self.store.read(rules::enabled).await?;
        let found = enabled.into_iter().find(|(other, _)| *other == id);
        let (_, rule) = found.ok_or_else(|| ApiError::invalid("Turn the rule on first."))?;
        let mut snapshot =
            self.latest_match(&rule.when).await?.unwrap_or_else(|| samples.for_rule(&rule.when));
        // The history shows this time, and a long wait is measured from it.
        let now = self.clock.now();
        snapshot.event.timestamp = now;
        let queuing = self.store.write(move |db| {
            for (step, action) in (0..).zip(&rule.then) {
                if action.action.is_delivery() {
                    let firing = firings::add(db, id, step, action.action, &snapshot)?;
                    queue::add(db, &firing, now)?;
                }
            }
            Ok(())
        });
        Ok(queuing.await?)
    }

    pub async fn retry_firing(&self, id: FiringId) -> Result<(), ApiError> {
        let now = self.clock.now();
        let queued = self.store.write(move |db| {
            firings::delivery(db, id)?.map(|delivery| queue::add(db, &delivery, now)).transpose()
        });
        queued.await?.ok_or_else(|| {
            ApiError::invalid(
                "Only a webhook or a command that the rule still has can be tried again, and not \
                 after its connector or its attachments have been deleted.",
            )
        })
    }
}

/// The rules that are on, and cannot be used or have a failing delivery.
pub(crate) fn failing(db: &Connection) -> Result<Vec<RuleId>> {
    let mut failing = Vec::new();
    for (id, rule) in rules::enabled(db)? {
        if !is_usable(&rule) || firings::is_failing(db, id)? {
            failing.push(id);
        }
    }
    Ok(failing)
}

/// The store gives a rule that it cannot read no actions.
fn is_usable(rule: &Rule) -> bool {
    !rule.then.is_empty() && Condition::new(&rule.when).is_ok()
}

fn check_name_is_free(all: &[RuleView], own: Option<RuleId>, name: &str) -> Result<(), ApiError> {
    let name = one_line(name, 100);
    if all.iter().any(|view| view.rule.name == name && Some(RuleId(view.id)) != own) {
        let why = format!("There is already a rule named \"{name}\". Choose another name.");
        return Err(ApiError::invalid(why).on("name"));
    }
    Ok(())
}

fn forget_secrets(db: &Connection, rule: &Rule, now: Time) -> Result<()> {
    rule.endpoints().try_for_each(|to| {
        to.keyring_keys().try_for_each(|key| secrets::forget_later(db, &to.owner, key, now))
    })
}
