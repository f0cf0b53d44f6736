//! The calls that only the window makes, through a running engine's socket.

use perch_engine::api::{Call, InstallPlugin, ListPlugins, ListTools, TestConnector};
use perch_engine::control::Connection;
use perch_engine::{ApiError, Folder};
use perch_tests::Home;
use serde_json::json;

use crate::kit::*;

async fn call<C: Call>(home: &Home, call: C) -> Result<C::Output, ApiError> {
    let mut engine = Connection::open(&Folder::at(home.path()).unwrap()).await.unwrap();
    engine.call(&call).await.unwrap()
}

#[tokio::test]
async fn a_package_that_asks_for_more_than_was_agreed_is_refused() {
    let home = Home::default();
    let _serve = home.serve().await;
    let path = Probe::idle().allowed(&["loop:background", "network:*"]).write(&home);
    let agreed = InstallPlugin { path, permissions: vec!["loop:background".into()] };
    assert_has(&call(&home, agreed).await.unwrap_err().message, "asks for network:*");
    assert_eq!(home.run(&["plugin", "list", "--json"]).await.json(), json!([]));
}

#[tokio::test]
async fn a_test_shows_real_items_or_the_error_and_keeps_nothing() {
    let code = "serve({ settings: { word: { type: 'string' } }, async loop() {
        const { word } = seen.init.config;
        if (!word) return status('error', 'Give a word.');
        await emit(word); await ask('storeSet', { key: 'cursor', value: 1 }); await status('connected');
    } })";
    let (home, _serve) = Probe::foreign(code).served().await;
    let test = |word: &str| TestConnector {
        plugin: "probe".into(),
        name: Some("one".into()),
        settings: [("word".into(), word.into())].into_iter().collect(),
        ..TestConnector::default()
    };
    assert_eq!(call(&home, test("Hello")).await.unwrap().items[0].title, "Hello");
    assert_eq!(call(&home, test("")).await.unwrap_err().message, "Give a word.");
    assert!(home.titles().await.is_empty());
    assert_eq!(ask(&home, "storeKeys", json!({})).await.json()["keys"], json!([]));
}

#[tokio::test]
async fn settings_and_tools_come_as_forms() {
    let code = "const key = { type: 'string', description: 'API key', hivemind: { label: 'API key', secret: true } };
        const inputSchema = { properties: { id: { type: 'number' } }, required: ['id'] };
        serve({ settings: { key }, on: { 'tools/list': () => ({ tools: [
          { name: 'close', inputSchema, annotations: { sideEffects: true } },
          { name: 'show', annotations: { sideEffects: true, readOnly: true } },
        ] }) } })";
    let (home, _serve) = Probe::foreign(code).served().await;
    let plugins = call(&home, ListPlugins {}).await.unwrap();
    let key = json!(plugins.iter().find(|plugin| plugin.id == "probe").unwrap().fields[0]);
    assert_eq!((&key["label"], &key["help"]), (&json!("API key"), &json!(null)));
    assert_eq!(key["input"]["type"], "secret");

    let tools = call(&home, ListTools { connector: "one".into() }).await.unwrap();
    assert!(tools[0].destructive && tools[0].fields[0].required && !tools[1].destructive);
}
