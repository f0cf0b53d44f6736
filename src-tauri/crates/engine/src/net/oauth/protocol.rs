//! The exchanges with a provider, through Perch's own HTTP client, and its refusals in plain words.

use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use oauth2::basic::{BasicClient, BasicTokenResponse};
use oauth2::{
    AsyncHttpClient, AuthType, AuthUrl, AuthorizationCode, ClientId, ClientSecret, CsrfToken,
    DeviceAuthorizationUrl, EndpointNotSet, EndpointSet, ErrorResponse, HttpRequest, HttpResponse,
    PkceCodeChallenge, RedirectUrl, RefreshToken, RequestTokenError, Scope,
    StandardDeviceAuthorizationResponse, TokenResponse, TokenUrl,
};
use perch_connector::http::{Http, host_of};
use perch_connector::oauth::{self, Provider};
use perch_connector::text::one_line;
use perch_connector::{Failure, Redactor, Secret, form};
use serde_json::Value;
use url::Url;

use super::grant::Grant;
use super::loopback::{Answer, Loopback};

const REPLY_WAIT: Duration = Duration::from_secs(30);

type Endpoints =
    BasicClient<EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointSet>;

pub(super) struct Client {
    http: Http,
    provider: Provider,
    endpoints: Endpoints,
}

/// A sign-in that waits for the user.
pub(super) struct StartedSignIn {
    pub url: String,
    pub code: Option<String>,
    pub granted: BoxFuture<'static, Result<Grant, Failure>>,
}

impl Client {
    pub fn new(http: Http, provider: Provider) -> Self {
        let mut endpoints = BasicClient::new(ClientId::new(provider.client_id.clone()))
            .set_auth_type(AuthType::RequestBody)
            .set_token_uri(TokenUrl::from_url(provider.token_url.clone()));
        if let Some(secret) = &provider.client_secret {
            endpoints = endpoints.set_client_secret(ClientSecret::new(secret.expose().into()));
        }
        Self { http, provider, endpoints }
    }

    pub async fn begin(self, with_code: bool) -> Result<StartedSignIn, Failure> {
        let browser = self.provider.authorize_url.clone().filter(|_| !with_code);
        match (browser, self.provider.device_url.clone()) {
            (Some(url), _) => self.begin_in_browser(url).await,
            (None, Some(url)) => self.begin_with_code(url).await,
            (None, None) => Err(Failure::settings(
                oauth::KEY,
                "This service has no sign-in with a code. Use this computer's browser.",
            )),
        }
    }

    async fn begin_in_browser(self, url: Url) -> Result<StartedSignIn, Failure> {
        let loopback = Loopback::open(self.provider.redirect_host()).await?;
        let endpoints = (self.endpoints.clone().set_auth_uri(AuthUrl::from_url(url)))
            .set_redirect_uri(RedirectUrl::from_url(loopback.url.clone()));
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let asking = endpoints.authorize_url(CsrfToken::new_random).set_pkce_challenge(challenge);
        let (url, state) = (self.provider.parameters.iter())
            .fold(asking, |asking, (name, value)| asking.add_extra_param(name, value))
            .add_scopes(self.scopes())
            .url();
        let granted = async move {
            let code = match loopback.answer(state.secret()).await? {
                Answer::Code(code) => AuthorizationCode::new(code),
                Answer::Refusal { error, description } => {
                    return Err(self.refused(&error, &description));
                }
            };
            let exchange = endpoints.exchange_code(code).set_pkce_verifier(verifier);
            self.grant(exchange.request_async(&self).await)
        };
        Ok(StartedSignIn { url: url.into(), code: None, granted: granted.boxed() })
    }

    async fn begin_with_code(self, url: Url) -> Result<StartedSignIn, Failure> {
        let url = DeviceAuthorizationUrl::from_url(url);
        let endpoints = self.endpoints.clone().set_device_authorization_url(url);
        let asking = endpoints.exchange_device_code().add_scopes(self.scopes());
        let device: StandardDeviceAuthorizationResponse =
            asking.request_async(&self).await.map_err(|error| self.explain_no_code(error))?;
        let page = device.verification_uri_complete().map(|page| page.secret());
        let url = form::web_address(page.unwrap_or(device.verification_uri()))
            .map_err(|_| self.unexpected_reply())?;
        let code = one_line(device.user_code().secret(), 40);
        let granted = async move {
            // The user cannot have typed it yet, and GitHub counts an early question as too fast.
            tokio::time::sleep(device.interval()).await;
            let polling = endpoints.exchange_device_access_token(&device);
            self.grant(polling.request_async(&self, tokio::time::sleep, None).await)
        };
        Ok(StartedSignIn { url: url.into(), code: Some(code), granted: granted.boxed() })
    }

    pub async fn renew(&self, old: &Grant) -> Result<Grant, Failure> {
        let refresh = old.refresh.as_ref().ok_or_else(oauth::revoked)?;
        let token = RefreshToken::new(refresh.expose().into());
        let renewal = self.endpoints.exchange_refresh_token(&token).request_async(self).await;
        let new = self.grant(renewal)?;
        Ok(Grant { refresh: new.refresh.or(old.refresh.clone()), ..new })
    }

