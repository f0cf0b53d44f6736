//! The issue, pull request or other thing that an item is about.

use perch_connector::{Item, Values};
use serde_json::Value;

use super::Repo;
use crate::service::text;

#[derive(Clone, Copy, PartialEq)]
pub enum TopicKind {
    Issue,
    /// A pull request or a merge request.
    Request,
    Other,
}

pub struct Topic {
    pub repo: Repo,
    pub kind: TopicKind,
    /// Empty if it has none.
    pub number: String,
    /// "pull request octo/hello#7"
    pub name: String,
    /// The item is a notification or a to-do, and not from a repository's list of issues.
    pub is_notification: bool,
    pub facts: Values,
}

impl Topic {
    pub fn of(item: &Item) -> Option<Self> {
        Self::read(&item.message.source, item.message.metadata.as_ref()?)
    }

    /// `None` for a release or a run, and for a notification from no repository.
    pub fn read(source: &str, facts: &Values) -> Option<Self> {
        let fact = |key: &str| facts.get(key).unwrap_or(&Value::Null);
        let list = source.split(':').nth(1)?;
        let is_notification = matches!(list, "notification" | "todo");
        let (kind, noun, sign) = match if is_notification { text(fact("type"))? } else { list } {
            "Issue" | "WorkItem" | "issue" => (TopicKind::Issue, "issue", '#'),
            "PullRequest" | "Pull" | "pull_request" => (TopicKind::Request, "pull request", '#'),
            "MergeRequest" | "merge_request" => (TopicKind::Request, "merge request", '!'),
            "Commit" => (TopicKind::Other, "a commit", ' '),
            _ if is_notification => (TopicKind::Other, "", ' '),
            _ => return None,
        };
        let path = text(fact("repo"))?;
        let by_number = || Repo { owner: String::new(), name: path.to_owned() };
        let repo = Repo::at(&path.split('/').collect::<Vec<_>>()).unwrap_or_else(by_number);
        let number = fact("number").as_u64().map(|number| number.to_string()).unwrap_or_default();
        let (kind, name) = match kind {
            TopicKind::Other if !noun.is_empty() => (kind, format!("{noun} of {repo}")),
            _ if kind == TopicKind::Other || number.is_empty() => {
                (TopicKind::Other, repo.to_string())
            }
            _ => (kind, format!("{noun} {repo}{sign}{number}")),
        };
        Some(Self { repo, kind, number, name, is_notification, facts: facts.clone() })
    }

    pub fn fact(&self, key: &str) -> &Value {
        self.facts.get(key).unwrap_or(&Value::Null)
    }

    /// The same for a notification and for the issue that it is about. It comes from the web page,
    /// since a setting may name the repository by its number or by a former name.
    pub fn key(&self) -> Option<String> {
        let page = text(self.fact("url")).filter(|_| self.kind != TopicKind::Other)?;
        let project = page.split('#').next()?.rsplitn(3, '/').nth(2)?;
        let sign = if self.kind == TopicKind::Request { '!' } else { '#' };
        Some(format!("{}{sign}{}", project.to_lowercase(), self.number))
    }
}
