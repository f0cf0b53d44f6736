//! The real `perch`, on a desktop and a data folder of its own.

use std::ops::Deref;

use perch_tests::{Background, Home, program, usage};
use serde_json::Value;

use super::{Desktop, Window, check, free_port, until};

/// Is also its [`Home`], for `perchctl`.
pub struct App<'a> {
    desktop: &'a Desktop,
    running: Option<Background>,
    inspector: u16,
    home: Home,
}

impl<'a> App<'a> {
    /// Not running yet, so that connectors can be added first.
    pub fn on(desktop: &'a Desktop) -> Self {
        let mut home = Home::default();
        for (name, value) in &desktop.environment {
            home.set_variable(name, value);
        }
        Self { desktop, running: None, inspector: 0, home }
    }

    /// For the next launch.
    pub fn set_variable(&mut self, name: &str, value: &str) {
        self.home.set_variable(name, value);
    }

    /// From now on the kernel refuses the app every write beyond that many bytes of a file.
    pub async fn limit_files(&self, bytes: &str) {
        let id = self.running.as_ref().expect("a running app").id().to_string();
        let mut prlimit = self.desktop.command("prlimit");
        prlimit.args(["--pid", &id, &format!("--fsize={bytes}:")]);
        assert!(prlimit.status().await.expect("prlimit runs").success());
    }

    /// Starts the app with its window.
    pub async fn launch(&mut self) -> Window {
        self.start(&[]);
        self.window().await
    }

    /// Keeps its data in a folder with this name.
    pub fn with_folder(mut self, name: &str) -> Self {
        self.home = std::mem::take(&mut self.home).with_folder(name);
        self
    }

    pub fn launch_hidden(&mut self) {
        self.start(&["--hidden"]);
    }

    pub fn start(&mut self, arguments: &[&str]) {
        self.start_from(&program("perch"), arguments);
    }

    pub fn start_from(&mut self, file: &std::path::Path, arguments: &[&str]) {
        self.inspector = free_port();
        // A write past `limit_files` must fail as on a full disk, and not end the app. A logout's
        // `SIGHUP` must reach it, even if the tests run under `nohup`.
        let mut perch = self.desktop.command("env");
        perch.args(["--ignore-signal=XFSZ", "--default-signal=HUP"]).arg(file);
        let usual = self.command("perch");
        perch.envs(usual.as_std().get_envs().filter_map(|(name, value)| Some((name, value?))));
        perch.args(arguments).env("TAURI_WEBVIEW_AUTOMATION", "true");
        perch.env("WEBKIT_INSPECTOR_SERVER", format!("127.0.0.1:{}", self.inspector));
        self.running = Some(Background::spawn(perch));
    }

    /// Waits for the window to open.
    pub async fn window(&self) -> Window {
        let is_open = async || check(self.desktop.windows().await, |all| all.len() == 1);
        until("one window", is_open).await;
        Window::attach(self.desktop, self.inspector).await
    }

    /// Starts a second copy, and waits for it to hand over and end.
    pub async fn launch_again(&self) {
        assert_eq!(self.launch_again_with(&[]).await, Some(0));
    }

    /// Returns the second copy's exit status.
    pub async fn launch_again_with(&self, arguments: &[&str]) -> Option<i32> {
        let mut second = self.command("perch");
        second.args(arguments);
        Background::spawn(second).exited().await.code()
    }

    pub async fn signal(&self, name: &str) {
        self.running.as_ref().expect("a running app").signal(name).await;
    }

    /// The id of the window's process, once there is one.
    pub async fn window_process(&self) -> u32 {
        let tray = self.running.as_ref().expect("a running app").id();
        until("the window's process", async || {
            usage::tree(tray)
                .into_iter()
                .find(|id| usage::name(*id) == "perch-window")
                .ok_or("none")
        })
        .await
    }

    pub async fn signal_window(&self, name: &str) {
        perch_tests::send_signal(self.window_process().await, name).await;
    }

    pub async fn kill(&mut self) {
        self.running.take().expect("a running app").kill().await;
    }

    /// Returns what the app and its window have printed.
    pub async fn quit(&mut self) -> String {
        self.desktop.tray.click("Quit").await;
        self.ends_well().await
    }

    pub async fn ends_well(&mut self) -> String {
        let mut perch = self.running.take().expect("a running app");
        assert!(perch.exited().await.success(), "{}", perch.output());
        perch.output()
    }

    /// Polls at once, without waiting out a backoff. Returns whether the poll worked.
    pub async fn sync(&self, name: &str) -> bool {
        self.run(&["sync", name]).await.code == 0
    }

    /// Waits until the only connector has `expected` under `key` in `perchctl status`.
    pub async fn reports(&self, key: &str, expected: impl Into<Value>) {
        let expected = expected.into();
        until(&format!("{key} to be {expected}"), async || {
            let status = self.run(&["status", "--json"]).await.json();
            check(status, |status| status[0][key] == expected)
        })
        .await;
    }
}

impl Deref for App<'_> {
    type Target = Home;

    fn deref(&self) -> &Home {
        &self.home
    }
}

impl Drop for App<'_> {
    fn drop(&mut self) {
        if let Some(perch) = self.running.as_ref().filter(|_| std::thread::panicking()) {
            eprintln!("perch printed: {}", perch.output());
        }
    }
}