    fn scopes(&self) -> impl Iterator<Item = Scope> {
        self.provider.scopes.iter().cloned().map(Scope::new)
    }

    fn grant<E: ErrorResponse>(
        &self,
        reply: Result<BasicTokenResponse, RequestTokenError<Failure, E>>,
    ) -> Result<Grant, Failure> {
        let tokens = reply.map_err(|error| self.explain(error))?;
        let life = tokens.expires_in().and_then(|life| chrono::TimeDelta::from_std(life).ok());
        Ok(Grant {
            access: Secret::new(tokens.access_token().secret()),
            refresh: tokens.refresh_token().map(|token| Secret::new(token.secret())),
            expires: life.and_then(|life| self.http.now().checked_add_signed(life)),
            scope: Grant::scope_of(&self.provider),
        })
    }

    fn explain<E: ErrorResponse>(&self, error: RequestTokenError<Failure, E>) -> Failure {
        match error {
            RequestTokenError::Request(failure) => failure,
            RequestTokenError::ServerResponse(refusal) => {
                let refusal = serde_json::to_value(refusal).unwrap_or_default();
                let said = |key: &str| refusal[key].as_str().unwrap_or_default();
                self.refused(said("error"), said("error_description"))
            }
            // Such a reply may hold tokens, so it is not quoted.
            _ => self.unexpected_reply(),
        }
    }

    /// The user has not been asked yet, so a denial comes from the app's settings, as at GitLab.
    fn explain_no_code<E: ErrorResponse>(&self, error: RequestTokenError<Failure, E>) -> Failure {
        match &error {
            RequestTokenError::ServerResponse(refusal)
                if serde_json::to_value(refusal)
                    .is_ok_and(|body| body["error"] == "access_denied") =>
            {
                let why = "This app allows no sign-in with a code. Turn on the device authorization grant in its settings.";
                Failure::auth(oauth::CLIENT_ID, why).detail("access_denied")
            }
            _ => self.explain(error),
        }
    }

    fn unexpected_reply(&self) -> Failure {
        let host = host_of(&self.provider.token_url);
        Failure::remote(format!("{host} did not answer as a sign-in service. Check the address."))
    }

    fn refused(&self, error: &str, description: &str) -> Failure {
        let host = host_of(&self.provider.token_url);
        let again = |why: &str| Failure::auth(oauth::KEY, why);
        let client = |why: String| Failure::auth(oauth::CLIENT_ID, why);
        match error {
            "invalid_grant" | "bad_refresh_token" | "interaction_required" => oauth::revoked(),
            "access_denied" | "authorization_declined" => {
                again("The sign-in was declined. Try again, and allow access.")
            }
            "expired_token" | "token_expired" => again("The code has expired. Sign in again."),
            "device_flow_disabled" => {
                client("This app allows no sign-in with a code. Enable its device flow.".into())
            }
            "invalid_client" | "unauthorized_client" | "incorrect_client_credentials" => {
                client(format!("{host} does not accept this app. Check the client ID and secret."))
            }
            "invalid_scope" => client(format!(
                "This app may not ask for {}. Allow that in its settings.",
                self.provider.scopes.join(" and ")
            )),
            "server_error" | "temporarily_unavailable" => {
                Failure::remote(format!("{host} is having trouble. Perch keeps trying."))
            }
            _ => again(&format!("{host} refused the sign-in. Check the app's settings there.")),
        }
        .detail(one_line(&format!("{error} {description}"), 600))
    }

    async fn post(&self, request: HttpRequest) -> Result<HttpResponse, Failure> {
        let url = Url::parse(&request.uri().to_string()).map_err(|_| self.unexpected_reply())?;
        let mut redactor = Redactor::default();
        for (key, value) in url::form_urlencoded::parse(request.body()) {
            if ["refresh_token", "client_secret", "code", "device_code"].contains(&&*key) {
                redactor.add_secret(&Secret::new(value));
            }
        }
        let sending = (self.http.post(url).without_redirects())
            .header("accept", "application/json")
            .header("content-type", "application/x-www-form-urlencoded")
            .body(request.into_body());
        let silent = |_| Failure::network("The sign-in service did not answer in time.");
        let reply = tokio::time::timeout(REPLY_WAIT, sending.send()).await.map_err(silent)??;

        // GitHub's refusals come with a success status.
        let mut body = reply.json::<Value>().unwrap_or_default();
        let is_refusal = body["error"].is_string() && !reply.status.is_server_error();
        if reply.status == 429 || !(is_refusal || reply.status.is_success()) {
            return Err(redactor.failure(reply.failure(oauth::CLIENT_ID, oauth::CLIENT_ID)));
        }
        if is_refusal {
            redactor.value(&mut body);
        }
        let response = oauth2::http::Response::builder().status(if is_refusal { 400 } else { 200 });
        response.body(body.to_string().into_bytes()).map_err(|_| self.unexpected_reply())
    }
}

impl<'c> AsyncHttpClient<'c> for Client {
    type Error = Failure;
    type Future = BoxFuture<'c, Result<HttpResponse, Failure>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        self.post(request).boxed()
    }
}
