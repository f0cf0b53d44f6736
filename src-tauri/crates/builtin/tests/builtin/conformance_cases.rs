//! Each plugin with its stand-in, ready for the conformance suite. A new plugin adds a [`Case`] here.

use chrono::TimeDelta;
use perch_standins::{
    Apify, CalDav, CalendarSite, Dovecot, Fault, FeedSite, GitHub, GitLab, Gitea, Jenkins, Jira,
    JobApi, MailRelay, RunService, Server, Trigger,
};
use serde_json::{Value, json};

use crate::test_connector::TestConnector;

pub struct Case {
    pub name: String,
    pub connector: TestConnector,
    pub server: Server,
    pub secret: &'static str,
    /// The setting that holds the secret.
    pub secret_key: &'static str,
    /// Makes one new thing happen. `None` for a plugin with nothing to list.
    pub publish: Option<Box<dyn Fn()>>,
    /// Adds an item that cannot be read or fetched. `None` if the list is JSON, which a fault can
    /// spoil for every plugin alike.
    pub publish_odd: Option<Box<dyn Fn()>>,
    /// Makes the service reject the secret.
    pub revoke: Box<dyn Fn()>,
    /// A run to read, for a plugin that serves watches.
    pub run: Option<String>,
}

pub async fn cases() -> Vec<Case> {
    let mut cases = vec![feed().await, calendar().await, caldav().await];
    // Dovecot is installed only there.
    if cfg!(target_os = "linux") {
        cases.push(imap().await);
    }
    for follow in ["notifications", "issues", "releases", "runs"] {
        cases.extend([github(follow).await, gitlab(follow).await, gitea(follow).await]);
    }
    cases.extend([jira("cloud", Jira::cloud().await), jira("dc", Jira::data_center().await)]);
    let trigger = Trigger::start().await;
    cases.push(runs("trigger", &trigger, Trigger::TOKEN, json!({"base_url": trigger.url()})));
    let apify = Apify::start().await;
    cases.push(runs("apify", &apify, Apify::TOKEN, json!({"base_url": apify.base_url()})));
    let jenkins = Jenkins::start().await;
    let settings = json!({"base_url": jenkins.base_url(), "user": Jenkins::USER});
    cases.push(runs("jenkins", &jenkins, Jenkins::TOKEN, settings));
    let jobs = JobApi::start().await;
    cases.push(Case { publish: None, ..runs("job", &jobs, JobApi::TOKEN, jobs.settings()) });
    cases.extend([json().await, uptime().await]);
    cases.extend(crate::conformance_watchers::cases().await);
    for case in &mut cases {
        case.connector.sync().await;
    }
    cases
}

async fn feed() -> Case {
    const KEY: &str = "k3y-0f-a-private-feed";
    let site = FeedSite::start().await;
    let mut connector =
        TestConnector::new("feed", json!({"url": format!("{}?key={KEY}", site.feed_url())}));
    connector.cx.secret_keys.push("url".into());
    let publisher = site.clone();
    let spoiler = site.clone();
    let revoker = site.clone();
    Case {
        name: "feed".into(),
        connector,
        server: (*site).clone(),
        secret: KEY,
        secret_key: "url",
        publish: Some(Box::new(move || publisher.publish("News"))),
        publish_odd: Some(Box::new(move || {
            spoiler.publish_html("Odd \u{0}\u{1b}", &"<div>".repeat(1000));
            spoiler.edit(|entries| entries[0].link = Some("http://[".into()));
        })),
        revoke: Box::new(move || revoker.require_authorization("Basic other")),
        run: None,
    }
}

