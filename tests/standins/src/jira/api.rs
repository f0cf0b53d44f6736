//! Jira's routes, and the part of JQL that decides what a poll sees.

use base64::prelude::{BASE64_STANDARD, Engine};
use chrono::{DurationRound, NaiveDateTime, TimeDelta};
use serde_json::{Value, json};

use super::{Jira, Site, ZONE};
use crate::{Request, Response, Time};

/// Fewer than anyone asks for, so that a short page is seen not to be the last.
const PAGE: usize = 20;

pub(super) fn answer(site: &Site, request: &Request) -> Response {
    let at_gateway = request.path().strip_prefix(&format!("/ex/jira/{}", Jira::CLOUD_ID));
    let expected = match site.is_cloud {
        true => {
            format!("Basic {}", BASE64_STANDARD.encode(format!("{}:{}", Jira::EMAIL, Jira::TOKEN)))
        }
        false => format!("Bearer {}", Jira::TOKEN),
    };
    let is_user = request.header("authorization") == Some(&expected)
        && !site.has_expired
        && site.is_scoped == at_gateway.is_some();
    let response = match (site.is_cloud, at_gateway.unwrap_or(request.path())) {
        (true, "/_edge/tenant_info") => Response::json(200, &json!({"cloudId": Jira::CLOUD_ID})),
        (true, "/rest/api/2/myself" | "/rest/api/3/myself")
        | (false, "/jira/rest/api/2/myself") => match is_user {
            true => Response::json(200, &json!({"displayName": "Ada", "timeZone": null})),
            false => Response { status: 401, ..Response::html("<h1>Unauthorized (401)</h1>") },
        },
        (true, "/rest/api/3/search/jql") | (false, "/jira/rest/api/2/search") => {
            search(site, request, is_user).unwrap_or_else(|why| error(400, why))
        }
        (true, "/rest/api/3/jql/parse") if request.method == "POST" => parse(site, request),
        (true, "/rest/api/2/search" | "/rest/api/3/search") => {
            error(410, "The requested API has been removed.")
        }
        _ => Response { status: 404, ..Response::html("<h1>Oops, you've found a dead link.</h1>") },
    };
    match (is_user, site.is_cloud) {
        (true, false) => response.with("retry-after", 0),
        (false, _) if !site.hides_login_headers => {
            response.with("x-seraph-loginreason", "AUTHENTICATED_FAILED")
        }
        _ => response,
    }
}

fn error(status: u16, message: &str) -> Response {
    Response::json(status, &json!({"errorMessages": [message], "errors": {}}))
}

fn unknown_name(site: &Site, jql: &str) -> Option<&'static str> {
    if jql.contains("projekt") {
        return Some("Field 'projekt' does not exist or you do not have permission to view it.");
    }
    let is_missing = site.is_project_deleted && jql.to_lowercase().contains("project = ops");
    is_missing.then_some("The value 'OPS' does not exist for the field 'project'.")
}

/// Answers 200 whatever it finds.
fn parse(site: &Site, request: &Request) -> Response {
    let is_strict = request.query("validation").is_some_and(|level| level == "strict");
    let check = |query: &Value| match query.as_str().and_then(|jql| unknown_name(site, jql)) {
        Some(why) if is_strict => json!({"query": query, "errors": [why]}),
        _ => json!({"query": query, "structure": {}}),
    };
    match request.json()["queries"].as_array() {
        Some(queries) => {
            Response::json(200, &json!({"queries": queries.iter().map(check).collect::<Value>()}))
        }
        None => error(400, "Invalid request payload."),
    }
}

fn search(site: &Site, request: &Request, is_user: bool) -> Result<Response, &'static str> {
    let jql = request.query("jql").unwrap_or_default();
    // Every other part is inside quotes.
    let bare = jql.split('"').step_by(2).collect::<String>().to_lowercase();
    let (condition, order) = bare.split_once("order by").unwrap_or((&bare, ""));
    if order.contains(')') || order.contains("order by") {
        return Err("Error in the JQL Query: Expecting ')' but got 'ORDER'.");
    } else if let Some(why) = unknown_name(site, condition) {
        // Cloud's search validates nothing.
        let nothing = Response::json(200, &json!({"issues": [], "isLast": true}));
        return if site.is_cloud { Ok(nothing) } else { Err(why) };
    } else if condition.trim().is_empty() && site.is_cloud {
        return Err("Unbounded JQL queries are not allowed here.");
    }
    let since = jql.rsplit_once("updated >= ").and_then(|(_, bound)| read_time(bound));
    let to_the_minute = |time: &Time| time.duration_trunc(TimeDelta::minutes(1)).ok();
    let mut found: Vec<_> =
        site.issues.iter().filter(|(at, _)| is_user && to_the_minute(at) >= since).collect();
    if order.contains("updated") {
        found.sort_by_key(|(updated, _)| *updated);
    }
    if !order.contains("asc") {
        found.reverse();
    }
    let token =
        request.query("nextPageToken").and_then(|token| token.strip_prefix("p+/")?.parse().ok());
    let start = if site.is_cloud { token } else { request.number("startAt") }.unwrap_or(0);
    let size = request.number("maxResults").unwrap_or(50).min(PAGE);
    let issues: Value =
        found.iter().skip(start).take(size).map(|(_, issue)| shown(issue, request)).collect();
    let body = match start + size {
        _ if !site.is_cloud => {
            json!({"startAt": start, "maxResults": size, "total": found.len(), "issues": issues})
        }
        end if end < found.len() => {
            json!({"issues": issues, "isLast": false, "nextPageToken": format!("p+/{end}")})
        }
        _ => json!({"issues": issues, "isLast": true}),
    };
    Ok(Response::json(200, &body))
}

/// Epoch milliseconds, or a quoted time in the profile's zone.
fn read_time(bound: &str) -> Option<Time> {
    let Some(quoted) = bound.strip_prefix('"') else {
        return Time::from_timestamp_millis(bound.split(' ').next()?.parse().ok()?);
    };
    let local = NaiveDateTime::parse_from_str(quoted.split('"').next()?, "%Y-%m-%d %H:%M").ok()?;
    Some(local.and_local_timezone(ZONE).single()?.to_utc())
}

/// Only what was asked for.
fn shown(issue: &Value, request: &Request) -> Value {
    let Some(asked) = request.query("fields") else { return json!({"id": issue["id"]}) };
    let fields: Value =
        asked.split(',').map(|name| (name, issue["fields"][name].clone())).collect();
    let mut shown = json!({"id": issue["id"], "key": issue["key"], "fields": fields});
    if request.query("expand").is_some_and(|expand| expand.contains("changelog")) {
        shown["changelog"] = issue["changelog"].clone();
    }
    if request.query("expand").is_some_and(|expand| expand.contains("renderedFields")) {
        let render = |markup: &Value| markup.as_str().map(|text| format!("<p>{text}</p>"));
        let comments = issue["fields"]["comment"]["comments"].as_array().into_iter().flatten();
        let comments: Value =
            comments.map(|one| json!({"id": one["id"], "body": render(&one["body"])})).collect();
        shown["renderedFields"] = json!({"description": render(&issue["fields"]["description"]), "comment": {"comments": comments}});
    }
    shown
}
