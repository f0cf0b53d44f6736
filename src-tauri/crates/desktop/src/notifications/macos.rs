//! Notifications on macOS, through its UserNotifications framework. It serves only an app bundle.

use mac_usernotifications::{
    Action, AuthorizationStatus, InterruptionLevel, Notification, check_bundle, close_delivered,
    get_notification_settings, request_auth,
};
use perch_ports::{NotifyError, Sound};

use super::{Answer, Answering, Request};

const NO_BUNDLE: &str = "macOS shows them only for Perch.app, and this program is outside it.";
const DENIED: &str =
    "macOS does not allow them. Turn them on in System Settings › Notifications › Perch.";

pub struct Handle(String);

impl Handle {
    pub async fn close(self) {
        close_delivered(&self.0).await;
    }
}

/// Asks for permission at the first start, and not at the first failure.
pub fn prepare(takes_clicks: bool) {
    if takes_clicks && check_bundle().is_ok() {
        std::thread::spawn(mac_usernotifications::blocking::request_auth);
    }
}

pub async fn problem() -> Option<&'static str> {
    if check_bundle().is_err() {
        return Some(NO_BUNDLE);
    }
    match get_notification_settings().await.map(|settings| settings.authorization_status) {
        Ok(AuthorizationStatus::NotDetermined) => {
            Some("macOS has yet to ask you. Send a test notification, and choose Allow.")
        }
        Ok(AuthorizationStatus::Denied) | Err(_) => Some(DENIED),
        Ok(_) => None,
    }
}

pub async fn show(request: &Request) -> Result<Option<(Handle, Answering)>, NotifyError> {
    check_bundle().map_err(|_| NotifyError(NO_BUNDLE.into()))?;
    if request_auth().await != Ok(true) {
        return Err(NotifyError(DENIED.into()));
    }
    let Request { notification, extras, choices } = request;
    let level = match extras.is_critical {
        true => InterruptionLevel::TimeSensitive,
        false => InterruptionLevel::Active,
    };
    let keys = request.keys();
    // With no button, the library would poll for a dismissal twice a second. So "Show" is one then.
    let buttons = keys.iter().zip(choices).skip(usize::from(choices.len() > 1));
    let content = Notification::new()
        .id(&notification.tag)
        .title(&notification.title)
        .message(&notification.body)
        .maybe_sound(extras.sound.and_then(sound_name))
        .interruption_level(level);
    let content =
        buttons.fold(content, |all, (key, button)| all.action(Action::button(key, &button.label)));
    let sent = content.send().await.map_err(|error| NotifyError(error.to_string()))?;
    let answering = async move {
        let response = sent.response().await;
        response.map_or(Answer::Dismissed, |one| Answer::of(&one.action_identifier, &keys))
    };
    Ok(Some((Handle(notification.tag.clone()), Box::pin(answering))))
}

fn sound_name(sound: Sound) -> Option<&'static str> {
    match sound {
        Sound::Off => None,
        Sound::Message => Some("Pop"),
        Sound::Bell => Some("Glass"),
        Sound::Alarm => Some("Sosumi"),
    }
}
