//! Install, update and remove.

use std::os::unix::fs::symlink;
use std::path::Path;

use perch_standins::{Response, Server};
use perch_tests::Home;
use serde_json::json;

use crate::kit::*;

const USES_DEP: &str = "import word from 'dep'; serve({ tools: { word: () => word } })";

fn shelved(home: &Home) -> usize {
    home.path().join("plugins").read_dir().map_or(0, Iterator::count)
}

fn run_in(folder: &str, line: &str) {
    let ran = std::process::Command::new("sh").args(["-c", line]).current_dir(folder).output();
    assert!(ran.as_ref().unwrap().status.success(), "{ran:?}");
}

/// A module whose install script would leave the file `ran` beside it.
fn dependency(home: &Home, folder: &str) -> String {
    let index = home.file(&format!("{folder}/index.js"), "module.exports = 'from dep'");
    let folder_path = index.strip_suffix("/index.js").unwrap().to_owned();
    let touch = format!("touch {folder_path}/ran");
    let scripts = json!({"postinstall": touch, "prepare": touch});
    let package = json!({"name": "dep", "version": "1.0.0", "scripts": scripts});
    home.file(&format!("{folder}/package.json"), package.to_string());
    folder_path
}

#[tokio::test]
async fn nothing_is_installed_or_run_without_consent() {
    let home = Home::default();
    let mark = home.file("marks/none", "").replace("none", "ran");
    let allowed = format!("filesystem:{mark}");
    let probe = Probe::foreign(&format!("fs.writeFileSync('{mark}', ''); serve({{}})"));
    let folder = probe.allowed(&["network:example.org", &allowed]).write(&home);
    let ran = home.run(&["plugin", "install", &folder]).await;
    for part in ["Contact example.org", "Perch enforces:", "You take on trust:"] {
        assert_has(&ran.out, part);
    }
    assert_has(&ran.failed(1), "--yes");
    assert!(shelved(&home) == 0 && !Path::new(&mark).exists());
    install(&home, &folder).await.ok();
    assert!(Path::new(&mark).exists());
}

#[tokio::test]
async fn on_a_terminal_the_user_is_asked() {
    let home = Home::default();
    let folder = Probe::idle().write(&home);
    let on_terminal = "import os, pty, subprocess, sys
keys, terminal = pty.openpty()
os.write(keys, sys.argv[1].encode())
sys.exit(subprocess.call(sys.argv[2:], stdin=terminal))";
    for (typed, installed) in [("\n", 0), ("no\n", 0), ("Y\n", 1)] {
        let mut python = std::process::Command::new("python3");
        python.args(["-c", on_terminal, typed]).arg(perch_tests::program("perchctl"));
        let ran =
            python.args(["plugin", "install", &folder]).env("PERCH_HOME", home.path()).output();
        assert_has(&String::from_utf8_lossy(&ran.unwrap().stderr), "Install it? [y/N]");
        assert_eq!(shelved(&home), installed);
    }
}

#[tokio::test]
async fn a_relative_path_reaches_an_engine_that_runs_elsewhere() {
    let home = Home::default();
    let _serve = home.serve().await;
    let folder = Probe::idle().with("name", json!("@acme/probe")).write(&home);
    let mut command = home.command("perchctl");
    let ran = command.args(["plugin", "install", ".", "--yes"]).current_dir(folder).output().await;
    assert!(ran.unwrap().status.success());
    assert_has(&home.run(&["plugin", "list"]).await.ok(), "acme.probe  1.0.0");
}

#[tokio::test]
async fn a_linked_dependency_is_copied_and_links_may_go_round() {
    let home = Home::default();
    let probe = Probe::foreign(USES_DEP).with("dependencies", json!({"dep": "^1.0.0"}));
    let folder = probe.write(&home);
    let dep = dependency(&home, "sibling");
    std::fs::create_dir(format!("{folder}/node_modules")).unwrap();
    symlink("../../sibling", format!("{folder}/node_modules/dep")).unwrap();
    symlink(&folder, format!("{dep}/back")).unwrap();
    symlink("nowhere", format!("{folder}/dangling")).unwrap();
    symlink("..", format!("{folder}/up")).unwrap();
    let home = probe.added_to(home, json!({})).await;
    [dep, folder].iter().for_each(|source| std::fs::remove_dir_all(source).unwrap());
    assert_eq!(tool(&home, "word", json!({})).await.ok(), "from dep\n");
}

