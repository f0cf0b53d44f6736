//! The messages that a selection stands for.

use std::collections::HashSet;

use perch_model::MessageId;
use perch_model::views::{Change, MessageFilter, Position, Rows, Selection};
use perch_store::search::Query;
use perch_store::{Connection, Result, inbox};

/// What the selection lists its messages by, if it names none.
pub(super) fn filter(selection: &Selection) -> MessageFilter {
    match selection {
        Selection::Matching(filter) => MessageFilter { threads: None, ..filter.clone() },
        Selection::Rows(Rows { filter, ids: None, .. }) => filter.clone(),
        _ => MessageFilter::default(),
    }
}

/// `query` is that of [`filter`].
pub(super) fn ids(
    db: &Connection,
    selection: Selection,
    query: &Query,
    change: Change,
) -> Result<Vec<MessageId>> {
    match selection {
        Selection::Messages(ids) => Ok(typed(ids)),
        Selection::Threads(ids) => inbox::with_threads(db, &typed(ids)),
        Selection::Matching(_) => listed(db, query),
        Selection::Rows(rows) => of_rows(db, rows, query, change),
    }
}

fn of_rows(db: &Connection, rows: Rows, query: &Query, change: Change) -> Result<Vec<MessageId>> {
    let Rows { filter, ids, except, up_to } = rows;
    let except: HashSet<_> = except.into_iter().collect();
    let mut rows = match ids {
        Some(ids) => typed(ids),
        None => listed(db, query)?.into_iter().filter(|id| id.0 <= up_to).collect(),
    };
    rows.retain(|id| !except.contains(&id.0));
    match change {
        _ if !filter.lists_threads() => Ok(rows),
        Change::Star | Change::Unread => Ok(rows),
        Change::Unstar => inbox::with_threads(db, &rows),
        _ => inbox::with_threads_in_place(db, &rows, MessageId(up_to)),
    }
}

fn listed(db: &Connection, query: &Query) -> Result<Vec<MessageId>> {
    let found = inbox::find(db, query, None, usize::MAX)?;
    Ok(found.into_iter().map(|Position(_, id)| MessageId(id)).collect())
}

fn typed(ids: Vec<i64>) -> Vec<MessageId> {
    ids.into_iter().map(MessageId).collect()
}
