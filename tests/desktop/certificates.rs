//! A home server's own certificate is trusted from the window, once its fingerprint has been seen.

use perch_engine::api::GetTrustedCertificates;
use perch_standins::intranet::secure_as;
use perch_standins::{FeedSite, Identity};

use crate::harness::{App, Desktop};

#[tokio::test(flavor = "multi_thread")]
async fn a_self_signed_certificate_is_trusted_by_its_fingerprint_until_that_is_taken_back() {
    let desktop = Desktop::start().await;
    let site = FeedSite::start().await;
    site.publish("From the attic");
    let (server, _) = secure_as(&site, Identity::self_signed(&["nas"], 90)).await;
    let url = site.feed_url().replace(&site.url(), &format!("url=https://{server}"));
    let mut app = App::on(&desktop);
    let window = app.launch().await;
    app.run(&["add", "feed", "nas", &url]).await.ok();

    window.visit("/settings/plugins/nas", "it is self-signed").await;
    desktop.picture("certificate-refused").await;
    window.click("Review the certificate…").await;
    window.shows("SHA-256 fingerprint").await;
    desktop.picture("certificate-review").await;
    window.click("Trust it").await;
    window.visit("/inbox", "From the attic").await;

    let trusted = app.call(GetTrustedCertificates {}).await.unwrap();
    window.visit("/settings/general", &trusted[0].fingerprint.replace(':', " ")).await;
    window.click("Stop trusting").await;
    window.stops_showing("Trusted certificates").await;
    window.visit("/settings/plugins/nas", "nas").await;
    window.click("Test").await;
    window.click("Review the certificate…").await;
    window.click("Trust it").await;
    window.shows("It works").await;
}
