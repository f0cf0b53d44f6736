//! Builds for a watch. A started build is a queue item first, and gets its number later.

use perch_connector::http::{Credential, Method, Reply, Request, append_path};
use perch_connector::runs::{Abilities, Outcome, Reading, Runs, Start, Starting};
use perch_connector::text::one_line;
use perch_connector::text::unquoted;
use perch_connector::{Context, Failure, Secret};
use serde_json::{Value, json};
use url::{Url, form_urlencoded};

use super::api::{Api, PageUrl, job_name, no_such_job};
use super::builds::{FIELDS, outcome, status};
use crate::lenient_json::LenientJson;
use crate::service::{refused, segment_after, text, unexpected_reply};

/// Written `JOB#42`, and `JOB#queue-7` until the build has a number.
enum Run {
    Build(u64),
    Queued(u64),
}

fn read_id(id: &str) -> Result<(String, Run), Failure> {
    let read = id.trim_end_matches('/').rsplit_once(['#', '/']).and_then(|(job, run)| {
        let run = match run.strip_prefix("queue-") {
            Some(item) => Run::Queued(item.parse().ok()?),
            None => Run::Build(run.parse().ok()?),
        };
        Some((job_name(job.trim()), run))
    });
    read.ok_or_else(|| {
        let id = one_line(id, 80);
        Failure::settings(
            "runs",
            format!("\"{id}\" names no build. Paste its address, or write JOB#NUMBER."),
        )
    })
}

enum Queue {
    Waiting,
    Cancelled,
    Became(u64),
}

impl Api {
    async fn queue(&self, cx: &Context, job: &str, item: u64) -> Result<Queue, Failure> {
        let url = append_path(&self.root, ["queue", "item", &item.to_string(), "api", "json"]);
        let (_, queued) = self.get(cx, url).await?;
        match queued["executable"]["number"].as_u64() {
            Some(number) => return Ok(Queue::Became(number)),
            None if queued["cancelled"] == true => return Ok(Queue::Cancelled),
            None if !queued.is_null() => return Ok(Queue::Waiting),
            None => {}
        }
        // Jenkins forgets an item five minutes after it has left the queue.
        let url = Self::data_url(&self.job_url(job, &[]), "builds[number,queueId]");
        let (reply, builds) = self.get(cx, url).await?;
        let mut builds = builds["builds"].as_array().into_iter().flatten();
        let number =
            builds.find(|build| build["queueId"] == item).and_then(|b| b["number"].as_u64());
        number.map(Queue::Became).ok_or_else(|| {
            let why = format!(
                "Jenkins no longer knows this queued build of {job}. Look at the job's page."
            );
            refused(&reply, why)
        })
    }

    async fn read_build(&self, cx: &Context, job: &str, number: u64) -> Result<Reading, Failure> {
        let page = self.job_url(job, &[&number.to_string(), ""]);
        let (reply, build) = self.get(cx, Self::data_url(&page, FIELDS)).await?;
        if build.is_null() {
            let why = format!(
                "Jenkins has no build {number} of {job}, or this user cannot see it. Check both."
            );
            return Err(refused(&reply, why));
        }
        if !build["building"].is_boolean() {
            return Err(unexpected_reply(&reply));
        }
        let mut outcome = outcome(status(&build));
        if let Outcome::Completed(data) = &mut outcome {
            *data = json!({"number": number, "durationMs": build["duration"], "url": page});
        }
        Ok(Reading { url: Some(page.into()), ..Reading::new(status(&build), outcome) })
    }

    /// Without an API token, Jenkins refuses a POST that has no crumb before it acts on it.
    async fn post_form(&self, cx: &Context, url: Url, form: &str) -> Result<Reply, Failure> {
        let request = self.request(cx, Method::POST, url).body(form);
        let request = request.header("content-type", "application/x-www-form-urlencoded");
        let reply = request.clone().send().await?;
        if reply.status != 403 {
            return Ok(reply);
        }
        let crumb =
            self.crumb(cx).await.map_err(|failure| Failure { untouched: true, ..failure })?;
        if crumb.is_empty() {
            return Ok(reply);
        }
        crumb.iter().fold(request, Request::credential).send().await
    }

