//! The built programs, and waiting on them.

use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;
use tokio::process::{Child, Command};

const TIMEOUT: Duration = Duration::from_secs(60);

/// `perch` or `perchctl`, from the same build as the caller.
pub fn program(name: &str) -> PathBuf {
    let caller = std::env::current_exe().expect("the path of this program");
    let name = format!("{name}{}", std::env::consts::EXE_SUFFIX);
    let mut nearby = caller.ancestors().skip(1).take(2).map(|folder| folder.join(&name));
    nearby
        .find(|path| path.is_file())
        .unwrap_or_else(|| panic!("{name} is not built: run `make test`"))
}

/// Asks until there is an answer.
pub async fn eventually<T>(what: &str, mut ask: impl AsyncFnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(answer) = ask().await {
            return answer;
        }
        assert!(began.elapsed() < TIMEOUT, "gave up waiting for {what}");
        tokio::time::sleep(Duration::from_millis(40)).await;
    }
}

/// A process whose output is kept. It is killed when dropped.
pub struct Background {
    child: Child,
    output: NamedTempFile,
}

impl Background {
    pub fn spawn(mut command: Command) -> Self {
        let output = NamedTempFile::new().expect("a temporary file");
        let sink = || output.as_file().try_clone().expect("a second handle");
        command.stdin(Stdio::null()).stdout(sink()).stderr(sink()).kill_on_drop(true);
        Self { child: command.spawn().expect("the program starts"), output }
    }

    pub fn id(&self) -> u32 {
        self.child.id().expect("a running process")
    }

    /// Standard output and error so far.
    pub fn output(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(self.output.path()).expect("its output"))
            .into_owned()
    }

    pub async fn printed(&self, text: &str) {
        eventually(text, async || self.output().contains(text).then_some(())).await;
    }

    /// Waits as long as it takes.
    pub async fn ended(&mut self) {
        self.child.wait().await.expect("its status");
    }

    pub async fn exited(&mut self) -> ExitStatus {
        tokio::time::timeout(TIMEOUT, self.child.wait())
            .await
            .expect("it exits")
            .expect("its status")
    }

    /// `SIGKILL`.
    pub async fn kill(&mut self) {
        self.child.kill().await.expect("it can be killed");
    }

    /// `SIGTERM`, and waits for the exit. Windows has no such signal, so there it is a kill.
    pub async fn quit(&mut self) -> ExitStatus {
        if cfg!(windows) {
            self.kill().await;
        } else {
            self.signal("TERM").await;
        }
        self.exited().await
    }

    pub async fn signal(&self, name: &str) {
        send_signal(self.id(), name).await;
    }
}

pub async fn send_signal(process: u32, name: &str) {
    let kill = format!("kill -{name} {process}");
    assert!(Command::new("sh").args(["-c", &kill]).status().await.expect("a shell").success());
}
