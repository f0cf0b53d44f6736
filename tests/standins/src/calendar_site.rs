//! A calendar published at a secret address, as Google, Outlook and iCloud offer one.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::{Arc, Mutex};

use chrono::TimeDelta;

use crate::{Request, Response, Server, Time, locked};

#[derive(Clone)]
pub struct CalendarSite {
    server: Server,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    events: String,
    /// Served in place of the events.
    file: Option<Vec<u8>>,
    is_locked: bool,
}

impl Deref for CalendarSite {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.server
    }
}

impl CalendarSite {
    pub const KEY: &str = "private-5ecre7c0ffee";

    pub async fn start() -> Self {
        let state = Arc::<Mutex<State>>::default();
        let shared = state.clone();
        let server = Server::start(move |request| {
            let state = locked(&shared);
            if state.is_locked || !request.path().contains(Self::KEY) {
                return Response::status(if state.is_locked { 401 } else { 404 });
            }
            if request.path().starts_with("/owa/calendar/") && !is_browser(request) {
                let page = Response::html("<p>Outlook is not supported on this browser.</p>");
                return Response { status: 500, ..page };
            }
            let body = state.file.clone().unwrap_or_else(|| {
                let head = "BEGIN:VCALENDAR\nVERSION:2.0\nX-WR-CALNAME:Team";
                format!("{head}\n{}END:VCALENDAR\n", state.events).replace('\n', "\r\n").into()
            });
            let mut hasher = DefaultHasher::new();
            body.hash(&mut hasher);
            let etag = format!("\"{:x}\"", hasher.finish());
            if request.header("if-none-match") == Some(&etag) {
                return Response::status(304);
            }
            Response::ok("text/calendar", body).with("etag", etag)
        });
        Self { server: server.await, state }
    }

    pub fn calendar_url(&self) -> String {
        format!("{}/ical/{}/basic.ics", self.url(), Self::KEY)
    }

    /// As Outlook publishes it, which serves only current browsers.
    pub fn outlook_url(&self) -> String {
        format!("{}/owa/calendar/kim@example.org/{}/calendar.ics", self.url(), Self::KEY)
    }

    /// Replaces the events. Each is the lines between its BEGIN and END.
    pub fn set(&self, events: &[&str]) {
        locked(&self.state).events.clear();
        events.iter().for_each(|event| self.add(event));
    }

    pub fn add(&self, event: &str) {
        locked(&self.state).events += &format!("BEGIN:VEVENT\n{event}\nEND:VEVENT\n");
    }

    pub fn serve_file(&self, file: impl Into<Vec<u8>>) {
        locked(&self.state).file = Some(file.into());
    }

    /// From now on it asks for a password.
    pub fn lock(&self) {
        locked(&self.state).is_locked = true;
    }

    /// The lines of a single event, whose title is its UID too.
    pub fn event(title: &str, start: Time, length: TimeDelta) -> String {
        let [start, end] = [start, start + length].map(|at| at.format("%Y%m%dT%H%M%SZ"));
        format!("UID:{title}\nSUMMARY:{title}\nDTSTART:{start}\nDTEND:{end}")
    }
}

fn is_browser(request: &Request) -> bool {
    let agent = request.header("user-agent").unwrap_or_default();
    let version = |name| agent.split_once(name)?.1.split('.').next()?.parse::<u32>().ok();
    agent.starts_with("Mozilla/5.0 (") && version("Chrome/").or(version("Firefox/")) >= Some(120)
}
