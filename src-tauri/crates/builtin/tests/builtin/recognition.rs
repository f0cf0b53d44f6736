//! What a pasted URL becomes, and the forms that the plugins offer.

use perch_connector::form::Input;
use serde_json::{Value, json};

use crate::test_connector::plugin;

pub fn recognised(url: &str) -> (String, Value) {
    let url = url.parse().unwrap();
    let offer = |plugin: &std::sync::Arc<dyn perch_connector::Plugin>| {
        Some((plugin.manifest().id.clone(), plugin.recognise(&url)?.settings.into()))
    };
    perch_builtin::plugins().iter().find_map(offer).unwrap()
}

#[test]
fn a_pasted_url_goes_to_the_plugin_that_knows_it_best() {
    for (url, id) in [
        ("https://github.com/notifications", "github"),
        ("https://github.com/octo/hello/releases.atom", "feed"),
        ("https://github.com/octo", "feed"),
        ("https://mail.google.com/mail/u/0/#inbox", "imap"),
        ("https://mail.google.com/mail/feed/atom", "feed"),
        ("https://www.icloud.com/mail/", "imap"),
        ("https://example.org/Team.ICS?key=1", "calendar"),
        ("https://calendar.google.com/calendar/embed?src=a%40example.org", "calendar"),
        ("https://outlook.office365.com/owa/calendar/a/b/calendar.html", "calendar"),
        ("https://p12-caldav.icloud.com/published/2/abc", "calendar"),
        ("https://cloud.example.org/remote.php/dav/public-calendars/abc?export", "calendar"),
        ("webcal://example.org/team", "calendar"),
        ("imaps://robin@mail.example.org:993", "imap"),
        ("https://github.blog/engineering/rust/", "feed"),
        ("https://cloud.trigger.dev/orgs/a/projects/b/env/prod/runs", "trigger"),
        ("https://trigger.dev/blog", "feed"),
        ("https://console.apify.com/actors/runs/abc", "apify"),
        ("https://ci.example.org/job/site/", "jenkins"),
        ("https://ci.example.org/job/site/rssAll", "feed"),
        ("https://careers.example.org/job/engineer/", "feed"),
    ] {
        assert_eq!(recognised(url).0, id, "{url}");
    }
}

#[test]
fn a_repositorys_page_chooses_what_to_follow() {
    let settings =
        json!({"base_url": "https://api.github.com/", "repos": ["octo/hello"], "follow": ["runs"]});
    assert_eq!(recognised("https://www.github.com/octo/hello/actions?query=x").1, settings);
    let enterprise = recognised("https://github.acme.example/octo/hello.git").1;
    assert_eq!(enterprise["base_url"], "https://github.acme.example/api/v3");
    assert_eq!(enterprise["follow"], json!(["issues", "releases"]));
    assert_eq!(
        recognised("https://acme.ghe.com/octo/hello").1["base_url"],
        "https://api.acme.ghe.com/"
    );
}

#[test]
fn a_calendars_page_gives_its_file() {
    for (page, file) in [
        (
            "https://calendar.google.com/calendar/u/0/embed?src=en.usa%23holiday@x&ctz=UTC",
            "https://calendar.google.com/calendar/ical/en.usa%23holiday@x/public/basic.ics",
        ),
        (
            "https://outlook.live.com/owa/calendar/a/calendar.html",
            "https://outlook.live.com/owa/calendar/a/calendar.ics",
        ),
    ] {
        assert_eq!(recognised(page).1["url"], file);
    }
}

#[test]
fn a_builds_page_gives_its_server_and_job() {
    let settings = json!({"base_url": "https://example.org/jenkins", "jobs": ["web/feature%2Fx"]});
    assert_eq!(
        recognised("https://example.org/jenkins/view/all/job/web/job/feature%252Fx/7/console").1,
        settings
    );
}

#[test]
fn the_keys_and_defaults_that_scripts_rely_on_are_there() {
    for (id, interval, keys) in [
        ("feed", 900, "url"),
        ("github", 60, "base_url token repos follow"),
        ("gitlab", 60, "base_url token repos follow"),
        ("gitea", 60, "base_url token repos follow"),
        ("jira", 300, "base_url email token jql"),
        ("imap", 60, "host port security user password folders"),
        ("calendar", 120, "url lead user password"),
        ("caldav", 120, "url user password calendars lead"),
        ("trigger", 60, "base_url token"),
        ("apify", 60, "base_url token"),
        ("jenkins", 60, "base_url user token jobs"),
        ("job", 60, "status_url token auth_header status result error succeeded failed"),
    ] {
        let plugin = plugin(id);
        let field = |key| plugin.manifest().fields.iter().find(|field| field.key == key).unwrap();
        for key in keys.split(' ').chain(["timeout", "backfill"]) {
            assert_eq!(
                field(key).input == Input::Secret,
                matches!(key, "token" | "password"),
                "{id} {key}"
            );
        }
        assert_eq!(field("interval").default, Some(json!(interval)));
        for key in ["interval", "backfill"] {
            assert_eq!(field(key).hidden.is_some(), id == "job", "{id} {key}");
        }
        if id == "job" {
            assert!(!field("start_url").advanced);
        }
        if id == "github" {
            assert_eq!(field("follow").default, Some(json!(["notifications"])));
            assert!(field("token").link.as_ref().unwrap().url.contains("scopes=notifications"));
        }
    }
}
