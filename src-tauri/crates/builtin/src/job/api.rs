//! Reads, starts and cancels runs as the settings describe.

use perch_connector::http::{Credential, Method, Reply, Request, host_of};
use perch_connector::runs::{Abilities, Outcome, Reading, Runs, Start, Starting};
use perch_connector::{Context, Failure, Warning};
use serde_json::Value;
use url::Url;

use super::Settings;
use super::template::Template;
use crate::json_path::Path;
use crate::lenient_json::LenientJson;
use crate::run_report::failed;
use crate::service::{id, refused, text, token_in_header};

pub struct Api {
    status_url: Template,
    start_url: Option<Template>,
    cancel_url: Option<Template>,
    /// The token, for the origin of each address that the user entered.
    credentials: Vec<Credential>,
    status: Path,
    result: Option<Path>,
    error: Option<Path>,
    start_id: Path,
    succeeded: Vec<String>,
    failed: Vec<String>,
    idempotency_header: Option<String>,
}

impl Api {
    pub fn new(settings: Settings) -> Result<Self, Failure> {
        let Settings { succeeded, failed, idempotency_header, .. } = settings;
        if succeeded.is_empty() {
            let why = "No status counts as success. Name the one that ends a run well.";
            return Err(Failure::settings("succeeded", why));
        }
        let status_url = Template::read_for_run("status_url", &settings.status_url)?;
        let start_url =
            settings.start_url.map(|url| Template::read("start_url", &url)).transpose()?;
        let cancel_url = settings.cancel_url.map(|url| Template::read_for_run("cancel_url", &url));
        let cancel_url = cancel_url.transpose()?;
        let mut credentials = Vec::new();
        if let Some(token) = &settings.token {
            for template in [&status_url].into_iter().chain(&start_url).chain(&cancel_url) {
                credentials.push(token_in_header(&template.bare, &settings.auth_header, token)?);
            }
        }
        // A header that cannot be sent would be left out, and a repeated start paid for twice.
        let is_name =
            |name: &String| name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        if !idempotency_header.iter().all(is_name) {
            let why = "This cannot be a header's name. Write it like Idempotency-Key.";
            return Err(Failure::settings("idempotency_header", why));
        }
        Ok(Self {
            status: Path::read("status", &settings.status)?,
            result: Path::optional("result", settings.result.as_deref())?,
            error: Path::optional("error", settings.error.as_deref())?,
            start_id: Path::read("start_id", &settings.start_id)?,
            status_url,
            start_url,
            cancel_url,
            credentials,
            succeeded,
            failed,
            idempotency_header,
        })
    }

    /// The warning for a run that has completed with no data at the `result` path.
    pub fn check_result(&self, outcome: &Outcome) -> Option<Warning> {
        let path = &self.result.as_ref()?.text;
        (*outcome == Outcome::Completed(Value::Null)).then(|| Warning {
            message: format!("This run has completed with nothing at {path}. Check the path."),
            field: Some("result".into()),
        })
    }

    fn request<'a>(&self, cx: &'a Context, method: Method, url: Url) -> Request<'a> {
        let request = cx.http.request(method, url).header("accept", "application/json");
        self.credentials.iter().fold(request, Request::credential)
    }

    /// Some services report a failed run as HTTP 500 with the usual body. The status "error" is
    /// excluded: it means that the service itself failed, which says nothing about the run.
    fn failed_run_in(&self, reply: &Reply) -> Option<Value> {
        let body = Some(reply).filter(|reply| reply.status == 500)?.lenient_json().ok()?;
        let status = self.status.first_string(&body)?;
        (is_among(&status, &self.failed) && !status.eq_ignore_ascii_case("error")).then_some(body)
    }

    fn reason(&self, reply: &Reply, body: &Value) -> Option<String> {
        let Some(path) = &self.error else { return Some(reply.quote(&body.to_string(), 2000)) };
        let reason = Some(path.pick(body)).filter(|reason| !reason.is_null())?;
        let plain = reason.as_str().or(reason["message"].as_str());
        let reason = plain.map_or_else(|| reason.to_string(), str::to_owned);
        Some(reply.quote(&reason, 2000)).filter(|reason| !reason.is_empty())
    }
}

fn is_among(status: &str, list: &[String]) -> bool {
    list.iter().any(|listed| listed.eq_ignore_ascii_case(status))
}

