//! What rules send out of Perch: webhooks and commands.

use perch_engine::api::{FiringState, ListFirings, SaveRule, TryRule};
use perch_standins::{Fault, Response, Server};
use perch_tests::{Home, eventually};
use serde_json::{Value, json};

use crate::{keys, news};

const HOSTILE: &str = r#"a"b\c {{url}} <b>&amp; $(touch pwned) `id` ; | é"#;

async fn receiver() -> Server {
    Server::start(|_| Response::status(200)).await
}

async fn add_rule(home: &Home, name: &str, then: Value) {
    let rule = json!({"name": name, "when": {"event": "message.received"}, "then": then});
    home.run(&["rule", "add", &home.file("rules/rule.json", rule.to_string())]).await.ok();
}

async fn firing_error(home: &Home) -> String {
    let ask = async || home.call(ListFirings { rule: None, limit: 1 }).await.unwrap().pop()?.error;
    eventually("a failed firing", ask).await
}

#[tokio::test]
#[cfg_attr(windows, ignore = "needs sh")]
async fn markup_and_shell_syntax_in_every_field_stay_text() {
    let (mut home, site) = news().await;
    let hook = receiver().await;
    let feed = |items: Value| {
        Response::json(
            200,
            &json!({"version": "https://jsonfeed.org/version/1.1", "title": HOSTILE, "items": items}),
        )
    };
    let url = site.put("/feed.json", feed(json!([{"id": "0", "content_text": "Before"}])));
    home.add("feed", HOSTILE, json!({"url": url}), None).await;
    home.run(&["sync"]).await.ok();

    let out = home.file("out/event.json", "");
    let slack = r#"{"text": "New: {{title}} by {{sender}}", "body": {{content}}, "from": "{{$.connector}}"}"#;
    let then = json!([
        {"action": "webhook", "url": format!("{}/slack", hook.url()), "body": slack},
        {"action": "webhook", "url": format!("{}/ntfy", hook.url()), "body": "{{content}}", "headers": {"Title": "{{content}}", "X-Type": "{{type}}"}},
        {"action": "command", "argv": ["sh", "-c", "cat >\"$0\"; printf %s \"$1\" >\"$0.arg\"", out, "{{title}} $HOME"], "folder": out.trim_end_matches("event.json")},
    ]);
    add_rule(&home, "Out", then).await;
    let content = format!("{HOSTILE}\nX-Injected: 1");
    let item = json!({"id": HOSTILE, "title": HOSTILE, "content_text": content, "authors": [{"name": HOSTILE}], "tags": [HOSTILE]});
    site.put("/feed.json", feed(json!([item, {"id": "0", "content_text": "Before"}])));
    let _serve = home.serve().await;
    home.run(&["sync"]).await.ok();
    hook.received(2).await;

    let message = home.lines(&["messages", "--unread", "--json"]).await.remove(0);
    let title = message["title"].as_str().unwrap();
    let content = message["content"].as_str().unwrap();
    assert!(title.contains("$(touch pwned)") && content.contains("\nX-Injected"), "{message}");
    let sent =
        |path: &str| hook.requests().into_iter().find(|request| request.path() == path).unwrap();
    let text = format!("New: {title} by {}", message["sender"]["name"].as_str().unwrap());
    assert_eq!(sent("/slack").json(), json!({"text": text, "body": content, "from": HOSTILE}));
    let ntfy = sent("/ntfy");
    assert_eq!(
        (&ntfy.body[..], ntfy.header("x-injected"), ntfy.header("x-type")),
        (content.as_bytes(), None, Some("message.received"))
    );
    assert!(ntfy.header("title").unwrap().starts_with("=?UTF-8?B?"));

    let argument = eventually("the command", async || {
        std::fs::read_to_string(format!("{out}.arg")).ok().filter(|text| !text.is_empty())
    })
    .await;
    let event: Value = serde_json::from_str(&std::fs::read_to_string(&out).unwrap()).unwrap();
    let mut message = message.clone();
    assert_eq!(message.as_object_mut().unwrap().remove("html"), Some(Value::Null));
    assert_eq!((&*argument, &event["payload"]), ("{{title}} $HOME", &message));
    assert!(!std::path::Path::new(&out).with_file_name("pwned").exists());
}

