//! The ways in which any server, or the network in front of it, goes wrong.

use serde_json::{Value, json};

use crate::{Request, Response};

#[derive(Debug, Clone)]
pub enum Fault {
    /// This status, on an error page that quotes the request, credentials and all.
    Status(u16),
    /// 200, with bytes that mean nothing, and the request quoted.
    Garbage,
    /// 200, with a hotel's sign-in page, which advertises a feed of its own.
    Portal,
    /// 200, with no body.
    Empty,
    /// The first half of the right answer, sent as if it were whole.
    Truncated,
    /// The right JSON, with a row that says nothing at the top of its list.
    OddRow,
    /// The right JSON, in which a text is cut in the middle of a character.
    CutText,
    /// No answer until the server is healed.
    Hang,
    /// The server acts on the request, and holds its answer back until it is healed.
    AnswerHeld,
    /// The server acts on the request, and the connection breaks.
    AnswerLost,
    /// Headers, then a byte every ten seconds.
    Trickle,
    /// 429, with this many seconds in `Retry-After`.
    RateLimit(u32),
    /// Exactly this.
    Reply(Response),
}

const PORTAL_PAGE: &str = r#"<!DOCTYPE html><html><head><title>Hotel Wi-Fi</title>
<link rel="alternate" type="application/rss+xml" href="/hotel/offers.xml"></head>
<body><form action="/login">Room number: <input name="room"></form></body></html>"#;

const PORTAL_FEED: &str = r#"<rss version="2.0"><channel><title>Hotel offers</title>
<item><guid>spa</guid><title>Visit our spa</title></item></channel></rss>"#;

impl Fault {
    /// What is sent in place of the `healthy` answer.
    pub(crate) fn answer(self, request: &Request, healthy: impl FnOnce() -> Response) -> Response {
        let quoted = format!("{} {}", request.url, request.header("authorization").unwrap_or(""));
        match self {
            Self::Status(status) => {
                Response { status, ..Response::html(format!("<h1>Error</h1><p>{quoted}</p>")) }
            }
            Self::Garbage => {
                Response::ok("application/json", [b"\x00\xff}{ ", quoted.as_bytes()].concat())
            }
            Self::Portal if request.path() == "/hotel/offers.xml" => {
                Response::ok("application/rss+xml", PORTAL_FEED)
            }
            Self::Portal => Response::html(PORTAL_PAGE),
            Self::Empty | Self::Trickle => Response::status(200),
            Self::Truncated => {
                let mut response = healthy();
                response.body.truncate(response.body.len() / 2);
                response
            }
            Self::OddRow => edit_list(healthy(), |rows| rows.insert(0, json!({"id": null}))),
            Self::CutText => {
                let mut response = edit_list(healthy(), |rows| rows[0]["note"] = "CUT".into());
                let text = String::from_utf8_lossy(&response.body);
                response.body = text.replace(r#""CUT""#, r#""Party \ud83c""#).into();
                response
            }
            Self::Hang | Self::AnswerHeld => healthy(),
            Self::AnswerLost => {
                healthy();
                Response::status(200)
            }
            Self::RateLimit(seconds) => Response::status(429).with("retry-after", seconds),
            Self::Reply(response) => response,
        }
    }
}

/// Leaves a response alone unless it is JSON with a list that has rows.
fn edit_list(mut response: Response, edit: impl FnOnce(&mut Vec<Value>)) -> Response {
    let mut body: Value = serde_json::from_slice(&response.body).unwrap_or_default();
    let places = ["", "/workflow_runs", "/issues", "/incidents", "/builds", "/data", "/data/items"];
    let place =
        places.iter().find(|place| body.pointer(place).is_some_and(|list| list[0].is_object()));
    if let Some(rows) = place.and_then(|place| body.pointer_mut(place)?.as_array_mut()) {
        edit(rows);
        response.body = body.to_string().into();
    }
    response
}
