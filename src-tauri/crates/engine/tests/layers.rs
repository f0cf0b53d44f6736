//! The engine's modules import only downwards, so they form no cycle.

#![allow(clippy::unwrap_used)]

use std::fs;
use std::path::{Path, PathBuf};

/// From the top layer down. A module may import only from modules that come after it.
const LAYERS: [&[&str]; 5] = [
    &["compat", "control", "tray", "api", "engine", "attention", "transfer"],
    &["outbox"],
    &["reader", "watches", "connectors"],
    &["intake", "rules", "inbox", "notifications"],
    &["net", "secrets", "logging", "text_file", "folder", "tasks", "clock"],
];

fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

/// The first name of each path that starts at the crate's root. `depth` is the number of `super`s
/// that lead there from this file.
fn imported_modules(source: &str, depth: usize) -> Vec<String> {
    let code = source.split("#[cfg(test)]").next().unwrap();
    let code: Vec<_> = code.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let code = code.join("\n").replace(&"super::".repeat(depth), "crate::");
    let mut modules = Vec::new();
    for path in code.split("crate::").skip(1) {
        let members = path.strip_prefix('{').map_or(vec![path], group_members);
        let name = |member: &str| {
            member
                .trim_start()
                .chars()
                .take_while(|c| c.is_alphanumeric() || "_*".contains(*c))
                .collect()
        };
        modules.extend(members.into_iter().map(name).filter(|name: &String| !name.is_empty()));
    }
    modules
}

/// Takes what follows the brace in `{a, b::{c, d}}`, and returns `a` and `b::{c, d}`.
fn group_members(text: &str) -> Vec<&str> {
    let mut members = Vec::new();
    let mut depth = 0;
    let mut start = 0;
    for (at, c) in text.char_indices() {
        match c {
            '{' => depth += 1,
            '}' if depth > 0 => depth -= 1,
            ',' | '}' if depth == 0 => {
                members.push(&text[start..at]);
                start = at + 1;
                if c == '}' {
                    break;
                }
            }
            _ => {}
        }
    }
    members
}

/// A name that `lib.rs` re-exports is refused too, because it hides which module is meant.
fn forbidden_imports(module: &str, source: &str, depth: usize) -> Vec<String> {
    let order = LAYERS.concat();
    let place = order.iter().position(|known| *known == module);
    let allowed = &order[place.unwrap_or_else(|| panic!("give `{module}` a place in LAYERS"))..];
    let mut imports = imported_modules(source, depth);
    imports.retain(|import| !allowed.contains(&import.as_str()));
    imports
}

#[test]
fn no_import_points_upward() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut upward = Vec::new();
    for path in sources(&root).into_iter().filter(|path| !path.ends_with("lib.rs")) {
        let relative = path.strip_prefix(&root).unwrap().with_extension("");
        let parts: Vec<_> = relative
            .iter()
            .map(|part| part.to_str().unwrap())
            .filter(|part| *part != "mod")
            .collect();
        for import in forbidden_imports(parts[0], &fs::read_to_string(&path).unwrap(), parts.len())
        {
            upward.push(format!("{} imports {import}", relative.display()));
        }
    }
    assert!(upward.is_empty(), "{upward:#?}");
}

#[test]
fn an_upward_import_is_found_however_it_is_written() {
    for (source, expected) in [
        ("use crate::outbox::Dispatcher;", "outbox"),
        ("use crate::{net::{Poster, Probe}, watches};", "watches"),
        ("let id = crate::api::typescript();", "api"),
        ("use super::super::intake::Intake;", "intake"),
        ("use crate::Engine;", "Engine"),
    ] {
        assert_eq!(forbidden_imports("rules", source, 2), [expected], "{source}");
    }
}
