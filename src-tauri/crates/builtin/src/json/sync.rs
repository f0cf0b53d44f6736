//! A sync, one page at a time: which items are news, and how far the cursor moves.

use chrono::TimeDelta;
use perch_connector::http::{Reply, host_of};
use perch_connector::{Batch, Context, Failure, Item, Next, Redactor, Remark, Time, Warning};
use serde_json::Value;

use super::cursor::Cursor;
use super::mapping::Page;
use super::paging::{Outcome, Paging};
use super::request::{Placeholders, Target};
use super::{Json, rounded_ids};
use crate::digest::hash32;
use crate::lenient_json::LenientJson;

const OVERLAP: TimeDelta = TimeDelta::minutes(5);
/// A time with no zone may be this far off.
const ZONE_MARGIN: TimeDelta = TimeDelta::days(1);

impl Json {
    pub(super) async fn step(
        &mut self,
        cx: &Context,
        saved: Cursor,
    ) -> Result<Batch<Cursor>, Failure> {
        let mut cursor = self.resume(saved);
        let paging = self.paging.take().filter(|paging| paging.pages() == cursor.pages);
        let since = cursor.since.unwrap_or(cx.since);
        let first = Placeholders::for_first_page(since - OVERLAP, cursor.position.clone());
        let (placeholders, target) = paging
            .as_ref()
            .map_or((&first, &Target::Own), |paging| (&paging.placeholders, &paging.target));
        let reply = self.request.send(cx, placeholders, target, !cursor.has_synced).await?;
        let mut paging = paging.unwrap_or_else(|| Paging::begin(&reply, first));
        if let Some(outcome) = paging.refused(&reply) {
            paging.has_seen_the_end = outcome == Outcome::End;
            return Ok(self.finish(cx, &reply, cursor, paging, outcome));
        }
        let reply = reply.ok("url", "token")?;
        if let Some(earlier) = cursor.earlier_since.take_if(|_| paging.began + OVERLAP < since) {
            cursor.since = Some(earlier);
            cursor.pages = 0;
            return Ok(Batch { next: Next::More, ..Batch::new(Vec::new(), cursor) });
        }

        let body = reply.exact_json()?;
        let rows = self.mapping.listed(&body, &cursor);
        let mut outcome = paging.advance(&reply, &body, &rows, &self.request, &self.rules)?;
        // An earlier Perch stopped where this one finds its own way on.
        if cursor.paging == 0 && paging.is_finding() {
            cursor.unread_beyond.get_or_insert(paging.pages());
        }
        let has_next = outcome == Outcome::More;
        let (mut items, mut known) =
            self.read(cx, &reply, body, &mut cursor, &mut paging, has_next)?;
        let is_behind = cursor.has_synced
            && !self.mapping.has_versions()
            && has_passed(&items, since - ZONE_MARGIN);
        // The next check goes on from the position, so the rest is not missed.
        let goes_on_later = outcome == Outcome::Missed && paging.is_ascending;
        if outcome == Outcome::End {
            paging.has_seen_the_end = true;
        } else if is_behind || goes_on_later {
            outcome = Outcome::End;
        }

        mark_backlog(cx, &cursor, &mut items);
        if self.mapping.compares_text() {
            known.extend(cursor.revisions.number(&mut items, &mut paging.listed));
        }
        items.sort_by_key(|item| item.message.timestamp);
        if !paging.is_repeat {
            paging.item_count += items.len();
        }
        if outcome != Outcome::More || cursor.pages >= self.pages {
            return Ok(Batch { items, known, ..self.finish(cx, &reply, cursor, paging, outcome) });
        }
        // A test may stop here.
        let warning = paging.warning.clone().filter(|_| cx.is_trial);
        let remark = cx.is_trial.then(|| {
            let count = paging.item_count;
            Remark::new(
                format!("It works. Found {count} items so far, and more pages follow."),
                false,
            )
        });
        self.paging = Some(paging);
        cursor.steps = cursor.steps.wrapping_add(1);
        Ok(Batch { known, warning, remark, next: Next::More, ..Batch::new(items, cursor) })
    }