#[tokio::test]
async fn a_dead_webhook_gets_its_event_after_a_kill_with_the_same_key() {
    let (mut home, site) = news().await;
    let hook = receiver().await;
    home.set_variable("HOOK", "Bearer hook0secret");
    add_rule(&home, "Hook", json!([{"action": "webhook", "url": hook.url(), "secretEnv": "HOOK"}]))
        .await;
    hook.fail(Fault::Status(502));
    site.publish("New");
    home.run(&["sync"]).await.ok();
    assert_eq!(hook.request_count(), 0);

    let mut serve = home.serve().await;
    assert!(firing_error(&home).await.contains("502"));
    serve.kill().await;
    hook.heal();
    let _serve = home.serve().await;
    let done = async || {
        home.call(ListFirings { rule: None, limit: 9 })
            .await
            .unwrap()
            .pop()
            .filter(|one| one.state == FiringState::Done)
    };
    assert_eq!(eventually("the delivery", done).await.attempts, 2);

    let [first, second] = &hook.requests()[..] else { panic!("{}", hook.request_count()) };
    assert_eq!(
        (keys(&second.json()), &second.json()["payload"]["title"]),
        (vec!["type", "payload", "connector", "timestamp"], &json!("New"))
    );
    assert_eq!(first.header("idempotency-key").unwrap(), second.header("idempotency-key").unwrap());
    assert!(
        second.header("authorization") == Some("Bearer hook0secret") && !home.holds("hook0secret")
    );
}

