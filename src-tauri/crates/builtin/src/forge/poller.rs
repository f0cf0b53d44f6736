//! Reads a forge's lists, and then says of each new item who did what, and why.

use std::cmp::Reverse;
use std::collections::HashSet;

use chrono::TimeDelta;
use perch_connector::{Batch, Context, Failure, Item, Time};
use serde::{Deserialize, Serialize};
use url::Url;

use super::history::{History, Record, Told};
use super::lookup::{Details, Lookup, LookupState};
use super::rows;
use super::story::{self, Start, Story};
use super::topic::Topic;
use crate::listing::{self, List, ListPoller};
use crate::markdown;
use crate::service::{text, time};

/// How long after an activity its notification may be dated.
const NOTIFICATION_DELAY: TimeDelta = TimeDelta::minutes(5);

#[derive(Default, Serialize, Deserialize)]
pub struct Cursor {
    #[serde(flatten)]
    lists: listing::Cursor,
    #[serde(default)]
    history: History,
}

pub struct ForgePoller {
    lists: ListPoller,
    lookups: LookupState,
    /// Still set if the last step was dropped during its lookups, as by a short timeout. The next
    /// one then makes none, so that its items arrive.
    is_looking_up: bool,
}

/// An item that has not been listed before.
struct NewItem {
    place: usize,
    topic: Topic,
    story: Story,
}

impl ForgePoller {
    pub fn new(starts_with_unread: bool) -> Self {
        let lists = ListPoller::new(starts_with_unread);
        Self { lists, lookups: LookupState::default(), is_looking_up: false }
    }

    pub async fn step(
        &mut self,
        cx: &Context,
        cursor: Option<Cursor>,
        root: &Url,
        lists: &[impl List],
        forge: &impl Details,
    ) -> Result<Batch<Cursor>, Failure> {
        let (position, history) = cursor.map(|cursor| (cursor.lists, cursor.history)).unzip();
        let mut history = history.unwrap_or_default();
        let since = position.as_ref().and_then(listing::Cursor::unread_since).unwrap_or(cx.since);
        let mut batch = self.lists.step(cx, position, root, lists).await?;
        // A list of several pages is read twice.
        let mut listed = HashSet::new();
        batch.items.retain(|item| listed.insert(item.message.source.clone()));
        batch.known = batch.items.iter().filter_map(|item| forge.later_source(item)).collect();

        let mut new = new_items(&batch.items, &history);
        let mut lookup = Lookup::new(cx, forge, &mut self.lookups);
        if std::mem::replace(&mut self.is_looking_up, true) || cx.is_trial {
            lookup.stop();
        }
        for NewItem { place, topic, story } in &mut new {
            let item = &mut batch.items[*place];
            let mut unrecorded = Record::default();
            let record = topic.key().map_or(&mut unrecorded, |key| history.record(&key));
            if !topic.is_notification {
                decide_action(item, topic, record, since);
            }
            let after = record.told(topic.is_notification).as_ref().and_then(|told| told.last);
            let start = Start { after, since: news_since(item, topic, since) };
            let detail = forge.detail(&mut lookup, topic, item).await;
            *story = story::tell(item, topic, &detail, start);
            markdown::resolve_uploads(&mut item.message);
        }
        self.is_looking_up = false;

        for item in new.iter().map(|one| &batch.items[one.place]) {
            for source in forge.later_source(item).iter().chain([&item.message.source]) {
                history.remember(source, item.message.timestamp);
            }
        }
        join_pairs(&mut batch.items, &new, &mut history);
        history.forget_before(since);
        Ok(batch.map_cursor(|lists| Cursor { lists, history }))
    }
}

/// Those that matter most come first, since the lookups may run out.
fn new_items(items: &[Item], history: &History) -> Vec<NewItem> {
    let unknown = items.iter().enumerate().filter(|(_, item)| !history.knows(&item.message.source));
    let mut new: Vec<_> = unknown
        .filter_map(|(place, item)| {
            Some(NewItem { place, topic: Topic::of(item)?, story: Story::default() })
        })
        .collect();
    new.sort_by_key(|one| {
        let item = &items[one.place];
        (item.backlog, Reverse((item.message.priority, one.topic.is_notification, one.place)))
    });
    new
}

/// From when the activities of an item's topic are news.
fn news_since(item: &Item, topic: &Topic, unread_since: Time) -> Time {
    match item.message.timestamp {
        _ if item.waiting => Time::MIN_UTC,
        Some(at) if topic.is_notification || item.backlog => {
            unread_since.min(at - NOTIFICATION_DELAY)
        }
        _ => unread_since,
    }
}

/// `updated_at` keeps moving after an issue is opened or merged, so the timestamps of one reading
/// cannot tell what happened. The reading before can.
fn decide_action(item: &mut Item, topic: &Topic, record: &mut Record, since: Time) {
    let state = text(topic.fact("state")).unwrap_or("open");
    let (change, key) = if state == "open" { ("opened", "createdAt") } else { (state, "closedAt") };
    let action = match record.state.replace(state.to_owned()) {
        _ if !matches!(state, "open" | "closed" | "merged") => return,
        Some(before) if before == state || state == "open" => "updated",
        Some(_) => change,
        None if !item.backlog && time(topic.fact(key)) >= Some(since) => change,
        None => return,
    };
    story::set_fact(item, "action", action);
    markdown::set_lead(&mut item.message, &rows::issue_lead(&topic.name, action));
}

/// Makes a notification and an issue's update share a row when they tell of the same thing.
fn join_pairs(items: &mut [Item], new: &[NewItem], history: &mut History) {
    let mut order: Vec<_> = new.iter().collect();
    // The item that says more keeps the row, and a notification if they say the same.
    order
        .sort_by_key(|one| (Reverse(one.story.named.len()), !one.topic.is_notification, one.place));
    for NewItem { place, topic, story } in order {
        let Some((key, at)) = topic.key().zip(items[*place].message.timestamp) else { continue };
        let record = history.record(&key);
        let is_in_step =
            |told: &Told| new.iter().any(|one| items[one.place].message.source == told.source);
        let other = record.told(!topic.is_notification).as_mut();
        let joins = other.filter(|other| other.covers(story, at, is_in_step(other))).map(|other| {
            other.is_joined = true;
            other.source.clone()
        });
        *record.told(topic.is_notification) = Some(Told {
            source: items[*place].message.source.clone(),
            at,
            covered: story.covered.clone(),
            last: story.last,
            is_joined: joins.is_some(),
        });
        items[*place].joins = joins;
    }
    // An item can join only one that is stored already.
    items.sort_by_key(|item| item.joins.is_some());
}
