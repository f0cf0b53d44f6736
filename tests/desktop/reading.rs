//! The reader: layout, links and pictures, for mail and feeds.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use perch_standins::{Dovecot, FeedSite, Response};
use serde_json::json;

use crate::follow_news;
use crate::harness::{App, Desktop, Window};

const PICTURE: &str = r#"<svg xmlns="http://www.w3.org/2000/svg" width="320" height="90">
    <rect width="320" height="90" fill="teal"/><circle cx="45" cy="45" r="30" fill="gold"/></svg>"#;
const DRAWN: &str =
    "[...document.querySelectorAll('.rich img')].filter((one) => one.naturalWidth > 0).length";

/// Every way that HTML has to make a request, but for a picture.
fn loaders(site: &str) -> String {
    format!(
        "<link rel=stylesheet href={site}/link><link rel=prefetch href={site}/prefetch>
        <meta http-equiv=refresh content='0;url={site}/refresh'><script src={site}/script></script>
        <style>@import '{site}/import'; .sidebar {{ display: none }}</style>
        <object data={site}/object></object><embed src={site}/embed><iframe src={site}/frame></iframe>
        <video poster={site}/poster></video><input type=image src={site}/input>
        <p style='background: url({site}/style)' class=sidebar></p>
        <svg onload=\"document.title = 'taken'\"><image href={site}/svg /></svg>
        <img src={site}/pixel width=1 height=1>"
    )
}

async fn follow_mail(app: &mut App<'_>) -> Dovecot {
    let dovecot = Dovecot::start().await;
    let settings = json!({"host": format!("localhost:{}", dovecot.port()), "security": "none", "user": Dovecot::USER});
    app.set_variable("MAIL_PASSWORD", Dovecot::PASSWORD);
    let fixed =
        ["add", "imap", "post", "--secret-env", "password=MAIL_PASSWORD"].map(str::to_owned);
    app.run(&[&fixed[..], &perch_tests::pairs(&settings)].concat()).await.ok();
    assert!(app.sync("post").await);
    dovecot
}

fn deliver(dovecot: &Dovecot, subject: &str, html: &str) {
    let mail = format!(
        "From: Seed Shop <shop@seeds.example>\nSubject: {subject}\nMIME-Version: 1.0\n\
         Content-Type: multipart/related; boundary=cut\n\n--cut\nContent-Type: text/html\n\n{html}\n\
         --cut\nContent-Type: image/svg+xml\nContent-ID: <logo@seeds>\n\
         Content-Transfer-Encoding: base64\n\n{}\n--cut--\n",
        BASE64_STANDARD.encode(PICTURE)
    );
    dovecot.deliver("INBOX", mail.replace('\n', "\r\n"), chrono::Utc::now());
}

async fn open(window: &Window, title: &str) {
    window.click("Inbox").await;
    window.click(title).await;
    window.reads(title).await;
}