#[tokio::test]
async fn a_receiver_that_hangs_holds_up_neither_polling_nor_other_rules() {
    let (home, site) = news().await;
    let hung = receiver().await;
    let well = receiver().await;
    hung.fail(Fault::Hang);
    add_rule(&home, "Hung", json!([{"action": "webhook", "url": hung.url(), "timeout": 3600}]))
        .await;
    add_rule(&home, "Well", json!([{"action": "webhook", "url": well.url()}])).await;
    let serve = home.serve().await;
    (0..100).for_each(|n| site.publish(&format!("Item {n}")));
    home.run(&["sync"]).await.ok();
    well.received(100).await;
    site.publish("Last");
    home.run(&["sync"]).await.ok();
    well.received(101).await;
    serve.printed("Notification: ").await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_command_beside_its_rule_file_is_found_and_stopped_at_its_timeout() {
    use std::os::unix::fs::PermissionsExt;
    let (home, site) = news().await;
    let script = home.file("rules/page.sh", "#!/bin/sh\nsleep 600 &\necho $! >child\nwait\n");
    std::fs::set_permissions(&script, std::fs::Permissions::from_mode(0o755)).unwrap();
    add_rule(&home, "Page", json!([{"action": "command", "argv": ["./page.sh"], "timeout": 2}]))
        .await;
    site.publish("New");
    let _serve = home.serve().await;
    assert!(firing_error(&home).await.contains("timeout of 2 seconds"));
    let child = std::fs::read_to_string(script.replace("page.sh", "child")).unwrap();
    let is_gone = || {
        std::fs::read_to_string(format!("/proc/{}/stat", child.trim()))
            .map_or(true, |stat| stat.contains(") Z "))
    };
    eventually("its child to end", async || is_gone().then_some(())).await;
}

#[tokio::test]
async fn rules_are_added_listed_refused_and_removed() {
    let home = Home::default();
    add_rule(&home, "Page me", json!([{"action": "star"}])).await;
    assert!(home.run(&["rule", "list"]).await.ok().contains("Page me  message.received  star"));
    for (text, named) in [
        (r#"{"name": "A", "when": {}, "then": [{"action": "webhook"}]}"#, "then[0].url: "),
        (r#"{"name": "A", "when": {}, "then": [{"action": "shout"}]}"#, "then[0].action: "),
        (r#"{"name": "A", "when": {}}"#, "`then`"),
        ("{\"name\": \"A\",\n", "line 2"),
        ("", "not valid JSON"),
    ] {
        let error = home.run(&["rule", "add", &home.file("bad.json", text)]).await.failed(1);
        assert!(error.contains(named), "{error}");
    }
    home.run(&["rule", "remove", "Page me"]).await.ok();
    home.run(&["rule", "remove", "Page me"]).await.failed(1);
    assert_eq!(home.run(&["rule", "list", "--json"]).await.json(), json!([]));
}

#[tokio::test]
async fn a_rule_as_people_paste_it_reads_the_same() {
    let home = Home::default();
    let pasted = "```json\r\n// Mine\r\n{\"name\": \"A, }\", \"when\": {\"connector\": \"wrok\"},\r\n\
        \"then\": [{\"action\": \"webhook\", \"url\": \"https://a.test/#x\", \"timeout\": \"20.0\",},],}\r\n```";
    let added = home.run(&["rule", "add", &home.file("rule.json", pasted)]).await;
    assert!(added.err.contains("No connector is named \"wrok\""), "{added:?}");
    let rule = &home.run(&["rule", "list", "--json"]).await.json()[0];
    let read = json!([rule["name"], rule["then"][0]["url"], rule["then"][0]["timeout"]]);
    assert_eq!(read, json!(["A, }", "https://a.test/#x", 20]));
}

#[tokio::test]
async fn a_redirect_to_a_login_page_is_no_delivery() {
    let (home, site) = news().await;
    let hook = Server::start(|request| {
        if request.path() == "/login" {
            Response::html("Sign in")
        } else {
            Response::redirect(302, "/login")
        }
    })
    .await;
    add_rule(&home, "Hook", json!([{"action": "webhook", "url": hook.url()}])).await;
    site.publish("New");
    let _serve = home.serve().await;
    assert!(firing_error(&home).await.contains("redirect (302)"));
}

#[tokio::test]
async fn a_receivers_rate_limit_outlasts_a_restart() {
    let (home, site) = news().await;
    let hook = receiver().await;
    hook.fail(Fault::RateLimit(600));
    add_rule(&home, "Hook", json!([{"action": "webhook", "url": hook.url()}])).await;
    site.publish("New");
    for _ in 0..2 {
        let mut serve = home.serve().await;
        serve.printed("asked Perch to slow down").await;
        firing_error(&home).await;
        serve.quit().await;
    }
    assert_eq!(hook.request_count(), 1);
}

#[tokio::test]
#[cfg_attr(windows, ignore = "needs sh")]
async fn a_tilde_in_a_commands_folder_is_the_home_folder() {
    let (mut home, site) = news().await;
    let marker = home.file("me/later/marker", "");
    home.set_variable("HOME", marker.trim_end_matches("/later/marker"));
    add_rule(
        &home,
        "Here",
        json!([{"action": "command", "argv": ["touch", "ran"], "folder": "~/later"}]),
    )
    .await;
    site.publish("New");
    let ran = marker.replace("marker", "ran");
    let _serve = home.serve().await;
    eventually("the command", async || std::fs::metadata(&ran).ok()).await;
}

#[tokio::test]
async fn a_rule_is_tried_on_its_latest_match_or_on_a_made_up_message() {
    let (home, _site) = news().await;
    let hook = receiver().await;
    let _serve = home.serve().await;
    for (count, (text, sent)) in (1..).zip([("old", "Old"), ("absent", "A test from Perch")]) {
        let then = json!([{"action": "star"}, {"action": "webhook", "url": hook.url(), "body": "{{title}}"}]);
        let rule =
            serde_json::from_value(json!({"name": text, "when": {"text": text}, "then": then}))
                .unwrap();
        let id = home.call(SaveRule { id: None, rule }).await.unwrap();
        home.call(TryRule { id }).await.unwrap();
        hook.received(count).await;
        assert_eq!(hook.requests()[count - 1].body, sent.as_bytes());
    }
}
