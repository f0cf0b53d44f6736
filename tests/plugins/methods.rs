//! Every method of the protocol, in both directions.

use perch_tests::{Home, eventually, in_keyring};
use serde_json::json;

use crate::kit::*;

#[tokio::test]
async fn a_message_keeps_every_field_and_is_delivered_once() {
    let (home, _serve) = Probe::idle().served().await;
    let message = json!({
        "source": "a", "channel": "news", "content": "Body", "html": "<b>Body</b>", "title": "Head",
        "url": "https://example.org/a", "threadId": "t", "classification": "work",
        "sender": {"id": "7", "name": "Ada", "avatarUrl": "https://example.org/ada.png"},
        "metadata": {"priority": "high"}, "timestamp": "2024-05-06T07:08:09Z",
        "attachments": [{"name": "a.txt", "mimeType": "text/plain", "content": "aGk="}],
    });
    ask(&home, "emitMessage", json!({"message": message})).await.ok();
    let plain = json!({
        "source": "b", "channel": "news", "content": "Plain", "timestamp": "2020-01-02",
        "sender": {"id": 7}, "threadId": 8, "attachments": null,
    });
    ask(&home, "emitMessages", json!({"messages": [message, plain, plain]})).await.ok();

    let stored = home.lines(&["messages", "--json"]).await;
    assert_eq!(stored.len(), 2);
    for (key, value) in message.as_object().unwrap() {
        assert_eq!(&stored[0][key], value, "{key}");
    }
    assert_eq!(stored[1]["timestamp"], "2020-01-02T00:00:00Z");
    assert_eq!(stored[1]["threadId"], "8");
}

#[tokio::test]
async fn a_reported_incident_is_open_until_a_report_lacks_it() {
    let (home, serve) = Probe::idle().served().await;
    let report =
        async |incidents| ask(&home, "reportIncidents", json!({"incidents": incidents})).await;
    let open = async || home.run(&["incidents", "--json"]).await.json();
    report(json!([])).await.ok();
    let disk = json!({"key": "disk", "title": "The disk is full", "detail": "2 MB are left."});
    for _ in 0..2 {
        report(json!([disk])).await.ok();
    }
    assert_has(&report(json!([{"title": "No key"}])).await.failed(1), "key");
    assert_eq!(open().await[0]["detail"], disk["detail"]);
    report(json!([])).await.ok();
    assert_eq!(open().await, json!([]));
    let messages = home.lines(&["messages", "--json"]).await;
    let [resolved, opened] = &messages[..] else { panic!("{messages:?}\n{}", serve.output()) };
    assert_eq!((&opened["title"], &opened["priority"]), (&disk["title"], &json!("urgent")));
    assert_eq!(opened["threadId"], resolved["threadId"]);
}

#[tokio::test]
async fn an_event_is_stored_unless_it_repeats_with_its_message() {
    let home = Probe::looping(
        "await emit('a'); await ask('emitEvent', { eventType: 'thing.made', payload: { n: 1 } });
         await status('connected');",
    )
    .added()
    .await;
    home.run(&["sync"]).await.ok();
    home.run(&["sync"]).await.ok();
    let events = home.lines(&["events", "--json"]).await;
    let kinds: Vec<_> = events.iter().map(|event| &event["type"]).collect();
    assert_eq!(kinds, ["message.received", "thing.made"]);
    assert_eq!((&events[1]["payload"], &events[1]["connector"]), (&json!({"n": 1}), &json!("one")));
}

