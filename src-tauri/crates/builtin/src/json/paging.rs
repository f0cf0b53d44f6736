//! The state of a sync between pages, and the way to the next one. It stays in memory, since a
//! page's URL may hold a secret. If it is lost, the sync starts over.

use std::collections::HashSet;

use perch_connector::http::Reply;
use perch_connector::{Failure, Time, Warning};
use serde_json::Value;

use super::clues::{Clues, plain};
use super::pointer;
use super::request::{Placeholders, Request, Target};
use crate::digest::{hash32, hash64};
use crate::json_path::Path;
use crate::service::{id, query};

/// What the settings say about pages.
pub struct Rules {
    pub next: Option<Path>,
    /// `next` is "none".
    pub is_off: bool,
    /// `{cursor}` stands for the saved position.
    pub has_position: bool,
}

impl Rules {
    /// Never 0.
    pub fn hash(&self) -> u32 {
        hash32(&format!("next {}", self.next.as_ref().map_or("", |next| &next.text)))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    End,
    More,
    /// The list goes on, and Perch cannot get there.
    Missed,
}

/// Why a page is asked for, which decides what a refusal or a repeat of an earlier page means.
#[derive(Clone, Copy, PartialEq)]
enum Reason {
    /// The settings or a `Link` header lead there. A refusal is a failure.
    Told,
    /// It has the next number, and may lie past the end.
    Counted,
    /// Perch worked the way out from the reply, and may be wrong.
    Found,
}

pub struct Paging {
    /// By the server's clock.
    pub began: Time,
    pub placeholders: Placeholders,
    pub target: Target,
    pub position: Option<String>,
    /// The last position on the last page read is the greatest.
    pub is_ascending: bool,
    /// The first that any page gave.
    pub warning: Option<Warning>,
    /// Hashes of the ids seen so far. Used only when revisions are counted.
    pub listed: HashSet<u32>,
    pub item_count: usize,
    /// The last page only repeated an earlier one.
    pub is_repeat: bool,
    pub has_seen_the_end: bool,
    reason: Reason,
    /// The last reply said that more follows.
    expects_more: bool,
    was_empty: bool,
    /// An earlier page pointed to the next, by an address or a token.
    has_followed: bool,
    /// The number that the API gives the first page read.
    first_number: u64,
    visited: HashSet<u64>,
    contents: HashSet<u64>,
}

impl Paging {
    pub fn begin(reply: &Reply, placeholders: Placeholders) -> Self {
        Self {
            began: reply.server_time(),
            position: placeholders.cursor.clone(),
            placeholders,
            target: Target::Own,
            is_ascending: false,
            warning: None,
            listed: HashSet::new(),
            item_count: 0,
            is_repeat: false,
            has_seen_the_end: false,
            reason: Reason::Told,
            expects_more: false,
            was_empty: false,
            has_followed: false,
            first_number: 1,
            visited: HashSet::new(),
            contents: HashSet::new(),
        }
    }

    pub fn pages(&self) -> u32 {
        self.visited.len() as u32
    }

    pub fn is_finding(&self) -> bool {
        self.reason == Reason::Found
    }

    /// How the sync ends, if `reply` refuses a page that need not exist.
    pub fn refused(&self, reply: &Reply) -> Option<Outcome> {
        match (self.reason, reply.status.as_u16()) {
            (Reason::Counted, 204 | 400 | 404 | 416 | 422) if !self.expects_more => {
                Some(Outcome::End)
            }
            (Reason::Found, 400..=405 | 410 | 416 | 422) => Some(Outcome::Missed),
            _ => None,
        }
    }

    /// Moves to the page after `reply`. `rows` is its list, before any filter.
    pub fn advance(
        &mut self,
        reply: &Reply,
        body: &Value,
        rows: &[&Value],
        request: &Request,
        rules: &Rules,
    ) -> Result<Outcome, Failure> {
        let Placeholders { cursor, page, .. } = &self.placeholders;
        let number = if request.is_numbered() { page.to_string() } else { String::new() };
        let here = hash64(&[reply.url.as_str(), cursor.as_deref().unwrap_or_default(), &number]);
        let is_circle = !self.visited.insert(here);
        if is_circle && self.reason == Reason::Told {
            let why = "The pages go round in a circle. Check the paging settings.";
            return Err(Failure::remote(why).on("next"));
        }
        let content = hash64(&[&rows.iter().map(|row| row.to_string()).collect::<String>()]);
        self.is_repeat = !rows.is_empty() && !self.contents.insert(content);
        if self.reason != Reason::Told && (self.is_repeat || is_circle) {
            return Ok(if self.expects_more { Outcome::Missed } else { Outcome::End });
        }
        if rules.is_off {
            return Ok(Outcome::End);
        }
        self.placeholders.page += 1;
        self.placeholders.offset += rows.len() as u64;
        let clues = Clues::read(body, rows);
        if self.pages() == 1 {
            let asked = || query(&reply.url, "page")?.parse().ok();
            self.first_number = clues.page().map(|(_, number)| number).or_else(asked).unwrap_or(1);
        }
        // A guessed number led to nothing, though the count of pages has it. They may count from 0.
        let is_guessed = self.reason == Reason::Found && !self.has_followed;
        if is_guessed && rows.is_empty() && clues.page_count() >= Some(self.pages().into()) {
            return Ok(Outcome::Missed);
        }
        let has_more = self.has_more(reply, &clues);
        let was_empty = std::mem::replace(&mut self.was_empty, rows.is_empty());
        self.expects_more = has_more == Some(true);
        self.reason = Reason::Told;

        // A path that the reply lacks altogether may be mistyped, so the reply's own clues count.
        if let Some(next) =
            rules.next.as_ref().filter(|next| !request.is_numbered() && next.is_in(body))
        {
            let text = next.first_string(body).filter(|text| text != "false");
            let key = next
                .text
                .rsplit(['.', '['])
                .next()
                .unwrap_or_default()
                .trim_matches(['"', '\'', ']']);
            return Ok(text
                .map_or(Outcome::End, |text| self.follow(key, text, reply, request.has_cursor())));
        }
        if let Some(url) = reply.link("next") {
            self.has_followed = true;
            self.target = Target::Address(url);
            return Ok(Outcome::More);
        }
        if request.is_numbered() {
            return Ok(self.count_on(rows.is_empty(), &clues));
        }
        // A stream points onwards for ever, so the second empty page in a row is its end.
        if was_empty && rows.is_empty() && clues.has_more() != Some(true) {
            return Ok(Outcome::End);
        }
        Ok(self.find(reply, &clues, request, rules))
    }

