//! GitHub's lists: their filters, their unhelpful defaults, their order and their pages.

use serde_json::{Value, json};
use url::Url;

use crate::exchange::{http_date, time_of as time};
use crate::{Request, Response};

pub(super) fn notifications(mut threads: Vec<&Value>, request: &Request, url: &str) -> Response {
    let newest = threads.iter().filter_map(|thread| time(thread, "updated_at")).max();
    let all = request.query("all").is_some_and(|all| all == "true");
    threads.retain(|thread| (all || thread["unread"] == true) && in_window(thread, request));
    threads.sort_by_key(|thread| time(thread, "updated_at"));
    threads.reverse();
    let response = page(&threads, 50, request, url, |threads| json!(threads));
    newest.into_iter().fold(response, |page, newest| page.with("last-modified", http_date(newest)))
}

pub(super) fn issues(issues: &[Value], request: &Request, url: &str) -> Response {
    let state = request.query("state").unwrap_or_else(|| "open".to_owned());
    let wanted =
        |issue: &&Value| (state == "all" || issue["state"] == state) && in_window(issue, request);
    let mut issues: Vec<_> = issues.iter().filter(wanted).collect();
    if request.query("sort").is_some_and(|sort| sort == "updated") {
        issues.sort_by_key(|issue| time(issue, "updated_at"));
    }
    if request.query("direction").is_none_or(|direction| direction == "desc") {
        issues.reverse();
    }
    page(&issues, 100, request, url, |issues| json!(issues))
}

pub(super) fn releases(releases: &[Value], request: &Request, url: &str) -> Response {
    let releases: Vec<_> = releases.iter().rev().collect();
    page(&releases, 100, request, url, |releases| json!(releases))
}

/// Oldest first, with no filter.
pub(super) fn timeline(entries: &[&Value], request: &Request, url: &str) -> Response {
    page(entries, 100, request, url, |entries| json!(entries))
}

pub(super) fn runs(runs: &[Value], request: &Request, url: &str) -> Response {
    let mut runs: Vec<_> = runs.iter().rev().collect();
    if let Some(created) = request.query("created") {
        let from = created.trim_start_matches(">=");
        runs.retain(|run| run["created_at"].as_str().is_some_and(|created| created >= from));
        runs.truncate(1000);
    }
    let wrap = |listed: &[&Value]| json!({"total_count": runs.len(), "workflow_runs": listed});
    page(&runs, 100, request, url, wrap)
}

/// `since` is taken as "after", the harsher of the two readings that GitHub has documented.
fn in_window(item: &Value, request: &Request) -> bool {
    time(item, "updated_at").is_none_or(|updated| {
        request.time("since").is_none_or(|since| updated > since)
            && request.time("before").is_none_or(|before| updated < before)
    })
}

/// Pages are offsets into the list as it is now, so they shift when it changes.
fn page(
    items: &[&Value],
    largest: usize,
    request: &Request,
    url: &str,
    wrap: impl Fn(&[&Value]) -> Value,
) -> Response {
    let size = request.number("per_page").unwrap_or(30).clamp(1, largest);
    let page = request.number("page").unwrap_or(1).max(1);
    let last = items.len().div_ceil(size);
    let link = |rel: &str, page: usize| {
        let kept = request.url.query_pairs().filter(|(key, _)| key != "page");
        let mut url = Url::parse_with_params(url, kept).expect("the list's own URL");
        url.query_pairs_mut().append_pair("page", &page.to_string());
        format!("<{url}>; rel=\"{rel}\"")
    };
    let mut links = Vec::new();
    if page > 1 {
        links.extend([link("prev", page - 1), link("first", 1)]);
    }
    if page < last {
        links.extend([link("next", page + 1), link("last", last)]);
    }
    let response = Response::json(200, &wrap(items.chunks(size).nth(page - 1).unwrap_or_default()));
    if links.is_empty() { response } else { response.with("link", links.join(", ")) }
}
