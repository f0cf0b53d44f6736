//! Whether an event meets a rule's conditions.

use std::cell::OnceCell;

use perch_connector::{Classification, Priority};
use perch_model::views::When;
use perch_model::{ApiError, LoggedEvent, MESSAGE_RECEIVED, fold, group, template};
use perch_store::inbox::Envelope;
use serde_json::Value;
use serde_json_path::JsonPath;
use wildmatch::WildMatchPattern;

/// Only `*` is a wildcard. A question mark matches a question mark.
type Pattern = WildMatchPattern<'*', '\0'>;

#[derive(Clone)]
pub(crate) struct Condition {
    event: Pattern,
    connector: Option<Pattern>,
    group: Option<Pattern>,
    channel: Option<Pattern>,
    sender: Option<Pattern>,
    classification: Option<Classification>,
    priority: Option<Priority>,
    text: Option<String>,
    fields: Vec<(JsonPath, Value)>,
}

/// The texts of one event, folded on first use, so that any number of rules fold them once.
#[derive(Clone, Default)]
pub(crate) struct FoldedText(OnceCell<Vec<String>>);

impl Condition {
    pub fn new(when: &When) -> Result<Self, ApiError> {
        let pattern = |typed: &Option<String>| filled(typed).map(Pattern::new_case_insensitive);
        let field = |(typed, value): (&String, &Value)| {
            Ok((
                template::json_path(typed)
                    .map_err(|why| ApiError::invalid(why).on("when.where"))?,
                value.clone(),
            ))
        };
        Ok(Self {
            event: pattern(&when.event).unwrap_or_else(|| Pattern::new(MESSAGE_RECEIVED)),
            connector: pattern(&when.connector),
            group: pattern(
                &group::parse(when.group.as_deref().unwrap_or_default())
                    .map_err(|error| error.on("when.group"))?,
            ),
            channel: pattern(&when.channel),
            sender: pattern(&when.sender),
            classification: when.classification,
            priority: when.priority,
            text: filled(&when.text).map(fold::for_comparing),
            fields: when.fields.iter().flatten().map(field).collect::<Result<_, ApiError>>()?,
        })
    }

    pub fn accepts(&self, event_type: &str) -> bool {
        self.event.matches(event_type)
    }

    /// Channel, sender, classification, priority and text are those of the message that the event
    /// came with, or of its payload if there is none.
    pub fn matches(&self, logged: &LoggedEvent, folded: &FoldedText) -> bool {
        let event = &logged.event;
        let message = logged.message.as_ref();
        let payload = &event.payload;
        let senders = match message.and_then(|message| message.sender.as_ref()) {
            Some(sender) => [Some(&*sender.name), Some(&*sender.id)],
            None => [payload["sender"].as_str(), payload["sender"]["name"].as_str()],
        };
        let fold_all = || match message {
            Some(message) => {
                vec![fold::for_comparing(&message.title), fold::for_comparing(&message.content)]
            }
            None => folded_strings(payload),
        };
        let has_text = |wanted: &String| {
            folded.0.get_or_init(fold_all).iter().any(|text| text.contains(wanted))
        };
        self.accepts(&event.kind)
            && self.fits_source(event.connector.as_deref(), logged.group.as_deref())
            && fits(
                &self.channel,
                &[message.map(|message| &*message.channel).or(payload["channel"].as_str())],
            )
            && fits(&self.sender, &senders)
            && self
                .classification
                .is_none_or(|wanted| message.is_some_and(|one| one.classification == Some(wanted)))
            && self
                .priority
                .is_none_or(|wanted| message.map(|one| one.priority).unwrap_or_default() == wanted)
            && self
                .fields
                .iter()
                .all(|(path, wanted)| path.query(payload).iter().any(|found| same(found, wanted)))
            && self.text.as_ref().is_none_or(has_text)
    }

    /// False if no event of this message can match.
    fn may_match(&self, message: &Envelope) -> bool {
        let sender = message.sender.as_ref();
        self.fits_source(message.connector.as_deref(), message.group.as_deref())
            && fits(&self.channel, &[Some(&message.channel)])
            && sender.is_none_or(|one| fits(&self.sender, &[Some(&one.name), Some(&one.id)]))
            && self.classification.is_none_or(|wanted| message.classification == Some(wanted))
            && self.priority.is_none_or(|wanted| message.priority == wanted)
    }

    /// The answer for the message's `message.received`, unless it takes more than the envelope.
    pub fn matches_envelope(&self, message: &Envelope) -> Option<bool> {
        if !self.may_match(message) {
            return Some(false);
        }
        let asks_for_more = self.text.is_some() || !self.fields.is_empty();
        let has_sender = self.sender.is_none() || message.sender.is_some();
        match self.accepts(MESSAGE_RECEIVED) {
            true if !has_sender => Some(false),
            true if !asks_for_more => Some(true),
            _ => None,
        }
    }

    fn fits_source(&self, connector: Option<&str>, path: Option<&str>) -> bool {
        let mut groups = path.into_iter().flat_map(group::lineage);
        fits(&self.connector, &[connector])
            && self.group.as_ref().is_none_or(|pattern| groups.any(|path| pattern.matches(path)))
    }
}

fn fits(pattern: &Option<Pattern>, texts: &[Option<&str>]) -> bool {
    pattern.as_ref().is_none_or(|pattern| texts.iter().flatten().any(|text| pattern.matches(text)))
}

fn filled(typed: &Option<String>) -> Option<&str> {
    typed.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

/// A form gives every value as text, so "5" equals the number 5. A list matches if any item does.
fn same(found: &Value, wanted: &Value) -> bool {
    match (found, wanted) {
        _ if found == wanted => true,
        (Value::Number(found), Value::Number(wanted)) => {
            found.as_f64() == wanted.as_f64() && (found.is_f64() || wanted.is_f64())
        }
        (Value::String(found), Value::String(wanted)) => {
            found.to_lowercase() == wanted.to_lowercase()
        }
        (Value::Array(items), _) => items.iter().any(|item| same(item, wanted)),
        (Value::String(text), other) | (other, Value::String(text)) => {
            serde_json::from_str::<Value>(text).is_ok_and(|read| read == *other)
        }
        _ => false,
    }
}

fn folded_strings(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![fold::for_comparing(text)],
        Value::Array(items) => items.iter().flat_map(folded_strings).collect(),
        Value::Object(fields) => fields.values().flat_map(folded_strings).collect(),
        _ => Vec::new(),
    }
}
