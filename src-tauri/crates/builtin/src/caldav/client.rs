//! CalDAV's requests, and where their password may go.

use std::ops::Range;

use perch_connector::http::{Http, Method, Reply, host_of};
use perch_connector::{Failure, Time};
use url::{Position, Url};

use super::multistatus::{self, CALDAV, CALENDAR_SERVER, DAV, Resource};
use crate::calendar::Login;

const REDIRECT_LIMIT: usize = 5;

pub struct Client<'a> {
    pub http: &'a Http,
    /// The address that the user entered.
    pub server: &'a Url,
    pub login: Option<Login>,
}

#[derive(Clone, Copy)]
pub enum Depth {
    Itself,
    Members,
}

impl Client<'_> {
    pub async fn properties(
        &self,
        url: &Url,
        depth: Depth,
        names: &str,
    ) -> Result<Vec<Resource>, Failure> {
        let reply = self.propfind(url, depth, names).await?;
        let resources = self.read(&reply)?;
        if resources.is_empty() {
            return Err(multistatus::not_caldav(&reply));
        }
        Ok(resources)
    }

    /// Returns the reply whatever its status.
    pub async fn propfind(&self, url: &Url, depth: Depth, names: &str) -> Result<Reply, Failure> {
        self.send(
            "PROPFIND",
            url,
            depth,
            document("D:propfind", &format!("<D:prop>{names}</D:prop>")),
        )
        .await
    }

    /// Asks for every event and series that touches the window. Series come unexpanded.
    pub async fn events(&self, calendar: &Url, window: Range<Time>) -> Result<Reply, Failure> {
        let [start, end] =
            [window.start, window.end].map(|at| at.format("%Y%m%dT%H%M%SZ").to_string());
        let query = format!(
            r#"<D:prop><D:getetag/><C:calendar-data/></D:prop><C:filter><C:comp-filter name="VCALENDAR"><C:comp-filter name="VEVENT"><C:time-range start="{start}" end="{end}"/></C:comp-filter></C:comp-filter></C:filter>"#
        );
        self.send("REPORT", calendar, Depth::Members, document("C:calendar-query", &query)).await
    }

    pub fn read(&self, reply: &Reply) -> Result<Vec<Resource>, Failure> {
        match reply.status.as_u16() {
            207 => multistatus::read(reply),
            401 => {
                Err(Login::refusal(&host_of(&reply.url), self.login.is_some())
                    .detail(reply.summary()))
            }
            200..=399 | 405 | 501 => Err(multistatus::not_caldav(reply)),
            _ => Err(reply.failure("url", "password")),
        }
    }

    /// Follows redirects itself, since each must repeat the method and the body.
    async fn send(
        &self,
        method: &str,
        url: &Url,
        depth: Depth,
        body: String,
    ) -> Result<Reply, Failure> {
        let method = Method::from_bytes(method.as_bytes())
            .map_err(|error| Failure::internal("The request could not be made.").detail(error))?;
        let depth = match depth {
            Depth::Itself => "0",
            Depth::Members => "1",
        };
        let mut url = url.clone();
        for _ in 0..=REDIRECT_LIMIT {
            url = self.allowed(url)?;
            let mut request = (self.http.request(method.clone(), url.clone()).without_redirects())
                .header("depth", depth)
                .header("content-type", "application/xml; charset=utf-8")
                .body(body.clone());
            if let Some(login) = &self.login {
                request = request.credential(&login.credential(&url)?);
            }
            let reply = request.send().await?;
            match reply.redirect() {
                Some(target) => url = target,
                None => return Ok(reply),
            }
        }
        let host = host_of(self.server);
        let why = format!(
            "{host} redirects more than {REDIRECT_LIMIT} times in a row. Check the address."
        );
        Err(Failure::remote(why).on("url"))
    }

    /// The address to ask in place of one that the server named, or why it cannot be asked.
    fn allowed(&self, mut url: Url) -> Result<Url, Failure> {
        // Behind a proxy, a server often does not know that it is reached by https.
        if url.scheme() == "http" && self.server.scheme() == "https" {
            let _ = url.set_scheme("https");
        }
        let is_trusted = self.login.is_none() || may_have_password(self.server, &url);
        if is_trusted && matches!(url.scheme(), "http" | "https") {
            return Ok(url);
        }
        let why = format!(
            "{} points to {}://{}. Perch sends the password only to the server that you entered. If you trust this one, enter its address.",
            host_of(self.server),
            url.scheme(),
            &url[Position::BeforeHost..Position::AfterPath]
        );
        Err(Failure::settings("url", why))
    }
}

fn document(root: &str, content: &str) -> String {
    format!(
        r#"<?xml version="1.0" encoding="utf-8"?><{root} xmlns:D="{DAV}" xmlns:C="{CALDAV}" xmlns:CS="{CALENDAR_SERVER}">{content}</{root}>"#
    )
}

/// iCloud keeps each account on a numbered host, which needs the password too.
fn may_have_password(entered: &Url, target: &Url) -> bool {
    entered.origin() == target.origin()
        || icloud_domain(entered).is_some_and(|domain| icloud_domain(target) == Some(domain))
}

/// For `https://caldav.DOMAIN` and `https://pNUMBER-caldav.DOMAIN`, where the domain is iCloud's.
pub fn icloud_domain(url: &Url) -> Option<&str> {
    let (name, domain) = url.host_str()?.split_once('.')?;
    let number = name.strip_prefix('p').and_then(|rest| rest.strip_suffix("-caldav"));
    let is_calendar_host = name == "caldav"
        || number.is_some_and(|number| {
            !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit())
        });
    let is_secure = url.scheme() == "https" && url.port().is_none();
    (is_calendar_host && is_secure && ["icloud.com", "icloud.com.cn"].contains(&domain))
        .then_some(domain)
}

#[cfg(test)]
mod tests {
    use super::may_have_password;

    #[test]
    fn only_iclouds_numbered_hosts_share_a_password() {
        let icloud = "https://caldav.icloud.com/";
        for (entered, target, expected) in [
            (icloud, "https://p12-caldav.icloud.com:443/1/calendars/", true),
            ("https://p01-caldav.icloud.com/", "https://p41-caldav.icloud.com/", true),
            ("https://caldav.icloud.com.cn/", "https://p205-caldav.icloud.com.cn/", true),
            (icloud, "https://p12-caldav.icloud.com.cn/", false),
            (icloud, "http://p12-caldav.icloud.com/", false),
            (icloud, "https://p12-caldav.icloud.com:8443/", false),
            (icloud, "https://p12-caldav.icloud.com.example.org/", false),
            (icloud, "https://px-caldav.icloud.com/", false),
            (icloud, "https://www.icloud.com/", false),
            ("https://example.org/", "https://p12-caldav.icloud.com/", false),
            ("https://caldav.example.org/", "https://p12-caldav.example.org/", false),
        ] {
            let [from, to] = [entered, target].map(|text| text.parse().expect("an address"));
            assert_eq!(may_have_password(&from, &to), expected, "{entered} {target}");
        }
    }
}
