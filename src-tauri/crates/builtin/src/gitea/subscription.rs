//! Unsubscribes from an issue or a pull request.

use perch_connector::http::{Method, Reply, append_path};
use perch_connector::{Context, Failure};
use serde_json::Value;

use super::api::{self, Api};
use crate::forge::{Subject, Topic};
use crate::lenient_json::LenientJson;
use crate::service::{refused, text, unexpected_reply};

pub async fn end(cx: &Context, api: &Api, topic: &Topic) -> Result<(), Failure> {
    let reply =
        succeeded(api.send(cx, Method::GET, append_path(&api.root, ["user"])).await?, topic)?;
    let user: Value = reply.lenient_json()?;
    let login = text(&user["login"]).ok_or_else(|| unexpected_reply(&reply))?;
    let url = topic.repo.url(&api.root, &["issues", &topic.number, "subscriptions", login]);
    succeeded(api.send(cx, Method::DELETE, url).await?, topic).map(drop)
}

fn succeeded(reply: Reply, topic: &Topic) -> Result<Reply, Failure> {
    match reply.status.as_u16() {
        200..300 => Ok(reply),
        403 if reply.text().contains("scope") => {
            let why = "To unsubscribe, paste a token that may read \"user\" and write \"issue\".";
            Err(refused(&reply, why.to_owned()).on("token"))
        }
        _ => Err(api::explain_failure(&reply, &Subject::Issues(topic.repo.clone()))),
    }
}
