//! Drives the app as a user would: a desktop, the app on it, its window, tray and notifications.

mod app;
mod desktop;
mod locked_keyring;
mod mailbox;
mod notifications;
mod small_server;
mod tray;
mod window;

use std::fmt::Debug;
use std::time::{Duration, Instant};

pub use app::App;
pub use desktop::Desktop;
pub use locked_keyring::LockedKeyring;
pub use mailbox::Mailbox;
pub use small_server::SmallServer;
pub use window::Window;

/// Long enough for two real backoffs on a busy machine.
const TIMEOUT: Duration = Duration::from_secs(90);

/// Retries `look` until it returns `Ok`. On a timeout it prints the last `Err`, since nobody can
/// see the desktop of a failed test.
async fn until<T, Seen: Debug>(what: &str, mut look: impl AsyncFnMut() -> Result<T, Seen>) -> T {
    let start = Instant::now();
    loop {
        match look().await {
            Ok(found) => return found,
            Err(seen) => assert!(start.elapsed() < TIMEOUT, "Waited for {what}, and saw {seen:?}"),
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
}

/// For [`until`]: gives `seen` back, as `Ok` if it passes `test`.
fn check<T>(seen: T, test: impl FnOnce(&T) -> bool) -> Result<T, T> {
    if test(&seen) { Ok(seen) } else { Err(seen) }
}

/// WebKit cannot be told to pick a port and say which.
fn free_port() -> u16 {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").expect("a free port on loopback");
    listener.local_addr().expect("the listener's address").port()
}
