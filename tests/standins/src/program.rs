//! A real server's program, run on loopback in a folder of its own. It is stopped when dropped.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

const START_TIMEOUT: Duration = Duration::from_secs(180);

pub struct Program {
    pub port: u16,
    path: PathBuf,
    process: Option<Child>,
    folder: TempDir,
}

impl Program {
    /// `installed` is its place within `target`, or its whole path. `None` if `make test` could not install it.
    pub fn find(installed: &str) -> Option<Self> {
        let own = std::env::current_exe().expect("the path of the test");
        let Some(path) =
            own.ancestors().map(|folder| folder.join(installed)).find(|path| path.is_file())
        else {
            // The test harness would swallow `eprintln!`.
            writeln!(std::io::stderr(), "skipped: `make test` could not install {installed}")
                .expect("standard error");
            return None;
        };
        let free = std::net::TcpListener::bind("127.0.0.1:0").and_then(|free| free.local_addr());
        let port = free.expect("a free port on loopback").port();
        Some(Self {
            port,
            path,
            process: None,
            folder: TempDir::new().expect("a temporary folder"),
        })
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// The program with these arguments, which are split at spaces, in its folder.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(&self.path);
        command.args(arguments.split(' ')).current_dir(self.folder()).stdin(Stdio::null());
        command
    }

    /// Starts it, in place of any earlier run, and waits until `ready` gets an answer below 500.
    pub async fn start(&mut self, mut command: Command, ready: &str) {
        self.stop();
        let output = self.folder().join("output");
        let log = std::fs::File::create(&output).expect("a writable folder");
        let errors = log.try_clone().expect("an open file");
        self.process = Some(command.stdout(log).stderr(errors).spawn().expect("the program runs"));
        let began = Instant::now();
        while self.send(ready, &[], "").await.is_none_or(|(status, _)| status >= 500) {
            let has_ended =
                self.process.as_mut().is_some_and(|child| matches!(child.try_wait(), Ok(Some(_))));
            assert!(
                !has_ended && began.elapsed() < START_TIMEOUT,
                "{:?}",
                std::fs::read_to_string(&output)
            );
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }

    pub fn stop(&mut self) {
        if let Some(mut process) = self.process.take() {
            let _ = process.kill();
            let _ = process.wait();
        }
    }

    /// `call` is a method and a path. Gives the status and the body. It speaks HTTP/1.0, whose replies
    /// simply end.
    pub async fn send(&self, call: &str, headers: &[&str], body: &str) -> Option<(u16, String)> {
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).await.ok()?;
        let headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
        let request = format!(
            "{call} HTTP/1.0\r\nHost: 127.0.0.1:{}\r\n{headers}Content-Length: {}\r\n\r\n{body}",
            self.port,
            body.len()
        );
        stream.write_all(request.as_bytes()).await.ok()?;
        let mut reply = String::new();
        stream.read_to_string(&mut reply).await.ok()?;
        let (head, body) = reply.split_once("\r\n\r\n")?;
        Some((head.split(' ').nth(1)?.parse().ok()?, body.to_owned()))
    }

    /// Like [`Self::send`], for a call that must succeed.
    pub async fn call(&self, call: &str, headers: &[&str], body: &str) -> String {
        let (status, reply) = self.send(call, headers, body).await.expect("an answer");
        assert!((200..300).contains(&status), "{call}: {status} {reply}");
        reply
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        self.stop();
    }
}
