//! Alertmanager's API, at its own address or within Grafana.

use perch_connector::http::{Credential, Reply, append_path};
use perch_connector::{Context, Failure, Time};
use serde_json::Value;
use url::Url;

use super::alert::Alert;
use crate::lenient_json::LenientJson;
use crate::service::{segments, text, time, unexpected_reply, with_path};

/// The first segments of the paths that people copy from either program.
const SECTIONS: &[&str] = &["alerting", "d", "dashboards", "login", "explore"];

pub struct Api {
    pub root: Url,
    pub matchers: Vec<String>,
    credential: Option<Credential>,
}

pub struct Listing {
    pub alerts: Vec<Alert>,
    /// Some rows could not be read.
    pub lacks_some: bool,
    /// By the server's clock.
    pub now: Time,
}

impl Api {
    pub fn new(
        url: Url,
        credential: Option<Credential>,
        filter: Option<&str>,
    ) -> Result<Self, Failure> {
        Ok(Self {
            root: root_of(&url),
            matchers: matchers(filter.unwrap_or_default())?,
            credential,
        })
    }

    /// The page that lists the alerts.
    pub fn page(&self, is_grafana: bool) -> Url {
        append_path(&self.root, if is_grafana { &["alerting", "groups"][..] } else { &[""] })
    }

    /// All that fire, silenced or not, and whether they were found within Grafana.
    pub async fn alerts(
        &self,
        cx: &Context,
        mut is_grafana: bool,
    ) -> Result<(Listing, bool), Failure> {
        let mut reply = self.get(cx, is_grafana, "alerts").await?;
        if !is_grafana && reply.status == 404 {
            is_grafana = true;
            reply = self.get(cx, is_grafana, "alerts").await?;
        }
        let failure = match reply.status.as_u16() {
            200..300 => None,
            400 if !self.matchers.is_empty() => {
                let said: Value = reply.lenient_json().unwrap_or_default();
                let said = reply.quote(text(&said).or(text(&said["message"])).unwrap_or("400"), 200);
                Some(Failure::settings("filter", format!("The server refused the filter: {said}.")))
            }
            401 if self.credential.is_none() => {
                Some(Failure::auth("token", "The server asks for a login. Paste a token."))
            }
            404 => Some(
                Failure::remote("There is no Alertmanager or Grafana at this address. Prometheus's own will not do: Alertmanager's usually ends in :9093.")
                    .on("base_url"),
            ),
            _ => return Err(reply.failure("base_url", "token")),
        };
        if let Some(failure) = failure {
            return Err(failure.detail(reply.summary()));
        }
        let rows: Vec<Value> = reply.lenient_json()?;
        let alerts: Vec<_> = rows.iter().filter_map(Alert::read).collect();
        if alerts.is_empty() && !rows.is_empty() {
            return Err(unexpected_reply(&reply));
        }
        let lacks_some = alerts.len() < rows.len();
        let alerts = alerts.into_iter().filter(|alert| !alert.always_fires()).collect();
        Ok((Listing { alerts, lacks_some, now: reply.server_time() }, is_grafana))
    }

    /// When the server started, if it says so. Grafana does not.
    pub async fn started(&self, cx: &Context, is_grafana: bool) -> Result<Option<Time>, Failure> {
        if is_grafana {
            return Ok(None);
        }
        let reply = self.get(cx, false, "status").await?;
        if reply.status.is_server_error() && reply.status != 501 {
            return Err(reply.failure("base_url", "token"));
        }
        let status = reply.lenient_json::<Value>();
        Ok(status.ok().and_then(|status| time(&status["uptime"])))
    }

    async fn get(&self, cx: &Context, is_grafana: bool, name: &str) -> Result<Reply, Failure> {
        let within = if is_grafana { &["api", "alertmanager", "grafana"][..] } else { &[] };
        let request = cx.http.get(append_path(&self.root, [within, &["api", "v2", name]].concat()));
        let matchers = self.matchers.iter().filter(|_| name == "alerts");
        let request = matchers.fold(request, |request, matcher| request.query("filter", matcher));
        self.credential
            .iter()
            .fold(request, |request, token| request.credential(token))
            .send()
            .await
    }
}

/// The server's own address, from any address within it. A path to one of Grafana's external
/// Alertmanagers stays.
pub fn root_of(url: &Url) -> Url {
    let mut parts = segments(url);
    let api = parts.windows(2).position(|pair| pair == ["api", "v2"]);
    let section = parts.iter().position(|part| SECTIONS.contains(&part.as_str()));
    parts.truncate(api.or(section).unwrap_or(parts.len()));
    with_path(url, &parts)
}

/// `a="b", c=~"d,e"`, with or without braces, as one matcher each.
fn matchers(filter: &str) -> Result<Vec<String>, Failure> {
    let filter = filter.replace(['“', '”'], "\"");
    let mut is_quoted = false;
    let mut is_escaped = false;
    let separates = |c: char| {
        is_quoted ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        matches!(c, ',' | '\n') && !is_quoted
    };
    let inner = filter.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).unwrap_or(&filter);
    let all: Vec<_> = inner.split(separates).map(str::trim).filter(|one| !one.is_empty()).collect();
    match all.iter().find(|one| !one.contains('=') && !one.contains("!~")) {
        Some(odd) => Err(Failure::settings(
            "filter",
            format!("\"{odd}\" names no label. Write it like severity=\"critical\"."),
        )),
        None => Ok(all.into_iter().map(str::to_owned).collect()),
    }
}
