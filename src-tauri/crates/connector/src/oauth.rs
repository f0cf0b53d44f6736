//! Signing in with OAuth 2. A plugin says where, in a [`Provider`]. The engine does the rest: it
//! runs the sign-in, keeps the tokens in the keyring and renews them.
//!
//! The plugin's settings need a `client_id`, and a [`KEY`] marked [`crate::form::SignIn`]. Requests
//! then carry [`crate::http::Credential::signed_in`]; other protocols ask [`Http::access_token`].

use url::Url;

use crate::http::Http;
use crate::{Failure, Secret};

/// The setting that holds the tokens.
pub const KEY: &str = "sign_in";
/// The setting that names the app which the user registered with the service.
pub const CLIENT_ID: &str = "client_id";

#[derive(Debug, Clone)]
pub struct Provider {
    /// For a sign-in that comes back from the browser to loopback, with PKCE.
    pub authorize_url: Option<Url>,
    /// For a sign-in with a code that the user types.
    pub device_url: Option<Url>,
    pub token_url: Url,
    pub scopes: Vec<String>,
    /// Further parameters for `authorize_url`.
    pub parameters: Vec<(String, String)>,
    pub client_id: String,
    pub client_secret: Option<Secret>,
    /// The server that gets the access token. When it changes, the user must sign in again.
    pub audience: String,
}

impl Provider {
    /// The name for this machine in the address that the browser comes back to. Microsoft's portal
    /// refuses to register an IP address.
    pub fn redirect_host(&self) -> &'static str {
        match self.token_url.host_str() {
            Some("login.microsoftonline.com") => "localhost",
            _ => "127.0.0.1",
        }
    }
}

/// The sign-in of one connector.
#[async_trait::async_trait]
pub trait Account: Send + Sync {
    /// See [`Http::access_token`].
    async fn token(&self, http: &Http, rejected: Option<&Secret>) -> Result<Secret, Failure>;
}

pub fn not_signed_in() -> Failure {
    Failure::auth(KEY, "You are not signed in yet. Choose Sign in, or run `perchctl sign-in`.")
}

/// For a service that rejects even a renewed token.
pub fn revoked() -> Failure {
    Failure::auth(KEY, "The sign-in has expired or was revoked. Sign in again.")
}