    /// What the reply's flags and numbers say, if anything.
    fn has_more(&self, reply: &Reply, clues: &Clues) -> Option<bool> {
        let header =
            |names: [&str; 2]| names.iter().find_map(|name| reply.header(name)?.parse().ok());
        let page_count = clues.page_count().or(header(["x-total-pages", "x-wp-totalpages"]));
        let total = clues.total().or(header(["x-total-count", "x-total"]));
        let read = u64::from(self.pages()).saturating_add(self.first_number.saturating_sub(1));
        // A count that is no greater may be that of this page alone, and so says nothing.
        let is_short = total.is_some_and(|total| total > self.placeholders.offset);
        clues.has_more().or(page_count.map(|count| read < count)).or(is_short.then_some(true))
    }

    /// For `{page}` and `{offset}`.
    fn count_on(&mut self, is_empty: bool, clues: &Clues) -> Outcome {
        self.reason = Reason::Counted;
        self.target = Target::Own;
        let is_short = clues.total().is_some_and(|total| total > self.placeholders.offset);
        let is_last = clues.has_more().is_some() || clues.page_count().is_some();
        match (is_empty || (is_last && !self.expects_more), is_short) {
            (false, _) => Outcome::More,
            (true, true) => Outcome::Missed,
            (true, false) => Outcome::End,
        }
    }

    /// For a reply whose paging the settings do not describe.
    fn find(&mut self, reply: &Reply, clues: &Clues, request: &Request, rules: &Rules) -> Outcome {
        if clues.has_more() == Some(false) {
            return Outcome::End;
        }
        self.reason = Reason::Found;
        let pointers = clues.pointers();
        let pointer = pointers.iter().find_map(|field| Some((field.key, id(field.value)?)));
        let Some((key, text)) = pointer.filter(|(_, text)| text != "0") else {
            // A total may count more than this request selects. It is trusted only where nothing
            // else leads from page to page.
            let has_other_way = self.has_followed
                || !pointers.is_empty()
                || rules.next.is_some()
                || rules.has_position;
            let is_certain = clues.has_more().is_some() || clues.page_count().is_some();
            if !self.expects_more || (has_other_way && !is_certain) {
                return Outcome::End;
            }
            if self.has_followed || rules.has_position {
                return Outcome::Missed;
            }
            return self.guess_number(reply, clues);
        };
        let is_address = pointer::address(key, &text, &reply.url, false).is_some();
        if rules.has_position && !is_address {
            return if self.was_empty { Outcome::End } else { Outcome::Missed };
        }
        let outcome = self.follow(key, text, reply, request.has_cursor() && !is_address);
        self.reason = Reason::Found;
        self.expects_more = true;
        match outcome {
            Outcome::End if clues.has_more() == Some(true) => Outcome::Missed,
            outcome => outcome,
        }
    }

    fn follow(&mut self, key: &str, text: String, reply: &Reply, takes_token: bool) -> Outcome {
        self.has_followed = true;
        // Some APIs mark the last page by handing the same address or token back.
        let is_same = if let Some(url) = pointer::address(key, &text, &reply.url, takes_token) {
            let is_same = url == reply.url;
            self.target = Target::Address(url);
            is_same
        } else if takes_token {
            self.target = Target::Own;
            self.placeholders.cursor.replace(text.clone()) == Some(text)
        } else {
            let target = Target::Parameter(pointer::parameter(key, &text), text);
            self.reason = Reason::Found;
            self.expects_more = true;
            std::mem::replace(&mut self.target, target.clone()) == target
        };
        if is_same { Outcome::End } else { Outcome::More }
    }

    /// Asks for the next offset if the reply or the address has one, and else for the next page.
    fn guess_number(&mut self, reply: &Reply, clues: &Clues) -> Outcome {
        if self.was_empty {
            // A total may count items that this user is not shown.
            return if clues.has_more() == Some(true) { Outcome::Missed } else { Outcome::End };
        }
        let asked = |key: &'static str| query(&reply.url, key).map(|_| key);
        let offset_key = asked("offset").or(asked("skip")).or(clues.offset().map(|(key, _)| key));
        let page_key = clues.page().map(|(key, _)| key).filter(|key| plain(key) != "currentpage");
        let (key, number) = match offset_key.filter(|_| page_key.or(asked("page")).is_none()) {
            Some(key) => (key, self.placeholders.offset),
            None => {
                (page_key.unwrap_or("page"), self.first_number.saturating_add(self.pages().into()))
            }
        };
        self.target = Target::Parameter(key.to_owned(), number.to_string());
        Outcome::More
    }
}
