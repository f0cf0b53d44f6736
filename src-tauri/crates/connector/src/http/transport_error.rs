//! Turns a transport error into a message for the user.

use std::error::Error;

use url::Url;

use super::{host_of, tls};
use crate::Failure;

pub(super) fn explain(url: &Url, error: reqwest::Error) -> Failure {
    // The URL may be a secret.
    let error = error.without_url();
    let host = host_of(url);
    let detail = causes(&error);
    let mentions = |word: &str| detail.to_lowercase().contains(word);
    let network = |why: String| Failure::network(why).detail(&detail);
    let failure = match tls::find_error(&error) {
        Some(problem) if problem.is_not_tls() && error.is_connect() => {
            network(format!("{host} does not speak HTTPS. Try the address with http:// in front."))
        }
        Some(problem) => problem.explain(&host, url.port_or_known_default().unwrap_or_default()),
        None if error.is_dns() => {
            network(format!("{host} could not be found. Check the address and your connection."))
        }
        None if mentions("tunnel") || mentions("proxy") => Failure::proxy(format!(
            "The proxy did not let Perch reach {host}. Check the proxy's address and password."
        ))
        .detail(&detail),
        None if error.is_timeout() => {
            network(format!("{host} did not answer in time. Check your connection."))
        }
        None if error.is_connect() => {
            network(format!("{host} could not be reached. Check the address and your connection."))
        }
        None => damaged(url, &detail),
    };
    Failure { untouched: error.is_connect(), ..failure }
}

pub(super) fn damaged(url: &Url, detail: impl ToString) -> Failure {
    let why =
        format!("The reply from {} was cut off or damaged. Perch keeps trying.", host_of(url));
    Failure::network(why).detail(detail)
}

/// Whether the error may mean that Perch is offline. A certificate for another name counts, since
/// captive portals cause that. Other TLS errors and proxy errors do not: each has its own fix,
/// which "offline" would hide.
pub(super) fn is_unreachable(error: &reqwest::Error) -> bool {
    error.is_connect()
        && match tls::find_error(error) {
            Some(problem) => problem.is_wrong_name(),
            None => !error.source().map(causes).unwrap_or_default().contains("proxy auth"),
        }
}

pub(super) fn causes(error: &(dyn Error + 'static)) -> String {
    let chain = std::iter::successors(Some(error), |&error| error.source());
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
