//! The inside of the window, through WebKitWebDriver. Things are found by the words a user sees.

use std::process::Stdio;

use serde_json::{Value, json};
use tokio::process::Child;

use super::{Desktop, check, free_port, until};

const ELEMENT: &str = "element-6066-11e4-a52e-4f735466cecf";

const FIND_CONTROL: &str = "
    const within = [...document.querySelectorAll('dialog[open]')].at(-1) ?? document;
    const all = within.querySelectorAll('a, button, summary, label, [role=option], [type=checkbox]');
    const names = (one) => [one.ariaLabel, one.title, ...one.innerText.split('\\n')];
    const found = [...all].find((one) => one.checkVisibility() && one.ariaDisabled !== 'true'
        && names(one).some((name) => name?.trim() === arguments[0]));
    found?.scrollIntoView({ block: 'center' });
    return found;";

pub struct Window {
    client: reqwest::Client,
    session: String,
    _driver: Child,
}

impl Window {
    /// Attaches to the open window of the app whose inspector listens on `inspector`.
    pub(super) async fn attach(desktop: &Desktop, inspector: u16) -> Self {
        let port = free_port();
        let mut driver = desktop.command("WebKitWebDriver");
        driver.args([format!("--port={port}"), format!("--target=127.0.0.1:{inspector}")]);
        // The client has no TLS provider until one is chosen, although it needs none here.
        #[allow(deprecated, reason = "nothing here is encrypted")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut window = Self {
            client: reqwest::Client::builder().no_proxy().build().expect("an HTTP client"),
            session: format!("http://127.0.0.1:{port}/session"),
            _driver: driver.stderr(Stdio::null()).spawn().expect("WebKitWebDriver runs"),
        };
        let session = until("a WebDriver session", async || {
            window.post("", json!({"capabilities": {}})).await
        });
        let id = session.await["sessionId"].as_str().expect("a session id").to_owned();
        window.session += &format!("/{id}");
        // A session starts on the app's first window, even if that has been closed since.
        until("the open window", async || {
            let handles = window.client.get(format!("{}/window/handles", window.session));
            let handles = answer(handles).await?;
            window.post("/window", json!({"handle": handles[0]})).await
        })
        .await;
        window
    }

    /// Clicks the link, button or row with exactly this text on one of its lines.
    pub async fn click(&self, name: &str) {
        until(&format!("a click on \"{name}\""), async || {
            let element = self.element(FIND_CONTROL, name).await?;
            self.post(&format!("{element}/click"), json!({})).await
        })
        .await;
    }

    pub async fn right_click(&self, name: &str) {
        until(&format!("a right click on \"{name}\""), async || {
            let element = self.element(FIND_CONTROL, name).await?;
            let origin = json!({ELEMENT: element.trim_start_matches("/element/")});
            let steps = json!([{"type": "pointerMove", "origin": origin, "x": 0, "y": 0},
                {"type": "pointerDown", "button": 2}, {"type": "pointerUp", "button": 2}]);
            let mouse = json!({"type": "pointer", "id": "mouse", "actions": steps});
            self.post("/actions", json!({"actions": [mouse]})).await
        })
        .await;
        self.has("document.querySelector('dialog[open]') !== null", true).await;
    }

    /// Clicks a group or a connector in the tree of sources.
    pub async fn click_source(&self, name: &str) {
        let find = "return [...document.querySelectorAll('[role=treeitem] bdi')]
            .find((one) => one.checkVisibility() && one.innerText === arguments[0])";
        until(&format!("a click on the source \"{name}\""), async || {
            let element = self.element(find, name).await?;
            self.post(&format!("{element}/click"), json!({})).await
        })
        .await;
    }

    /// Picks an option of the system's own menu with this label.
    pub async fn choose(&self, label: &str, option: &str) {
        let menu = format!("document.querySelector('select[aria-label={}]')", json!(label));
        self.has(&format!("{menu} !== null"), true).await;
        let place =
            format!("[...{menu}.options].findIndex((one) => one.text === {})", json!(option));
        let change = "dispatchEvent(new Event('change'))";
        self.evaluate(&format!("{menu}.selectedIndex = {place}; {menu}.{change}")).await;
    }

    /// Replaces the text of the field with this key.
    pub async fn fill(&self, key: &str, text: &str) {
        let find = "const field = document.getElementsByName(arguments[0])[0];
            field?.focus(); field?.select(); return field;";
        let keys = json!({"text": text});
        until(&format!("the field {key}"), async || {
            let element = self.element(find, key).await?;
            self.post(&format!("{element}/value"), keys.clone()).await
        })
        .await;
    }

    /// Like [`Self::fill`], but all at once.
    pub async fn paste(&self, key: &str, text: &str) {
        let field = format!("document.getElementsByName({})[0]", json!(key));
        self.has(&format!("{field} !== undefined"), true).await;
        let input = "dispatchEvent(new Event('input'))";
        self.evaluate(&format!("{field}.value = {}; {field}.{input}", json!(text))).await;
    }

    /// Waits for this text, and returns all the text on the page.
    pub async fn shows(&self, text: &str) -> String {
        until(&format!("\"{text}\""), async || check(self.text().await?, |all| all.contains(text)))
            .await
    }

    pub async fn stops_showing(&self, text: &str) {
        let gone = async || check(self.text().await?, |all| !all.contains(text));
        until(&format!("\"{text}\" to go"), gone).await;
    }

    /// Waits until a JavaScript expression has this value.
    pub async fn has(&self, expression: &str, expected: impl Into<Value>) {
        let script = format!("return {expression}");
        let expected = expected.into();
        until(&format!("{expression} to be {expected}"), async || {
            check(self.run(&script, "").await?, |value| *value == expected)
        })
        .await;
    }

    /// Runs the body of a JavaScript function once, and returns what it returns or promises.
    pub async fn evaluate(&self, body: &str) -> Value {
        self.run(body, "").await.unwrap_or_else(|error| panic!("The script failed: {error}"))
    }

    /// Goes to the page with this address, and waits for this text on it.
    pub async fn visit(&self, address: &str, text: &str) -> String {
        self.evaluate(&format!("location.hash = {}", json!(address))).await;
        self.shows(text).await
    }

    /// Waits until the field with this key is in view and has the cursor.
    pub async fn offers(&self, key: &str) {
        let facts = "[document.activeElement].flatMap((field) => {
            const { x, y } = field.getBoundingClientRect();
            return [field.name, document.elementFromPoint(x + 10, y + 10) === field];
        })";
        self.has(facts, json!([key, true])).await;
    }

    pub async fn holds(&self, key: &str, text: &str) {
        self.has(&format!("document.getElementsByName({})[0]?.value", json!(key)), text).await;
    }

    /// Waits until the list of messages has exactly these titles.
    pub async fn lists(&self, titles: &[&str]) {
        let listed = "[...document.querySelectorAll('.message-title')].map((row) => row.innerText)";
        self.has(listed, titles).await;
    }

    /// Waits until the message with this title is open.
    pub async fn reads(&self, title: &str) {
        self.has("document.querySelector('.reader-scroll h2')?.innerText", title).await;
    }

    /// Waits until the field with this key is marked as faulty, is in view and has the cursor.
    pub async fn points_at(&self, key: &str) {
        self.offers(key).await;
        self.has("document.activeElement.ariaInvalid", "true").await;
    }

    async fn text(&self) -> Result<String, String> {
        let text = self.run("return document.body.innerText", "").await;
        text.map(|text| text.as_str().unwrap_or_default().to_owned()).map_err(|e| e.to_string())
    }

    async fn element(&self, script: &str, argument: &str) -> Result<String, Value> {
        match self.run(script, argument).await?[ELEMENT].as_str() {
            Some(id) => Ok(format!("/element/{id}")),
            None => Err(self.text().await?.into()),
        }
    }

    async fn run(&self, script: &str, argument: &str) -> Result<Value, Value> {
        self.post("/execute/sync", json!({"script": script, "args": [argument]})).await
    }

    async fn post(&self, path: &str, body: Value) -> Result<Value, Value> {
        answer(self.client.post(format!("{}{path}", self.session)).body(body.to_string())).await
    }
}

async fn answer(request: reqwest::RequestBuilder) -> Result<Value, Value> {
    let reply = request.timeout(super::TIMEOUT).send().await.map_err(|e| e.to_string())?;
    let worked = reply.status().is_success();
    let bytes = reply.bytes().await.map_err(|e| e.to_string())?;
    let mut answer: Value = serde_json::from_slice(&bytes).map_err(|e| e.to_string())?;
    check(answer["value"].take(), |_| worked)
}
