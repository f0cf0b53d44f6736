//! The conformance cases of `page`, `statuspage`, `alertmanager` and `ntfy`.

use std::cell::Cell;

use perch_standins::{Fault, Grafana, Ntfy, StatusPage, WebPage};
use serde_json::json;

use crate::conformance_cases::{Case, listing};

pub async fn cases() -> [Case; 4] {
    [page().await, statuspage().await, alertmanager().await, ntfy().await]
}

async fn page() -> Case {
    const KEY: &str = "k3y-0f-a-private-page";
    let page = WebPage::start("<p>Price 0</p>").await;
    let publisher = page.clone();
    let revoker = page.clone();
    let count = Cell::new(1);
    let publish =
        move || publisher.set(&format!("<p>Price {}</p>", count.replace(count.get() + 1)));
    let revoke = move || revoker.fail(Fault::Status(401));
    let settings = json!({"url": format!("{}/?key={KEY}", page.url())});
    let mut case = listing("page", "", (&page, KEY), settings, publish, revoke);
    case.connector.cx.secret_keys.push("url".into());
    Case { name: "page".into(), secret_key: "url", ..case }
}

async fn statuspage() -> Case {
    let page = StatusPage::start().await;
    page.require_key(StatusPage::KEY);
    let publisher = page.clone();
    let revoker = page.clone();
    let publish = move || _ = publisher.open("News", "investigating", &[]);
    let revoke = move || revoker.require_key("other");
    let settings = json!({"url": page.url(), "token": StatusPage::KEY});
    listing("statuspage", "private", (&page, StatusPage::KEY), settings, publish, revoke)
}

async fn alertmanager() -> Case {
    let grafana = Grafana::start().await;
    let publisher = grafana.clone();
    let revoker = grafana.clone();
    let publish = move || publisher.fire("Slow", "News");
    let revoke = move || revoker.revoke();
    let settings = json!({"base_url": grafana.url(), "token": Grafana::TOKEN});
    listing("alertmanager", "grafana", (&grafana, Grafana::TOKEN), settings, publish, revoke)
}

async fn ntfy() -> Case {
    let ntfy = Ntfy::start().await;
    let publisher = ntfy.clone();
    let spoiler = ntfy.clone();
    let revoker = ntfy.clone();
    // Lines of one length would put the middle of a reply between two of them.
    let count = Cell::new(1);
    let publish = move || {
        publisher.publish("news", &"News".repeat(count.replace(count.get() * 2 % 4093)), |_| {})
    };
    let publish_odd = move || spoiler.publish("news", "Odd", |line| line["id"] = json!(null));
    let settings = json!({"base_url": ntfy.url(), "topics": "news", "token": Ntfy::TOKEN});
    let case =
        listing("ntfy", "cache", (&ntfy, Ntfy::TOKEN), settings, publish, move || revoker.revoke());
    Case { publish_odd: Some(Box::new(publish_odd)), ..case }
}
