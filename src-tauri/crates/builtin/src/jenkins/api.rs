//! Jenkins's addresses, requests and errors.

use perch_connector::http::{Credential, Method, Reply, Request, append_path};
use perch_connector::{Context, Failure};
use serde_json::Value;
use url::Url;

use crate::lenient_json::LenientJson;
use crate::service::{refused, segments, text, unexpected_reply, with_path};

/// How many levels of folders are searched for jobs.
const FOLDER_DEPTH: usize = 5;

/// The parts of a Jenkins page's URL.
pub struct PageUrl {
    pub root: Url,
    /// With its folders, as `folder/name`.
    pub job: Option<String>,
    pub build: Option<u64>,
}

impl PageUrl {
    pub fn of(url: &Url) -> Self {
        let parts = segments(url);
        let prefix =
            parts.iter().take_while(|part| !matches!(part.as_str(), "job" | "view")).count();
        let mut names = Vec::new();
        let mut rest = &parts[prefix..];
        while let [kind, name, after @ ..] = rest
            && (kind == "job" || kind == "view")
        {
            names.extend((kind == "job").then_some(name.as_str()));
            rest = after;
        }
        Self {
            root: with_path(url, &parts[..prefix]),
            job: Some(names.join("/")).filter(|job| !job.is_empty()),
            build: rest.first().and_then(|number| number.parse().ok()),
        }
    }
}

/// A job's full name, from that, its page's address, or the way that Jenkins displays it.
pub fn job_name(typed: &str) -> String {
    let from_page = || PageUrl::of(&Url::parse(typed).ok()?).job;
    from_page().unwrap_or_else(|| {
        let path =
            typed.trim_matches('/').strip_prefix("job/").map(|path| path.replace("/job/", "/"));
        path.as_deref().unwrap_or(typed).replace(" » ", "/").trim_matches('/').to_owned()
    })
}

#[derive(Clone)]
pub struct Api {
    pub root: Url,
    pub credential: Option<Credential>,
}

impl Api {
    /// Links are built here, since those in replies may name a host that only the server knows.
    pub fn job_url(&self, job: &str, rest: &[&str]) -> Url {
        append_path(
            &self.root,
            job.split('/').flat_map(|name| ["job", name]).chain(rest.iter().copied()),
        )
    }

    /// A POST does not follow redirects. They lead to a sign-in page or confirm the action, so the
    /// redirect is the answer.
    pub fn request<'a>(&self, cx: &'a Context, method: Method, url: Url) -> Request<'a> {
        let is_action = method == Method::POST;
        let request =
            self.credential.iter().fold(cx.http.request(method, url), Request::credential);
        if is_action { request.without_redirects() } else { request }
    }

    /// The fields `tree` of the object at `page`.
    pub fn data_url(page: &Url, tree: &str) -> Url {
        let mut url = append_path(page, ["api", "json"]);
        url.query_pairs_mut().append_pair("tree", tree);
        url
    }

    /// The object at `url`, or null when there is none.
    pub async fn get(&self, cx: &Context, url: Url) -> Result<(Reply, Value), Failure> {
        let reply = self.request(cx, Method::GET, url).send().await?;
        match reply.status.as_u16() {
            404 => Ok((reply, Value::Null)),
            200 => match reply.lenient_json()? {
                object @ Value::Object(_) => Ok((reply, object)),
                _ => Err(unexpected_reply(&reply)),
            },
            _ => Err(self.explain_failure(&reply)),
        }
    }

    pub fn explain_failure(&self, reply: &Reply) -> Failure {
        let is_anonymous = self.credential.is_none()
            || reply.header("x-you-are-authenticated-as") == Some("anonymous");
        match (reply.status.as_u16(), reply.header("x-required-permission")) {
            (401 | 403, _) if is_anonymous => {
                let why = "Jenkins wants to know who is asking. Fill in a user and an API token.";
                Failure::auth("token", why).detail(reply.summary())
            }
            (403, Some(permission)) => {
                let permission = reply.quote(permission.trim_start_matches("hudson.model."), 80);
                let why = format!(
                    "This user lacks the permission {permission}. Ask an administrator for it."
                );
                refused(reply, why).on("user")
            }
            _ => reply.failure("base_url", "token"),
        }
    }

    /// The full name of every job that has builds, in folders too.
    pub async fn jobs(&self, cx: &Context) -> Result<Vec<String>, Failure> {
        let level = |inner: String| format!("jobs[fullName,buildable,{inner}]");
        let tree =
            (1..FOLDER_DEPTH).fold("jobs[fullName,buildable]".to_owned(), |tree, _| level(tree));
        let (reply, top) = self.get(cx, Self::data_url(&self.root, &tree)).await?;
        let Some(top) = top["jobs"].as_array() else {
            return Err(if top.is_null() {
                self.explain_failure(&reply)
            } else {
                unexpected_reply(&reply)
            });
        };
        let mut names = Vec::new();
        let mut unvisited = Vec::from_iter(top);
        while let Some(job) = unvisited.pop() {
            match job["jobs"].as_array() {
                Some(inside) => unvisited.extend(inside),
                None if job["buildable"].is_boolean() => names.extend(text(&job["fullName"])),
                None => {}
            }
        }
        names.sort_unstable();
        Ok(names.into_iter().map(str::to_owned).collect())
    }
}

pub fn no_such_job(reply: &Reply, job: &str) -> Failure {
    let why =
        format!("Jenkins has no job {job}, or this user cannot see it. Check its name and folder.");
    refused(reply, why).on("jobs")
}
