//! One IMAP connection. It sends commands and reads whole responses, within size limits.

use chrono::TimeDelta;
use imap_proto::{MailboxDatum, Response, ResponseCode, Status};
use perch_connector::http::{Http, Peer, Stream};
use perch_connector::text::one_line;
use perch_connector::{Failure, Redactor, Secret};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use super::rev2;

/// Mail is fetched in pieces, so a correct server never comes near this.
const ANSWER_LIMIT: usize = perch_connector::http::REPLY_LIMIT;
/// The parser recurses once for each level.
const MAX_DEPTH: usize = 32;
const THROTTLE_PAUSE: TimeDelta = TimeDelta::minutes(5);

pub struct Connection {
    pub http: Http,
    pub peer: Peer,
    stream: BufReader<Stream>,
    partial: Partial,
    tag: u32,
    /// Keeps the login's secrets out of errors that quote the server.
    pub redactor: Redactor,
    /// How many mails the open folder holds.
    pub exists: u32,
    /// The server has reported new mail since this was last cleared.
    pub has_new_mail: bool,
}

/// A response that is still arriving. It is kept here so that a read can be dropped at any time.
#[derive(Default)]
struct Partial {
    bytes: Vec<u8>,
    line_start: usize,
    literal_left: usize,
    depth: usize,
    deepest: usize,
}

pub enum Received {
    Response(Response<'static>),
    /// The start of a response that cannot be parsed.
    Unparsed(String),
}

/// Everything that the server sent for a command, up to its completion or a continuation request.
pub struct Answer {
    /// `None` when the server waits for more.
    pub status: Option<Status>,
    pub text: String,
    pub data: Vec<Response<'static>>,
    /// The start of a result in it that cannot be parsed.
    pub unparsed: Option<String>,
}

impl Answer {
    pub fn is_ok(&self) -> bool {
        self.status == Some(Status::Ok)
    }

    pub fn mentions(&self, words: &[&str]) -> bool {
        let text = self.text.to_lowercase();
        words.iter().any(|word| text.contains(word))
    }

    /// The refusal is about the server's own state, and not about what was asked.
    pub fn is_temporary(&self) -> bool {
        self.mentions(&[
            "[unavailable]",
            "[inuse]",
            "[limit]",
            "[serverbug]",
            "too many",
            "try again",
            "temporar",
        ]) || self.is_disconnected()
    }

    /// Exchange says this of an account without IMAP, and now and then of any other.
    pub fn is_disconnected(&self) -> bool {
        self.mentions(&["authenticated but not connected"])
    }

    pub fn codes(&self) -> impl Iterator<Item = &ResponseCode<'static>> {
        self.data.iter().filter_map(|response| match response {
            Response::Data { outcome, .. } => outcome.code.as_ref(),
            _ => None,
        })
    }
}

impl Connection {
    pub fn new(http: &Http, peer: &Peer, stream: Stream) -> Self {
        Self {
            http: http.clone(),
            peer: peer.clone(),
            stream: BufReader::new(stream),
            partial: Partial::default(),
            tag: 0,
            redactor: Redactor::with_ellipsis(),
            exists: 0,
            has_new_mail: false,
        }
    }

    /// Discards buffered input, since an attacker could have injected it before TLS started.
    pub fn into_stream(self) -> Stream {
        self.stream.into_inner()
    }

    /// A command that must succeed.
    pub async fn execute(&mut self, command: &str) -> Result<Answer, Failure> {
        let answer = self.try_execute(command).await?;
        self.accept(answer)
    }

    pub fn accept(&self, answer: Answer) -> Result<Answer, Failure> {
        match &answer.unparsed {
            _ if !answer.is_ok() => Err(self.refused(&answer)),
            Some(unparsed) => Err(self.unexpected_reply(unparsed)),
            None => Ok(answer),
        }
    }

    /// A command that may be refused.
    pub async fn try_execute(&mut self, command: &str) -> Result<Answer, Failure> {
        self.tag = self.tag.wrapping_add(1);
        self.send_line(&format!("p{} {command}", self.tag)).await
    }