    /// The headers for a crumb and for the session that it belongs to. Empty if the server issues none.
    async fn crumb(&self, cx: &Context) -> Result<Vec<Credential>, Failure> {
        let url = append_path(&self.root, ["crumbIssuer", "api", "json"]);
        let reply = self.request(cx, Method::GET, url).send().await?;
        let issued = reply.lenient_json::<Value>().unwrap_or_default();
        let Some((name, crumb)) = text(&issued["crumbRequestField"]).zip(text(&issued["crumb"]))
        else {
            return Ok(Vec::new());
        };
        let cookies = reply.headers.get_all("set-cookie").iter();
        let cookies: Vec<_> =
            cookies.filter_map(|one| one.to_str().ok()?.split(';').next()).collect();
        let headers = [(name, crumb), ("cookie", &cookies.join("; "))];
        let headers = headers.into_iter().filter(|(_, value)| !value.is_empty());
        headers
            .map(|(name, value)| Credential::header(&self.root, name, &Secret::new(value)))
            .collect()
    }
}

#[async_trait::async_trait]
impl Runs for Api {
    fn abilities(&self) -> Abilities {
        Abilities { start: Starting::Once, cancel: true }
    }

    fn locate(&self, url: &Url) -> Option<String> {
        let page_url = Some(PageUrl::of(url)).filter(|page_url| page_url.root == self.root)?;
        Some(format!("{}#{}", page_url.job?, page_url.build?))
    }

    async fn read(&self, cx: &Context, id: &str) -> Result<Reading, Failure> {
        let (job, item) = match read_id(id)? {
            (job, Run::Build(number)) => return self.read_build(cx, &job, number).await,
            (job, Run::Queued(item)) => (job, item),
        };
        Ok(match self.queue(cx, &job, item).await? {
            Queue::Waiting => Reading::new("queued", Outcome::Running),
            Queue::Cancelled => Reading::new("cancelled", Outcome::Cancelled),
            Queue::Became(number) => Reading {
                moved_to: Some(format!("{job}#{number}")),
                ..self.read_build(cx, &job, number).await?
            },
        })
    }

    async fn start(&self, cx: &Context, start: Start<'_>) -> Result<String, Failure> {
        let job = job_name(start.target);
        let form = parameters(start.input)?;
        let with_parameters = self.job_url(&job, &["buildWithParameters"]);
        let url =
            if form.is_empty() { self.job_url(&job, &["build"]) } else { with_parameters.clone() };
        let mut reply = self.post_form(cx, url, &form).await?;
        // A job with parameters refuses a plain start, even when all of them have defaults.
        if form.is_empty() && reply.status == 400 {
            reply = self.post_form(cx, with_parameters, "").await?;
        }
        // 303 means that an equal request is already waiting, and names it.
        let item = reply.header("location").and_then(|location| reply.url.join(location).ok());
        let item = item.and_then(|item| segment_after(&item, &["item"])?.parse::<u64>().ok());
        match (reply.status.as_u16(), item) {
            (200..400, Some(item)) => Ok(format!("{job}#queue-{item}")),
            (200..400, None) => Err(unexpected_reply(&reply)),
            (400, _) => Err(refused(
                &reply,
                format!("{job} does not take these parameters. Check the input."),
            )),
            (404, _) => Err(no_such_job(&reply, &job)),
            (409, _) => Err(refused(&reply, format!("{job} is disabled. Enable it in Jenkins."))),
            _ => Err(self.explain_failure(&reply)),
        }
    }

    async fn cancel(&self, cx: &Context, id: &str) -> Result<(), Failure> {
        let (job, run) = read_id(id)?;
        let stop = |number: u64| self.job_url(&job, &[&number.to_string(), "stop"]);
        let url = match run {
            Run::Build(number) => stop(number),
            Run::Queued(item) => match self.queue(cx, &job, item).await? {
                Queue::Became(number) => stop(number),
                Queue::Cancelled => return Ok(()),
                Queue::Waiting => {
                    let mut url = append_path(&self.root, ["queue", "cancelItem"]);
                    url.set_query(Some(&format!("id={item}")));
                    url
                }
            },
        };
        let reply = self.post_form(cx, url, "").await?;
        if reply.status.as_u16() < 400 { Ok(()) } else { Err(self.explain_failure(&reply)) }
    }

    async fn targets(&self, cx: &Context) -> Result<Vec<String>, Failure> {
        self.jobs(cx).await
    }
}

fn parameters(input: &Value) -> Result<String, Failure> {
    if !input.is_object() && !input.is_null() {
        let why = "A build's input is an object of parameters, such as {\"BRANCH\": \"main\"}.";
        return Err(Failure::settings("start", why));
    }
    let pairs =
        input.as_object().into_iter().flatten().map(|(name, value)| (name, unquoted(value)));
    Ok(form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish())
}