#[tokio::test]
async fn the_store_outlives_the_process_and_belongs_to_one_connector() {
    let home = Probe::idle().added().await;
    let value = json!({"page": [1, null, "two"]});
    ask(&home, "storeSet", json!({"key": "cursor", "value": value})).await.ok();
    assert_eq!(ask(&home, "storeGet", json!({"key": "cursor"})).await.json()["value"], value);
    assert_eq!(ask(&home, "storeKeys", json!({})).await.json()["keys"], json!(["cursor"]));

    home.run(&["add", "probe", "two"]).await.ok();
    let other = home.run(&["plugin", "call", "two", "ask", r#"{"method": "storeKeys"}"#]).await;
    assert_eq!(other.json()["keys"], json!([]));

    ask(&home, "storeDelete", json!({"key": "cursor"})).await.ok();
    assert_eq!(
        ask(&home, "storeGet", json!({"key": "cursor"})).await.json(),
        json!({"value": null})
    );
}

#[tokio::test]
async fn writes_that_are_not_awaited_land_in_the_order_sent() {
    let code = "serve({ tools: { async race() {
        const reads = [];
        for (let n = 0; n < 500; n++) {
          ask('storeSet', { key: 'n', value: n });
          reads.push(ask('storeGet', { key: 'n' }));
        }
        return (await Promise.all(reads)).map((read) => read.value);
    } } })";
    let home = Probe::foreign(code).added().await;
    assert_eq!(tool(&home, "race", json!({})).await.json(), json!(Vec::from_iter(0..500)));
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs scripts/desktop")]
async fn secrets_live_in_the_keyring_and_show_nowhere() {
    let code = "serve({
        settings: { token: { type: 'string', hivemind: { secret: true } } },
        tools: { length: async () => (await ask('secretGet', { key: 'own' })).value?.length ?? -1 },
        async loop() {
          const both = `${seen.init.config.token} ${(await ask('secretGet', { key: 'own' })).value}`;
          log(both); console.log(both); console.error(both);
          throw new Error(`Rejected ${both}`);
        },
    })";
    let token = "a0token0of0the0settings";
    let own = "a0secret0of0its0own";
    let probe = Probe::foreign(code).allowed(&["loop:background", "secrets:read", "secrets:write"]);
    let home = probe.added_to(with_keyring(), json!({"token": token})).await;
    ask(&home, "secretSet", json!({"key": "own", "value": own})).await.ok();
    assert_eq!(ask(&home, "secretHas", json!({"key": "own"})).await.json()["exists"], true);
    assert_eq!(ask(&home, "secretHas", json!({"key": "token"})).await.json()["exists"], false);
    assert_eq!(tool(&home, "length", json!({})).await.json(), own.len());

    assert_has(&home.run(&["sync"]).await.failed(1), "Rejected [secret] [secret]");
    assert!(!home.holds(token) && !home.holds(own));

    ask(&home, "secretDelete", json!({"key": "own"})).await.ok();
    assert_eq!(tool(&home, "length", json!({})).await.json(), -1);

    ask(&home, "secretSet", json!({"key": "own", "value": own})).await.ok();
    assert!(in_keyring(token) && in_keyring(own));
    home.run(&["plugin", "remove", "probe"]).await.ok();
    assert!(!in_keyring(token) && !in_keyring(own));
}

#[tokio::test]
async fn the_data_folder_keeps_text_and_bytes() {
    let (home, _serve) = Probe::idle().served().await;
    let at = |path: &str| json!({"path": path});
    ask(&home, "fsWrite", json!({"path": "a/text", "content": "é", "encoding": "utf8"})).await.ok();
    ask(&home, "fsWrite", json!({"path": "a/raw", "content": "AP8=", "encoding": "base64"}))
        .await
        .ok();
    ask(&home, "fsMkdir", at("a/b/c")).await.ok();
    assert_eq!(ask(&home, "fsRead", at("./a/text")).await.json()["content"], "é");
    assert_eq!(std::fs::read(data_folder(&home).await.join("a/raw")).unwrap(), [0, 255]);
    assert_eq!(
        ask(&home, "fsReadDir", at("a")).await.json()["entries"],
        json!(["b", "raw", "text"])
    );
    assert_eq!(ask(&home, "fsExists", at("a/b")).await.json()["exists"], true);
    ask(&home, "fsRemove", at("a")).await.ok();
    assert_eq!(ask(&home, "fsExists", at("a/b")).await.json()["exists"], false);
    assert_has(&ask(&home, "fsRead", at("a/text")).await.failed(1), "No such file");
}

#[tokio::test]
async fn discovery_lists_connectors_and_no_personas() {
    let home = Probe::idle().added().await;
    home.run(&["pause", "one"]).await.ok();
    let expected = json!([{
        "id": "one", "displayName": "one", "provider": "probe", "enabled": false,
        "services": ["communication"], "status": "disconnected",
    }]);
    assert_eq!(ask(&home, "listConnectors", json!({})).await.json()["connectors"], expected);
    assert_eq!(ask(&home, "listPersonas", json!({})).await.json()["personas"], json!([]));
    assert_has(&ask(&home, "fly", json!({})).await.failed(1), "no method host/fly");
}

