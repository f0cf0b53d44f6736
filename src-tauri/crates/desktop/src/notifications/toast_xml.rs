//! Builds the XML of a Windows toast. It uses no Windows API, so that it can be tested on any OS.

use perch_ports::Sound;

use super::Request;
use crate::xml::escape;

/// `links` has that of the click, and then those of the buttons.
pub fn of(Request { notification, extras, choices }: &Request, links: &[String]) -> String {
    let link = escape(links.first().map_or("", String::as_str));
    let title = escape(&notification.title);
    let body = escape(&notification.body);
    let action = |label: &str, link: &str| {
        format!(r#"<action content="{label}" activationType="protocol" arguments="{link}"/>"#)
    };
    let buttons = choices.iter().zip(links).skip(1);
    let mut actions: String =
        buttons.map(|(button, link)| action(&escape(&button.label), &escape(link))).collect();
    // A reminder passes Do Not Disturb and stays on screen, but only if it has a button.
    let scenario = match (extras.is_critical, notification.urgent) {
        (true, _) => r#" scenario="reminder""#,
        (false, true) => r#" duration="long""#,
        (false, false) => "",
    };
    if extras.is_critical && actions.is_empty() {
        actions = action("Open", &link);
    }
    if !actions.is_empty() {
        actions = format!("<actions>{actions}</actions>");
    }
    let audio = match extras.sound {
        None => "",
        Some(Sound::Off) => r#"<audio silent="true"/>"#,
        Some(Sound::Message) => r#"<audio src="ms-winsoundevent:Notification.IM"/>"#,
        Some(Sound::Bell) => r#"<audio src="ms-winsoundevent:Notification.Default"/>"#,
        Some(Sound::Alarm) => r#"<audio src="ms-winsoundevent:Notification.Reminder"/>"#,
    };
    format!(
        r#"<toast activationType="protocol" launch="{link}"{scenario}><visual><binding template="ToastGeneric"><text>{title}</text><text>{body}</text></binding></visual>{actions}{audio}</toast>"#
    )
}

#[cfg(test)]
mod tests {
    use super::super::request::tests::sync_error;
    use super::super::tickets::issue;
    use super::of;

    #[test]
    fn only_what_is_urgent_is_a_reminder_and_it_links_to_its_page() {
        let mut request = sync_error(false);
        assert!(of(&request, &issue(&request).0).contains(r#"work" duration="long">"#));
        request.extras.is_critical = true;
        let xml = of(&request, &issue(&request).0);
        assert!(xml.contains(r#"launch="perch://settings/plugins/work" scenario="reminder""#));
        assert!(xml.contains(r#"arguments="perch://settings/plugins/work""#));
    }

    #[test]
    fn each_button_has_its_own_link() {
        let xml = of(&sync_error(true), &["perch://a".into(), "perch://b?c&d".into()]);
        let retry = r#"<actions><action content="Retry" activationType="protocol" arguments="perch://b?c&amp;d"/></actions>"#;
        assert!(xml.contains(retry), "{xml}");
    }

    #[test]
    fn outside_text_stays_text_and_starts_no_other_program() {
        let mut request = sync_error(false);
        request.notification.title = "</text>\u{7}R&D".into();
        request.notification.page = r#"ms-settings:"x"#.into();
        let xml = of(&request, &issue(&request).0);
        assert!(xml.contains("<text>&lt;/text&gt;R&amp;D</text>"), "{xml}");
        assert!(xml.contains(r#"launch="perch://ms-settings:&quot;x" "#), "{xml}");
    }
}
