//! `page`: a message when the text of a web page changes, which shows what changed.
//!
//! Each change raises `page.text_updated`. The text that it is compared with, the baseline, moves
//! only when a real change is seen.

mod changes;
mod clocks;
mod diff;
mod parts;
mod text;

use perch_connector::http::{Reply, Validators, host_of};
use perch_connector::text::{counted, one_line};
use perch_connector::{
    About, Batch, Connector, Context, Event, EventSample, Failure, Fit, Item, Lead, Message, Offer,
    Redactor, Remark, RichText, Time, form,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use self::changes::{Changes, Ignored, Version};
use self::text::{Selector, Shape};
use crate::digest::hash32;
use crate::service::{offer, proposal, site_name};

const EVENT: &str = "page.text_updated";
const PAGE_LIMIT_MIB: usize = 8;
const PREVIEW_LINES: usize = 5;

#[derive(Deserialize, JsonSchema)]
pub struct Settings {
    /// # Address
    #[schemars(with = "form::Address")]
    #[schemars(extend("perch" = {"placeholder": "https://shop.example.org/kettle", "private": true}))]
    url: Url,
    /// # Part of the page
    /// Leave it empty for all of it. Choose a part, or type a CSS selector.
    #[schemars(extend("perch" = {"pick": "Choose a part", "placeholder": "#price"}))]
    selector: Option<String>,
    /// # Tell me when
    #[serde(default)]
    #[schemars(extend("perch" = {"labels": {
        "change": "Anything changes", "appear": "These words appear", "disappear": "These words go",
    }}))]
    when: When,
    /// # Words
    /// Only for words that appear or go. Letter case and spacing are ignored.
    #[schemars(extend("perch" = {"placeholder": "Sold out"}))]
    words: Option<String>,
    /// # Ignore lines with
    /// A * stands for any text.
    #[serde(default)]
    #[schemars(extend("perch" = {"advanced": true, "placeholder": "* people are looking at this"}))]
    ignore: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum When {
    #[default]
    Change,
    Appear,
    Disappear,
}

pub struct Page {
    url: Url,
    selector: Option<Selector>,
    ignored: Ignored,
    /// The words that are waited for, and whether they are to be present.
    awaited: Option<(String, bool)>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    /// A hash of the address and the selector, to which the rest belongs.
    scope: u32,
    baseline: String,
    read: Time,
    shape: Shape,
    validators: Validators,
    /// How many changes there have been. A page may return to an earlier text.
    changes: u32,
}

impl Connector for Page {
    type Settings = Settings;
    type Cursor = Cursor;

    const ABOUT: About = About {
        id: "page",
        name: "Page",
        description: "Tells you what changed on a web page: a price, a date, or words that come or go.",
        icon: "M6 3h8l5 5v13H6zM14 3v5h5M12.5 10v5M10 12.5h5M10 17.5h5",
        interval: 1800,
    };

    fn new(Settings { url, selector, when, words, ignore }: Settings) -> Result<Self, Failure> {
        let awaited = match (when, words) {
            (When::Change, None) => None,
            (When::Change, Some(_)) => {
                let why = "With \"Anything changes\", the words would do nothing. Choose whether they appear or go.";
                return Err(Failure::settings("when", why));
            }
            (_, None) => return Err(Failure::settings("words", "Which words? Fill them in.")),
            (_, Some(words)) => Some((words, when == When::Appear)),
        };
        let selector = selector.map(Selector::new).transpose()?;
        Ok(Self { url, selector, ignored: Ignored::new(&ignore), awaited })
    }

    async fn poll(
        &mut self,
        cx: &Context,
        saved: Option<Cursor>,
    ) -> Result<Batch<Cursor>, Failure> {
        let selector = self.selector.as_ref().map_or("", |selector| &selector.text);
        let scope = hash32(&format!("{} {selector}", self.url));
        let mut cursor = saved.unwrap_or_default();
        let is_first = cursor.scope != scope;
        if is_first {
            cursor = Cursor { scope, changes: cursor.changes, ..Cursor::default() };
        }
        let validators = if cx.forced { Validators::default() } else { cursor.validators.clone() };
        let reply = self.fetch(cx, &validators, is_first).await?;
        if reply.unchanged() && validators != Validators::default() {
            return Ok(Batch {
                remark: Some(self.remark(&cursor.baseline)),
                ..Batch::new(Vec::new(), cursor)
            });
        }
        let wanted =
            self.awaited.as_ref().filter(|(_, is_wanted)| *is_wanted).map(|(words, _)| &**words);
        let mut page = text::read(&checked(reply)?, self.selector.as_ref(), wanted, &cursor.shape)?;
        let redactor =
            Redactor::for_content([&self.url].into_iter().filter(|_| cx.is_secret("url")));
        redactor.in_place(&mut page.text);
        redactor.in_place(&mut page.title);
        cursor.validators = page.validators;
        cursor.shape = page.shape;

        let old = Version { text: &cursor.baseline, read: cursor.read };
        let changes =
            Changes::between(old, Version { text: &page.text, read: cx.now() }, &self.ignored);
        let mut items = Vec::new();
        if cx.is_trial {
            items = self.preview(cx, &page.text);
        } else if let Some(headline) =
            self.headline(&cursor.baseline, &page.text).filter(|_| !is_first && !changes.is_empty())
        {
            cursor.changes += 1;
            let name = cx.name.as_ref().unwrap_or(&page.title);
            items.push(self.item(cx, format!("{name}{headline}"), &changes, cursor.changes));
        }
        let remark = Some(self.remark(&page.text));
        if is_first || !changes.is_empty() {
            cursor.baseline = page.text;
            cursor.read = cx.now();
        }
        Ok(Batch { remark, title: Some(page.title), ..Batch::new(items, cursor) })
    }

