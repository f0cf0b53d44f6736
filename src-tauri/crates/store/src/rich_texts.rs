//! The markup that messages came as. Where it holds the message's content word for word, as that of
//! a single paragraph does, that part is not stored twice.

use perch_connector::{Markup, RichText};
use perch_model::MessageId;
use rusqlite::Connection;

use crate::Result;
use crate::columns::{Columns, EnumName, Sql};

pub(crate) fn insert(
    db: &Connection,
    message: MessageId,
    rich: &RichText,
    content: &str,
) -> Result<()> {
    let text = &rich.text;
    // Looking for its first bytes is much quicker than looking for all of it.
    let start = text.find(&content[..content.floor_char_boundary(16)]);
    let content_at = start.filter(|&at| text[at..].starts_with(content));
    let rest = content_at.map(|at| [&text[..at], &text[at + content.len()..]].concat());
    let text = rest.as_ref().unwrap_or(text);
    let sql = "INSERT INTO rich_texts VALUES (?, ?, ?, ?, ?)";
    let content_at = content_at.map(|at| at as i64);
    db.run(sql, (message.0, EnumName(rich.format), &rich.base, text, content_at)).map(drop)
}

pub fn get(db: &Connection, message: MessageId) -> Result<Option<RichText>> {
    let sql = "SELECT r.*, iif(content_at NOT NULL, content, NULL) AS content
               FROM rich_texts r JOIN messages ON id = message WHERE id = ?";
    db.first(sql, [message.0], |row| {
        let format = row.word("format")?.unwrap_or(Markup::Html);
        let mut text: String = row.get("text")?;
        if let Some(at) = row.get::<_, Option<u32>>("content_at")? {
            let content: String = row.get("content")?;
            text.insert_str(text.floor_char_boundary(at as usize), &content);
        }
        Ok(RichText { format, text, base: row.get("base")? })
    })
}
