//! The workload: feeds of 20 entries with about 1 KB of text each, from nginx on loopback.

use std::fs;

use perch_tests::budgets::subscribe;
use perch_tests::{Background, Home, Prose, eventually, program};
use serde_json::json;
use tempfile::TempDir;
use tokio::process::Command;

pub struct Site {
    _nginx: Background,
    folder: TempDir,
    port: u16,
}

impl Site {
    pub async fn with_feeds(count: usize) -> Self {
        let folder = tempfile::tempdir().expect("a folder");
        let mut prose = Prose::default();
        let root = folder.path().display();
        for number in 0..count {
            fs::write(format!("{root}/{number}.xml"), prose.feed(number, 20, 1000))
                .expect("room for the feeds");
        }
        // Otherwise the disk would still be writing them during whichever run comes first.
        assert!(std::process::Command::new("sync").status().is_ok_and(|status| status.success()));
        let port = std::net::TcpListener::bind("127.0.0.1:0")
            .and_then(|free| free.local_addr())
            .expect("a port")
            .port();
        let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|kind| format!("{kind}_temp_path {root}/{kind};"));
        let config = format!(
            "daemon off; master_process off; pid {root}/pid; error_log stderr; events {{}}
             http {{ {} log_format short $status; access_log {root}/log short buffer=4k flush=1s;
                     default_type application/rss+xml; server {{ listen 127.0.0.1:{port}; root {root}; }} }}",
            temporary.concat()
        );
        fs::write(format!("{root}/nginx.conf"), config).expect("room for the settings");
        let mut command =
            Command::new(program("perchctl").with_file_name("../nginx/usr/sbin/nginx"));
        command.args(["-e", "stderr", "-c", &format!("{root}/nginx.conf")]);
        let nginx = Background::spawn(command);
        eventually("nginx", async || std::net::TcpStream::connect(("127.0.0.1", port)).ok()).await;
        // Wait a second, since clients ignore a `Last-Modified` from the current second.
        tokio::time::sleep(std::time::Duration::from_secs(1)).await;
        Self { _nginx: nginx, folder, port }
    }

    pub fn url(&self, number: usize) -> String {
        format!("http://127.0.0.1:{}/{number}.xml", self.port)
    }

    /// Up to a second behind.
    pub fn requests(&self) -> u64 {
        fs::metadata(self.folder.path().join("log"))
            .map_or(0, |log| log.len() / "200\n".len() as u64)
    }

    /// Adds a connector for each of the first `count` feeds, and syncs none.
    pub async fn subscribe(&self, home: &Home, count: usize, interval: u32) {
        subscribe(
            home,
            (0..count).map(|number| json!({"url": self.url(number), "interval": interval})),
        )
        .await;
    }
}
