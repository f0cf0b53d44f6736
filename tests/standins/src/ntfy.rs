//! ntfy's cache behind a token, for the faults that a real one cannot be made to have. Its streams
//! end at once, as behind a proxy that allows none.

use std::ops::Deref;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::{Request, Response, Server, locked};

#[derive(Clone)]
pub struct Ntfy {
    server: Server,
    cache: Arc<Mutex<Cache>>,
}

struct Cache {
    token: &'static str,
    lines: Vec<Value>,
}

impl Ntfy {
    pub const TOKEN: &str = "tk_0123456789abcdefghijklmnopqrs";

    pub async fn start() -> Self {
        let cache = Arc::new(Mutex::new(Cache { token: Self::TOKEN, lines: Vec::new() }));
        let served = cache.clone();
        Self { server: Server::start(move |request| locked(&served).answer(request)).await, cache }
    }

    pub fn revoke(&self) {
        locked(&self.cache).token = "tk_other";
    }

    /// `edit` can add to the line, or spoil it.
    pub fn publish(&self, topic: &str, text: &str, edit: impl FnOnce(&mut Value)) {
        let lines = &mut locked(&self.cache).lines;
        let time = self.now().timestamp();
        let mut line = json!({
            "id": format!("m{:011}", lines.len()), "time": time, "expires": time + 12 * 3600,
            "event": "message", "topic": topic, "message": text,
        });
        edit(&mut line);
        lines.push(line);
    }
}

impl Cache {
    fn answer(&self, request: &Request) -> Response {
        if request.header("authorization") != Some(&format!("Bearer {}", self.token)) {
            return Response::json(
                401,
                &json!({"code": 40101, "http": 401, "error": "unauthorized"}),
            );
        }
        let segments = request.segments();
        let [topics, _] = &segments[..] else { return Response::status(404) };
        let now = request.at.timestamp();
        let open = [json!({"id": "open", "time": now, "event": "open", "topic": topics})];
        let since = request.query("since").unwrap_or_default();
        let since = match since.strip_suffix('s') {
            Some(seconds) => now - seconds.parse::<i64>().unwrap_or_default(),
            None => since.parse().unwrap_or_default(),
        };
        let is_asked = |line: &&Value| {
            topics.split(',').any(|topic| line["topic"] == topic)
                && line["time"].as_i64() >= Some(since)
        };
        let lines = if request.query("poll").is_some() { &self.lines[..] } else { &open };
        let body: String = lines.iter().filter(is_asked).map(|line| format!("{line}\n")).collect();
        Response::ok("application/x-ndjson; charset=utf-8", body)
    }
}

impl Deref for Ntfy {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.server
    }
}
