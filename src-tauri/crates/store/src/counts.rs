//! Counting messages.

use std::collections::HashMap;

use perch_model::ConnectorId;
use perch_model::views::{ChannelCount, Facets};
use rusqlite::Connection;

use crate::columns::{EnumName, Sql};
use crate::inbox::IS_SHOWN;
use crate::{Result, important};

/// By connector. `None` counts the messages that belong to none.
pub fn unread_counts(db: &Connection) -> Result<HashMap<Option<ConnectorId>, u32>> {
    let sql = "SELECT nullif(connector, 0), sum(unread) FROM tallies GROUP BY connector";
    let counts =
        db.rows(sql, [], |row| Ok((row.get::<_, Option<i64>>(0)?.map(ConnectorId), row.get(1)?)))?;
    Ok(counts.into_iter().collect())
}

pub fn unread_count(db: &Connection, connector: ConnectorId) -> Result<u32> {
    db.value("SELECT coalesce(sum(unread), 0) FROM tallies WHERE connector = ?", [connector.0])
}

pub fn facets(db: &Connection) -> Result<Facets> {
    let channels = "SELECT c.name, t.channel, sum(t.unread) FROM tallies t JOIN connectors c ON c.id = t.connector
                    WHERE NOT c.removed AND t.total > 0 GROUP BY c.id, t.channel ORDER BY c.name COLLATE NOCASE, t.channel";
    let classifications = "SELECT classification, sum(unread) FROM tallies WHERE classification != '' AND unread > 0
                           AND connector NOT IN (SELECT id FROM connectors WHERE removed) GROUP BY 1";
    let count = |condition: &str| {
        db.value(&format!("SELECT count(*) FROM messages WHERE {condition} AND {IS_SHOWN}"), [])
    };
    Ok(Facets {
        channels: db.rows(channels, [], |row| {
            Ok(ChannelCount { connector: row.get(0)?, channel: row.get(1)?, unread: row.get(2)? })
        })?,
        classifications: db
            .rows(classifications, [], |row| Ok((row.get::<_, EnumName<_>>(0)?.0, row.get(1)?)))?,
        important: important::counts(db)?.values().sum(),
        starred: count("starred")?,
        snoozed: count("snoozed NOT NULL")?,
    })
}
