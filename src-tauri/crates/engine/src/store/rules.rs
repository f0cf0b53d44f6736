//! Rules, and the history of their firings.

use perch_connector::Time;
use rusqlite::{Connection, Row};

use super::columns::{Columns, Json, Millis, Sql, Word};
use super::{Result, outbox};
use crate::api::{ActionKind, Firing, FiringState, Rule, RuleView};
use crate::outbox::Act;
use crate::rules::Occasion;

const VIEW: &str = "SELECT *, (SELECT max(at) FROM firings WHERE rule = r.id) AS fired,
    (SELECT error FROM firings WHERE rule = r.id AND state = 'failing' ORDER BY id DESC) AS failing FROM rules r";

fn view(row: &Row<'_>) -> rusqlite::Result<RuleView> {
    Ok(RuleView {
        id: row.get("id")?,
        rule: row.json("rule")?,
        enabled: row.get("enabled")?,
        last_fired: row.maybe_time("fired")?,
        failing: row.get("failing")?,
    })
}

/// In the order in which they apply.
pub fn all(db: &Connection) -> Result<Vec<RuleView>> {
    db.rows(&format!("{VIEW} WHERE NOT removed ORDER BY id"), [], view)
}

pub fn enabled(db: &Connection) -> Result<Vec<(i64, Rule)>> {
    db.rows("SELECT id, rule FROM rules WHERE enabled AND NOT removed ORDER BY id", [], |row| {
        Ok((row.get("id")?, row.json("rule")?))
    })
}

/// `removed` picks among the removed rules, which are kept while that can be undone.
pub fn get(db: &Connection, id: i64, removed: bool) -> Result<Option<Rule>> {
    db.first("SELECT rule FROM rules WHERE id = ? AND removed = ?", (id, removed), |row| {
        row.json("rule")
    })
}

pub fn save(db: &Connection, id: Option<i64>, rule: &Rule) -> Result<i64> {
    db.value("INSERT INTO rules (id, rule) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET rule = ?2 RETURNING id", (id, Json(rule)))
}

pub fn set_enabled(db: &Connection, id: i64, enabled: bool) -> Result<()> {
    db.run("UPDATE rules SET enabled = ? WHERE id = ?", (enabled, id)).map(drop)
}

pub fn set_removed(db: &Connection, id: i64, removed: bool) -> Result<()> {
    db.run("UPDATE rules SET removed = ? WHERE id = ?", (removed, id)).map(drop)
}

pub fn delete(db: &Connection, id: i64) -> Result<()> {
    db.run("DELETE FROM rules WHERE id = ?", [id]).map(drop)
}

/// Keeps the rules about a connector on it.
pub fn follow_rename(db: &Connection, old: &str, new: &str) -> Result<()> {
    let sql = "UPDATE rules SET rule = json_set(rule, '$.when.connector', ?2)
               WHERE rule ->> '$.when.connector' = ?1 COLLATE NOCASE AND ?1 != ?2";
    db.run(sql, (old, new)).map(drop)
}

/// Says whether that changed anything.
pub fn set_alerted(db: &Connection, id: i64, alerted: bool) -> Result<bool> {
    Ok(db.run("UPDATE rules SET alerted = ?1 WHERE id = ?2 AND alerted != ?1", (alerted, id))? > 0)
}

pub fn is_failing(db: &Connection, id: i64) -> Result<bool> {
    db.value("SELECT EXISTS (SELECT 1 FROM firings WHERE rule = ? AND state = 'failing')", [id])
}

/// A firing that leaves Perch, with what it needs to be tried again.
pub struct Errand {
    pub id: i64,
    pub rule: i64,
    /// Which of the rule's actions it was.
    pub step: u32,

    pub key: String,
    pub occasion: Occasion,
}

impl Errand {
    /// Each action has a lane of its own in the outbox.
    pub fn queue(&self, db: &Connection, due: Time) -> Result<()> {
        db.run(
            "UPDATE firings SET state = 'pending' WHERE id = ? AND state != 'failing'",
            [self.id],
        )?;
        outbox::put(
            db,
            &format!("rule:{}:{}:{}", self.rule, self.step, self.id),
            &Act::Fire { firing: self.id },
            due,
        )
    }
}