fn explain_failure(reply: &Reply, address_key: &str) -> Failure {
    // Vercel answers a bad token with 403.
    if reply.lenient_json::<Value>().is_ok_and(|body| body["error"]["invalidToken"] == true) {
        return Failure::auth("token", "The token was rejected. Paste a new one.")
            .detail(reply.summary());
    }
    reply.failure(address_key, "token")
}

#[async_trait::async_trait]
impl Runs for Api {
    fn abilities(&self) -> Abilities {
        let start = match (&self.start_url, &self.idempotency_header) {
            (None, _) => Starting::Unsupported,
            (Some(_), None) => Starting::Once,
            (Some(_), Some(_)) => Starting::Idempotent,
        };
        Abilities { start, cancel: self.cancel_url.is_some() }
    }

    fn locate(&self, url: &Url) -> Option<String> {
        self.status_url.id_in(url)
    }

    async fn read(&self, cx: &Context, id: &str) -> Result<Reading, Failure> {
        let reply = self.request(cx, Method::GET, self.status_url.for_run(id)?).send().await?;
        let host = || host_of(&reply.url);
        let body = match reply.status.as_u16() {
            200..300 => reply.lenient_json()?,
            404 => {
                let why = format!(
                    "{} has no run {id} (404). Check the id and the status address.",
                    host()
                );
                return Err(refused(&reply, why).on("status_url"));
            }
            _ => self.failed_run_in(&reply).ok_or_else(|| explain_failure(&reply, "status_url"))?,
        };
        let status = self.status.first_string(&body).ok_or_else(|| {
            let host = host();
            let path = &self.status.text;
            let why = format!(
                "The reply from {host} has no status at {path}. Check the path and the run's id."
            );
            refused(&reply, why).on("status")
        })?;
        let outcome = if is_among(&status, &self.succeeded) && reply.status.is_success() {
            Outcome::Completed(match &self.result {
                Some(path) => path.pick(&body),
                None => body,
            })
        } else if !is_among(&status, &self.failed) {
            Outcome::Running
        } else if status.to_lowercase().starts_with("cancel") {
            Outcome::Cancelled
        } else {
            failed(&status, self.reason(&reply, &body))
        };
        Ok(Reading::new(status, outcome))
    }

    async fn start(&self, cx: &Context, start: Start<'_>) -> Result<String, Failure> {
        let template = self.start_url.as_ref().ok_or_else(|| {
            Failure::settings("start_url", "This connector has no start address. Fill it in.")
        })?;
        // If the input is a single value, it fills any placeholder.
        let url = template.fill(|name| id(&start.input[name]).or_else(|| id(start.input)))?;
        let mut request = self.request(cx, Method::POST, url).json(start.input);
        if let Some(header) = &self.idempotency_header {
            request = request.header(header, start.key);
        }
        let reply = request.send().await?;
        let host = host_of(&reply.url);
        let body = reply.exact_json();
        let server_message = body
            .as_ref()
            .ok()
            .and_then(|body| text(&body["error"]).or(text(&body["error"]["message"])));
        let server_message = server_message.map(|server_message| reply.quote(server_message, 300));
        let started = body.as_ref().ok().and_then(|body| self.start_id.first_string(body));
        match (reply.status.as_u16(), started, server_message) {
            (200..300, Some(id), _) => Ok(id),
            (200..300 | 400 | 404 | 409 | 422, _, Some(server_message)) => Err(refused(
                &reply,
                format!("{host} did not start the run ({server_message}). Check the input."),
            )),
            (200..300, ..) => {
                let why = format!(
                    "The reply from {host} has no id at {}. Check the path.",
                    self.start_id.text
                );
                Err(refused(&reply, why).on("start_id"))
            }
            _ => Err(explain_failure(&reply, "start_url")),
        }
    }

    async fn cancel(&self, cx: &Context, id: &str) -> Result<(), Failure> {
        let template = self.cancel_url.as_ref().ok_or_else(|| {
            Failure::settings("cancel_url", "This connector has no cancel address. Fill it in.")
        })?;
        let reply = self.request(cx, Method::POST, template.for_run(id)?).send().await?;
        // 409 and 410 are how services say that the run has ended.
        match reply.status.as_u16() {
            200..300 | 409 | 410 => Ok(()),
            _ => Err(explain_failure(&reply, "cancel_url")),
        }
    }
}
