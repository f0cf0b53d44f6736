//! Checks a request as GitHub does, and routes it.

use chrono::TimeDelta;
use serde_json::{Value, json};

use super::repo::Contents;
use super::{Account, GitHub, Limit, lists, timeline};
use crate::exchange::read_http_date;
use crate::{Request, Response};

const QUOTA: u32 = 5000;

pub(super) fn answer(account: &mut Account, request: &Request) -> Response {
    if request.header("user-agent").is_none() {
        return error(403, "Request forbidden by administrative rules.");
    }
    if let Some(response) = account.oauth.answer(request) {
        return response;
    }
    match request.header("authorization").and_then(|header| header.split_once(' ')) {
        Some(("Bearer" | "token", token))
            if token == account.token || account.oauth.accepts(token) => {}
        Some(_) => return error(401, "Bad credentials"),
        None => return error(401, "Requires authentication"),
    }
    let mut used = account.used;
    let mut reset = request.at + TimeDelta::hours(1);
    let response = match account.limit {
        Some(Limit::Primary { reset: end }) if request.at < end => {
            used = QUOTA;
            reset = end;
            error(403, "API rate limit exceeded for user ID 1.")
        }
        Some(Limit::Secondary { retry_after }) => {
            let refusal = error(403, "You have exceeded a secondary rate limit.");
            retry_after.into_iter().fold(refusal, |refusal, wait| refusal.with("retry-after", wait))
        }
        _ => route(account, request),
    };
    let response = if response.status == 200 { response.conditional(request) } else { response };
    if response.status != 304 {
        account.used = (account.used + 1) % QUOTA;
    }
    let response = response
        .with("x-oauth-scopes", &account.scopes)
        .with("x-ratelimit-limit", QUOTA)
        .with("x-ratelimit-used", used)
        .with("x-ratelimit-remaining", QUOTA - used)
        .with("x-ratelimit-reset", reset.timestamp());
    match &account.expiration {
        Some(time) => response.with("github-authentication-token-expiration", time),
        None => response,
    }
}

fn route(account: &mut Account, request: &Request) -> Response {
    let path = request.path().strip_prefix("/api/v3").unwrap_or(request.path());
    let root = format!(
        "{}{}",
        request.url.origin().ascii_serialization(),
        request.path().strip_suffix(path).unwrap_or_default()
    );
    let segments: Vec<&str> = path.split('/').skip(1).collect();
    let by_id = |repo: &Contents, rest: &[&str]| {
        format!("{root}/repositories/{}/{}", repo.id, rest.join("/"))
    };
    let found = match (request.method.as_str(), &segments[..]) {
        ("GET", ["user"]) => Some(Response::json(200, &json!({"login": GitHub::LOGIN, "id": 1}))),
        ("GET", ["notifications"]) => {
            Some(notifications(account, request, &format!("{root}{path}")))
        }
        (method @ ("GET" | "PATCH"), ["notifications", "threads", id]) => {
            account.notifications.iter_mut().find(|thread| thread["id"] == *id).map(|thread| {
                if method == "GET" {
                    return Response::json(200, thread);
                }
                thread["unread"] = false.into();
                Response::status(205)
            })
        }
        ("DELETE", ["notifications", "threads", id]) => {
            let place = account.notifications.iter().position(|thread| thread["id"] == *id);
            place.map(|place| account.notifications.remove(place)).map(|_| Response::status(204))
        }
        ("PUT", ["notifications", "threads", id, "subscription"]) => {
            let is_ignored = request.json()["ignored"] == true;
            account.ignored.extend(is_ignored.then(|| id.to_string()));
            Some(Response::json(200, &json!({"subscribed": !is_ignored, "ignored": is_ignored})))
        }
        ("GET", ["repositories", id, rest @ ..]) => {
            let repo = account.repos.iter().find(|repo| repo.id.to_string() == *id);
            repo.and_then(|repo| in_repo(repo, rest, request, &by_id(repo, rest)))
        }
        ("POST", ["repos", owner, name, "actions", "runs", id, "cancel"]) => {
            let repo = account.repos.iter_mut().find(|repo| repo.name == format!("{owner}/{name}"));
            let mut runs = repo.into_iter().flat_map(|repo| &mut repo.runs);
            runs.find(|run| run["id"].as_u64() == id.parse().ok()).map(cancel)
        }
        ("GET", ["repos", owner, name, rest @ ..]) => account.repos.iter().find_map(|repo| {
            let asked = |known: &String| known.eq_ignore_ascii_case(&format!("{owner}/{name}"));
            if asked(&repo.name) {
                return in_repo(repo, rest, request, &by_id(repo, rest));
            }
            let moved = format!("{}?{}", by_id(repo, rest), request.url.query().unwrap_or(""));
            repo.former_names.iter().any(asked).then(|| Response::redirect(301, &moved))
        }),
        _ => None,
    };
    found.unwrap_or_else(|| error(404, "Not Found"))
}

