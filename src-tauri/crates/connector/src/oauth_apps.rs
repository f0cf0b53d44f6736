//! The OAuth apps that a distributor builds in, so that its users need register none.
//!
//! An app's client id is put in the settings that are offered for its service, and is saved with
//! them. Its secret, where the service wants one, is added when those settings are used.

use url::Url;

use crate::Values;
use crate::oauth::CLIENT_ID;

const CLIENT_SECRET: &str = "client_secret";

#[derive(Clone, Copy)]
pub(crate) struct OAuthApps<'a>(&'a [App]);

struct App {
    /// The server that the settings name.
    host: &'static str,
    id: Option<&'static str>,
    secret: Option<&'static str>,
}

macro_rules! app {
    ($host:literal, $id:literal $(, $secret:literal)?) => {
        App { host: $host, id: option_env!($id), secret: app!(@ $($secret)?) }
    };
    (@) => { None };
    (@ $secret:literal) => { option_env!($secret) };
}

pub(crate) const BUILT_IN: OAuthApps = OAuthApps(&[
    app!("api.github.com", "PERCH_GITHUB_CLIENT_ID", "PERCH_GITHUB_CLIENT_SECRET"),
    app!("gitlab.com", "PERCH_GITLAB_CLIENT_ID"),
    app!("imap.gmail.com", "PERCH_GOOGLE_CLIENT_ID", "PERCH_GOOGLE_CLIENT_SECRET"),
    app!("outlook.office365.com", "PERCH_MICROSOFT_CLIENT_ID"),
]);

impl<'a> OAuthApps<'a> {
    fn for_settings(self, settings: &Values) -> Option<&'a App> {
        let text = |key| settings.get(key)?.as_str();
        let url = text("base_url").and_then(|url| Url::parse(url).ok());
        let host = url.as_ref().and_then(Url::host_str).or(text("host"))?;
        self.0.iter().find(|app| app.host == host && app.id.is_some_and(|id| !id.is_empty()))
    }

    /// Returns whether there is an app for the service that the settings name.
    pub fn add_client_id(self, settings: &mut Values) -> bool {
        let app = self.for_settings(settings);
        settings.extend(app.map(|app| (CLIENT_ID.to_owned(), app.id.into())));
        app.is_some()
    }

    pub fn with_secret(self, settings: &Values) -> Values {
        let mut settings = settings.clone();
        let id = settings.get(CLIENT_ID).and_then(|id| id.as_str());
        let app = self.for_settings(&settings).filter(|app| app.id == id);
        if let Some(secret) = app.and_then(|app| app.secret).filter(|secret| !secret.is_empty()) {
            settings.entry(CLIENT_SECRET).or_insert(secret.into());
        }
        settings
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::{App, OAuthApps};

    const APPS: OAuthApps = OAuthApps(&[
        App { host: "api.github.com", id: Some("ours"), secret: Some("hush") },
        App { host: "gitlab.com", id: Some(""), secret: None },
    ]);

    #[test]
    fn an_app_is_used_only_for_its_own_service_and_its_secret_only_with_its_own_id() {
        for (url, id) in [
            ("https://api.github.com/", json!("ours")),
            ("https://github.example.org/api/v3", Value::Null),
            ("https://gitlab.com/api/v4", Value::Null),
        ] {
            let mut settings = crate::Values::from_iter([("base_url".into(), url.into())]);
            assert_eq!(APPS.add_client_id(&mut settings), id.is_string());
            assert_eq!(json!(settings)["client_id"], id);
            assert_eq!(APPS.with_secret(&settings).contains_key("client_secret"), id.is_string());
            settings.insert("client_id".into(), "theirs".into());
            assert_eq!(APPS.with_secret(&settings), settings);
        }
    }
}
