//! An OAuth 2 authority that any stand-in can put in front of its API. Refresh tokens work once,
//! and a second use revokes the whole grant.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use url::{Url, form_urlencoded};

use crate::{Request, Response, locked};

type Form = HashMap<String, String>;

#[derive(Clone, Default)]
pub struct OAuth(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    /// As GitHub: refusals have a success status, and replies are a form unless JSON is asked for.
    is_github: bool,
    /// The user's answer to the question in the browser or under the code.
    consent: Option<bool>,
    is_device_grant_off: bool,
    /// The authorize query of the code that is still unspent.
    asked: Option<Form>,
    issued: u32,
    access: Option<String>,
    refresh: Option<String>,
    refreshes: u32,
    lifetime: Option<u32>,
    padding: usize,
}

impl OAuth {
    pub const CLIENT_ID: &str = "standin-client";
    pub const USER_CODE: &str = "WDJB-MJHT";

    pub fn as_github() -> Self {
        Self(Arc::new(Mutex::new(State { is_github: true, ..State::default() })))
    }

    /// What the user says. A browser that comes before this is answered with yes.
    pub fn consent(&self, yes: bool) {
        locked(&self.0).consent = Some(yes);
    }

    /// As for an application that was added to GitLab 18.11 or later.
    pub fn turn_off_device_grant(&self) {
        locked(&self.0).is_device_grant_off = true;
    }

    /// The `expires_in` of tokens from now on, which is two hours at the start.
    pub fn set_lifetime(&self, seconds: u32) {
        locked(&self.0).lifetime = Some(seconds);
    }

    /// Makes tokens from now on this much longer.
    pub fn pad_tokens(&self, bytes: usize) {
        locked(&self.0).padding = bytes;
    }

    pub fn expire_access_token(&self) {
        locked(&self.0).access = None;
    }

    pub fn revoke(&self) {
        locked(&self.0).revoke();
    }

    pub fn accepts(&self, token: &str) -> bool {
        locked(&self.0).access.as_deref() == Some(token)
    }

    /// The valid access and refresh tokens.
    pub fn tokens(&self) -> Vec<String> {
        let state = locked(&self.0);
        state.access.iter().chain(&state.refresh).cloned().collect()
    }

    /// How often a refresh was asked for.
    pub fn refreshes(&self) -> u32 {
        locked(&self.0).refreshes
    }

    /// `None` unless the request is for one of its endpoints, under any provider's name for it.
    pub fn answer(&self, request: &Request) -> Option<Response> {
        let mut state = locked(&self.0);
        let form: Form = form_urlencoded::parse(&request.body).into_owned().collect();
        let endpoint = request.segments().pop().filter(|_| {
            request.path().contains("/oauth") || request.path().starts_with("/login/")
        })?;
        let outcome = match (request.method.as_str(), endpoint.as_str()) {
            ("GET", "authorize" | "auth") => return state.authorize(request),
            ("POST", _) if field(&form, "client_id") != Self::CLIENT_ID => Err("invalid_client"),
            ("POST", "authorize_device") if state.is_device_grant_off => Err("access_denied"),
            ("POST", "code" | "authorize_device" | "devicecode") => Ok(json!({
                "device_code": "standin-device-code", "user_code": Self::USER_CODE,
                "verification_uri": request.url.join("/login/device").ok()?.as_str(),
                "expires_in": 900, "interval": 1,
            })),
            ("POST", "token" | "access_token") => state.exchange(&form),
            _ => return None,
        };
        let status = if outcome.is_ok() || state.is_github { 200 } else { 400 };
        let body = outcome.unwrap_or_else(|error| json!({"error": error}));
        if state.is_github && request.header("accept") != Some("application/json") {
            let fields = body.as_object()?.iter().map(|(key, value)| (key, value.to_string()));
            let form =
                form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
            return Some(Response::ok("application/x-www-form-urlencoded", form));
        }
        Some(Response::json(status, &body))
    }
}

impl State {
    fn authorize(&mut self, request: &Request) -> Option<Response> {
        let asked: Form = request.url.query_pairs().into_owned().collect();
        let mut back = Url::parse(field(&asked, "redirect_uri")).ok()?;
        let is_proper = field(&asked, "client_id") == OAuth::CLIENT_ID
            && field(&asked, "response_type") == "code"
            && field(&asked, "code_challenge_method") == "S256"
            && back.host_str() == Some("127.0.0.1");
        if !is_proper {
            return Some(Response::status(400));
        }
        let agreed = self.consent.take().unwrap_or(true);
        let (key, value) =
            if agreed { ("code", "standin-code") } else { ("error", "access_denied") };
        back.query_pairs_mut().append_pair(key, value).append_pair("state", field(&asked, "state"));
        self.asked = Some(asked);
        Some(Response::redirect(302, back.as_str()))
    }

    fn exchange(&mut self, form: &Form) -> Result<Value, &'static str> {
        match field(form, "grant_type") {
            "authorization_code" => {
                let asked = self.asked.take().ok_or("invalid_grant")?;
                let proof =
                    BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(field(form, "code_verifier")));
                let fits = proof == field(&asked, "code_challenge")
                    && field(form, "redirect_uri") == field(&asked, "redirect_uri")
                    && field(form, "code") == "standin-code";
                fits.then_some(()).ok_or("invalid_grant")?;
            }
            "urn:ietf:params:oauth:grant-type:device_code" => {
                let agreed = self.consent.take().ok_or("authorization_pending")?;
                agreed.then_some(()).ok_or("access_denied")?;
            }
            "refresh_token" => {
                self.refreshes += 1;
                if self.refresh.as_deref() != Some(field(form, "refresh_token")) {
                    self.revoke();
                    return Err("invalid_grant");
                }
            }
            _ => return Err("unsupported_grant_type"),
        }
        self.issued += 1;
        let token =
            |kind| Some(format!("{kind}-token-{}{}", self.issued, "x".repeat(self.padding)));
        self.access = token("access");
        self.refresh = token("refresh");
        Ok(json!({
            "access_token": self.access, "refresh_token": self.refresh, "token_type": "bearer",
            "expires_in": self.lifetime.unwrap_or(7200),
        }))
    }

    fn revoke(&mut self) {
        self.access = None;
        self.refresh = None;
    }
}

fn field<'a>(form: &'a Form, key: &str) -> &'a str {
    form.get(key).map_or("", String::as_str)
}
