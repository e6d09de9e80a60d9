//! One page in headless Chromium, driven through the DevTools protocol.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;
use wait_timeout::ChildExt;

/// Far more than any step needs. It turns a hang into a failure.
const TIMEOUT: Duration = Duration::from_secs(120);

/// No window, and none of the connections that a browser makes by itself.
const FLAGS: [&str; 8] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--remote-debugging-pipe",
];

pub struct Page {
    browser: Child,
    commands: ChildStdin,
    messages: Receiver<Value>,
    last_id: u64,
    session: Option<String>,
    /// Every message that was not an answer.
    events: Vec<Value>,
    _profile: TempDir,
}

impl Page {
    /// Starts a browser, which is `MINI_BROWSER` or else `chromium`, and loads the file.
    pub fn open(file: &Path) -> Page {
        let mut page = Page::start();
        let tab = page.call("Target.createTarget", json!({ "url": "about:blank" }));
        let attached =
            page.call("Target.attachToTarget", json!({ "targetId": tab["targetId"], "flatten": true }));
        page.session = attached["sessionId"].as_str().map(str::to_owned);
        for domain in ["Page", "Runtime", "Log", "Network"] {
            page.call(&format!("{domain}.enable"), json!({}));
        }
        page.resize(1280);
        page.call("Page.navigate", json!({ "url": format!("file://{}", file.display()) }));
        while page.events("Page.loadEventFired").next().is_none() {
            let event = page.receive();
            page.events.push(event);
        }
        page
    }

    /// The value of a JavaScript expression.
    pub fn eval(&mut self, expression: &str) -> Value {
        let request = json!({ "expression": expression, "returnByValue": true, "awaitPromise": true });
        let mut answer = self.call("Runtime.evaluate", request);
        assert!(answer["exceptionDetails"].is_null(), "`{expression}` threw: {answer}");
        answer["result"]["value"].take()
    }

    /// The text of every element that a CSS selector matches.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let script = format!("[...document.querySelectorAll({})].map(e => e.textContent)", json!(selector));
        serde_json::from_value(self.eval(&script)).unwrap()
    }

    /// Checks what every page of ours promises: no errors, no network, light and dark, and a fit on a phone.
    pub fn assert_publishable(&mut self) {
        let (light, dark) = (self.brightness("light"), self.brightness("dark"));
        assert!(light > 0.8 && dark < 0.2, "the background's brightness is {light}, and {dark} in the dark");

        for width in [400, 1280] {
            self.resize(width);
            let overflow = "document.documentElement.scrollWidth - document.documentElement.clientWidth";
            assert_eq!(self.eval(overflow), 0, "the page is wider than {width} pixels");
        }

        let errors: Vec<_> =
            self.events("Runtime.exceptionThrown").chain(self.events("Log.entryAdded")).collect();
        assert!(errors.is_empty(), "{errors:#?}");
        let requests: Vec<_> =
            self.events("Network.requestWillBeSent").map(|event| &event["request"]["url"]).collect();
        assert_eq!(requests.len(), 1, "the page needs more than itself: {requests:?}");
    }

    /// Sends any DevTools command, such as `Input.dispatchKeyEvent`, and returns its result.
    pub fn call(&mut self, method: &str, parameters: Value) -> Value {
        self.send(method, parameters).expect("the browser has closed its pipe");
        loop {
            let mut message = self.receive();
            if message["id"] == self.last_id {
                assert!(message["error"].is_null(), "{method} failed: {message}");
                return message["result"].take();
            }
            self.events.push(message);
        }
    }

    fn start() -> Page {
        let profile = TempDir::new().unwrap();
        // The browser takes commands on descriptor 3 and answers on 4. Its sandbox refuses to run as root.
        let script = r#"[ "$(id -u)" != 0 ] || set -- "$@" --no-sandbox; exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#;
        let mut command = Command::new("sh");
        command.args(["-c", script, "sh"]).arg(std::env::var_os("MINI_BROWSER").unwrap_or("chromium".into()));
        command.args(FLAGS).arg(format!("--user-data-dir={}", profile.path().display()));
        let mut browser = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();

        let (commands, answers) = (browser.stdin.take().unwrap(), browser.stdout.take().unwrap());
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            let mut texts = BufReader::new(answers).split(0).map_while(Result::ok);
            texts.try_for_each(|text| sender.send(serde_json::from_slice(&text).unwrap()))
        });
        Page { browser, commands, messages, last_id: 0, session: None, events: Vec::new(), _profile: profile }
    }

    fn send(&mut self, method: &str, parameters: Value) -> std::io::Result<()> {
        self.last_id += 1;
        let mut message = json!({ "id": self.last_id, "method": method, "params": parameters });
        if let Some(session) = &self.session {
            message["sessionId"] = json!(session);
        }
        self.commands.write_all(format!("{message}\0").as_bytes())
    }

    fn receive(&self) -> Value {
        let message = self.messages.recv_timeout(TIMEOUT);
        message.expect("no answer from the browser; put `chromium` on PATH, or name one in MINI_BROWSER")
    }

    fn events<'a>(&'a self, method: &'a str) -> impl Iterator<Item = &'a Value> {
        self.events.iter().filter(move |event| event["method"] == method).map(|event| &event["params"])
    }

    /// Runs a statement that goes to another entry of the page's history, and waits until the page has heard.
    pub fn navigate(&mut self, statement: &str) {
        self.eval(&format!(
            "new Promise(done => {{ addEventListener('popstate', () => done()); {statement} }})"
        ));
    }

    pub fn resize(&mut self, width: u32) {
        self.set_screen(width, 900);
    }

    pub fn set_screen(&mut self, width: u32, height: u32) {
        let screen = json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        self.call("Emulation.setDeviceMetricsOverride", screen);
    }

    /// Of the page's background, from 0 to 1, when the user prefers this colour scheme.
    fn brightness(&mut self, scheme: &str) -> f64 {
        let features = json!({ "features": [{ "name": "prefers-color-scheme", "value": scheme }] });
        self.call("Emulation.setEmulatedMedia", features);
        let green = r"getComputedStyle(document.body).backgroundColor.match(/\d+/g)[1] / 255";
        self.eval(green).as_f64().unwrap()
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        // Asked to close, the browser ends its helper processes and stops writing to its profile.
        self.session = None;
        let _ = self.send("Browser.close", json!({}));
        if !matches!(self.browser.wait_timeout(TIMEOUT), Ok(Some(_))) {
            let _ = self.browser.kill();
        }
    }
}
