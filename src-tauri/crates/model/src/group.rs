//! Groups of connectors. A group is known by its path, such as `Work/Clients`, in which a `/` or `\`
//! that belongs to a name has a `\` before it.

use std::collections::{BTreeMap, HashMap};

use perch_connector::text::{one_line, overrides_direction};

use crate::ApiError;
use crate::views::{ConnectorStatus, Group, Handling};

const NAME_LIMIT: usize = 100;
const DEPTH_LIMIT: usize = 20;

/// The path of folders from a file. Blank names and those past the limit on depth are left out.
pub fn from_names<'a>(names: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let names = names.into_iter().map(|name| one_line(name, NAME_LIMIT));
    let names = names.filter(|name| !name.is_empty()).take(DEPTH_LIMIT);
    let escaped: Vec<_> = names.map(|name| name.replace('\\', r"\\").replace('/', r"\/")).collect();
    Some(escaped.join("/")).filter(|path| !path.is_empty())
}

/// A path as a person typed it, in the form in which it is stored. `None` if it is blank.
pub fn parse(typed: &str) -> Result<Option<String>, ApiError> {
    let names = names(typed);
    names.iter().try_for_each(|name| check_name(name))?;
    if names.len() > DEPTH_LIMIT {
        let why = format!("Groups nest at most {DEPTH_LIMIT} deep.");
        return Err(ApiError::invalid(why).on("group"));
    }
    Ok(from_names(names.iter().map(String::as_str)))
}

pub fn check_name(name: &str) -> Result<(), ApiError> {
    let problem = if name.trim().chars().count() > NAME_LIMIT {
        format!("The group's name is too long. Use {NAME_LIMIT} characters or fewer.")
    } else if name.trim().chars().any(|c| c.is_control() || overrides_direction(c)) {
        "The group's name holds a line break or an invisible character. Type it again.".to_owned()
    } else {
        return Ok(());
    };
    Err(ApiError::invalid(problem).on("group"))
}

/// The names along a path, from the top.
pub fn names(path: &str) -> Vec<String> {
    let mut names = Vec::new();
    let mut name = String::new();
    let mut chars = path.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\\' => name.push(chars.next_if(|next| matches!(next, '/' | '\\')).unwrap_or(c)),
            '/' => names.push(std::mem::take(&mut name)),
            _ => name.push(c),
        }
    }
    names.push(name);
    names
}

/// The paths of the groups above this one, from the top, and then its own.
pub fn lineage(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    let is_separator = |at: &usize| {
        let backslashes = path[..*at].bytes().rev().take_while(|byte| *byte == b'\\').count();
        backslashes.is_multiple_of(2)
    };
    let ends = path.match_indices('/').map(|(at, _)| at).filter(is_separator);
    ends.map(|end| &path[..end]).chain([path])
}

/// What is set on each group itself, by its path.
#[derive(Debug, Default)]
pub struct GroupSettings(pub HashMap<String, Handling>);

impl GroupSettings {
    /// `own`, with what it leaves open taken from the nearest group that sets it.
    pub fn resolve(&self, own: &Handling, group: Option<&str>) -> Handling {
        let nearest_first = group.into_iter().flat_map(lineage).rev();
        nearest_first.filter_map(|path| self.0.get(path)).fold(own.clone(), Handling::or)
    }

    /// The groups that hold these connectors, each followed by those within it.
    pub fn tree(&self, connectors: &[ConnectorStatus]) -> Vec<Group> {
        let mut totals = BTreeMap::<&str, (u32, u32)>::new();
        for connector in connectors {
            for path in connector.group.iter().flat_map(|path| lineage(path)) {
                let (connectors, unread) = totals.entry(path).or_default();
                *connectors += 1;
                *unread += connector.unread;
            }
        }
        let group = |(path, (connectors, unread)): (&str, _)| Group {
            path: path.to_owned(),
            name: names(path).pop().unwrap_or_default(),
            parent: lineage(path).nth_back(1).map(str::to_owned),
            connectors,
            unread,
            own: self.0.get(path).cloned().unwrap_or_default(),
            handling: self.resolve(&Handling::default(), Some(path)),
        };
        let mut groups: Vec<_> = totals.into_iter().map(group).collect();
        groups.sort_by_cached_key(|group| sort_key(&group.path));
        groups
    }
}

/// Puts a group right before those within it, and siblings in the order of the alphabet.
pub fn sort_key(path: &str) -> Vec<(String, String)> {
    names(path).into_iter().map(|name| (name.to_lowercase(), name)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_keeps_its_slashes_and_backslashes() {
        let folders = ["CI/CD", r"C:\", r"a\/b", "/"];
        let path = from_names(folders).unwrap();
        assert_eq!(names(&path), folders);
        assert_eq!(parse(&path).unwrap().unwrap(), path);
        let above: Vec<_> = lineage(&path).map(|one| names(one).len()).collect();
        assert_eq!(above, [1, 2, 3, 4]);
    }

    #[test]
    fn a_typed_path_loses_its_stray_spaces_and_slashes() {
        assert_eq!(parse(" /Work / Clients// ").unwrap().unwrap(), "Work/Clients");
        assert_eq!(parse(" / ").unwrap(), None);
        assert!(parse("a\nb").unwrap_err().message.contains("line break"));
    }
}