/// Records a firing as done. Only one that leaves Perch keeps its occasion.
pub fn add_firing(
    db: &Connection,
    rule: i64,
    step: u32,
    action: ActionKind,
    occasion: &Occasion,
) -> Result<Errand> {
    let leaves = matches!(action, ActionKind::Webhook | ActionKind::Command);
    let key = format!("perch-{}", uuid::Uuid::new_v4().simple());
    let sql = "INSERT INTO firings (rule, step, action, at, title, key, occasion) VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id";
    let values = (
        rule,
        step,
        Word(action),
        Millis(occasion.event.timestamp),
        occasion.title(),
        &key,
        leaves.then_some(Json(occasion)),
    );
    Ok(Errand { id: db.value(sql, values)?, rule, step, key, occasion: occasion.clone() })
}

pub fn errand(db: &Connection, id: i64) -> Result<Option<Errand>> {
    db.first("SELECT * FROM firings WHERE id = ? AND occasion NOT NULL", [id], |row| {
        let (rule, step, key) = (row.get("rule")?, row.get("step")?, row.get("key")?);
        Ok(Errand { id, rule, step, key, occasion: row.json("occasion")? })
    })
}

pub fn note_attempt(
    db: &Connection,
    id: i64,
    state: FiringState,
    error: Option<&str>,
) -> Result<()> {
    let sql = "UPDATE firings SET attempts = attempts + 1, state = ?, error = ? WHERE id = ?";
    db.run(sql, (Word(state), error, id)).map(drop)
}

/// Gives up what a rule still has to deliver.
pub fn drop_pending(db: &Connection, rule: i64, now: Time) -> Result<()> {
    db.run(
        "UPDATE firings SET state = 'dropped' WHERE rule = ? AND state IN ('pending', 'failing')",
        [rule],
    )?;
    outbox::cancel_all(db, &format!("rule:{rule}:"))?;
    withdraw_if_well(db, rule, now)
}

/// After an edit: `places` has the new place of each earlier action. What is owed is tried at once,
/// or given up for good if its action is gone.
pub fn follow_edit(db: &Connection, rule: i64, places: &[Option<usize>], now: Time) -> Result<()> {
    let gone = "UPDATE firings SET occasion = NULL, state = iif(state = 'done', state, 'dropped')
                WHERE rule = ?1 AND ?2 ->> step IS NULL";
    db.run(gone, (rule, Json(places)))?;
    db.run(
        "UPDATE firings SET step = ?2 ->> step WHERE rule = ?1 AND occasion NOT NULL",
        (rule, Json(places)),
    )?;
    outbox::cancel_all(db, &format!("rule:{rule}:"))?;
    let owed =
        "SELECT id FROM firings WHERE rule = ? AND state IN ('pending', 'failing') ORDER BY id";
    for id in db.rows(owed, [rule], |row| row.get(0))? {
        errand(db, id)?.map(|errand| errand.queue(db, now)).transpose()?;
    }
    withdraw_if_well(db, rule, now)
}

pub fn withdraw_if_well(db: &Connection, rule: i64, now: Time) -> Result<()> {
    if !is_failing(db, rule)? && set_alerted(db, rule, false)? {
        outbox::put(db, &format!("rule-alert:{rule}"), &Act::Withdraw, now)?;
    }
    Ok(())
}

/// Newest first.
pub fn firings(db: &Connection, rule: Option<i64>, limit: u32) -> Result<Vec<Firing>> {
    let sql =
        "SELECT f.id, f.rule, r.rule ->> 'name' AS name, action, at, title, state, attempts, error
               FROM firings f JOIN rules r ON r.id = f.rule
               WHERE NOT r.removed AND (?1 IS NULL OR f.rule = ?1) ORDER BY f.id DESC LIMIT ?2";
    db.rows(sql, (rule, limit), |row| {
        Ok(Firing {
            id: row.get("id")?,
            rule_id: row.get("rule")?,
            rule: row.get("name")?,
            action: row.get::<_, Word<_>>("action")?.0,
            at: row.time("at")?,
            title: row.get("title")?,
            state: row.get::<_, Word<_>>("state")?.0,
            attempts: row.get("attempts")?,
            error: row.get("error")?,
        })
    })
}
