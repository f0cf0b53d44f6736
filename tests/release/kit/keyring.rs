//! Perch's entries in the throw-away keyring of `scripts/desktop`, read and written from outside.

use std::io::Write;
use std::process::{Command, Stdio};

use perch_tests::{Home, list_keyring};
use serde_json::Value;

use super::text;

const SERVICE: [&str; 2] = ["service", "perch"];

/// An empty data folder whose programs use that keyring.
pub fn home() -> Home {
    require_desktop();
    Home::on_desktop()
}

fn require_desktop() {
    assert!(std::env::var_os("DESKTOP_ROOT").is_some(), "run this under scripts/desktop");
}

fn secret_tool(arguments: &[&str]) -> Command {
    require_desktop();
    let mut command = Command::new("secret-tool");
    command.args(arguments).args(SERVICE);
    command
}

/// An object with each entry's value under its account.
pub fn entries() -> Value {
    require_desktop();
    let printed = list_keyring(&mut Command::new("secret-tool"));
    let mut accounts: Vec<_> =
        printed.lines().filter_map(|line| line.strip_prefix("attribute.username = ")).collect();
    accounts.sort_unstable();
    let value = |account| {
        let found = secret_tool(&["lookup"]).args(["username", account]).output().unwrap();
        String::from_utf8(found.stdout).unwrap()
    };
    accounts.into_iter().map(|account| (account, value(account))).collect()
}

pub fn store(entries: &Value) {
    for (account, value) in entries.as_object().unwrap() {
        let mut command = secret_tool(&["store", "--label", account]);
        let mut tool = command.args(["username", account]).stdin(Stdio::piped()).spawn().unwrap();
        tool.stdin.take().unwrap().write_all(text(value).as_bytes()).unwrap();
        assert!(tool.wait().unwrap().success());
    }
}

pub fn clear() {
    secret_tool(&["clear"]).status().unwrap();
}
