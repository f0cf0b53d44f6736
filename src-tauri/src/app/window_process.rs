//! One run of the window's process, as the tray sees it.

use std::io;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::time::timeout;

use super::window_program::WindowProgram;
use crate::protocol::{self, Report, Request};

/// How long the last reports may take to arrive after the process has ended.
const LAST_REPORTS: Duration = Duration::from_millis(200);
const EXIT_TIMEOUT: Duration = Duration::from_secs(2);

/// Tasks serve its pipes, so a frozen window blocks nothing in the tray.
pub struct WindowProcess {
    child: Child,
    requests: UnboundedSender<Request>,
    reports: UnboundedReceiver<Report>,
}

impl WindowProcess {
    pub fn spawn(program: &WindowProgram) -> io::Result<Self> {
        let mut command = program.command()?;
        command.arg(protocol::WINDOW_FLAG).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn()?;
        let (requests, to_write) = unbounded_channel();
        let (read, reports) = unbounded_channel();
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (input, output) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        tokio::spawn(write_requests(input, to_write));
        tokio::spawn(read_reports(output, read));
        Ok(Self { child, requests, reports })
    }

    pub fn if_running(mut self) -> Option<Self> {
        self.child.try_wait().is_ok_and(|ended| ended.is_none()).then_some(self)
    }

    pub fn send(&self, request: Request) {
        let _ = self.requests.send(request);
    }

    /// `None` once the process has ended. Its output can outlive it, in a program that it started.
    pub async fn next_report(&mut self) -> Option<Report> {
        tokio::select! {
            report = self.reports.recv() => return report,
            _ = self.child.wait() => {}
        }
        timeout(LAST_REPORTS, self.reports.recv()).await.ok().flatten()
    }

    /// Gives it a moment to end. After that it goes on alone, since it may be saving an attachment.
    pub async fn release(mut self) {
        drop(self.requests);
        let _ = timeout(EXIT_TIMEOUT, self.child.wait()).await;
    }

    pub async fn kill(mut self) {
        let _ = self.child.kill().await;
    }
}

async fn write_requests(mut input: ChildStdin, mut requests: UnboundedReceiver<Request>) {
    while let Some(request) = requests.recv().await {
        if input.write_all(protocol::line(&request).as_bytes()).await.is_err() {
            return;
        }
    }
}

async fn read_reports(output: ChildStdout, reports: UnboundedSender<Report>) {
    let mut lines = BufReader::new(output).split(b'\n');
    while let Ok(Some(line)) = lines.next_segment().await {
        // The web view's libraries may print lines of their own.
        if let Ok(report) = serde_json::from_slice(&line) {
            let _ = reports.send(report);
        }
    }
}
