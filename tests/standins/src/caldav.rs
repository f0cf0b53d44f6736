//! A CalDAV account, with the traps of several servers: a well-known path that redirects only after
//! a login, a calendar that lists itself, and no events for a query of depth 0.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::{Arc, Mutex};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::{Request, Response, Server, locked};

const PRINCIPAL: &str = "/dav/principals/ada/";

/// It has the calendar "Work", and the list of to-dos "Chores". A query gives all of a calendar's
/// events, whatever their dates.
#[derive(Clone)]
pub struct CalDav {
    server: Server,
    account: Arc<Mutex<Account>>,
}

struct Account {
    password: String,
    home: String,
    /// Each name, with the files in that calendar.
    calendars: Vec<(String, Vec<String>)>,
}

impl Deref for CalDav {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.server
    }
}

impl CalDav {
    pub const USER: &str = "ada";
    pub const PASSWORD: &str = "an-app-passw0rd";
    pub const EMAIL: &str = "ada.lovelace@example.org";

    pub async fn start() -> Self {
        let account = Arc::new(Mutex::new(Account {
            password: Self::PASSWORD.into(),
            home: "/dav/calendars/ada/".into(),
            calendars: vec![("Work".into(), Vec::new())],
        }));
        let served = account.clone();
        Self {
            server: Server::start(move |request| locked(&served).answer(request)).await,
            account,
        }
    }

    pub fn set_password(&self, password: &str) {
        locked(&self.account).password = password.into();
    }

    /// `home` is a path, or an address on another server.
    pub fn move_home(&self, home: &str) {
        locked(&self.account).home = home.into();
    }

    /// `event` is the lines between its BEGIN and END. The calendar is made if it is not there.
    pub fn add(&self, calendar: &str, event: &str) {
        self.add_file(calendar, &file_of(event));
    }

    pub fn add_file(&self, calendar: &str, file: &str) {
        let calendars = &mut locked(&self.account).calendars;
        match calendars.iter_mut().find(|(name, _)| name == calendar) {
            Some((_, files)) => files.push(file.into()),
            None => calendars.push((calendar.into(), vec![file.into()])),
        }
    }
}

pub(crate) fn file_of(event: &str) -> String {
    format!(
        "BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:-//Stand-in//EN\nBEGIN:VEVENT\n\
        DTSTAMP:20200101T000000Z\n{event}\nEND:VEVENT\nEND:VCALENDAR\n"
    )
    .replace('\n', "\r\n")
}

impl Account {
    fn answer(&self, request: &Request) -> Response {
        let path = request.path();
        if !path.starts_with("/dav/") && path != "/.well-known/caldav" {
            return Response::status(404);
        }
        let login = BASE64_STANDARD.encode(format!("{}:{}", CalDav::USER, self.password));
        if request.header("authorization") != Some(&format!("Basic {login}")) {
            return Response::status(401).with("www-authenticate", r#"Basic realm="CalDAV""#);
        }
        let is_deep = request.header("depth") == Some("1");
        let responses = match (&*request.method, path) {
            (_, "/.well-known/caldav") => return Response::redirect(302, "/dav/"),
            ("PROPFIND", "/dav/") => response(
                path,
                &format!(
                    "<current-user-principal><href>{PRINCIPAL}</href></current-user-principal>"
                ),
            ),
            ("PROPFIND", PRINCIPAL) if is_deep => return Response::status(400),
            ("PROPFIND", PRINCIPAL) => response(path, &self.principal()),
            ("PROPFIND", _) if path == self.home => self.listing(is_deep),
            ("REPORT", _) => {
                match self.calendars.iter().find(|(name, _)| self.path(name) == path) {
                    Some((_, files)) => events(path, if is_deep { files } else { &[] }),
                    None => return Response::status(404),
                }
            }
            ("PROPFIND", _) => return Response::status(404),
            _ => return Response::status(405),
        };
        let body = format!(
            r#"<?xml version="1.0"?><multistatus xmlns="DAV:" xmlns:ns0="urn:ietf:params:xml:ns:caldav" xmlns:ns1="http://calendarserver.org/ns/">{responses}</multistatus>"#
        );
        Response { status: 207, ..Response::ok("text/xml; charset=utf-8", body) }
    }

    fn principal(&self) -> String {
        format!(
            "<ns0:calendar-home-set><href>{}</href></ns0:calendar-home-set><ns0:calendar-user-address-set>\
            <href>{PRINCIPAL}</href><href>mailto:{}</href></ns0:calendar-user-address-set>",
            self.home,
            CalDav::EMAIL
        )
    }

    fn path(&self, name: &str) -> String {
        format!("{}{}/", self.home, name.to_lowercase().replace(' ', "-"))
    }

    fn listing(&self, is_deep: bool) -> String {
        let calendar = |name: &str, component: &str, files: &[String]| {
            let mut tag = DefaultHasher::new();
            files.hash(&mut tag);
            let properties = format!(
                r#"<resourcetype><collection/><ns0:calendar/></resourcetype><displayname>{name}</displayname><ns1:getctag>{}</ns1:getctag><ns0:supported-calendar-component-set><ns0:comp name="{component}"/></ns0:supported-calendar-component-set>"#,
                tag.finish()
            );
            response(&self.path(name), &properties)
        };
        let mut listing = response(&self.home, "<resourcetype><collection/></resourcetype>");
        if is_deep {
            listing
                .extend(self.calendars.iter().map(|(name, files)| calendar(name, "VEVENT", files)));
            listing += &calendar("Chores", "VTODO", &[]);
        }
        listing
    }
}

fn events(path: &str, files: &[String]) -> String {
    let event = |(number, file): (usize, &String)| {
        let escaped = file.replace('&', "&amp;").replace('<', "&lt;");
        response(
            &format!("{path}{number}.ics"),
            &format!("<ns0:calendar-data>{escaped}</ns0:calendar-data>"),
        )
    };
    response(path, "<getetag>1</getetag>")
        + &files.iter().enumerate().map(event).collect::<String>()
}

fn response(href: &str, properties: &str) -> String {
    format!(
        "<response><href>{href}</href><propstat><prop><sync-token/></prop><status>HTTP/1.1 404 Not Found</status>\
        </propstat><propstat><prop>{properties}</prop><status>HTTP/1.1 200 OK</status></propstat></response>"
    )
}
