//! `plugin new` and `plugin dev`, and the whole of the SDK against the real host.

use perch_standins::{Response, Server};
use perch_tests::Home;
use serde_json::json;

use crate::kit::*;

#[tokio::test]
async fn a_new_plugin_passes_its_test_runs_and_installs() {
    let home = Home::default();
    let folder = home.file("work/x", "").replace("work/x", "work/hello");
    home.run(&["plugin", "new", &folder]).await.ok();
    let tested = std::process::Command::new("node").arg("--test").current_dir(&folder).output();
    assert_has(&String::from_utf8_lossy(&tested.unwrap().stdout), "pass 1");

    let mut dev = home.spawn(&["plugin", "dev", &folder, "greeting=Hi", "interval=1"]);
    dev.printed("message hello:2: Hi number 2").await;
    dev.printed("status connected").await;
    assert!(dev.quit().await.success());
    assert_eq!(home.run(&["plugin", "list", "--json"]).await.json(), json!([]));

    install(&home, &folder).await.ok();
    home.run(&["add", "hello", "one"]).await.ok();
    home.run(&["sync"]).await.ok();
    assert_eq!(home.titles().await, ["Hello number 1"]);
    assert_eq!(tool(&home, "count", json!({})).await.json(), json!({"count": 1}));

    assert_has(&home.run(&["plugin", "new", &folder]).await.failed(1), "is not empty");
    home.run(&["plugin", "new", &format!("{folder} two")]).await.failed(2);
}

#[tokio::test]
async fn dev_prints_all_that_the_whole_context_does_and_needs_no_keyring() {
    let server = Server::start(|request| Response::ok("text/plain", request.body.clone())).await;
    let definition = "{ configSchema: { type: 'object', properties: { url: { type: 'string' } } },
      async loop(ctx) {
        const { store, secrets, dataDir } = ctx;
        await store.set('a', 1); await store.set('b', [2]); await store.delete('a');
        await secrets.set('a', 'first0one'); await secrets.set('b', 'second0one'); await secrets.delete('a');
        await dataDir.mkdir('d'); await dataDir.writeFile('d/a', Buffer.from('é'));
        await dataDir.writeFile('d/b', 'b'); await dataDir.remove('d/b');
        await ctx.emitEvent('all', [
          ctx.pluginId, await store.keys(), await store.get('b'), await store.get('a'),
          await secrets.has('a'), (await secrets.get('b')).length,
          await dataDir.readDir('d'), await dataDir.readFile('d/a'), await dataDir.exists('d/b'),
          (await dataDir.resolve('d/a')).endsWith('/d/a'),
          await (await ctx.http.fetch(ctx.config.url, { method: 'POST', body: '🦜' })).text(),
          (await ctx.connectors.list())[0].id, await ctx.personas.list(),
        ]);
        ctx.logger.debug('Detail', { n: 1 });
        await ctx.updateStatus({ state: 'error', message: 'The end' });
      } }";
    let home = Home::default();
    let probe = Probe::on_sdk(definition);
    let folder = probe.allowed(&["loop:background", "secrets:read", "secrets:write"]).write(&home);
    let ran =
        home.run(&["plugin", "dev", &folder, &format!("url={}", server.url()), "--once"]).await;
    let all = r#"["probe",["b"],[2],null,false,10,["a"],"é",false,true,"🦜","dev",[]]"#;
    assert_has(&ran.out, &format!("event all: {all}"));
    assert_eq!(ran.out.matches(r#"log debug: Detail {"n":1}"#).count(), 1, "{}", ran.out);
    assert_has(&ran.out, "status error: Sync failed (attempt 1): The end");
    ran.failed(1);
}