async fn imap() -> Case {
    let relay = MailRelay::start().await;
    let mut settings = crate::imap_mail::settings(relay.port());
    settings["webmail"] = relay.url().into();
    let publisher = relay.dovecot.clone();
    let spoiler = relay.clone();
    let publish_odd = move || {
        spoiler.dovecot.receive("Odd");
        let uid = spoiler.dovecot.files("INBOX").len();
        spoiler.on_request(move |request| {
            let command = String::from_utf8_lossy(&request.body);
            let uids = command.strip_prefix("UID FETCH ")?.split(' ').next()?;
            let is_asked = uids.split(',').any(|range| {
                let (first, last) = range.split_once(':').unwrap_or((range, range));
                (first.parse().unwrap_or(0)..=last.parse().unwrap_or(usize::MAX)).contains(&uid)
            });
            (is_asked && command.contains("BODY.PEEK[]")).then_some(Fault::Status(503))
        });
    };
    let revoker = relay.clone();
    Case {
        name: "imap".into(),
        connector: TestConnector::new("imap", settings),
        server: (*relay).clone(),
        secret: Dovecot::PASSWORD,
        secret_key: "password",
        publish: Some(Box::new(move || publisher.receive("News"))),
        publish_odd: Some(Box::new(publish_odd)),
        revoke: Box::new(move || {
            revoker.dovecot.set_password("other");
            revoker.hang_up();
        }),
        run: None,
    }
}

async fn calendar() -> Case {
    let site = CalendarSite::start().await;
    let mut connector = TestConnector::new("calendar", json!({"url": site.calendar_url()}));
    connector.cx.secret_keys.push("url".into());
    let publisher = site.clone();
    let revoker = site.clone();
    let spoiler = site.clone();
    let count = std::cell::Cell::new(0);
    let publish = move || {
        let title = format!("News {}", count.replace(count.get() + 1));
        let soon = publisher.now() + TimeDelta::minutes(5);
        let event = CalendarSite::event(&title, soon, TimeDelta::hours(1));
        publisher.add(&format!("{event}\nLOCATION:https://talk.test/room"));
    };
    Case {
        name: "calendar".into(),
        connector,
        server: (*site).clone(),
        secret: CalendarSite::KEY,
        secret_key: "url",
        publish: Some(Box::new(publish)),
        publish_odd: Some(Box::new(move || spoiler.add("UID:odd\nSUMMARY:Odd\nDTSTART:soon"))),
        revoke: Box::new(move || revoker.lock()),
        run: None,
    }
}

async fn caldav() -> Case {
    let server = CalDav::start().await;
    let publisher = server.clone();
    let revoker = server.clone();
    let spoiler = server.clone();
    let count = std::cell::Cell::new(0);
    let publish = move || {
        let title = format!("News {}", count.replace(count.get() + 1));
        let soon = publisher.now() + TimeDelta::minutes(5);
        let event = CalendarSite::event(&title, soon, TimeDelta::hours(1));
        publisher.add("Work", &format!("{event}\nLOCATION:https://talk.test/room"));
    };
    let publish_odd =
        move || spoiler.add_file("Work", "BEGIN:VCALENDAR\nBEGIN:VEVENT\nSUMMARY:\u{1b}");
    let revoke = move || revoker.set_password("other");
    let settings = crate::caldav::settings(&server);
    Case {
        secret_key: "password",
        publish_odd: Some(Box::new(publish_odd)),
        ..listing("caldav", "", (&server, CalDav::PASSWORD), settings, publish, revoke)
    }
}

async fn github(follow: &'static str) -> Case {
    let github = GitHub::start().await;
    let repo = github.repo("octo/hello");
    let revoker = github.clone();
    let settings = json!({
        "base_url": github.url(), "token": GitHub::TOKEN, "repos": "octo/hello", "follow": follow,
    });
    let run = (follow == "runs").then(|| repo.start_run("CI").to_string());
    let publish = move || match follow {
        "notifications" => drop(repo.notify("Issue", "News", Some("issues/1"))),
        "issues" => drop(repo.open_issue("News")),
        "releases" => drop(repo.release("v1")),
        _ => repo.finish_run(repo.start_run("CI"), "success"),
    };
    let revoke = move || revoker.set_token("other");
    Case { run, ..listing("github", follow, (&github, GitHub::TOKEN), settings, publish, revoke) }
}

