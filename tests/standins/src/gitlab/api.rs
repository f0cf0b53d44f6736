//! GitLab's routes, its three shapes of refusal, and its lists with their unhelpful defaults.

use serde_json::{Value, json};

use super::{GitLab, State, pipeline};
use crate::exchange::time_of;
use crate::{Request, Response};

pub(super) fn answer(state: &mut State, request: &Request) -> Response {
    let segments = request.segments();
    let path: Vec<_> = segments.iter().map(String::as_str).collect();
    let answered = match &path[..] {
        ["gitlab", "oauth", _] => state.oauth.answer(request),
        ["gitlab", "api", "v4", path @ ..] => {
            refusal(state, request).or_else(|| route(state, request, path))
        }
        _ => return Response { status: 404, ..Response::html("<h1>Page not found</h1>") },
    };
    answered.unwrap_or_else(|| error(404, "404 Not found"))
}

fn error(status: u16, message: &str) -> Response {
    Response::json(status, &json!({"message": message}))
}

fn refusal(state: &State, request: &Request) -> Option<Response> {
    let bearer = request.header("authorization").and_then(|header| header.strip_prefix("Bearer "));
    let token = bearer.or(request.header("private-token")).unwrap_or_default();
    let (status, error, why) = match state.token_ended {
        _ if state.oauth.accepts(token) => return None,
        _ if token != GitLab::TOKEN => return Some(error(401, "401 Unauthorized")),
        Some(why) => (401, "invalid_token", why),
        None if state.is_read_only && request.method != "GET" => {
            (403, "insufficient_scope", "The request requires higher privileges.")
        }
        None => return None,
    };
    Some(Response::json(status, &json!({"error": error, "error_description": why})))
}

fn route(state: &mut State, request: &Request, path: &[&str]) -> Option<Response> {
    let body = match (request.method.as_str(), path) {
        ("GET", ["personal_access_tokens", "self"]) => json!({"expires_at": state.expires_at}),
        ("GET", ["user"]) => json!({"id": 1, "username": GitLab::LOGIN, "bot": state.is_bot}),
        ("GET", ["todos"]) => return Some(list(state, "todos", request)),
        ("POST", ["todos", id, "mark_as_done"]) => {
            let todo = state.row("todos", id)?;
            todo["state"] = "done".into();
            todo.clone()
        }
        (_, ["projects", GitLab::PROJECT | "42", path @ ..]) => {
            return project(state, request, path);
        }
        (_, ["projects", ..]) => return Some(error(404, "404 Project Not Found")),
        _ => return None,
    };
    Some(Response::json(200, &body))
}

fn project(state: &mut State, request: &Request, path: &[&str]) -> Option<Response> {
    let body = match (request.method.as_str(), path) {
        (_, [name, ..]) if state.turned_off == Some(name) => {
            return Some(error(403, "403 Forbidden"));
        }
        ("GET", []) => {
            let level = |name| if state.turned_off == Some(name) { "disabled" } else { "enabled" };
            json!({
                "default_branch": "trunk", "issues_access_level": level("issues"),
                "merge_requests_access_level": level("merge_requests"),
            })
        }
        ("GET", ["repository", "tags"]) => json!(state.lists.get("tags").unwrap_or(&Vec::new())),
        ("GET", [name]) => return Some(list(state, name, request)),
        ("GET", [name @ ("issues" | "merge_requests"), number]) => {
            state.numbered(name, number)?.clone()
        }
        ("GET", [name, number, "notes"]) => {
            let notes = state.lists.get("notes").into_iter().flatten().rev();
            let notes: Vec<_> =
                notes.filter(|note| note["parent"] == format!("{name}/{number}")).collect();
            json!(request.page(&notes, "per_page", (20, 100)).0)
        }
        ("POST", [name, number, "unsubscribe"]) => {
            let row = state.numbered(name, number)?;
            if std::mem::replace(&mut row["subscribed"], false.into()) == false {
                return Some(Response::status(304));
            }
            row.clone()
        }
        ("GET", [name, id]) => shown(name, state.row(name, id)?, request),
        ("GET", ["pipelines", _, "jobs"]) => json!([
            {"name": "test", "status": "failed", "allow_failure": false},
            {"name": "audit", "status": "failed", "allow_failure": true},
        ]),
        ("POST", ["pipelines", id, "cancel"]) => {
            let pipeline = state.row("pipelines", id)?;
            if pipeline["status"] == "running" {
                pipeline["status"] = "canceled".into();
            }
            pipeline.clone()
        }
        ("POST", ["pipeline"]) => {
            let asked = request.json();
            let Some(branch @ ("trunk" | "topic")) = asked["ref"].as_str() else {
                return Some(Response::json(
                    400,
                    &json!({"message": {"base": ["Reference not found"]}}),
                ));
            };
            let row = |number| pipeline(number, branch, "https://gitlab.invalid/pipelines");
            let id = state.add("pipelines", &request.at.to_rfc3339(), row);
            return Some(Response::json(201, state.row("pipelines", &id.to_string())?));
        }
        _ => return None,
    };
    Some(Response::json(200, &body))
}

fn shown(list: &str, row: &Value, request: &Request) -> Value {
    let mut row = row.clone();
    if list == "releases" {
        row["upcoming_release"] = (time_of(&row, "released_at") > Some(request.at)).into();
        row.as_object_mut().map(|fields| fields.remove("id"));
    }
    row
}

fn list(state: &State, name: &str, request: &Request) -> Response {
    let all = state.lists.get(name).into_iter().flatten();
    let mut rows: Vec<_> = all.map(|row| shown(name, row, request)).collect();
    if name == "todos" {
        let wanted = request.query("state").unwrap_or_else(|| "pending".to_owned());
        rows.retain(|todo| todo["state"] == wanted);
        rows.retain(|todo| time_of(todo, "snoozed_until") <= Some(request.at));
    } else {
        rows.retain(|row| time_of(row, "updated_at") >= request.time("updated_after"));
        rows.retain(|row| request.query("ref").is_none_or(|branch| row["ref"] == branch));
        let usual = if name == "releases" { "released_at" } else { "created_at" };
        let order = request.query("order_by").unwrap_or_else(|| usual.to_owned());
        rows.sort_by_key(|row| time_of(row, &order));
    }
    if request.query("sort").is_none_or(|sort| sort == "desc") {
        rows.reverse();
    }
    for pipeline in rows.iter_mut().filter(|_| name == "pipelines").filter_map(Value::as_object_mut)
    {
        pipeline.retain(|key, _| !["user", "finished_at", "duration"].contains(&key.as_str()));
    }
    let (page, next) = request.page(&rows, "per_page", (20, 100));
    let response = Response::json(200, &json!(page)).conditional(request);
    let Some(next) = next else { return response.with("x-next-page", "") };
    // The port that the server was configured with, which is not the one that reaches it.
    let link = format!("<http://127.0.0.1:0{}?page={next}>; rel=\"next\"", request.path());
    response.with("x-next-page", next).with("link", link)
}
