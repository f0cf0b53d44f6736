//! What a reply says about further pages, under the names that APIs commonly use.
//!
//! Names are compared in lower case and without punctuation, so `next_page` is also `nextPage`.

use std::collections::HashSet;

use serde_json::Value;

/// Objects that are searched, besides those that the list lies in.
const CONTAINERS: &str = "meta metadata info links paging pagination pager page pages pageinfo \
    cursor cursors next nextpage responsemetadata resultinfo";
const NEXT: &str = "next nexturl nextlink nexthref nextpageurl nextpageuri nextpagelink \
    odatanextlink nextrecordsurl nextpage nextcursor nextpagecursor nextpagetoken nexttoken \
    nextoffset endcursor continuation continuationtoken after";
const HAS_MORE: &str = "hasmore hasnext hasnextpage hasmorepages moreavailable more";
const IS_LAST: &str = "islast islastpage";
const PAGE: &str = "page currentpage pagenumber";
const PAGE_COUNT: &str = "totalpages pagecount pages lastpage numpages nbpages";
const OFFSET: &str = "offset startat skip start";
const TOTAL: &str = "totalcount total totalresults totalitems totalentries totalelements \
    totalsize odatacount nbhits count";
const DEPTH_LIMIT: usize = 6;

/// The plain values around a reply's list.
pub struct Clues<'a> {
    fields: Vec<Field<'a>>,
}

#[derive(Clone, Copy)]
pub struct Field<'a> {
    /// As the reply writes it.
    pub key: &'a str,
    pub value: &'a Value,
    /// It lies in an object such as `"next": {"href": …}`.
    is_in_next: bool,
}

impl<'a> Clues<'a> {
    pub fn read(body: &'a Value, rows: &[&Value]) -> Self {
        let mut clues = Self { fields: Vec::new() };
        let rows = rows.iter().map(|row| std::ptr::from_ref(*row)).collect();
        clues.collect(body, &rows, false, 0);
        clues
    }

    fn collect(&mut self, object: &'a Value, rows: &Rows, is_in_next: bool, depth: usize) {
        if depth > DEPTH_LIMIT || rows.contains(&std::ptr::from_ref(object)) {
            return;
        }
        for (key, value) in object.as_object().into_iter().flatten() {
            match value {
                Value::Object(_) if is_among(key, CONTAINERS) || holds_a_row(value, rows) => {
                    self.collect(value, rows, is_among(key, "next nextpage"), depth + 1);
                }
                Value::Array(links) if is_among(key, "links link") => {
                    let next = links
                        .iter()
                        .find(|link| link["rel"] == "next" || link["relation"] == "next");
                    next.into_iter().for_each(|link| self.collect(link, rows, true, depth + 1));
                }
                Value::Object(_) | Value::Array(_) => {}
                _ => self.fields.push(Field { key, value, is_in_next }),
            }
        }
    }

    /// The fields with these names, in the order of the names.
    fn named(&self, names: &'static str) -> impl Iterator<Item = Field<'a>> {
        let with = |name| self.fields.iter().copied().filter(move |field| plain(field.key) == name);
        names.split_whitespace().flat_map(with)
    }

    fn number(&self, names: &'static str) -> Option<(&'a str, u64)> {
        self.named(names).find_map(|Field { key, value, .. }| {
            Some((key, value.as_u64().or_else(|| value.as_str()?.parse().ok())?))
        })
    }

    /// The fields that may point to the next page, best first. On the last page they are blank.
    pub fn pointers(&self) -> Vec<Field<'a>> {
        let nested = self
            .named("href url link uri after cursor offset page")
            .filter(|field| field.is_in_next);
        let mut all: Vec<_> = nested.chain(self.named(NEXT)).collect();
        // Some APIs only repeat under this name the token that they were given.
        all.extend(
            self.named("cursor")
                .filter(|field| self.named(NEXT).next().is_none() && field.value.is_string()),
        );
        // Airtable's offset is a token.
        let is_token = |text: &str| text.parse::<u64>().is_err();
        all.extend(self.named("offset").filter(|field| field.value.as_str().is_some_and(is_token)));
        all.retain(|field| *field.value != true);
        all
    }

    /// Whether it says outright that more follows, or that nothing does.
    pub fn has_more(&self) -> Option<bool> {
        let flag = |names| self.named(names).find_map(|field| field.value.as_bool());
        flag(HAS_MORE).or(flag("next")).or(flag(IS_LAST).map(|is_last| !is_last))
    }

    pub fn page(&self) -> Option<(&'a str, u64)> {
        // Spring's `number` is asked for as `page`.
        let spring = || Some(("page", self.page_count().and(self.number("number"))?.1));
        self.number(PAGE).or_else(spring)
    }

    pub fn page_count(&self) -> Option<u64> {
        self.number(PAGE_COUNT).map(|(_, count)| count)
    }

    pub fn offset(&self) -> Option<(&'a str, u64)> {
        self.number(OFFSET)
    }

    pub fn total(&self) -> Option<u64> {
        self.number(TOTAL).map(|(_, count)| count)
    }
}

type Rows = HashSet<*const Value>;

fn holds_a_row(value: &Value, rows: &Rows) -> bool {
    let is_or_holds = |inner| rows.contains(&std::ptr::from_ref(inner)) || holds_a_row(inner, rows);
    match value {
        Value::Array(items) => items.iter().any(is_or_holds),
        Value::Object(fields) => fields.values().any(is_or_holds),
        _ => false,
    }
}

pub fn plain(key: &str) -> String {
    key.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
}

fn is_among(key: &str, names: &str) -> bool {
    let key = plain(key);
    names.split_whitespace().any(|name| name == key)
}
