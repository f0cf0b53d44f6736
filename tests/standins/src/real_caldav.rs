//! Radicale and Xandikos from PyPI, each with one account and the empty calendar "Work".

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use crate::Program;
use crate::caldav::file_of;

pub struct RealCalDav {
    program: Program,
    home: &'static str,
    needs_login: bool,
}

impl RealCalDav {
    pub const USER: &str = "ada";
    pub const PASSWORD: &str = "a-throwaway-password";

    /// It asks for a password. `None` when `make test` could not install it.
    pub async fn radicale() -> Option<Self> {
        let program = Program::find("caldav/bin/radicale")?;
        let config = format!(
            "[server]\nhosts = 127.0.0.1:{}\n[storage]\nfilesystem_folder = data\n[auth]\n\
            type = htpasswd\nhtpasswd_filename = users\nhtpasswd_encryption = plain\ndelay = 0\n",
            program.port
        );
        let users = format!("{}:{}\n", Self::USER, Self::PASSWORD);
        for (name, text) in [("config", config), ("users", users)] {
            std::fs::write(program.folder().join(name), text).expect("a writable folder");
        }
        Some(Self { program, home: "/ada/", needs_login: true }.start("--config config").await)
    }

    /// It has no login of its own.
    pub async fn xandikos() -> Option<Self> {
        let program = Program::find("caldav/bin/xandikos")?;
        let arguments = format!(
            "serve -d data --state-dir state --autocreate --no-detect-systemd -l 127.0.0.1 -p {}",
            program.port
        );
        Some(Self { program, home: "/user/calendars/", needs_login: false }.start(&arguments).await)
    }

    async fn start(mut self, arguments: &str) -> Self {
        self.program.start(self.program.command(arguments), "OPTIONS /").await;
        self.make_calendar("Work").await;
        self
    }

    pub fn url(&self) -> String {
        self.program.url()
    }

    pub fn calendar_url(&self, name: &str) -> String {
        self.url() + &self.path(name)
    }

    /// Its address, and the login if it needs one.
    pub fn settings(&self) -> Value {
        if self.needs_login {
            return json!({"url": self.url(), "user": Self::USER, "password": Self::PASSWORD});
        }
        json!({"url": self.url()})
    }

    pub async fn make_calendar(&self, name: &str) {
        let body = format!(
            r#"<C:mkcalendar xmlns:D="DAV:" xmlns:C="urn:ietf:params:xml:ns:caldav"><D:set><D:prop><D:displayname>{name}</D:displayname></D:prop></D:set></C:mkcalendar>"#
        );
        self.call(&format!("MKCALENDAR {}", self.path(name)), "application/xml", &body).await;
    }

    /// Adds or replaces the file `name`. `event` is the lines between its BEGIN and END.
    pub async fn put(&self, calendar: &str, name: &str, event: &str) {
        let call = format!("PUT {}{name}.ics", self.path(calendar));
        self.call(&call, "text/calendar", &file_of(event)).await;
    }

    pub async fn delete(&self, calendar: &str, name: &str) {
        self.call(&format!("DELETE {}{name}.ics", self.path(calendar)), "text/plain", "").await;
    }

    fn path(&self, calendar: &str) -> String {
        format!("{}id-of-{}/", self.home, calendar.to_lowercase())
    }

    async fn call(&self, call: &str, content_type: &str, body: &str) {
        let login = BASE64_STANDARD.encode(format!("{}:{}", Self::USER, Self::PASSWORD));
        let login = format!("Authorization: Basic {login}");
        self.program.call(call, &[&login, &format!("Content-Type: {content_type}")], body).await;
    }
}
