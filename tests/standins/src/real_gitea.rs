//! A real Gitea on loopback, with SQLite and no way out. It is stopped when dropped.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

const PASSWORD: &str = "a-throwaway-password";
const TIMEOUT: Duration = Duration::from_secs(180);

pub struct RealGitea {
    pub url: String,
    process: Child,
    folder: TempDir,
}

impl RealGitea {
    /// With the users `ada` and `bob`. `None` when `make test` could not install it.
    pub async fn start() -> Option<Self> {
        let Some(program) = program() else {
            let why = "skipped: the test against a real Gitea needs micromamba, or PERCH_GITEA";
            // The test harness would swallow `eprintln!`.
            writeln!(std::io::stderr(), "{why}").expect("standard error");
            return None;
        };
        let folder = TempDir::new().expect("a temporary folder");
        let address = std::net::TcpListener::bind("127.0.0.1:0").and_then(|free| free.local_addr());
        let port = address.expect("a free port on loopback").port();
        let file = folder.path().join("app.ini");
        std::fs::write(&file, configuration(port)).expect("a writable folder");
        let gitea = |arguments: &str| {
            let mut command = Command::new(&program);
            command.arg("--config").arg(&file).arg("--work-path").arg(folder.path());
            // A zone other than UTC, in which Gitea then writes every time.
            command
                .args(arguments.split(' '))
                .env("TZ", "America/Los_Angeles")
                .stdin(Stdio::null());
            command
        };
        let users = ["ada", "bob"].map(|name| format!(
            "admin user create --username {name} --password {PASSWORD} --email {name}@example.org --must-change-password=false"
        ));
        for arguments in ["migrate", &users[0], &users[1]] {
            let output = gitea(arguments).output().expect("Gitea runs");
            assert!(output.status.success(), "{output:?}");
        }
        let log = std::fs::File::create(folder.path().join("output")).expect("a writable folder");
        let errors = log.try_clone().expect("an open file");
        let process = gitea("web").stdout(log).stderr(errors).spawn().expect("Gitea runs");
        let server = Self { url: format!("http://127.0.0.1:{port}"), process, folder };
        server
            .until("it answers", async || {
                server.send("ada", "GET /version", &Value::Null).await.is_some()
            })
            .await;
        Some(server)
    }

    /// `call` is a method and a path under the API's root. It must succeed.
    pub async fn call(&self, user: &str, call: &str, body: Value) -> Value {
        let (status, reply) = self.send(user, call, &body).await.expect("an answer from Gitea");
        assert!((200..300).contains(&status), "{call}: {status} {reply}");
        reply
    }

    /// Gives the status and the body. It speaks HTTP/1.0, whose replies simply end.
    pub async fn send(&self, user: &str, call: &str, body: &Value) -> Option<(u16, Value)> {
        let (method, path) = call.split_once(' ')?;
        let host = self.url.trim_start_matches("http://");
        let login = BASE64_STANDARD.encode(format!("{user}:{PASSWORD}"));
        let body = if body.is_null() { String::new() } else { body.to_string() };
        let request = format!(
            "{method} /api/v1{path} HTTP/1.0\r\nHost: {host}\r\nAuthorization: Basic {login}\r\n\
            Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        let mut stream = TcpStream::connect(host).await.ok()?;
        stream.write_all(request.as_bytes()).await.ok()?;
        let mut reply = String::new();
        stream.read_to_string(&mut reply).await.ok()?;
        let (head, body) = reply.split_once("\r\n\r\n")?;
        Some((
            head.split(' ').nth(1)?.parse().ok()?,
            serde_json::from_str(body).unwrap_or_default(),
        ))
    }

    /// Makes the repository `ada/NAME`, in which `bob` opens pull request 1. Returns its commit.
    pub async fn open_pull_request(&self, name: &str, title: &str, body: &str) -> String {
        self.call("ada", "POST /user/repos", json!({"name": name, "auto_init": true})).await;
        let repo = format!("/repos/ada/{name}");
        self.call("ada", &format!("PUT {repo}/collaborators/bob"), json!({"permission": "write"}))
            .await;
        let file = json!({"content": "YQ==", "new_branch": "topic"});
        self.call("bob", &format!("POST {repo}/contents/notes"), file).await;
        let pull = json!({"title": title, "body": body, "head": "topic", "base": "main"});
        let pull = self.call("bob", &format!("POST {repo}/pulls"), pull).await;
        // Late, this notification could share its second with the next change, and so hide that.
        let is_told = async || {
            let told = self.call("ada", &format!("GET {repo}/notifications"), Value::Null).await;
            told[0].is_object()
        };
        self.until("ada is told of the pull request", is_told).await;
        pull["head"]["sha"].as_str().expect("a commit").to_owned()
    }

    pub async fn token(&self, name: &str, scopes: &[&str]) -> Value {
        let asked = json!({"name": name, "scopes": scopes});
        self.call("ada", "POST /users/ada/tokens", asked).await["sha1"].take()
    }

    /// Gitea does much of its work in queues, after it has answered.
    pub async fn until(&self, what: &str, mut holds: impl AsyncFnMut() -> bool) {
        let began = Instant::now();
        while !holds().await {
            let log =
                || std::fs::read_to_string(self.folder.path().join("output")).unwrap_or_default();
            assert!(began.elapsed() < TIMEOUT, "gave up waiting until {what}\n{}", log());
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
    }

    /// Its times count whole seconds, so two changes differ only once the second has turned.
    pub async fn next_second(&self) {
        let now = chrono::Utc::now().timestamp();
        self.until("the next second", async || chrono::Utc::now().timestamp() > now).await;
    }
}

/// A test runs from `target/debug/deps`, and Gitea is installed in `target/gitea`.
fn program() -> Option<PathBuf> {
    let installed =
        || Some(std::env::current_exe().ok()?.ancestors().nth(3)?.join("gitea/bin/gitea"));
    std::env::var_os("PERCH_GITEA")
        .map(PathBuf::from)
        .or_else(installed)
        .filter(|path| path.is_file())
}

impl Drop for RealGitea {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// Pages hold three rows, so that a few fill several. Containers run their tests as root.
fn configuration(port: u16) -> String {
    format!(
        "I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
        [server]
        HTTP_ADDR = 127.0.0.1
        HTTP_PORT = {port}
        ROOT_URL = http://localhost:{port}/
        LOCAL_ROOT_URL = http://127.0.0.1:{port}/
        OFFLINE_MODE = true
        DISABLE_SSH = true
        [database]
        DB_TYPE = sqlite3
        SQLITE_JOURNAL_MODE = WAL
        SQLITE_TIMEOUT = 30000
        [security]
        INSTALL_LOCK = true
        PASSWORD_HASH_ALGO = pbkdf2_v1
        [api]
        MAX_RESPONSE_ITEMS = 3
        [picture]
        DISABLE_GRAVATAR = true
        ENABLE_FEDERATED_AVATAR = false
        [cron.update_checker]
        ENABLED = false
        [log]
        LEVEL = Warn
        "
    )
}
