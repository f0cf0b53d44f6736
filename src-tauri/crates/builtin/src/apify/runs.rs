//! Starts, follows and aborts runs for a watch.

use perch_connector::http::{Method, Reply};
use perch_connector::runs::{Abilities, Delay, Outcome, Reading, Runs, Start, Starting};
use perch_connector::{Context, Failure};
use serde_json::{Value, json};
use url::Url;

use super::{Api, data, is_cloud, outcome, web_page};
use crate::lenient_json::LenientJson;
use crate::service::{self, refused, segment_after, segments, text, unexpected_reply};

#[async_trait::async_trait]
impl Runs for Api {
    fn abilities(&self) -> Abilities {
        Abilities { start: Starting::Once, cancel: true }
    }

    fn locate(&self, url: &Url) -> Option<String> {
        let is_ours = is_cloud(url) || url.origin() == self.root.origin();
        segment_after(url, &["runs", "actor-runs"]).filter(|_| is_ours)
    }

    async fn read(&self, cx: &Context, id: &str) -> Result<Reading, Failure> {
        let reply = self.request(cx, Method::GET, &["actor-runs", id]).send().await?;
        if reply.status == 404 {
            return Err(refused(&reply, format!("Apify has no run {id}. Check the id.")));
        }
        let (reply, run) = data(reply)?;
        let status = text(&run["status"]).ok_or_else(|| unexpected_reply(&reply))?;
        let reason = text(&run["statusMessage"]).map(|reason| reply.quote(reason, 2000));
        let exit = || Some(format!("exit code {}", run["exitCode"].as_i64()?));
        let mut outcome = outcome(status, reason.or_else(exit));
        let mut delay = None;
        if let (Outcome::Completed(_), Some(dataset)) = (&outcome, text(&run["defaultDatasetId"])) {
            let items = self.downloads.resume(cx, self, dataset).await?;
            delay = items.is_none().then_some(Delay::Downloading);
            outcome = items.map_or(Outcome::Running, Outcome::Completed);
        }
        Ok(Reading { url: Some(web_page(id)), delay, ..Reading::new(status, outcome) })
    }

    async fn start(&self, cx: &Context, start: Start<'_>) -> Result<String, Failure> {
        let request = self.request(cx, Method::POST, &["actors", &actor_id(start.target), "runs"]);
        let input = if start.input.is_null() { &json!({}) } else { start.input };
        let reply = request.json(input).send().await?;
        if let Some(refusal) = explain_refusal(&reply, start.target) {
            return Err(refusal);
        }
        let (reply, run) = data(reply)?;
        service::id(&run["id"]).ok_or_else(|| unexpected_reply(&reply))
    }

    async fn cancel(&self, cx: &Context, id: &str) -> Result<(), Failure> {
        data(self.request(cx, Method::POST, &["actor-runs", id, "abort"]).send().await?).map(drop)
    }

    async fn targets(&self, cx: &Context) -> Result<Vec<String>, Failure> {
        let (_, list) = data(self.request(cx, Method::GET, &["actors"]).send().await?)?;
        let name = |actor: &Value| {
            Some(format!("{}/{}", text(&actor["username"])?, text(&actor["name"])?))
        };
        Ok(list["items"].as_array().into_iter().flatten().filter_map(name).collect())
    }
}

/// An actor as the API spells it, from `owner/name`, an id, or its page in the store or console.
fn actor_id(target: &str) -> String {
    let Ok(page) = Url::parse(target) else { return target.replace('/', "~") };
    segment_after(&page, &["actors", "acts"])
        .unwrap_or_else(|| segments(&page).into_iter().take(2).collect::<Vec<_>>().join("~"))
}

/// Why Apify did not start `actor`, if it says.
fn explain_refusal(reply: &Reply, actor: &str) -> Option<Failure> {
    if !matches!(reply.status.as_u16(), 400 | 402..=404) {
        return None;
    }
    let body = reply.lenient_json::<Value>().ok()?;
    let error = &body["error"];
    let words = text(&error["message"])?;
    let approval = text(&error["data"]["approvalUrl"]).or(text(&body["data"]["approvalUrl"]));
    // The link holds the actor's id, which quoting may take for a secret.
    let reason =
        reply.quote(&approval.map_or(words.to_owned(), |link| words.replace(link, "")), 300);
    let reason = reason.trim_end_matches([':', '.']);
    let approval =
        approval.and_then(|link| Url::parse(link).ok()).filter(|link| link.scheme() == "https");
    let advice = match (text(&error["type"]).unwrap_or_default(), approval) {
        (_, Some(link)) => format!("Approve it at {link} and retry."),
        // With nothing else running, no wait would help.
        ("actor-memory-limit-exceeded", _) if words.contains("currently used: 0MB") => {
            "Give the actor less memory, or choose a larger plan.".into()
        }
        ("actor-memory-limit-exceeded" | "concurrent-runs-limit-exceeded", _) => {
            let why = "Other runs fill the Apify plan, so this one has to wait for its turn.";
            return Some(Failure::busy(why).detail(reply.summary()));
        }
        ("insufficient-permissions", _) => "Check the token's permissions.".into(),
        _ if reply.status == 402 => "Raise the account's usage limit, or add credit.".into(),
        _ if reply.status == 403 => "Look at the actor's page.".into(),
        _ => "Check the actor and its input.".into(),
    };
    Some(refused(reply, format!("Apify did not start {actor} ({reason}). {advice}")))
}
