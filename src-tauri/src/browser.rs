//! Opens a link in the user's browser or mail program.

use std::io;
use std::process::Stdio;

use perch_engine::ApiError;
use url::Url;

/// How Wayland and X11 hand an activation token to a program that starts.
pub const TOKEN_VARIABLES: [&str; 2] = ["XDG_ACTIVATION_TOKEN", "DESKTOP_STARTUP_ID"];

/// With the activation `token` of a click, the browser may come to the front.
pub fn open(url: &str, token: Option<&str>) -> Result<(), ApiError> {
    // Links come from outside, and any other scheme could start a program.
    let url =
        Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "mailto"));
    let url = url.ok_or_else(|| ApiError::invalid("Perch opens only web and mail links."))?;
    let opened = match token {
        Some(token) => open_with_token(&url, token),
        None => open::that_detached(url.as_str()),
    };
    opened.map_err(|error| {
        ApiError::failed(format!("No browser could be opened: {error}. Set a default browser."))
    })
}

fn open_with_token(url: &Url, token: &str) -> io::Result<()> {
    let start = |opener: std::process::Command| {
        let mut opener = tokio::process::Command::from(opener);
        opener.envs(TOKEN_VARIABLES.map(|name| (name, token)));
        #[cfg(unix)]
        opener.process_group(0);
        opener.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()
    };
    let started = open::commands(url.as_str()).into_iter().find_map(start);
    started.map(drop).ok_or(io::ErrorKind::NotFound.into())
}
