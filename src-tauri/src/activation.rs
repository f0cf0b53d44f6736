//! Activation tokens. A desktop hands one out with a click, and lets the program that shows it come
//! to the front.

use tokio::process::Command;

/// Wayland's and X11's.
const VARIABLES: [&str; 2] = ["XDG_ACTIVATION_TOKEN", "DESKTOP_STARTUP_ID"];

/// The token that Perch was launched with. It works once, so other programs must not inherit it.
/// Call this before starting a thread.
#[allow(unsafe_code, reason = "a variable can be removed in no other way")]
pub fn take_from_launch() -> Option<String> {
    let token = VARIABLES.into_iter().find_map(|name| std::env::var(name).ok());
    for name in VARIABLES {
        // SAFETY: no other thread exists yet.
        unsafe { std::env::remove_var(name) };
    }
    token
}

pub fn pass_on(token: &str, command: &mut Command) {
    command.envs(VARIABLES.map(|name| (name, token)));
}