    /// Sends the next line of the command under way.
    pub async fn send_line(&mut self, line: &str) -> Result<Answer, Failure> {
        let line = Secret::new(format!("{line}\r\n"));
        let sending = async {
            self.stream.write_all(line.expose().as_bytes()).await?;
            self.stream.flush().await
        };
        sending.await.map_err(|error| self.connection_lost(error))?;
        let mut data = Vec::new();
        let mut unparsed = None;
        let mut budget = ANSWER_LIMIT;
        let (status, outcome) = loop {
            match self.receive_within(&mut budget).await? {
                Received::Response(Response::Done { tag, status, outcome })
                    if tag.0 == format!("p{}", self.tag) =>
                {
                    break (Some(status), outcome);
                }
                Received::Response(Response::Continue(outcome)) => break (None, outcome),
                Received::Response(Response::Done { tag, .. }) => {
                    return Err(self.unexpected_reply(&tag.0));
                }
                Received::Response(response) => data.push(response),
                Received::Unparsed(start) if !start.starts_with("* ") => {
                    return Err(self.unexpected_reply(&start));
                }
                Received::Unparsed(start) => {
                    let mut words = start.split(' ').take(3).map(str::to_uppercase);
                    // Anything else belongs to an extension that nobody asked for.
                    if words.any(|word| ["FETCH", "SEARCH", "ESEARCH", "EXISTS"].contains(&&*word))
                    {
                        unparsed = Some(start);
                    }
                }
            }
        };
        let text = self.quote(&outcome.information.unwrap_or_default());
        if matches!(status, Some(Status::No | Status::Bad)) {
            self.check_throttling(&text)?;
        }
        Ok(Answer { status, text, data, unparsed })
    }

    /// The next response. It is safe to cancel.
    pub async fn receive(&mut self) -> Result<Received, Failure> {
        self.receive_within(&mut { ANSWER_LIMIT }).await
    }

    async fn receive_within(&mut self, budget: &mut usize) -> Result<Received, Failure> {
        let Partial { bytes, deepest, .. } = self.read(*budget).await?;
        let bytes = with_space_after_code(bytes);
        // Count the size of the parsed value too, so that many tiny responses also reach the limit.
        *budget = budget.saturating_sub(bytes.len() + size_of::<Response>());
        let parsed = (deepest <= MAX_DEPTH).then(|| Response::parse(&bytes).ok()).flatten();
        let Some(response) = parsed.map(|(_, response)| response).or_else(|| rev2::parse(&bytes))
        else {
            let start = String::from_utf8_lossy(&bytes[..bytes.len().min(16 * 1024)]);
            return Ok(Received::Unparsed(self.quote(&start)));
        };
        match &response {
            Response::MailboxData(MailboxDatum::Search(uids)) => {
                *budget = budget.saturating_sub(size_of_val(&**uids));
            }
            Response::MailboxData(MailboxDatum::Exists(count)) => {
                self.has_new_mail |= *count != self.exists;
                self.exists = *count;
            }
            Response::Expunge(_) => self.exists = self.exists.saturating_sub(1),
            Response::Data { status: Status::Bye, outcome } => {
                let text = self.quote(outcome.information.as_deref().unwrap_or_default());
                self.check_throttling(&text)?;
                return Err(self.connection_lost(text));
            }
            _ => {}
        }
        Ok(Received::Response(response.into_owned()))
    }

    async fn read(&mut self, budget: usize) -> Result<Partial, Failure> {
        loop {
            let (taken, is_whole) = match self.stream.fill_buf().await {
                Ok([]) => return Err(self.connection_lost("The connection was closed.")),
                Ok(bytes) => self.partial.take(bytes),
                Err(error) => return Err(self.connection_lost(error)),
            };
            self.stream.consume(taken);
            if self.partial.bytes.len().saturating_add(self.partial.literal_left) > budget {
                return Err(Failure::remote(format!(
                    "The reply from {} is larger than the limit of {} MiB. Check the address.",
                    self.peer.host,
                    ANSWER_LIMIT >> 20
                )));
            }
            if is_whole {
                return Ok(std::mem::take(&mut self.partial));
            }
        }
    }

