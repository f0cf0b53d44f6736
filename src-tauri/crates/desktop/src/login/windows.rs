//! A value under the user's `Run` key.

use std::io;

use windows_registry::CURRENT_USER;

const RUN: &str = r"Software\Microsoft\Windows\CurrentVersion\Run";
/// Where Task Manager turns an entry off, with an odd first byte.
const APPROVED: &str = r"Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run";
/// The product's name, under which the uninstaller removes it.
const NAME: &str = "Perch";

pub fn is_on(program: &str) -> io::Result<bool> {
    let entry = CURRENT_USER.create(RUN)?.get_string(NAME);
    let approval = CURRENT_USER.open(APPROVED).and_then(|key| key.get_bytes(NAME));
    let is_off = approval.is_ok_and(|bytes| bytes.first().is_some_and(|first| first % 2 == 1));
    Ok(entry.is_ok_and(|entry| entry == command(program)) && !is_off)
}

pub fn turn_on(program: &str) -> io::Result<()> {
    CURRENT_USER.create(RUN)?.set_string(NAME, command(program))?;
    remove(APPROVED)
}

pub fn turn_off() -> io::Result<()> {
    remove(RUN)
}

fn command(program: &str) -> String {
    format!(r#""{program}" --hidden"#)
}

fn remove(path: &str) -> io::Result<()> {
    let key = CURRENT_USER.create(path)?;
    if key.get_type(NAME).is_ok() {
        key.remove_value(NAME)?;
    }
    Ok(())
}