fn paths(site: &FeedSite) -> Vec<String> {
    site.requests().iter().map(|request| request.path().to_owned()).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_mail_keeps_its_layout_and_links_and_loads_pictures_only_on_request() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let dovecot = follow_mail(&mut app).await;
    let shop = FeedSite::start().await;
    let site = shop.url();
    shop.put("/banner", Response::ok("image/svg+xml", PICTURE));
    let html = format!(
        "<div style='display:none'>A hidden preheader</div>
        <table role=presentation background={site}/table><tr><td><img src='cid:logo@seeds' alt=Logo>
        <h1>Your order</h1><p>Please <a href='{site}/confirm?id=7&amp;key=a' ping={site}/ping>Confirm your address</a>.
        <table><tr><th>Plan<th>Seeds<th>Price<tr><td>Solo<td>10<sup>3</sup><td><del>$90</del> $60</table>
        <img src={site}/banner alt='Spring sale'>{}</td></tr></table>
        <blockquote type=cite>What I asked earlier</blockquote>",
        loaders(&site)
    );
    deliver(&dovecot, "Seeds", &html);
    assert!(app.sync("post").await);
    let window = app.launch().await;
    open(&window, "Seeds").await;

    window.has(DRAWN, 1).await;
    let text = window.shows("Load pictures").await;
    assert!(!text.contains("preheader") && text.contains("Spring sale"), "{text}");
    let cells =
        "[...document.querySelectorAll('.rich .grid td')].map((cell) => cell.innerHTML.trim())";
    window.has(cells, json!(["Solo", "10<sup>3</sup>", "<del>$90</del> $60"])).await;
    let unfolded = "document.querySelector('.rich').innerText.includes('What I asked earlier')";
    window.has(unfolded, false).await;
    window.click("Quoted text").await;
    window.has(unfolded, true).await;

    let target = format!("{site}/confirm?id=7&key=a");
    window.evaluate("document.querySelector('.rich a').focus()").await;
    window.has("document.querySelector('.link-target')?.textContent", &*target).await;
    desktop.picture("reader-mail").await;
    window.click("Confirm your address").await;
    assert_eq!(desktop.opened_link().await, target);
    assert_eq!(paths(&shop), [""; 0]);

    window.click("Load pictures").await;
    window.has(DRAWN, 2).await;
    assert_eq!(paths(&shop), ["/banner"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_article_loads_its_pictures_through_the_engine_and_nothing_else() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let news = follow_news(&app).await;
    let other = FeedSite::start().await;
    let picture = other.put("/heron", Response::ok("image/svg+xml", PICTURE));
    let html = format!(
        "<ol start=3><li>Wade</ol><img src={picture}><img src=/gone alt=Gone>{}",
        loaders(&other.url())
    );
    news.publish_html("Herons", &html);
    assert!(app.sync("news").await);
    let window = app.launch().await;
    open(&window, "Herons").await;

    window.has(DRAWN, 1).await;
    window.shows("1 picture could not be loaded.").await;
    window.has("document.querySelector('.rich ol').start", 3).await;
    window.has("document.querySelectorAll('.sidebar').length", 1).await;
    window.has("document.querySelector('.sidebar').checkVisibility()", true).await;
    assert_eq!(paths(&other), ["/heron"]);
    assert!(other.requests()[0].header("user-agent").unwrap().starts_with("Perch/"));
}

#[tokio::test(flavor = "multi_thread")]
async fn markup_that_cannot_be_laid_out_is_read_as_text_with_a_notice() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let news = follow_news(&app).await;
    news.publish_html("Nested", &format!("{}At the bottom", "<div>".repeat(20_000)));
    news.publish_html("Torn", "<table><tr><td><b>Still <i>here</b><a href='");
    assert!(app.sync("news").await);
    let window = app.launch().await;
    let body = "document.querySelector('.reader-text')?.innerText.trim()";
    open(&window, "Nested").await;
    window.shows("too complex").await;
    window.has(body, "At the bottom").await;
    open(&window, "Torn").await;
    window.has(body, "Still here").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_reply_loses_its_spacers_and_folds_its_history_whatever_program_wrote_it() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let dovecot = follow_mail(&mut app).await;
    let outlook = "<style>.preview { display: none }</style><p class=preview>A preheader</p>
        <div><p>Yes.</p><p>&nbsp;</p><br><br><table><tr><td>&nbsp;</table><p>Bo</p>
        <div><div style='border:none;border-top:solid #E1E1E1 1.0pt'>From: Ada</div></div>
        <p>Lunch?</p></div>";
    deliver(&dovecot, "Outlook", outlook);
    let thunderbird = "<p>Yes.</p><blockquote type=cite>Lunch?</blockquote><div>-- <br>Bo</div>";
    deliver(&dovecot, "Thunderbird", thunderbird);
    assert!(app.sync("post").await);
    assert!(!app.run(&["messages", "--json"]).await.ok().contains("preheader"));
    let window = app.launch().await;
    let lines = "document.querySelector('.rich').innerText.trim().split(/ *\\n+/)";

    open(&window, "Outlook").await;
    window.has(lines, ["Yes.", "Bo", "Quoted text"]).await;
    window.has("document.querySelectorAll('.rich :is(br, td)').length", 0).await;
    window.shows("shop@seeds.example").await;
    window.click("Quoted text").await;
    window.has(lines, ["Yes.", "Bo", "Quoted text", "From: Ada", "Lunch?"]).await;
    open(&window, "Thunderbird").await;
    window.has(lines, ["Yes.", "Quoted text", "--", "Bo"]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_long_article_is_laid_out_as_it_is_read_and_loses_nothing() {
    let desktop = Desktop::start().await;
    let mut app = App::on(&desktop);
    let news = follow_news(&app).await;
    let line = "The heron stood still in the water. ".repeat(10);
    let items = format!("<li>{line}").repeat(150);
    news.publish_html("Rich", &format!("<div><ol>{items}</ol>{}</div>The end", line.repeat(150)));
    news.publish_html("Plain", &format!("{}The end", line.repeat(300)));
    assert!(app.sync("news").await);
    let window = app.launch().await;
    let text = "document.querySelector('.reader-text')?.innerText";
    let herons = format!("({text}?.split('heron').length - 1)");

    for title in ["Rich", "Plain"] {
        open(&window, title).await;
        window.shows("Show the rest").await;
        window.has(&format!("{herons} > 100 && {herons} < 600"), true).await;
        window.evaluate("document.querySelector('.reader-scroll').scrollTop = 1e6").await;
        window.has(&format!("{herons} > 600 && {herons} < 3000"), true).await;
        // Scrolling to the button would show a part, and so move it away from the pointer.
        window.evaluate("document.querySelector('.body-notice button').click()").await;
        window.has(&herons, 3000).await;
        window.has(&format!("{text}.trim().endsWith('The end')"), true).await;
        window.stops_showing("Show the rest").await;
    }
}