fn cancel(run: &mut Value) -> Response {
    if run["status"] == "completed" {
        return error(409, "Cannot cancel a workflow run that is completed.");
    }
    run["status"] = "completed".into();
    run["conclusion"] = "cancelled".into();
    Response::json(202, &json!({}))
}

fn notifications(account: &Account, request: &Request, list_url: &str) -> Response {
    if !account.scopes.split(',').any(|scope| matches!(scope.trim(), "notifications" | "repo")) {
        return error(403, "Missing the 'notifications' scope.")
            .with("x-accepted-oauth-scopes", "notifications, repo");
    }
    if request.header("if-modified-since").is_some_and(|date| read_http_date(date).is_none()) {
        return error(422, "Invalid If-Modified-Since header.");
    }
    let hidden = |thread: &&Value| {
        let name = &thread["repository"]["full_name"];
        account.repos.iter().any(|repo| repo.needs_sso && *name == repo.name)
    };
    let (hidden, visible): (Vec<_>, Vec<_>) = account.notifications.iter().partition(hidden);
    let response = lists::notifications(visible, request, list_url)
        .with("x-poll-interval", account.poll_interval);
    if hidden.is_empty() {
        return response;
    }
    response.with("x-github-sso", "partial-results; organizations=21955855")
}

fn in_repo(repo: &Contents, rest: &[&str], request: &Request, list_url: &str) -> Option<Response> {
    if repo.needs_sso {
        let url = format!("{}/orgs/acme/sso", request.url.origin().ascii_serialization());
        let refusal = error(403, "Resource protected by organization SAML enforcement.");
        return Some(refusal.with("x-github-sso", format!("required; url={url}")));
    }
    let one = |list: &[Value], key: &str, id: &str| {
        let id: u64 = id.parse().ok()?;
        list.iter().find(|item| item[key] == id).map(|item| Response::json(200, item))
    };
    match rest {
        [] => Some(Response::json(
            200,
            &json!({"id": repo.id, "full_name": repo.name, "default_branch": "main", "archived": repo.is_archived}),
        )),
        ["tags"] => {
            Some(Response::json(200, &repo.tags.iter().map(|tag| json!({"name": tag})).collect()))
        }
        ["actions", "workflows"] => {
            let all = if repo.has_no_workflows {
                vec![]
            } else {
                vec![json!({"id": 1, "state": "active"})]
            };
            Some(Response::json(200, &json!({"total_count": all.len(), "workflows": all})))
        }
        ["issues"] => Some(lists::issues(&repo.issues, request, list_url)),
        ["releases"] => Some(lists::releases(&repo.releases, request, list_url)),
        ["actions", "runs"] => Some(lists::runs(&repo.runs, request, list_url)),
        ["issues", number] => one(&repo.issues, "number", number),
        ["pulls", number] => one(
            &repo.issues.iter().filter_map(timeline::as_pull).collect::<Vec<_>>(),
            "number",
            number,
        ),
        ["issues", "comments", id] => {
            let comments = repo.timeline.iter().filter(|(_, entry)| entry["event"] == "commented");
            one(&comments.map(|(_, comment)| comment.clone()).collect::<Vec<_>>(), "id", id)
        }
        ["issues", number, "timeline"] => {
            let entries = repo.timeline.iter().filter(|(issue, _)| issue.to_string() == *number);
            Some(lists::timeline(
                &entries.map(|(_, entry)| entry).collect::<Vec<_>>(),
                request,
                list_url,
            ))
        }
        ["comments", id] => one(&repo.commit_comments, "id", id),
        ["commits", commit, "check-runs"] => {
            let runs: Vec<_> =
                repo.check_runs.iter().filter(|run| run["head_sha"] == *commit).collect();
            Some(Response::json(200, &json!({"total_count": runs.len(), "check_runs": runs})))
        }
        // A commit with no statuses is pending.
        ["commits", _, "status"] => {
            Some(Response::json(200, &json!({"state": "pending", "statuses": []})))
        }
        ["releases", id] => one(&repo.releases, "id", id),
        ["actions", "runs", id] => one(&repo.runs, "id", id),
        _ => None,
    }
}

fn error(status: u16, message: &str) -> Response {
    let body = json!({"message": message, "documentation_url": "https://docs.github.com/rest"});
    Response::json(status, &body)
}
