//! Where the browser comes back to: a free port on this machine, open for one sign-in.

use std::net::Ipv4Addr;

use perch_connector::{Failure, oauth};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use url::Url;

const REQUEST_LIMIT: u64 = 64 * 1024;
const PAGE: &str = "<!doctype html><meta charset=utf-8><title>Perch</title>\
    <meta name=color-scheme content='light dark'>\
    <p style='font:1.2rem system-ui;text-align:center;margin-top:30vh'>\
    You can close this tab and go back to Perch.";

pub(super) struct Loopback {
    listener: TcpListener,
    pub url: Url,
}

/// What the service sent the browser back with.
pub(super) enum Answer {
    Code(String),
    Refusal { error: String, description: String },
}

impl Loopback {
    /// `host` is a name or an address of this machine.
    pub async fn open(host: &str) -> Result<Self, Failure> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(unusable)?;
        let port = listener.local_addr().map_err(unusable)?.port();
        Ok(Self { listener, url: format!("http://{host}:{port}/").parse().map_err(unusable)? })
    }

    /// Waits for the request that carries `state`. Browsers also open connections that stay silent.
    pub async fn answer(self, state: &str) -> Result<Answer, Failure> {
        let mut requests = JoinSet::new();
        loop {
            tokio::select! {
                accepted = self.listener.accept() => {
                    let stream = accepted.map_err(unusable)?.0;
                    requests.spawn(serve_request(stream, self.url.clone(), state.to_owned()));
                }
                Some(served) = requests.join_next() => {
                    if let Ok(Some(answer)) = served {
                        return Ok(answer);
                    }
                }
            }
        }
    }
}

async fn serve_request(mut stream: TcpStream, base: Url, state: String) -> Option<Answer> {
    let mut lines = BufReader::new((&mut stream).take(REQUEST_LIMIT)).lines();
    let request = lines.next_line().await.ok()??;
    // Closing with headers unread would reset the connection before the page arrives.
    while !lines.next_line().await.ok()??.is_empty() {}

    let url = base.join(request.split(' ').nth(1)?).ok()?;
    let given = |key| url.query_pairs().find(|(name, _)| name == key).map(|(_, text)| text.into());
    let refusal = |error| Answer::Refusal {
        error,
        description: given("error_description").unwrap_or_default(),
    };
    let answer = given("code").map(Answer::Code).or_else(|| given("error").map(refusal));
    let answer = answer.filter(|_| given("state") == Some(state));
    let (status, page) = if answer.is_some() { ("200 OK", PAGE) } else { ("404 Not Found", "") };
    let reply = format!(
        "HTTP/1.1 {status}\r\ncontent-type: text/html\r\ncontent-length: {}\r\n\
         cache-control: no-store\r\nconnection: close\r\n\r\n{page}",
        page.len()
    );
    let _ = stream.write_all(reply.as_bytes()).await;
    answer
}

fn unusable(error: impl ToString) -> Failure {
    Failure::internal("Perch could not wait for the browser. Sign in with a code instead.")
        .on(oauth::KEY)
        .detail(error)
}