    /// A page's items, and the sources to record as known.
    fn read(
        &self,
        cx: &Context,
        reply: &Reply,
        mut body: Value,
        cursor: &mut Cursor,
        paging: &mut Paging,
        has_next: bool,
    ) -> Result<(Vec<Item>, Vec<String>), Failure> {
        let secret_address = Some(&self.request.address.bare).filter(|_| cx.is_secret("url"));
        let mut redactor = Redactor::for_content(secret_address);
        if let Some(token) = &self.token {
            redactor.add_token(token);
        }
        redactor.value(&mut body);
        let mut page = self.mapping.page(reply, &body, cursor)?;
        if !page.fingerprints.is_empty()
            && std::mem::take(&mut cursor.may_be_another)
            && !page
                .fingerprints
                .iter()
                .any(|fingerprint| cursor.fingerprints.contains(fingerprint))
        {
            cursor.earlier_lists += 1;
            page = self.mapping.page(reply, &body, cursor)?;
        }
        let Page { mut items, warning, shape, fingerprints } = page;
        let mut known = Vec::new();
        if cursor.has_synced
            && !cursor.has_exact_ids
            && let Ok(mut rounded) = reply.json::<Value>()
        {
            redactor.value(&mut rounded);
            let rounded = self.mapping.page(reply, &rounded, cursor);
            let rounded = rounded.map(|page| page.items).unwrap_or_default();
            known = rounded_ids::carry_over(&mut items, &rounded, &cursor.fingerprints);
        }
        if cursor.has_synced && cursor.shape != shape {
            let why =
                "The reply has another shape than before. Check the address, or name the list.";
            return Err(Failure::remote(why).on("items").detail(reply.summary()));
        }
        cursor.shape = shape;
        cursor.pages = paging.pages();
        if cursor.pages == 1 && !fingerprints.is_empty() {
            cursor.fingerprints = fingerprints;
        }
        paging.warning = paging.warning.take().or(warning);
        let positions = self.position.as_ref().map(|path| path.strings(&body)).unwrap_or_default();
        if let Some(path) = &self.position {
            paging.position =
                path.latest(&positions, paging.position.take(), paging.began + ZONE_MARGIN);
            if paging.position.is_none() && !items.is_empty() && !has_next {
                let message =
                    format!("The reply has no position at {}. Check the path.", path.text);
                paging.warning.get_or_insert(Warning { message, field: Some("cursor".into()) });
            }
        }
        paging.is_ascending =
            self.position.is_some() && positions.last() == paging.position.as_ref();
        Ok((items, known))
    }

    /// Ends the sync after its last page. `outcome` says whether the list went on.
    fn finish(
        &self,
        cx: &Context,
        reply: &Reply,
        mut cursor: Cursor,
        paging: Paging,
        outcome: Outcome,
    ) -> Batch<Cursor> {
        let since = cursor.since.unwrap_or(cx.since);
        let has_more = outcome != Outcome::End;
        let pages_warning = match outcome {
            Outcome::End => None,
            Outcome::More => Some(self.cut_warning()),
            Outcome::Missed => Some(missed_warning()),
        };
        let remark = (cx.is_trial && has_more)
            .then(|| Remark::new("Only a part of the list was read.", true));
        let warning = self.move_warning(reply).or(pages_warning).or(paging.warning);
        cursor.revisions.forget_unlisted(&paging.listed);
        cursor.is_catching_up = has_more && (cursor.is_catching_up || !cursor.has_synced);
        let mut read = cursor.pages - u32::from(paging.is_repeat);
        // A page that is refused for once may have been read before.
        if has_more && cursor.has_synced {
            read = read.max(cursor.depth);
        }
        cursor.unread_beyond = match cursor.unread_beyond {
            _ if paging.has_seen_the_end => None,
            Some(deepest) => Some(deepest.max(read)),
            None => (outcome == Outcome::Missed || !cursor.has_synced).then_some(read),
        };
        let was_cut = has_more && cursor.has_synced;
        // After a cut-off sync, unread items may lie before the new position. Keep the old one,
        // unless the list is in ascending order.
        if !was_cut || paging.is_ascending {
            cursor.position = paging.position;
        }
        if !was_cut {
            cursor.earlier_since = Some(since);
            // An item can be skipped when pages shift, so after a sync of several pages, read the
            // same period once more.
            cursor.since =
                if cursor.pages > 1 { cursor.synced.or(Some(since)) } else { Some(paging.began) };
            cursor.synced = Some(paging.began);
        }
        cursor.depth = read;
        cursor.paging = self.rules.hash();
        cursor.has_synced = true;
        cursor.has_exact_ids = true;
        cursor.pages = 0;
        cursor.steps = 0;
        let title = Some(host_of(&self.request.address.bare));
        Batch { warning, remark, title, ..Batch::new(Vec::new(), cursor) }
    }