#[tokio::test]
async fn a_missing_dependency_is_fetched_and_no_script_runs() {
    let mut home = Home::default();
    let dep = dependency(&home, "packed/package");
    run_in(&dep, "tar czf ../dep.tgz -C .. package");
    let archive = std::fs::read(format!("{dep}/../dep.tgz")).unwrap();
    let registry = Server::start(move |request| match request.path() {
        "/dep.tgz" => Response::ok("application/gzip", archive.clone()),
        "/dep" => {
            let dist = json!({"tarball": request.url.join("/dep.tgz").unwrap().as_str()});
            let versions = json!({"1.0.0": {"name": "dep", "version": "1.0.0", "dist": dist}});
            Response::json(200, &json!({"name": "dep", "versions": versions}))
        }
        _ => Response::status(404),
    })
    .await;
    for name in ["npm_config_registry", "NPM_CONFIG_REGISTRY"] {
        home.set_variable(name, &registry.url());
    }
    home.set_variable("npm_config_noproxy", "127.0.0.1");
    home.set_variable("npm_config_cache", &format!("{dep}/../cache"));

    let absent = Probe::idle().with("dependencies", json!({"absent": "1"}));
    assert_has(&install(&home, &absent.write(&home)).await.failed(1), "could not be fetched");

    let local = dependency(&home, "local");
    let probe = Probe::foreign(&format!("import 'local'; {USES_DEP}"))
        .with("dependencies", json!({"dep": "^1.0.0", "local": "file:../local"}))
        .with("devDependencies", json!({"absent": "1"}))
        .with("scripts", json!({"postinstall": format!("touch {dep}/ran")}));
    let home = probe.added_to(home, json!({})).await;
    assert_eq!(tool(&home, "word", json!({})).await.ok(), "from dep\n");
    assert!([dep, local].iter().all(|folder| !Path::new(folder).join("ran").exists()));
}

#[tokio::test]
async fn an_archive_from_npm_pack_is_installed() {
    let home = Home::default();
    let folder = Probe::idle().write(&home);
    run_in(&folder, "npm pack --offline --no-update-notifier --cache ../cache");
    install(&home, &format!("{folder}/probe-1.0.0.tgz")).await.ok();
    home.run(&["add", "probe", "one"]).await.ok();
    assert_has(&home.run(&["sync"]).await.ok(), "Ready");

    run_in(&folder, "head -c 900 probe-1.0.0.tgz > cut.tgz");
    assert_has(&install(&home, &format!("{folder}/cut.tgz")).await.failed(1), "npm pack");
}

#[tokio::test]
async fn an_archive_cannot_write_outside_its_folder_or_fill_the_disk() {
    let home = Home::default();
    let folder = Probe::idle().write(&home);
    let outside = home.file("outside/kept", "").replace("/kept", "");
    let pack = |name: &str, extra: &str| {
        let script = format!(
            "import tarfile as t\na = t.open('../{name}', 'w:gz'); a.add('.', 'package')\n{extra}\na.close()"
        );
        run_in(&folder, &format!("python3 -c \"{script}\""));
        format!("{folder}/../{name}")
    };
    for path in ["package/../../../../outside/x".to_owned(), format!("{outside}/x")] {
        let archive = pack("escape.tgz", &format!("a.addfile(t.TarInfo('{path}'))"));
        assert_has(&install(&home, &archive).await.failed(1), "outside its folder");
    }
    let huge = "i = t.TarInfo('package/big'); i.size = 1 << 30; a.fileobj.write(i.tobuf())";
    assert_has(&install(&home, &pack("huge.tgz", huge)).await.failed(1), "limit of 512 MiB");

    let linked = format!(
        "i = t.TarInfo('package/out'); i.type = t.SYMTYPE; i.linkname = '{outside}'; a.addfile(i)\n\
         a.addfile(t.TarInfo('package/out/x'))"
    );
    install(&home, &pack("link.tgz", &linked)).await.ok();
    assert_eq!(Path::new(&outside).read_dir().unwrap().count(), 1);
}

