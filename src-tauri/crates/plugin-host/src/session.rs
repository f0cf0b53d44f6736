//! One running process: reads its output in order, and detects its exit.

use std::collections::VecDeque;
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::time::Duration;

use perch_connector::Failure;
use perch_connector::installed::Level;
use perch_process::ProcessGroup;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::io::BufReader;
use tokio::process::{Child, ChildStderr, ChildStdout, Command};
use tokio::time::timeout;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::connection::{Connection, RpcError};
use crate::frame::{self, Piece, Reader};
use crate::services::Services;

/// After an exit, the time to read what the process left in its pipes.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(2);
const STDERR_LINES_KEPT: usize = 20;

/// Dropping it kills the process and its children.
pub struct Session {
    pub connection: Arc<Connection>,
    pub services: Option<Arc<Services>>,
    gone: CancellationToken,
    _ends: DropGuard,
}

#[derive(Deserialize)]
struct Envelope<'a> {
    id: Option<Value>,
    method: Option<String>,
    /// Left unparsed, so that bad parameters fail only this request.
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    result: Option<Value>,
    error: Option<Value>,
}

impl Session {
    /// A process without services can answer calls, but cannot make requests.
    pub fn start(
        mut command: Command,
        services: impl FnOnce(Arc<Connection>) -> Option<Services>,
    ) -> Result<Self, Failure> {
        let unstarted = || Failure::internal("The plugin cannot be started. Install it again.");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (processes, mut child) =
            ProcessGroup::spawn(&mut command).map_err(|e| unstarted().detail(e))?;
        let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((input, output), errors) = pipes.ok_or_else(unstarted)?;

        let connection = Connection::to(input);
        let services = services(connection.clone()).map(Arc::new);
        let listener = Listener { connection: connection.clone(), services: services.clone() };
        let gone = CancellationToken::new();
        let going = gone.clone().drop_guard();
        tokio::spawn(async move {
            listener.supervise(processes, child, output, errors).await;
            drop(going);
        });
        Ok(Self { _ends: connection.end.clone().drop_guard(), connection, services, gone })
    }

    pub async fn kill(&self) {
        self.connection.end.cancel();
        self.gone.cancelled().await;
    }
}

#[derive(Clone)]
struct Listener {
    connection: Arc<Connection>,
    services: Option<Arc<Services>>,
}

impl Listener {
    async fn supervise(
        self,
        mut processes: ProcessGroup,
        mut child: Child,
        output: ChildStdout,
        errors: ChildStderr,
    ) {
        let stderr_task = tokio::spawn(self.connection.end.clone().run_until_cancelled_owned({
            let listener = self.clone();
            async move { listener.read_stderr(errors).await }
        }));
        let running = async {
            let mut reading = std::pin::pin!(self.read(output));
            let status = tokio::select! {
                read = &mut reading => {
                    read?;
                    timeout(DRAIN_TIMEOUT, child.wait()).await.ok().and_then(Result::ok)
                }
                status = child.wait() => {
                    // Its children may hold the pipes open.
                    processes.kill();
                    timeout(DRAIN_TIMEOUT, reading).await.unwrap_or(Ok(()))?;
                    status.ok()
                }
            };
            processes.kill();
            let last_lines =
                timeout(DRAIN_TIMEOUT, stderr_task).await.ok().and_then(Result::ok).flatten();
            Err::<(), _>(exited(status, last_lines.unwrap_or_default().into()))
        };
        if let Some(Err(failure)) = self.connection.end.run_until_cancelled(running).await {
            self.connection.fail(failure);
        }
        self.connection.end.cancel();
        processes.kill();
        let _ = timeout(Duration::from_millis(500), child.kill()).await;
    }

    /// Each request is served before the next is read. That keeps writes in order, and slows a
    /// plugin that sends too much to the speed of the disk.
    async fn read(&self, output: ChildStdout) -> Result<(), Failure> {
        let mut reader = Reader::new(output);
        while let Some(piece) = reader.next().await? {
            match piece {
                Piece::Frame(json) => self.take(&json).await?,
                Piece::Stray(text) => {
                    self.log(Level::Warn, &format!("Printed outside the protocol: {text}")).await
                }
            }
        }
        Ok(())
    }

    async fn take(&self, json: &str) -> Result<(), Failure> {
        let garbage = || {
            Failure::internal(
                "The plugin sent something that is not JSON-RPC. Its Content-Length must count \
                 the bytes of one JSON object.",
            )
        };
        let Envelope { id, method, params, result, error } =
            serde_json::from_str(json).map_err(|error| garbage().detail(error))?;
        match (method, id, &self.services) {
            (Some(method), id, Some(services)) => services.serve(&method, params, id).await,
            (Some(_), Some(id), None) => {
                let early = Failure::remote("Perch takes no requests before plugin/activate.");
                self.connection.reply(&id, Err(early.into()));
            }
            (Some(_), None, None) => {}
            (None, Some(id), _) => {
                let answer = error.map_or(Ok(result.unwrap_or_default()), |e| Err(parse_error(&e)));
                self.connection.answered(&id, answer);
            }
            (None, None, _) => return Err(garbage().detail("It has neither a method nor an id.")),
        }
        Ok(())
    }

    /// Returns the last lines of standard error.
    async fn read_stderr(&self, errors: ChildStderr) -> VecDeque<String> {
        let mut errors = BufReader::new(errors);
        let mut line = Vec::new();
        let mut last = VecDeque::new();
        while frame::read_line(&mut errors, &mut line).await {
            let text = String::from_utf8_lossy(&line).trim_end().to_owned();
            line.clear();
            if !text.is_empty() {
                self.log(Level::Info, &text).await;
                last.drain(..last.len().saturating_sub(STDERR_LINES_KEPT - 1));
                last.push_back(text);
            }
        }
        last
    }

    async fn log(&self, level: Level, text: &str) {
        if let Some(services) = &self.services {
            services.log(level, text).await;
        }
    }
}

fn parse_error(error: &Value) -> RpcError {
    let message = error["message"].as_str().or(error.as_str()).filter(|text| !text.is_empty());
    RpcError {
        code: error["code"].as_i64().unwrap_or_default(),
        message: message.unwrap_or("The plugin gave an error without a reason.").into(),
        stack: error["data"]["stack"].as_str().filter(|stack| stack.len() < 8192).map(Into::into),
    }
}

fn exited(status: Option<ExitStatus>, mut last_lines: Vec<String>) -> Failure {
    let how = status.map_or("closed its output".into(), |status| format!("ended ({status})"));
    // Node and Python both name an uncaught error on an unindented line.
    let names_error = |line: &&String| {
        let word = line.split([' ', ':']).next().unwrap_or_default();
        word.ends_with("Error") || word.ends_with("Exception")
    };
    let failure = Failure::internal(match last_lines.iter().rfind(names_error) {
        Some(line) => format!("The plugin {how}: {line}"),
        None => format!("The plugin {how}. Its log may say why."),
    });
    // Drop long lines instead of truncating them, since the redactor would not recognise half of a
    // secret.
    last_lines.retain(|line| line.len() < 500);
    Failure { detail: (!last_lines.is_empty()).then(|| last_lines.join("\n")), ..failure }
}