    fn check_throttling(&self, text: &str) -> Result<(), Failure> {
        let lower = text.to_lowercase();
        if !lower.contains("throttled") && !lower.contains("bandwidth limits") {
            return Ok(());
        }
        let named = lower.split_once("backoff time:").and_then(|(_, rest)| {
            Some(TimeDelta::milliseconds(
                rest.split_whitespace().next()?.parse::<u32>().ok()?.into(),
            ))
        });
        let pause =
            named.unwrap_or(THROTTLE_PAUSE).clamp(TimeDelta::seconds(1), TimeDelta::days(1));
        let host = self.peer.host.to_string();
        let until = self.http.now() + pause;
        self.http.set_rate_limit(&host, until);
        Err(Failure::rate_limited(until, format!("{host} asked Perch to slow down.")).detail(text))
    }

    fn quote(&self, text: &str) -> String {
        one_line(&self.redactor.text(text), 400)
    }

    fn connection_lost(&self, detail: impl ToString) -> Failure {
        let host = &self.peer.host;
        Failure::network(format!("The connection to {host} was cut off. Perch keeps trying."))
            .detail(detail)
    }

    pub fn refused(&self, answer: &Answer) -> Failure {
        let host = &self.peer.host;
        Failure::remote(format!("{host} refused a request. Perch keeps trying."))
            .detail(&answer.text)
    }

    pub fn unexpected_reply(&self, detail: &str) -> Failure {
        let host = &self.peer.host;
        let why = format!(
            "{host} sent a reply that Perch does not understand. Check the address and the port."
        );
        Failure::remote(why).detail(self.quote(detail))
    }
}

impl Partial {
    /// How many of `bytes` belong to this response, and whether they complete it.
    fn take(&mut self, bytes: &[u8]) -> (usize, bool) {
        if self.literal_left > 0 {
            let taken = self.literal_left.min(bytes.len());
            self.bytes.extend_from_slice(&bytes[..taken]);
            self.literal_left -= taken;
            self.line_start = self.bytes.len();
            return (taken, false);
        }
        let end = bytes.iter().position(|byte| *byte == b'\n');
        let taken = end.map_or(bytes.len(), |end| end + 1);
        self.bytes.extend_from_slice(&bytes[..taken]);
        if end.is_none() {
            return (taken, false);
        }
        let line = &self.bytes[self.line_start..];
        let mut quoted = false;
        let mut escaped = false;
        for byte in line {
            match byte {
                b'"' if !escaped => quoted = !quoted,
                b'(' if !quoted => self.depth += 1,
                b')' if !quoted => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            escaped = quoted && !escaped && *byte == b'\\';
            self.deepest = self.deepest.max(self.depth);
        }
        let literal = line.strip_suffix(b"}\r\n").and_then(|line| {
            str::from_utf8(line.rsplit(|byte| *byte == b'{').next()?).ok()?.parse().ok()
        });
        self.literal_left = literal.unwrap_or(0);
        self.line_start = self.bytes.len();
        (taken, literal.is_none())
    }
}

/// ASCII text as a string of the protocol.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// The parser takes the byte after a status's `[CODE]` for a space, and panics if that cuts a
/// character in two.
fn with_space_after_code(response: Vec<u8>) -> Vec<u8> {
    const STATUSES: [&[u8]; 5] = [b"OK", b"NO", b"BAD", b"BYE", b"PREAUTH"];
    let after_tag = response.splitn(2, |byte| *byte == b' ').nth(1).unwrap_or_default();
    let has = |status: &[u8]| {
        after_tag.get(..status.len()).is_some_and(|start| start.eq_ignore_ascii_case(status))
    };
    if !response.starts_with(b"+") && !STATUSES.into_iter().any(has) {
        return response;
    }
    let mut spaced = Vec::with_capacity(response.len());
    for byte in response {
        if !byte.is_ascii() && spaced.ends_with(b"]") {
            spaced.push(b' ');
        }
        spaced.push(byte);
    }
    spaced
}
