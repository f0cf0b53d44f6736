//! Notifications through the session bus.
//!
//! It speaks the protocol itself, because notify-rust drops a signal that follows another closely,
//! and GNOME sends an activation token just before each click.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use perch_ports::{NotifyError, Sound, locked};
use tokio::sync::Mutex;
use zbus::message::Type;
use zbus::zvariant::{DynamicType, Value};
use zbus::{Connection, MatchRule, Message, MessageStream};

use super::{Answer, Answering, Request};

const SERVICE: &str = "org.freedesktop.Notifications";
const PATH: &str = "/org/freedesktop/Notifications";
/// Plasma's answer to the same words twice in a row.
const REPEAT: &str = "org.freedesktop.Notifications.Error.ExcessNotificationGeneration";
const EXPIRED: u32 = 1;
const CALL_TIMEOUT: Duration = Duration::from_secs(10);
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);
const TOKEN_LIFE: Duration = Duration::from_secs(5);

/// The connection stays open, since GNOME closes a notification when its sender leaves the bus.
static BUS: Mutex<Option<Connection>> = Mutex::const_new(None);
static TOKEN: std::sync::Mutex<Option<(String, Instant)>> = std::sync::Mutex::new(None);

pub struct Handle {
    bus: Connection,
    /// The unique bus name of the server that showed it. A restarted server reuses the same ids.
    server: String,
    id: u32,
}

impl Handle {
    pub async fn close(self) {
        let closing = call(&self.bus, &self.server, "CloseNotification", self.id);
        let _ = tokio::time::timeout(CLOSE_TIMEOUT, closing).await;
    }
}

pub fn prepare(_takes_clicks: bool) {}

/// The token that came with the click of a moment ago. Wayland lets a window come to the front only
/// with one.
pub fn take_activation_token() -> Option<String> {
    locked(&TOKEN).take().filter(|(_, at)| at.elapsed() < TOKEN_LIFE).map(|(token, _)| token)
}

/// `None` if the server refuses it as a repeat.
pub async fn show(request: &Request) -> Result<Option<(Handle, Answering)>, NotifyError> {
    let mut kept = BUS.lock().await;
    let showing = async {
        let bus = match kept.take() {
            Some(bus) => bus,
            None => Connection::session().await?,
        };
        let shown = match show_on(bus.clone(), request).await {
            Err(zbus::Error::MethodError(name, ..)) if name == REPEAT => None,
            shown => Some(shown?),
        };
        *kept = Some(bus);
        Ok(shown)
    };
    let late = |_| Err(zbus::Error::Failure("no answer".into()));
    tokio::time::timeout(CALL_TIMEOUT, showing).await.unwrap_or_else(late).map_err(|cause| {
        log::debug!("No notification server: {cause}");
        NotifyError(
            "no notification service is running. Start your desktop's, or one such as dunst."
                .into(),
        )
    })
}

async fn show_on(bus: Connection, request: &Request) -> zbus::Result<(Handle, Answering)> {
    let Request { notification, extras, choices } = request;
    let reply = call(&bus, SERVICE, "GetCapabilities", ()).await?;
    let reads_markup = reply.body().deserialize::<Vec<&str>>()?.contains(&"body-markup");
    let server = reply.header().sender().ok_or(zbus::Error::MissingField)?.to_string();
    // Subscribed first, so that not even an instant click is missed.
    let rule = MatchRule::builder().msg_type(Type::Signal).sender(&*server)?.interface(SERVICE)?;
    let signals = MessageStream::for_match_rule(rule.build(), &bus, None).await?;

    let body = if reads_markup { escape(&notification.body) } else { notification.body.clone() };
    let keys = request.keys();
    let actions: Vec<_> =
        keys.iter().zip(choices).flat_map(|(key, one)| [key, &one.label]).collect();
    let urgency: u8 = if extras.is_critical { 2 } else { 1 };
    let mut hints = HashMap::from([("urgency", Value::from(urgency))]);
    hints.extend(extras.sound.map(sound_hint));
    // Without choices the sender is about to exit, and GNOME would then remove a known app's.
    hints.extend((!choices.is_empty()).then(|| ("desktop-entry", "perch".into())));
    let milliseconds = if notification.urgent { 0 } else { -1 };
    let arguments =
        ("Perch", 0_u32, icon(), &notification.title, body, actions, hints, milliseconds);
    let id = call(&bus, &server, "Notify", arguments).await?.body().deserialize()?;
    Ok((Handle { bus, server, id }, Box::pin(answer(signals, id, keys))))
}

/// The names are those of the freedesktop sound theme.
fn sound_hint(sound: Sound) -> (&'static str, Value<'static>) {
    match sound {
        Sound::Off => ("suppress-sound", true.into()),
        Sound::Message => ("sound-name", "message-new-instant".into()),
        Sound::Bell => ("sound-name", "bell".into()),
        Sound::Alarm => ("sound-name", "dialog-warning".into()),
    }
}

async fn answer(mut signals: MessageStream, id: u32, keys: Vec<String>) -> Answer {
    while let Some(Ok(signal)) = signals.next().await {
        let header = signal.header();
        let body = signal.body();
        let text = body.deserialize::<(u32, String)>().ok().filter(|(about, _)| *about == id);
        let reason = body.deserialize::<(u32, u32)>().ok().filter(|(about, _)| *about == id);
        match (header.member().map_or("", |member| member.as_str()), text, reason) {
            ("ActivationToken", Some((_, token)), _) => {
                *locked(&TOKEN) = Some((token, Instant::now()))
            }
            ("ActionInvoked", Some((_, key)), _) => return Answer::of(&key, &keys),
            ("NotificationClosed", _, Some((_, EXPIRED))) => return Answer::Expired,
            ("NotificationClosed", _, Some(_)) => break,
            _ => {}
        }
    }
    Answer::Dismissed
}

async fn call(
    bus: &Connection,
    server: &str,
    method: &str,
    arguments: impl zbus::export::serde::Serialize + DynamicType,
) -> zbus::Result<Message> {
    bus.call_method(Some(server), PATH, Some(SERVICE), method, &arguments).await
}

/// A file, since the icon theme knows Perch only once it is installed.
fn icon() -> &'static str {
    static PATH: std::sync::OnceLock<Option<String>> = std::sync::OnceLock::new();
    let written = PATH.get_or_init(|| {
        let path = format!("{}/perch-icon.png", std::env::var("XDG_RUNTIME_DIR").ok()?);
        std::fs::write(&path, include_bytes!("../../../../../icons/app/128.png"))
            .ok()
            .map(|()| path)
    });
    written.as_deref().unwrap_or("perch")
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

#[cfg(test)]
mod tests {
    #[test]
    fn markup_in_a_body_stays_text() {
        assert_eq!(super::escape("<b>R&D</b> &lt;"), "&lt;b&gt;R&amp;D&lt;/b&gt; &amp;lt;");
    }
}
