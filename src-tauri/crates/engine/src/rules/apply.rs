//! Applies the rules to new events. That happens inside the transaction that stores them, so a rule
//! acts before a message notifies, and what it sends is queued with the message or not at all.

use perch_connector::text::one_line;
use perch_connector::{Classification, Priority};
use perch_model::views::{Action, ActionKind, Rule, StoredMessage};
use perch_model::{
    EventId, EventSnapshot, Job, LoggedEvent, MessageId, Notice, PendingDelivery, RuleId, page,
    tag, template,
};
use perch_store::{Connection, Result, arrivals, events, firings, marks, outbox, rules};

use super::condition::{Condition, FoldedText};
use super::queue;

/// The rules that are on, in order, ready to be matched.
pub(crate) struct RuleSet(Vec<ActiveRule>);

#[derive(Clone)]
struct ActiveRule {
    id: RuleId,
    condition: Condition,
    reads_attachments: bool,
    rule: Rule,
}

/// One action of a rule whose condition an event has met.
struct MatchedAction<'a> {
    active: &'a ActiveRule,
    step: u32,
    action: &'a Action,
    /// The index of that event among those that came together.
    event: usize,
}

impl RuleSet {
    pub fn open(db: &Connection) -> Result<Self> {
        let compile = |(id, rule): (RuleId, Rule)| {
            let condition = Condition::new(&rule.when).ok()?;
            Some(ActiveRule { id, condition, reads_attachments: rule.reads_attachments(), rule })
        };
        Ok(Self(rules::enabled(db)?.into_iter().filter_map(compile).collect()))
    }

    /// Whether matching or notifying may need the contents of attachments, which is rare.
    pub fn reads_attachments(&self) -> bool {
        self.0.iter().any(|active| active.reads_attachments)
    }

    /// Leaves out the rules that this message's arrival has already fired.
    pub fn unfired_by(&self, message: StoredMessage, group: Option<String>) -> Self {
        let received = LoggedEvent::received(message, group);
        let folded = FoldedText::default();
        let unfired = self.0.iter().filter(|active| !active.condition.matches(&received, &folded));
        Self(unfired.cloned().collect())
    }

    /// Applies the rules to the events from `first` on, which came together. With `is_history`, as
    /// in a first sync, messages are changed but nothing notifies or leaves Perch.
    pub fn apply(&self, db: &Connection, first: EventId, is_history: bool) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let with_attachments = self.reads_attachments();
        let mut events = events::starting_at(db, first, with_attachments)?;
        let folded = vec![FoldedText::default(); events.len()];
        // These run last, so that they see the message as all the rules have left it.
        let mut outward = Vec::new();
        let mut muted = false;
        for active in &self.0 {
            // A rule fires once for the events of one message, even if a wildcard matches several.
            let is_match = |(one, folded): (&LoggedEvent, _)| active.condition.matches(one, folded);
            let Some(event) = events.iter().zip(&folded).position(is_match) else { continue };
            for (step, action) in (0..).zip(&active.rule.then) {
                if action.action == ActionKind::Notify || action.action.is_delivery() {
                    outward.push(MatchedAction { active, step, action, event });
                    continue;
                }
                let Some(message) = &events[event].message else { continue };
                let message = MessageId(message.id);
                marks::edit(db, &[message], |marks| marks.after_action(action))?;
                if action.action == ActionKind::Mute {
                    arrivals::silence(db, message)?;
                    muted = true;
                }
                firings::add(
                    db,
                    active.id,
                    step,
                    action.action,
                    &EventSnapshot::of(&events[event]),
                )?;
                // Later rules see the message as this one left it.
                events = events::starting_at(db, first, with_attachments)?;
            }
        }
        if is_history {
            return Ok(());
        }
        for MatchedAction { active, step, action, event } in outward {
            let logged = &events[event];
            let is_delivery = action.action.is_delivery();
            if !is_delivery && (muted || is_spam(logged)) {
                continue;
            }
            let firing =
                firings::add(db, active.id, step, action.action, &EventSnapshot::of(logged))?;
            match is_delivery {
                true => queue::add(db, &firing, logged.event.timestamp)?,
                false => notify(db, &active.rule.name, action, logged, &firing)?,
            }
        }
        Ok(())
    }
}

fn is_spam(logged: &LoggedEvent) -> bool {
    logged
        .message
        .as_ref()
        .is_some_and(|message| message.classification == Some(Classification::Spam))
}

/// Queues a rule's notification, which replaces the message's usual one.
fn notify(
    db: &Connection,
    rule: &str,
    action: &Action,
    logged: &LoggedEvent,
    PendingDelivery { id, snapshot, .. }: &PendingDelivery,
) -> Result<()> {
    let text = |template: &Option<String>| {
        template.as_ref().and_then(|text| template::as_text(text, snapshot).ok())
    };
    let title = text(&action.title).unwrap_or_else(|| rule.to_owned());
    let body = text(&action.body).unwrap_or_else(|| snapshot.title());
    let page =
        logged.message.as_ref().map_or(page::RULES.into(), |message| page::message(message.id));
    let mut notice = Notice::news(&title, one_line(&body, 400), page).with_private_title(rule);
    let mut tag = tag::rule_notice(*id);
    if let Some(message) = &logged.message {
        let message_id = MessageId(message.id);
        notice = notice.with_priority(message.priority.max(Priority::High));
        notice.message = (!message.read).then_some(message_id);
        // With the message's tag, it is withdrawn when the message's incident is resolved.
        if arrivals::silence(db, message_id)? {
            tag = tag::message(message_id);
        }
    }
    outbox::put(db, &tag, &Job::Notify(notice), snapshot.event.timestamp)
}