    /// Starts afresh if the settings now select other items or give them other sources. Otherwise
    /// every item would be announced as new.
    fn resume(&self, mut cursor: Cursor) -> Cursor {
        let request = hash32(&self.request.identity());
        let source_format = hash32(&self.mapping.source_format());
        let has_moved = cursor.request != request && cursor.request != 0;
        if has_moved {
            cursor.since = None;
            cursor.earlier_since = None;
            cursor.position = None;
            cursor.may_be_another = true;
        }
        let has_synced = cursor.has_synced && !has_moved && cursor.source_format == source_format;
        let paging = self.rules.hash();
        // Pages that come within reach only now hold old items.
        if has_synced && ![0, paging].contains(&cursor.paging) {
            cursor.unread_beyond = Some(cursor.depth);
        }
        let paging = if has_synced && cursor.paging == 0 { 0 } else { paging };
        Cursor { request, source_format, paging, has_synced, ..cursor }
    }

    /// Warns of a redirect to another origin. The token is not sent there, and the API may then
    /// answer with an empty list.
    fn move_warning(&self, reply: &Reply) -> Option<Warning> {
        let has_left =
            reply.moved_permanently && reply.url.origin() != self.request.address.bare.origin();
        (has_left && self.token.is_some()).then(|| Warning {
            message: format!(
                "The API has moved to {}, where the token is not sent. Enter its new address.",
                reply.url.origin().ascii_serialization()
            ),
            field: Some("url".into()),
        })
    }

    fn cut_warning(&self) -> Warning {
        let message = format!(
            "The list goes on past page {}, so items may be missed. Narrow the address, or allow more pages.",
            self.pages
        );
        Warning { message, field: Some("pages".into()) }
    }
}

/// Whether a list that runs from new to old has gone back beyond `since`.
fn has_passed(items: &[Item], since: Time) -> bool {
    let times: Option<Vec<_>> = items.iter().map(|item| item.message.timestamp).collect();
    times.is_some_and(|times| {
        times.first() > times.last()
            && times.is_sorted_by(|a, b| a >= b)
            && times.last() < Some(&since)
    })
}

fn missed_warning() -> Warning {
    let message = "The list has more pages, which Perch cannot reach, so items may be missed. Put {page}, \
        {offset} or {cursor} where the API wants it, or name the next page. If one page is enough, enter \"none\" as Next page.";
    Warning { message: message.into(), field: Some("next".into()) }
}

/// Marks what was there before Perch could see it.
fn mark_backlog(cx: &Context, cursor: &Cursor, items: &mut [Item]) {
    let is_new_ground = cursor.unread_beyond.is_some_and(|deepest| cursor.pages > deepest);
    for item in items {
        let at = item.message.timestamp;
        let is_before = |time| at.is_none_or(|at| at < time);
        item.backlog = (!cursor.has_synced && is_before(cursor.synced.unwrap_or(cx.added)))
            || (is_new_ground && is_before(cx.added))
            || (cursor.is_catching_up && at.is_some_and(|at| at < cx.added - ZONE_MARGIN));
    }
}