#[tokio::test]
async fn status_progress_logs_and_notifications_reach_the_user() {
    let (home, serve) = Probe::looping(
        "log('Hello', { n: 1 });
         await ask('notify', { title: 'Look', body: 'here', action: { type: 'open_url', target: 'https://example.org/' } });
         await ask('updateStatus', { state: 'syncing', message: 'Reading', progress: 40 });",
    )
    .served()
    .await;
    assert_eq!(says(&home, "Reading (40%)").await["state"], "syncing");
    serve.printed(r#"one: Hello {"n":1}"#).await;
    serve.printed("Notification: Look: one: here").await;
    for state in ["connecting", "disconnected"] {
        ask(&home, "updateStatus", json!({"state": state})).await.ok();
        assert_eq!(home.status("one").await["state"], state);
    }
}

#[tokio::test]
async fn a_plugin_is_led_through_its_life_in_order() {
    let code = "serve({ loop: () => status('connected'), on: {
        'plugin/deactivate': () => log(`Calls: ${seen.calls.join(' ')}`),
    } })";
    let home = Probe::foreign(code).added().await;
    home.run(&["sync"]).await.ok();
    let calls = "initialize plugin/activate plugin/startLoop plugin/stopLoop plugin/deactivate";
    assert!(home.holds(&format!("Calls: {calls}")));

    let init = &tool(&home, "seen", json!({})).await.json()["init"];
    assert_eq!(init["pluginId"], "probe");
    assert_eq!(init["hostInfo"]["platform"], std::env::consts::OS);
    assert_eq!(init["hostInfo"]["version"], env!("CARGO_PKG_VERSION"));
}

#[tokio::test]
async fn settings_that_the_plugin_rejects_are_refused_by_name() {
    let definition = "{
        configSchema: { type: 'object', properties: { room: { type: 'string' } } },
        validate: ({ room }) => room.startsWith('#') ? [] : [{ path: 'room', message: 'Start it with #.' }],
    }";
    let home = Probe::on_sdk(definition).added_to(Home::default(), json!({"room": "#a"})).await;
    assert_has(&home.run(&["set", "one", "room=b"]).await.failed(1), "room: Start it with #.");
}

#[tokio::test]
async fn a_tool_gets_typed_arguments_and_its_errors_fail_the_command() {
    let definition = r"{ tools: [{
        name: 'half', description: 'Halve',
        parameters: { type: 'object', properties: { n: { type: 'integer', default: 8 } } },
        execute({ n }) {
          if (n < 0) throw new Error('Too low.');
          return n % 2 ? { content: 'It is odd.', isError: true } : { content: `\x1b${n / 2}\n  done` };
        },
    }] }";
    let (home, _serve) = Probe::on_sdk(definition).served().await;
    assert_eq!(tool(&home, "half", json!({})).await.ok(), " 4\n  done\n");
    assert_has(&tool(&home, "half", json!({"n": "3"})).await.failed(1), "It is odd.");
    assert_has(&tool(&home, "half", json!({"n": -2})).await.failed(1), "Too low.");
    assert_has(&tool(&home, "half", json!({"n": "x"})).await.failed(1), "not a whole number");
    assert_has(&tool(&home, "double", json!({})).await.failed(1), "This plugin has half");
    home.run(&["plugin", "call", "one", "half", "[1"]).await.failed(2);
    assert_eq!(home.status("one").await["failures"], 0);
}

#[tokio::test]
async fn a_scheduled_handler_fires_until_it_is_unscheduled() {
    let definition = "{ async onActivate(ctx) {
        const every = (id, after) => {
          let n = 0;
          const handler = async () => {
            await ctx.emitMessage({ source: `${id}${++n}`, channel: 'c', content: `${id}${n}` });
            await after?.();
          };
          return ctx.schedule({ id, intervalSeconds: 1, handler });
        };
        await every('once', () => ctx.unschedule('once'));
        await every('tick');
    } }";
    let (home, serve) = Probe::on_sdk(definition).served().await;
    let third = |titles: &Vec<String>| titles.contains(&"tick3".into());
    let titles = eventually("three ticks", async || Some(home.titles().await).filter(third)).await;
    assert_eq!(titles[..2], ["once1", "tick1"]);
    assert!(!serve.output().contains("scheduled task"));
}