#[tokio::test]
async fn an_update_keeps_settings_and_cursor_and_a_broken_one_changes_nothing() {
    let version = |n: u32| {
        let code = format!(
            "serve({{ settings: {{ room: {{ type: 'string' }} }}, async loop() {{
                const cursor = (await ask('storeGet', {{ key: 'cursor' }})).value;
                await ask('storeSet', {{ key: 'cursor', value: 'after {n}' }});
                await status('connected', `v{n} in ${{seen.init.config.room}} ${{cursor}}`);
            }} }})"
        );
        Probe::foreign(&code).with("version", json!(format!("{n}.0.0")))
    };
    let home = version(1).added_to(Home::default(), json!({"room": "hall"})).await;
    let _serve = home.serve().await;
    says(&home, "v1 in hall null").await;

    let broken = Probe::foreign("not javascript").write(&home);
    assert_has(&install(&home, &broken).await.failed(1), "SyntaxError");
    assert_has(&home.run(&["sync"]).await.ok(), "v1 in hall after 1");

    let second = version(2).allowed(&["loop:background", "secrets:read"]).write(&home);
    let told = install(&home, &second).await.ok();
    assert_has(&told, "(secrets:read) NEW");
    assert_has(&told, "Updated probe from 1.0.0 to 2.0.0");
    says(&home, "v2 in hall after 1").await;
    assert!(shelved(&home) == 1 && !home.holds("value: 'after 1'"));
    let told = install(&home, &version(1).write(&home)).await.ok();
    assert_has(&told, "Downgraded probe from 2.0.0 to 1.0.0");
}

#[tokio::test]
async fn removing_a_plugin_removes_its_connectors_and_files() {
    let (home, _serve) = Probe::idle().served().await;
    let data = data_folder(&home).await;
    home.run(&["plugin", "remove", "probe"]).await.ok();
    assert_eq!(home.run(&["status", "--json"]).await.json(), json!([]));
    assert_eq!(home.run(&["plugin", "list", "--json"]).await.json(), json!([]));
    assert!(shelved(&home) == 0 && !data.exists());
    assert_has(&home.run(&["plugin", "remove", "probe"]).await.failed(1), "No plugin");
    assert_has(&home.run(&["plugin", "remove", "feed"]).await.failed(1), "built-in");
}

#[tokio::test]
async fn a_faulty_package_is_refused_with_the_cause() {
    let home = Home::default();
    for (key, value, expected) in [
        ("name", json!("../probe"), "not a package's name"),
        ("name", json!("feed"), "built-in plugin"),
        ("main", json!("../other.js"), "inside the package"),
        ("main", json!("dist/unbuilt.js"), "Build it first"),
        ("hivemind", json!(null), "This is not a plugin"),
        ("hivemind", json!({"permissions": "all"}), "hivemind.permissions: "),
        ("perch", json!({"command": ["no-such-runtime"]}), "needs no-such-runtime"),
        ("dependencies", json!({"gone": "file:../gone"}), "needs gone from file:../gone"),
    ] {
        let folder = Probe::idle().with(key, value).write(&home);
        assert_has(&install(&home, &folder).await.failed(1), expected);
    }
    assert_has(&install(&home, &home.file("notes.txt", "text")).await.failed(1), ".tgz");
    assert_eq!(shelved(&home), 0);
}

#[tokio::test]
async fn a_package_json_saved_on_windows_is_read() {
    let home = Home::default();
    let folder = Probe::idle().write(&home);
    let text = "\u{feff}{\r\n\"name\": \"probe\", \"type\": \"module\", \"main\": \"dist\\\\index.js\",\r\n\
                \"perch\": {\"displayName\": \"Café\"}}\r\n";
    for bytes in [text.into(), text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()] {
        home.file("probe/package.json", bytes);
        assert_has(&install(&home, &folder).await.ok(), "Café");
    }
}

#[tokio::test]
async fn a_shipped_schema_serves_a_plugin_that_cannot_be_asked_for_one() {
    let home = Home::default();
    let script = include_str!("../../examples/python-disk-space/plugin.py");
    let folder = Probe::idle().with("perch", json!({"command": ["python3", "p.py"]})).write(&home);
    home.file("probe/p.py", script.replace("plugin/configSchema", "unused"));
    home.file(
        "probe/dist/config-schema.json",
        r#"{"properties": {"shipped": {"type": "string"}}}"#,
    );
    install(&home, &folder).await.ok();
    assert_has(&home.run(&["add", "probe", "one", "x=1"]).await.failed(1), "It has shipped");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_missing_node_is_a_plain_message() {
    let mut home = Probe::idle().added().await;
    for name in ["PATH", "HOME", "NVM_DIR", "FNM_DIR", "VOLTA_HOME", "XDG_DATA_HOME"] {
        home.set_variable(name, &home.path().display().to_string());
    }
    let message = "This plugin needs Node.js, and node was not found.";
    assert_has(&home.run(&["sync"]).await.failed(1), message);
    assert_has(&install(&home, &Probe::idle().write(&home)).await.failed(1), message);
}
