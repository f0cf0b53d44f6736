//! The rules themselves.

use perch_model::RuleId;
use perch_model::views::{Rule, RuleView};
use rusqlite::{Connection, Row};
use serde_json::Value;

use crate::Result;
use crate::columns::{Columns, Json, Sql};

const VIEW: &str = "SELECT *, (SELECT max(at) FROM firings WHERE rule = r.id) AS fired,
    (SELECT error FROM firings WHERE rule = r.id AND state = 'failing' ORDER BY id DESC) AS failing,
    (SELECT count(*) FROM firings WHERE rule = r.id AND state IN ('pending', 'failing')) AS owed FROM rules r";

/// A rule that this version cannot read keeps only its name, so that it stops no other.
fn rule(row: &Row<'_>) -> rusqlite::Result<Rule> {
    let stored: Value = row.json("rule")?;
    let name = stored["name"].as_str().unwrap_or_default().to_owned();
    Ok(serde_json::from_value(stored).unwrap_or(Rule { name, ..Rule::default() }))
}

fn view(row: &Row<'_>) -> rusqlite::Result<RuleView> {
    Ok(RuleView {
        id: row.get("id")?,
        rule: rule(row)?,
        enabled: row.get("enabled")?,
        last_fired: row.maybe_time("fired")?,
        failing: row.get("failing")?,
        owed: row.get("owed")?,
    })
}

/// In the order in which they apply.
pub fn all(db: &Connection) -> Result<Vec<RuleView>> {
    db.rows(&format!("{VIEW} WHERE NOT removed ORDER BY rank NULLS LAST, id"), [], view)
}

pub fn enabled(db: &Connection) -> Result<Vec<(RuleId, Rule)>> {
    db.rows(
        "SELECT id, rule FROM rules WHERE enabled AND NOT removed ORDER BY rank NULLS LAST, id",
        [],
        |row| Ok((RuleId(row.get("id")?), rule(row)?)),
    )
}

pub fn get(db: &Connection, id: RuleId) -> Result<Option<Rule>> {
    db.first("SELECT rule FROM rules WHERE id = ? AND NOT removed", [id.0], rule)
}

/// A removed rule is kept while its removal can be undone.
pub fn get_removed(db: &Connection, id: RuleId) -> Result<Option<Rule>> {
    db.first("SELECT rule FROM rules WHERE id = ? AND removed", [id.0], rule)
}

pub fn save(db: &Connection, id: Option<RuleId>, rule: &Rule) -> Result<RuleId> {
    db.value("INSERT INTO rules (id, rule) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET rule = ?2 RETURNING id", (id.map(|id| id.0), Json(rule))).map(RuleId)
}

pub fn set_enabled(db: &Connection, id: RuleId, enabled: bool) -> Result<()> {
    db.run("UPDATE rules SET enabled = ? WHERE id = ?", (enabled, id.0)).map(drop)
}

pub fn set_rank(db: &Connection, id: RuleId, rank: u32) -> Result<()> {
    db.run("UPDATE rules SET rank = ? WHERE id = ?", (rank, id.0)).map(drop)
}

pub fn set_removed(db: &Connection, id: RuleId, removed: bool) -> Result<()> {
    db.run("UPDATE rules SET removed = ? WHERE id = ?", (removed, id.0)).map(drop)
}

pub fn delete(db: &Connection, id: RuleId) -> Result<()> {
    db.run("DELETE FROM rules WHERE id = ?", [id.0]).map(drop)
}

/// Updates the rules that name a connector after it was renamed.
pub fn rename_connector(db: &Connection, old: &str, new: &str) -> Result<()> {
    let sql = "UPDATE rules SET rule = json_set(rule, '$.when.connector', ?2)
               WHERE rule ->> '$.when.connector' = ?1 COLLATE NOCASE AND ?1 != ?2";
    db.run(sql, (old, new)).map(drop)
}

/// Returns whether that changed anything.
pub fn set_alerted(db: &Connection, id: RuleId, alerted: bool) -> Result<bool> {
    Ok(db.run("UPDATE rules SET alerted = ?1 WHERE id = ?2 AND alerted != ?1", (alerted, id.0))?
        > 0)
}
