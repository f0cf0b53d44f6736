//! The one connection that stays open, and what it has brought since the last poll.

use std::future::pending;
use std::time::Duration;

use chrono::TimeDelta;
use perch_connector::Time;
use perch_connector::http::Lines;
use tokio::time::{Instant, sleep_until, timeout_at};

use super::entry::Entry;

/// The server says something every 45 seconds, so a longer silence means a dead connection.
const SILENCE_LIMIT: Duration = Duration::from_secs(120);
/// The cache is read this often even while messages keep coming, which moves the cursor on.
const CATCH_UP: TimeDelta = TimeDelta::minutes(5);
/// Messages that come this close together are saved together.
const GATHERING: Duration = Duration::from_millis(50);
const MAX_GATHERED: usize = 500;

#[derive(Default)]
pub struct Stream {
    /// With when it was last heard from.
    open: Option<(Lines, Instant)>,
    news: Vec<Entry>,
    caught_up: Option<Time>,
    /// How many times in a row the server hung up soon after it was connected.
    hang_ups: u32,
    opened: Option<Instant>,
}

impl Stream {
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub fn open(&mut self, lines: Option<Lines>) {
        self.open = lines.map(|lines| (lines, Instant::now()));
        self.opened = Some(Instant::now());
        self.caught_up = None;
    }

    pub fn note_catch_up(&mut self, now: Time) {
        self.caught_up = Some(now);
    }

    /// Whether it has brought something, and nothing can have been missed before that.
    pub fn has_all_the_news(&self, now: Time) -> bool {
        let is_recent = self.caught_up.is_some_and(|at| (now - at).abs() < CATCH_UP);
        self.is_open() && !self.news.is_empty() && is_recent
    }

    pub fn take(&mut self) -> Vec<Entry> {
        std::mem::take(&mut self.news)
    }

    /// Resolves when a poll is needed: to save what came, or to connect again. It is safe to cancel.
    pub async fn changed(&mut self) {
        let Some(opened) = self.opened else { return pending().await };
        let mut gathered = Instant::now();
        while let Some((lines, heard)) = &mut self.open
            && self.news.len() < MAX_GATHERED
        {
            let deadline = if self.news.is_empty() { *heard + SILENCE_LIMIT } else { gathered };
            match timeout_at(deadline, lines.next()).await {
                Ok(Some(line)) => {
                    *heard = Instant::now();
                    if self.news.is_empty() {
                        gathered = *heard + GATHERING;
                    }
                    self.news.extend(Entry::read(&line).filter(Entry::is_news));
                }
                Err(_) if !self.news.is_empty() => return,
                Ok(None) | Err(_) => {
                    self.open = None;
                    self.hang_ups =
                        if opened.elapsed() < SILENCE_LIMIT / 4 { self.hang_ups + 1 } else { 0 };
                }
            }
        }
        // Back off, so that a server that always hangs up does not get one request after another.
        if !self.is_open() && self.news.is_empty() {
            sleep_until(opened + Duration::from_millis(500) * 2_u32.pow(self.hang_ups.min(7)))
                .await;
        }
    }
}
