//! OpenSSL's own web server, for what old home servers do and rustls cannot.

use std::process::Stdio;

use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

pub struct OpenSsl {
    pub port: u16,
    _server: Child,
    _folder: TempDir,
}

impl OpenSsl {
    /// Serves a page with these options of `s_server`. Its certificate is self-signed and has no
    /// extensions, which OpenSSL before 3.2 writes as version 1.
    pub async fn start(options: &str) -> Self {
        let folder = tempfile::tempdir().expect("a folder");
        let command = |line: &str| {
            let mut command = Command::new("openssl");
            command.args(line.split_whitespace()).current_dir(folder.path()).kill_on_drop(true);
            command
        };
        for line in [
            "req -new -newkey rsa:2048 -nodes -subj /CN=nas -keyout key.pem -out request.pem",
            "x509 -req -in request.pem -signkey key.pem -out certificate.pem",
        ] {
            assert!(command(line).output().await.expect("openssl").status.success(), "{line}");
        }
        let line = "s_server -accept 127.0.0.1:0 -cert certificate.pem -key key.pem -www";
        let mut server = command(&format!("{line} {options}"));
        let mut server =
            server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("openssl");
        let mut lines = BufReader::new(server.stdout.as_mut().expect("its output")).lines();
        let port = loop {
            let line = lines.next_line().await.ok().flatten().expect("the server's address");
            if let Some(port) = line.strip_prefix("ACCEPT 127.0.0.1:") {
                break port.parse().expect("a port");
            }
        };
        Self { port, _server: server, _folder: folder }
    }

    pub fn url(&self) -> String {
        format!("https://127.0.0.1:{}/", self.port)
    }
}
