//! Perch's entries in the keyring of `scripts/desktop`, as another program sees them.

use std::process::Command;

const TRIES: usize = 50;

pub fn in_keyring(secret: &str) -> bool {
    list_keyring(&mut Command::new("secret-tool")).contains(secret)
}

/// Every entry's attributes and secret, as `secret_tool` prints them.
///
/// Tests share a keyring, and the search fails if one of them deletes an entry meanwhile. It is
/// then repeated, since its empty output would pass for an empty keyring.
pub fn list_keyring(secret_tool: &mut Command) -> String {
    secret_tool.args(["search", "--all", "service", "perch"]);
    let mut error = String::new();
    for _ in 0..TRIES {
        let found = secret_tool.output().expect("secret-tool runs");
        if found.status.success() {
            return String::from_utf8_lossy(&[found.stdout, found.stderr].concat()).into_owned();
        }
        error = String::from_utf8_lossy(&found.stderr).into_owned();
    }
    panic!("the keyring cannot be listed: {error}");
}
