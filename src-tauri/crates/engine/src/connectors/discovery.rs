//! From something that the user pasted to the plugins that can follow it.

use std::cmp::Reverse;
use std::time::Duration;

use futures_util::future::join_all;
use perch_connector::http::Reuse;
use perch_connector::{Context, Fit, Lead, Offer, Plugin, Proposal, Redactor, form};
use perch_model::ApiError;
use perch_model::views::{Discovery, Offered, Proposed};
use url::{Host, Url};

use super::Trials;
use crate::net::deadline;

/// For the address itself, and again for all that the plugins ask.
const TIMEOUT: Duration = Duration::from_secs(12);

impl Trials {
    /// The plugin and settings for a pasted address. Makes no request.
    pub async fn propose(&self, text: &str) -> Result<Proposed, ApiError> {
        let url = address(text)?;
        let plugins = self.plugins.all();
        let found = plugins.iter().find_map(|plugin| Some((plugin, plugin.recognise(&url)?)));
        let (plugin, proposal) = found.ok_or_else(nothing_fits)?;
        self.proposed(&**plugin, proposal).await
    }

    pub async fn discover(
        &self,
        text: &str,
        may_ask_directory: bool,
    ) -> Result<Discovery, ApiError> {
        let cx = Context { is_trial: true, ..Context::new(self.client.get().await?.discovering()) };
        let (lead, obstacle) = match mail_address(text) {
            Some((address, domain)) => (Lead::Mail { address, domain, may_ask_directory }, None),
            None => look_at(&cx, address(text)?).await,
        };
        let plugins = self.plugins.all();
        let lead = &lead;
        let asking = plugins.iter().map(|plugin| {
            deadline::run(&cx, TIMEOUT, async move |cx| Ok(plugin.offers(&cx, lead).await))
        });
        let mut found = Vec::new();
        for (plugin, offers) in plugins.iter().zip(join_all(asking).await) {
            found.extend(offers.into_iter().flatten().map(|offer| (plugin, offer)));
        }
        found.sort_by_key(|(_, offer)| Reverse(offer.fit));
        let best = found.first().ok_or_else(nothing_fits)?.1.fit;
        // Guesses are only noise beside what the address certainly is.
        found.retain(|(_, offer)| best < Fit::Certain || offer.fit > Fit::Possible);
        let is_guess = found.iter().any(|(_, offer)| offer.fit == Fit::Possible);
        let can_ask_directory =
            matches!(lead, Lead::Mail { may_ask_directory: false, .. }) && is_guess;
        let mut offers = Vec::new();
        for (plugin, Offer { label, note, link, proposal, .. }) in found {
            offers.push(Offered {
                label,
                note,
                link,
                proposed: self.proposed(&**plugin, proposal).await?,
            });
        }
        Ok(Discovery { offers, obstacle, can_ask_directory })
    }

    async fn proposed(
        &self,
        plugin: &dyn Plugin,
        proposal: Proposal,
    ) -> Result<Proposed, ApiError> {
        let name = self.free_name(&proposal.name).await?;
        Ok(Proposed { plugin: plugin.manifest().id.clone(), name, settings: proposal.settings })
    }
}

/// Also returns why there is no reply, if there is none.
async fn look_at(cx: &Context, url: Url) -> (Lead, Option<ApiError>) {
    let Ok(web) = form::web_address(url.as_str()) else {
        return (Lead::Web { url, reply: None }, None);
    };
    let redactor = Redactor::for_content([&web]);
    let asking = deadline::run(cx, TIMEOUT, async move |cx| {
        cx.http.get(web).reuse(Reuse::Keep).send().await
    });
    match asking.await {
        Ok(reply) => (Lead::Web { url, reply: Some(reply.into()) }, None),
        Err(failure) => (Lead::Web { url, reply: None }, Some(redactor.failure(failure).into())),
    }
}

fn unwrapped(text: &str) -> &str {
    text.trim().trim_matches(['<', '>', '"', '\''])
}

fn address(text: &str) -> Result<Url, ApiError> {
    // These schemes say which plugin is meant, and a web address would lose them.
    let with_scheme = Url::parse(unwrapped(text)).ok().filter(|url| {
        ["imap", "imaps", "webcal", "webcals"].contains(&url.scheme()) && url.has_host()
    });
    let clone = unwrapped(text).strip_prefix("git@").and_then(|rest| rest.split_once(':'));
    let clone = clone.map(|(host, path)| format!("{host}/{}", path.trim_end_matches(".git")));
    let url = with_scheme.map_or_else(|| form::web_address(clone.as_deref().unwrap_or(text)), Ok);
    url.map_err(|why| ApiError::invalid(why).on("text"))
}

/// The address and its domain, from `a@b`, `mailto:a@b` or `Name <a@b>`.
fn mail_address(text: &str) -> Option<(String, String)> {
    let text = unwrapped(text.rsplit('<').next()?);
    let (user, domain) =
        text.strip_prefix("mailto:").unwrap_or(text).split('?').next()?.rsplit_once('@')?;
    let is_user = !user.is_empty() && !user.contains([':', '/', ' ']);
    match Host::parse(domain).ok()? {
        Host::Domain(ascii) if is_user && ascii.contains('.') => {
            Some((format!("{user}@{}", domain.to_lowercase()), ascii))
        }
        _ => None,
    }
}

fn nothing_fits() -> ApiError {
    ApiError::invalid("No plugin can follow this address.").on("text")
}
