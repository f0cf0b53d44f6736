//! Why a list that a forge serves without complaint may never get a new row.

use perch_connector::http::Reply;
use perch_connector::{Failure, Warning};
use serde_json::Value;

use super::{Repo, Subject};
use crate::lenient_json::LenientJson;

#[derive(Clone, Copy, PartialEq)]
pub enum Suspicion {
    Archived,
    OnlyTags,
    NoWorkflows,
}

impl Suspicion {
    pub fn about(subject: &Subject, is_empty: bool) -> Option<(Self, &Repo)> {
        match subject {
            Subject::Issues(repo) => Some((Self::Archived, repo)),
            Subject::Releases(repo) if is_empty => Some((Self::OnlyTags, repo)),
            Subject::Runs(repo) if is_empty => Some((Self::NoWorkflows, repo)),
            _ => None,
        }
    }

    /// What to ask for, below the repository's address at GitHub or Gitea.
    pub fn path(self) -> &'static [&'static str] {
        match self {
            Self::Archived => &[],
            Self::OnlyTags => &["tags"],
            Self::NoWorkflows => &["actions", "workflows"],
        }
    }

    /// The warning, if `reply` confirms the suspicion.
    pub fn warning(self, repo: &Repo, reply: Reply) -> Result<Option<Warning>, Failure> {
        let body: Value = reply.ok("base_url", "token")?.lenient_json()?;
        let (field, message) = match self {
            Self::Archived if body["archived"] == true => (
                "repos",
                format!(
                    "{repo} is archived, so nothing more will happen there. Remove it, or follow its successor."
                ),
            ),
            Self::OnlyTags if body[0]["name"].is_string() => (
                "follow",
                format!(
                    "{repo} has tags but no releases, and a tag alone does not arrive. Follow its feed of tags instead."
                ),
            ),
            Self::NoWorkflows if body["total_count"] == 0 => (
                "follow",
                format!(
                    "{repo} has no workflows, so no run will arrive. Check that Actions are turned on there."
                ),
            ),
            _ => return Ok(None),
        };
        Ok(Some(Warning { message, field: Some(field.into()) }))
    }
}