    async fn sample(&mut self, cx: &Context) -> Result<Value, Failure> {
        let reply = checked(self.fetch(cx, &Validators::default(), true).await?)?;
        text::read(&reply, None, None, &Shape::default())?;
        Ok(parts::choices(&text::parse(&reply.text())?))
    }

    async fn offers(_: &Context, lead: &Lead) -> Vec<Offer> {
        let Some(url) = lead.url().filter(|url| url.scheme().starts_with("http")) else {
            return Vec::new();
        };
        let read = lead.reply().filter(|reply| reply.status.is_success());
        let (name, fit) =
            match read.map(|reply| (reply, text::read(reply, None, None, &Shape::default()))) {
                Some((reply, Ok(page))) if reply.content_type().contains("html") => {
                    (page.title, Fit::Works)
                }
                Some((_, Err(_))) => return Vec::new(),
                _ => (site_name(url), Fit::Possible),
            };
        offer("Tell me when this page changes", fit, proposal(&name, json!({"url": url})))
    }

    fn events() -> Vec<EventSample> {
        let facts = json!({"url": "https://shop.example.org/kettle", "added": ["Price: 49"], "removed": ["Price: 59"]});
        let sample = EventSample::new(EVENT, "A page changes", facts);
        vec![sample.with_message("Example kettle has changed", "− Price: 59\n+ Price: 49")]
    }
}

impl Page {
    async fn fetch(
        &self,
        cx: &Context,
        validators: &Validators,
        is_first: bool,
    ) -> Result<Reply, Failure> {
        let request = cx.http.get(self.url.clone()).header("accept", "text/html, */*;q=0.5");
        let request = request.header("cache-control", "max-age=0").unless_unchanged(validators);
        request.at_most_mebibytes(PAGE_LIMIT_MIB).reuse(cx.reuse(is_first)).send().await
    }

    /// The words after the page's name, if going from one text to the other is what the user waits for.
    fn headline(&self, old: &str, new: &str) -> Option<String> {
        let Some((words, is_wanted)) = &self.awaited else { return Some(" has changed".into()) };
        let verb = if *is_wanted { "now says" } else { "no longer says" };
        let has_come = self.says(old, words) != *is_wanted && self.says(new, words) == *is_wanted;
        has_come.then(|| format!(" {verb} \"{words}\""))
    }

    fn says(&self, text: &str, words: &str) -> bool {
        let lines: Vec<_> = text.lines().filter(|line| !self.ignored.covers(line)).collect();
        changes::folded(&lines.join(" ")).contains(&changes::folded(words))
    }

    fn remark(&self, text: &str) -> Remark {
        let watched = text.lines().filter(|line| !self.ignored.covers(line)).count();
        let sentence = match &self.awaited {
            None => format!("Watching {} of text.", counted(watched, "line")),
            Some((words, _)) if self.says(text, words) => {
                format!("The page says \"{words}\" at present.")
            }
            Some((words, _)) => format!("The page does not say \"{words}\" at present."),
        };
        Remark::new(sentence, false)
    }

    fn preview(&self, cx: &Context, text: &str) -> Vec<Item> {
        let lines: Vec<_> =
            text.lines().filter(|line| !self.ignored.covers(line)).take(PREVIEW_LINES).collect();
        // A preview shows the newest message first.
        let message = |line: &&str| Message {
            content: (*line).to_owned(),
            url: Some(self.link(cx)),
            ..Message::default()
        };
        lines.iter().rev().map(|line| message(line).into()).collect()
    }

    fn item(&self, cx: &Context, title: String, changes: &Changes, number: u32) -> Item {
        let url = self.link(cx);
        let (content, html) = diff::write(changes);
        let few = |lines: Vec<&str>| -> Vec<_> {
            lines.into_iter().take(50).map(|line| one_line(line, 300)).collect()
        };
        let facts =
            json!({"url": url, "added": few(changes.added()), "removed": few(changes.removed())});
        let mut metadata = facts.clone();
        if let Some(patterns) = changes.patterns().filter(|_| self.awaited.is_none()) {
            metadata["remedy"] =
                json!({"label": "Ignore these lines", "key": "ignore", "add": patterns});
        }
        let message = Message {
            source: format!("page:change:{number}"),
            channel: "page".into(),
            title: Some(title),
            content,
            rich: Some(RichText::html(html)),
            url: Some(url),
            metadata: metadata.as_object().cloned(),
            thread_id: Some("page:changes".into()),
            ..Message::default()
        };
        Item::new(message, Event::new(EVENT, facts))
    }

    fn link(&self, cx: &Context) -> String {
        match cx.is_secret("url") {
            true => self.url.origin().ascii_serialization(),
            false => self.url.to_string(),
        }
    }
}

fn checked(reply: Reply) -> Result<Reply, Failure> {
    let host = host_of(&reply.url);
    let failure = match reply.status.as_u16() {
        401 => Failure::auth(
            "url",
            format!(
                "{host} asks for a password. Put it in the address, as https://user:password@{host}/…."
            ),
        ),
        403 => Failure::remote(format!(
            "{host} refused access (403). It may let only browsers in, and Perch is none."
        ))
        .on("url"),
        _ => return reply.ok("url", "url"),
    };
    Err(failure.detail(reply.summary()))
}
