//! The `user` and `password` of a calendar's server, which most public calendars do without.

use perch_connector::http::Credential;
use perch_connector::{Failure, Secret};
use url::Url;

#[derive(Clone)]
pub struct Login {
    pub user: String,
    pub password: Secret,
}

impl Login {
    /// A user name alone is no login: the server then says whether it needs a password.
    pub fn new(user: Option<String>, password: Option<Secret>) -> Result<Option<Self>, Failure> {
        let Some(password) = password else { return Ok(None) };
        let missing = || Failure::settings("user", "The password needs a user name. Fill it in.");
        Ok(Some(Self { user: user.ok_or_else(missing)?, password }))
    }

    pub fn credential(&self, origin: &Url) -> Result<Credential, Failure> {
        Credential::basic(origin, &self.user, &self.password)
    }

    /// The failure for a 401.
    pub fn refusal(host: &str, was_sent: bool) -> Failure {
        let why = if was_sent {
            format!(
                "{host} rejected the user name or password. Check both. An account with two-step sign-in needs an app password."
            )
        } else {
            format!("{host} asks for a user name and password. Fill them in.")
        };
        Failure::auth("password", why)
    }
}
