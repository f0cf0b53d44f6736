//! A page's components, and which of them the user chose.

use perch_connector::text::one_line;
use perch_connector::{Failure, Warning};
use serde_json::Value;

use crate::service::{id, text};

pub struct Component {
    pub id: String,
    /// With its group's in front, since names repeat across groups.
    pub name: String,
    pub status: String,
    /// All that the user may call it: its id, its names, and its group's.
    aliases: Vec<String>,
    is_group: bool,
}

pub struct Components<'a> {
    all: Vec<Component>,
    chosen: &'a [String],
}

impl Component {
    /// Of the incident that it is while in trouble.
    pub fn key(&self) -> String {
        format!("component:{}", self.id)
    }

    fn is_troubled(&self) -> bool {
        const TROUBLE: [&str; 4] =
            ["degraded_performance", "partial_outage", "major_outage", "full_outage"];
        !self.is_group && TROUBLE.contains(&&*self.status)
    }

    fn is_called(&self, name: &str) -> bool {
        self.aliases.contains(&name.to_lowercase())
    }
}

impl<'a> Components<'a> {
    /// Fails if the page has none of the chosen ones, which would look like all being well.
    pub fn read(summary: &Value, chosen: &'a [String]) -> Result<Self, Failure> {
        let rows = summary["components"].as_array().map_or(&[][..], Vec::as_slice);
        let component = |row: &Value| {
            let id = id(&row["id"])?;
            let own = text(&row["name"])?;
            let group = rows.iter().find(|other| other["id"] == row["group_id"]);
            let group = group.and_then(|group| text(&group["name"]));
            let name = group.map_or_else(|| own.to_owned(), |group| format!("{group} / {own}"));
            let aliases =
                [&*id, own, &name].into_iter().chain(group).map(str::to_lowercase).collect();
            let status = text(&row["status"]).unwrap_or_default().to_owned();
            Some(Component { id, name, status, aliases, is_group: row["group"] == true })
        };
        let components = Self { all: rows.iter().filter_map(component).collect(), chosen };
        match components.warning() {
            Some(warning) if components.followed().next().is_none() => {
                Err(Failure::settings("components", warning.message))
            }
            _ => Ok(components),
        }
    }

    fn followed(&self) -> impl Iterator<Item = &Component> {
        let is_chosen = |component: &&Component| {
            self.chosen.is_empty() || self.chosen.iter().any(|name| component.is_called(name))
        };
        self.all.iter().filter(is_chosen)
    }

    /// Whether something that names the components with these ids concerns the user.
    pub fn concern(&self, ids: &[String]) -> bool {
        self.chosen.is_empty() || ids.is_empty() || self.followed().any(|one| ids.contains(&one.id))
    }

    pub fn troubled(&self) -> impl Iterator<Item = &Component> {
        self.followed().filter(|one| one.is_troubled())
    }

    pub fn is_well(&self, key: &str) -> bool {
        self.all.iter().any(|one| one.key() == key && !one.is_troubled())
    }

    pub fn warning(&self) -> Option<Warning> {
        let unknown =
            self.chosen.iter().find(|name| !self.all.iter().any(|one| one.is_called(name)))?;
        let names: Vec<_> = self.all.iter().map(|one| &*one.name).collect();
        let message = format!(
            "The page has no component \"{unknown}\". Choose from: {}.",
            one_line(&names.join(", "), 300)
        );
        Some(Warning { message, field: Some("components".into()) })
    }

    pub fn choices(&self) -> Value {
        self.all.iter().map(|one| (one.name.clone(), one.name.clone())).collect()
    }
}
