//! The markup that messages came as.

use perch_connector::{Markup, RichText};
use perch_model::MessageId;
use rusqlite::Connection;

use crate::Result;
use crate::columns::{Columns, EnumName, Sql};

pub(crate) fn insert(db: &Connection, message: MessageId, rich: &RichText) -> Result<()> {
    let sql = "INSERT INTO rich_texts VALUES (?, ?, ?, ?)";
    db.run(sql, (message.0, EnumName(rich.format), &rich.base, &rich.text)).map(drop)
}

pub fn get(db: &Connection, message: MessageId) -> Result<Option<RichText>> {
    db.first("SELECT * FROM rich_texts WHERE message = ?", [message.0], |row| {
        let format = row.word("format")?.unwrap_or(Markup::Html);
        Ok(RichText { format, text: row.get("text")?, base: row.get("base")? })
    })
}