async fn gitlab(follow: &'static str) -> Case {
    let gitlab = GitLab::start().await;
    let publisher = gitlab.clone();
    let revoker = gitlab.clone();
    let count = std::cell::Cell::new(0);
    let publish = move || match follow {
        "notifications" => drop(publisher.add_todo("mentioned", "News")),
        "issues" => drop(publisher.open("merge_requests", "News")),
        "releases" => drop(publisher.release(&format!("v{}", count.replace(count.get() + 1)))),
        _ => publisher.set_status(publisher.start_pipeline("main"), "success"),
    };
    let settings = crate::gitlab_lists::settings(&gitlab, follow);
    Case {
        run: (follow == "runs").then(|| gitlab.start_pipeline("main").to_string()),
        ..listing("gitlab", follow, (&gitlab, GitLab::TOKEN), settings, publish, move || {
            revoker.expire_token()
        })
    }
}

async fn gitea(follow: &'static str) -> Case {
    let gitea = Gitea::start().await;
    let publisher = gitea.clone();
    let revoker = gitea.clone();
    let publish = move || _ = publisher.add(follow, "News");
    let revoke = move || revoker.revoke();
    let settings = crate::gitea::settings(&gitea, follow);
    listing("gitea", follow, (&gitea, Gitea::TOKEN), settings, publish, revoke)
}

fn jira(edition: &str, jira: Jira) -> Case {
    let publisher = jira.clone();
    let revoker = jira.clone();
    let publish = move || _ = publisher.create("News");
    let revoke = move || revoker.expire_token();
    listing("jira", edition, (&jira, Jira::TOKEN), crate::jira::settings(&jira), publish, revoke)
}

pub fn listing(
    plugin: &'static str,
    variant: &str,
    (server, secret): (&Server, &'static str),
    settings: Value,
    publish: impl Fn() + 'static,
    revoke: impl Fn() + 'static,
) -> Case {
    Case {
        name: format!("{plugin} {variant}"),
        connector: TestConnector::new(plugin, settings),
        server: server.clone(),
        secret,
        secret_key: "token",
        publish: Some(Box::new(publish)),
        publish_odd: None,
        revoke: Box::new(revoke),
        run: None,
    }
}

async fn json() -> Case {
    let api = perch_standins::ListApi::start().await;
    let publisher = api.clone();
    let revoker = api.clone();
    let secret = perch_standins::ListApi::TOKEN;
    let url = format!("{}/api/orders?since={{since}}", api.url());
    Case {
        name: "json".into(),
        connector: TestConnector::new("json", json!({"url": url, "token": secret})),
        server: (*api).clone(),
        secret,
        secret_key: "token",
        publish: Some(Box::new(move || _ = publisher.add("News"))),
        publish_odd: None,
        revoke: Box::new(move || revoker.set_token("other")),
        run: None,
    }
}

/// A site that is up produces no message. The engine turns its failures into an outage.
async fn uptime() -> Case {
    let case = feed().await;
    let url = &case.connector.settings["url"];
    let mut connector = TestConnector::new("uptime", json!({"url": url, "keyword": "</rss>"}));
    connector.cx.secret_keys.push("url".into());
    Case { name: "uptime".into(), connector, publish: None, ..case }
}

fn runs(
    plugin: &'static str,
    service: &RunService,
    token: &'static str,
    mut settings: Value,
) -> Case {
    settings["token"] = token.into();
    let publisher = service.clone();
    let revoker = service.clone();
    Case {
        name: plugin.into(),
        connector: TestConnector::new(plugin, settings),
        server: (**service).clone(),
        secret: token,
        secret_key: "token",
        publish: Some(Box::new(move || publisher.complete(&publisher.add("work"), json!([])))),
        publish_odd: None,
        revoke: Box::new(move || revoker.set_token("other")),
        run: Some(service.add("work")),
    }
}
