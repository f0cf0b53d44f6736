//! The parts of a page that the user can click, each with a selector that is likely to last.

use std::collections::{HashMap, HashSet};

use dom_query::{Document, NodeRef};
use perch_connector::text::one_line;
use serde_json::{Map, Value};

/// As many as a sample may hold.
const MAX_PARTS: usize = 200;
const MAX_ELEMENTS: usize = 20_000;
const CANDIDATES: &str =
    "main, article, section, table, ul, ol, h1, h2, h3, h4, p, td, dd, [id], [class]";

/// Selectors, each with the start of its text, in the order of the page. Menus come last, and are
/// the first to be left out.
pub fn choices(document: &Document) -> Value {
    let all = document.select("body *");
    let mut uses = HashMap::<String, usize>::new();
    for name in all.nodes().iter().flat_map(names) {
        *uses.entry(name).or_default() += 1;
    }
    let candidates = document.select("body").select(CANDIDATES);
    let mut nodes: Vec<_> = candidates.nodes().iter().take(MAX_ELEMENTS).collect();
    nodes.sort_by_cached_key(|node| {
        node.ancestors_it(None).chain([**node]).any(|one| one.is("nav, footer"))
    });
    let mut texts = HashSet::new();
    let mut choices = Map::new();
    for node in nodes {
        let text = one_line(&crate::html::to_text(&node.html()), 120);
        // A wrapper has the same start as what it wraps. The first with a name of its own counts.
        let selector = unique_name(node, &uses).or_else(|| {
            node.element_children()
                .iter()
                .all(|child| !child.is(CANDIDATES))
                .then(|| path(node, &uses))
        });
        if let Some(selector) = selector.filter(|_| !text.is_empty() && texts.insert(text.clone()))
        {
            choices.insert(selector, text.into());
        }
        if choices.len() == MAX_PARTS {
            break;
        }
    }
    choices.into()
}

/// The simple selectors that match it, best first. Generated names change with each release of a site.
fn names(node: &NodeRef) -> Vec<String> {
    let is_written = |name: &&str| {
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.bytes().all(|byte| byte.is_ascii_alphabetic() || b"-_".contains(&byte))
    };
    let id = node.attr("id").unwrap_or_default();
    let classes = node.attr("class").unwrap_or_default();
    let id = Some(&*id).filter(is_written).map(|id| format!("#{id}"));
    let classes = classes.split_whitespace().filter(is_written).map(|class| format!(".{class}"));
    let tag = node.node_name().map(|tag| tag.to_string()).filter(|tag| !tag.contains(':'));
    id.into_iter().chain(classes).chain(tag).collect()
}

fn unique_name(node: &NodeRef, uses: &HashMap<String, usize>) -> Option<String> {
    names(node).into_iter().find(|name| uses.get(name) == Some(&1))
}

/// Counts down from the nearest element that has a name of its own.
fn path(node: &NodeRef, uses: &HashMap<String, usize>) -> String {
    let mut steps = Vec::new();
    for node in [*node].into_iter().chain(node.ancestors_it(None)) {
        if let Some(anchor) = unique_name(&node, uses).or(node.is("body").then(|| "body".into())) {
            steps.push(anchor);
            break;
        }
        let tag = node.node_name().unwrap_or_default();
        let earlier =
            std::iter::successors(node.prev_element_sibling(), NodeRef::prev_element_sibling);
        let place =
            earlier.filter(|sibling| sibling.node_name().as_ref() == Some(&tag)).count() + 1;
        steps.push(format!("{}:nth-of-type({place})", tag.replace(':', "\\:")));
    }
    steps.reverse();
    steps.join(" > ")
}
