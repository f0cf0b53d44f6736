//! A desktop for one test, so that no test sees another's windows or the developer's keyring.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Stdio};

use perch_tests::list_keyring;
use tokio::process::Command;

use super::notifications::Notifications;
use super::tray::Tray;
use super::{check, until};

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/desktop");

pub struct Desktop {
    pub notifications: Notifications,
    pub tray: Tray,
    pub(super) environment: HashMap<String, String>,
    /// Lasts until its standard input closes, so it ends even if the test is killed.
    session: Child,
}

impl Desktop {
    pub async fn start() -> Self {
        Self::without("").await
    }

    /// `parts` is any of `keyring`, `notifications` and `tray`.
    pub async fn without(parts: &str) -> Self {
        let mut session = std::process::Command::new(SCRIPT)
            .args(["sh", "-c", "env -0; printf '\\0'; exec cat"])
            .env("DESKTOP_WITHOUT", parts)
            .env_remove("PERCH_HOME")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("scripts/desktop runs");
        let environment: HashMap<_, _> = BufReader::new(session.stdout.take().expect("a pipe"))
            .split(0)
            .map_while(|entry| {
                let entry = String::from_utf8_lossy(&entry.ok()?).into_owned();
                entry.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned()))
            })
            .collect();
        let address = environment.get("DBUS_SESSION_BUS_ADDRESS").expect("the desktop starts");
        let notifications = Notifications::watch(connect(address).await).await;
        let tray = Tray::on(connect(address).await);
        let desktop = Self { notifications, tray, environment, session };
        // The first key changes the X server's keyboard. The window manager then binds its
        // shortcuts again, and can miss one that is pressed meanwhile.
        desktop.press("shift").await;
        desktop
    }

    pub async fn bus(&self) -> zbus::Connection {
        connect(&self.environment["DBUS_SESSION_BUS_ADDRESS"]).await
    }

    /// A program on this desktop, which ends when its handle is dropped.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.environment).stdin(Stdio::null()).kill_on_drop(true);
        command
    }

    async fn output(&self, program: &str, args: &[&str]) -> String {
        let output = self.command(program).args(args).output().await;
        let output = output.unwrap_or_else(|error| panic!("{program} does not run: {error}"));
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    /// Saves the screen as `NAME.png` in the folder that `PERCH_PICTURES` names, if it is set.
    pub async fn picture(&self, name: &str) {
        let Ok(folder) = std::env::var("PERCH_PICTURES") else { return };
        tokio::time::sleep(std::time::Duration::from_millis(700)).await;
        self.output("import", &["-window", "root", &format!("{folder}/{name}.png")]).await;
    }

    /// Everything in the keyring, secrets included.
    pub fn keyring(&self) -> String {
        list_keyring(self.command("secret-tool").as_std_mut())
    }

    pub async fn shows_notifications(&self, count: usize) {
        until(&format!("{count} notifications on screen"), async || {
            let shown = self.output("dunstctl", &["count", "displayed"]).await;
            check(shown, |shown| *shown == count.to_string())
        })
        .await;
    }

    /// Clicks the only notification on screen.
    pub async fn click_notification(&self) {
        self.shows_notifications(1).await;
        self.output("dunstctl", &["action", "0"]).await;
    }

    /// Presses a button of the notification on screen that has this title.
    pub async fn press_button(&self, title: &str, label: &str) {
        std::fs::write(self.root().join("button"), format!("#{label} ({title})"))
            .expect("a writable file");
        self.output("dunstctl", &["context"]).await;
    }

    pub async fn dismiss_notifications(&self) {
        self.output("dunstctl", &["close-all"]).await;
        self.shows_notifications(0).await;
    }

    /// The ids of Perch's windows that are on screen.
    pub async fn windows(&self) -> Vec<String> {
        let found = self.output("xdotool", &["search", "--onlyvisible", "--name", "Perch$"]).await;
        found.lines().map(str::to_owned).collect()
    }

    /// Waits until the window with the keyboard's focus has this title.
    pub async fn focuses(&self, title: &str) {
        until(&format!("the focus on \"{title}\""), async || {
            let focused = self.output("xdotool", &["getactivewindow", "getwindowname"]).await;
            check(focused, |focused| focused == title)
        })
        .await;
    }

    /// Presses keys as the X server names them: `j`, `ctrl+z`, `Return`.
    pub async fn press(&self, keys: &str) {
        self.output("xdotool", &["key", keys]).await;
    }

    /// Types into whatever has the focus.
    pub async fn type_text(&self, text: &str) {
        self.output("xdotool", &["type", "--", text]).await;
    }

    pub async fn resize_window(&self, width: u32, height: u32) {
        let width = width.to_string();
        let height = height.to_string();
        let placing = ["getactivewindow", "windowmove", "0", "32", "windowsize", &width, &height];
        self.output("xdotool", &placing).await;
    }

    /// Makes this line GTK's only setting, for the next launch.
    pub fn set_gtk(&self, line: &str) {
        let folder = self.root().join("config/gtk-3.0");
        std::fs::create_dir_all(&folder).expect("a writable folder");
        std::fs::write(folder.join("settings.ini"), format!("[Settings]\n{line}\n"))
            .expect("a writable file");
    }

    pub async fn close_window(&self) {
        self.press("alt+F4").await;
        until("no window", async || check(self.windows().await, Vec::is_empty)).await;
    }

    /// `size` is as in `800x600`.
    pub async fn window_measures(&self, size: &str) {
        until(&format!("a window of {size}"), async || {
            let geometry = self.output("xdotool", &["getactivewindow", "getwindowgeometry"]).await;
            check(geometry, |geometry| geometry.ends_with(&format!(" {size}")))
        })
        .await;
    }

    /// Another X server, which ends when its handle is dropped, and the value of `DISPLAY` for it.
    pub async fn second_display(&self) -> (tokio::process::Child, String) {
        let mut server = self.command("Xvfb");
        server.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset"]).stdout(Stdio::piped());
        let mut server = server.spawn().expect("Xvfb runs");
        let output = tokio::io::BufReader::new(server.stdout.take().expect("a pipe"));
        let number = tokio::io::AsyncBufReadExt::lines(output).next_line().await;
        (server, format!(":{}", number.ok().flatten().expect("the display's number")))
    }

    /// The file that starts Perch at login.
    pub fn login_entry(&self) -> std::path::PathBuf {
        Path::new(&self.environment["XDG_CONFIG_HOME"]).join("autostart/perch.desktop")
    }

    pub async fn minimize_window(&self) {
        self.output("xdotool", &["getactivewindow", "windowminimize"]).await;
        until("no window", async || check(self.windows().await, Vec::is_empty)).await;
    }

    /// Waits for a link to reach the browser, and returns the last one.
    pub async fn opened_link(&self) -> String {
        let links = self.root().join("links");
        until("a link in the browser", async || {
            let links = std::fs::read_to_string(&links).unwrap_or_default();
            links.lines().last().map(str::to_owned).ok_or("none")
        })
        .await
    }

    /// The activation token that the browser got with the last link.
    pub fn browser_token(&self) -> String {
        std::fs::read_to_string(self.root().join("token")).expect("an opened link")
    }

    /// The bytes of a file in the Downloads folder.
    pub fn download(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.root().join("downloads").join(name)).expect("a download")
    }

    pub fn put_in_downloads(&self, name: &str, text: &str) {
        std::fs::write(self.root().join("downloads").join(name), text).expect("a writable folder");
    }

    /// In a file dialog on the Downloads folder, which lists its files a moment after it opens.
    pub async fn choose_only_file(&self) {
        until("the dialog to close", async || {
            let focused = self.output("xdotool", &["getactivewindow", "getwindowname"]).await;
            if !focused.ends_with("Perch") {
                self.output("xdotool", &["key", "--delay", "200", "Down", "Return"]).await;
            }
            check(focused, |focused| focused.ends_with("Perch"))
        })
        .await;
    }

    fn root(&self) -> &Path {
        Path::new(&self.environment["DESKTOP_ROOT"])
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        // Waiting closes its standard input first.
        let _ = self.session.wait();
    }
}

async fn connect(address: &str) -> zbus::Connection {
    let builder = zbus::connection::Builder::address(address).expect("the bus's address");
    builder.build().await.expect("a connection to the desktop's bus")
}
