//! conda-forge's ntfy, with a cache on disk. Topics that start with `private` need a login.

use serde_json::Value;

use crate::Program;

pub struct RealNtfy(Program);

impl RealNtfy {
    /// Of the user `ada`.
    pub const PASSWORD: &str = "a-throwaway-password";

    /// `None` when `make test` could not install it.
    pub async fn start() -> Option<Self> {
        let program = Program::find("ntfy/bin/ntfy")?;
        let config = format!(
            "listen-http: 127.0.0.1:{}\nbase-url: {}\ncache-file: cache.db\nauth-file: users.db\n\
            attachment-cache-dir: files\nvisitor-request-limit-exempt-hosts: 127.0.0.1\n",
            program.port,
            program.url()
        );
        std::fs::write(program.folder().join("server.yml"), config).expect("a writable folder");
        let mut server = Self(program);
        server.restart().await;
        for arguments in [
            "user -c server.yml add ada",
            "access -c server.yml everyone private* deny",
            "access -c server.yml ada private* read-write",
        ] {
            let output = server.0.command(arguments).env("NTFY_PASSWORD", Self::PASSWORD).output();
            assert!(output.as_ref().is_ok_and(|output| output.status.success()), "{output:?}");
        }
        Some(server)
    }

    /// It drops every connection.
    pub async fn restart(&mut self) {
        self.0.start(self.0.command("serve -c server.yml"), "GET /v1/health").await;
    }

    pub fn url(&self) -> String {
        self.0.url()
    }

    /// `call` is such as `POST /topic`. Returns what was published.
    pub async fn publish(&self, call: &str, headers: &[&str], text: &str) -> Value {
        serde_json::from_str(&self.0.call(call, headers, text).await).expect("JSON")
    }
}
