//! Feeds as real sites write them.

use perch_connector::{Failure, Item};
use perch_standins::{FeedSite, Response};
use serde_json::json;

use crate::test_connector::{TestConnector, titles};

async fn served(content_type: &str, body: impl Into<Vec<u8>>) -> Result<Vec<Item>, Failure> {
    let url = FeedSite::start().await.put("/blog/feed", Response::ok(content_type, body));
    TestConnector::new("feed", json!({"url": url})).try_sync().await
}

async fn read(body: &str) -> Vec<Item> {
    served("text/xml", body).await.unwrap()
}

async fn refusal(body: &str) -> String {
    served("text/xml", body).await.unwrap_err().message
}

pub fn rss(items: &str) -> String {
    format!("<rss version=\"2.0\"><channel><title>Notes</title>{items}</channel></rss>")
}

#[tokio::test]
async fn an_rss_item_gives_every_field() {
    let items = read(&rss(r#"<item><title>Episode 1</title><link>one?a=1&copy=2</link>
        <author>ann@example.org (Ann Lee)</author><category>birds</category>
        <pubDate>Tue, 05 Mar 2024 14:30:00 GMT</pubDate><description>Short</description>
        <content:encoded><![CDATA[<p>Long &amp; <b>full</b></p><script>x()</script>]]></content:encoded>
        <enclosure url="https://example.org/one%20a.mp3" type="audio/mpeg"/></item>"#)).await;
    let message = &items[0].message;
    let event = &items[0].events[0];
    assert_eq!(message.content, "Long & full");
    assert!(message.url.as_ref().unwrap().ends_with("/blog/one?a=1&copy=2"));
    assert_eq!(message.sender.as_ref().unwrap().name, "Ann Lee");
    assert_eq!(message.timestamp, "2024-03-05T14:30:00Z".parse().ok());
    assert_eq!(message.attachments[0].name, "one a.mp3");
    assert_eq!(event.kind, "feed.entry_updated");
    assert_eq!(
        (&event.payload["feed"], &event.payload["categories"]),
        (&json!("Notes"), &json!(["birds"]))
    );
}

#[tokio::test]
async fn atom_is_read_under_any_prefix_with_its_text_types_and_bases() {
    let items = read(r#"<a:feed xmlns:a="http://www.w3.org/2005/Atom" xml:base="https://example.org/b/">
        <a:author><a:name>Ann</a:name></a:author>
        <a:entry><a:id>1</a:id><a:title type="text">The &lt;b&gt; tag</a:title>
        <a:link rel="edit" href="edit"/><a:link href="one"/>
        <a:content type="xhtml"><div><p>1 &lt;i&gt; 2</p><p>Next</p></div></a:content></a:entry></a:feed>"#).await;
    let message = &items[0].message;
    assert_eq!(titles(&items), ["The <b> tag"]);
    assert_eq!(message.content, "1 <i> 2\n\nNext");
    assert_eq!(message.url.as_deref(), Some("https://example.org/b/one"));
    assert_eq!(message.sender.as_ref().unwrap().name, "Ann");
}

#[tokio::test]
async fn a_json_feed_may_number_its_items_and_leave_out_titles() {
    let feed = json!({"version": "https://jsonfeed.org/version/1", "items": [
        {"id": 2, "content_html": "<p>Hi</p>"}, {"id": 1, "title": "One"},
    ]});
    let items = read(&feed.to_string()).await;
    assert_eq!(titles(&items), ["One", ""]);
    assert_eq!(items[1].message.content, "Hi");
}

#[tokio::test]
async fn a_json_feed_from_a_text_template_is_mended_unless_it_is_cut_off() {
    let feed = "// generated\n{\"version\": \"https://jsonfeed.org/version/1\", \"items\": [ // all\n\
        {\"id\": \"1\", \"content_text\": \"a,]\n\\\"b\\\"\",},\n]}";
    assert_eq!(read(feed).await[0].message.content, "a,]\n\"b\"");
    assert!(refusal(feed.trim_end_matches("]}")).await.contains("cut off"));
}

#[tokio::test]
async fn titles_survive_the_usual_mistakes() {
    for (written, meant) in [
        ("Q&A: AT&T", "Q&A: AT&T"),
        ("Caf&eacute;&nbsp;&#8211; &#x1F426;", "Café – 🐦"),
        ("It&amp;#8217;s &lt;em&gt;here&lt;/em&gt;", "It’s here"),
        ("Why Vec&lt;T&gt; wins", "Why Vec<T> wins"),
        ("Cafe\u{301}", "Caf\u{e9}"),
        ("I <3 x < y", "I <3 x < y"),
        ("<b>Raw</b> tags<br>too", "Raw tags too"),
        ("\n <![CDATA[A </title> inside]]>\n", "A </title> inside"),
        ("Bell\u{7}s<!-- no -->", "Bell s"),
    ] {
        let feed =
            rss(&format!("<item><title>Last</title></item><item><title>{written}</title></item>"));
        assert_eq!(titles(&read(&feed).await), [meant, "Last"]);
    }
}

#[tokio::test]
async fn noise_around_the_feed_and_unclosed_tags_lose_no_entry() {
    let feed = "\n<br /><b>Warning</b>: in feed.php<?xml version='1.0'?><RSS><channel>\
        <item><title>C</title><description>never closed</item>\
        <item><enclosure url=https://example.org/b.mp3><title>B</title>\
        <item><title>A</title></item></channel></RSS><script>track()</script>";
    assert_eq!(titles(&read(feed).await), ["A", "B", "C"]);
}

#[tokio::test]
async fn any_encoding_is_read_whatever_its_labels_say() {
    const TITLE: &str = "Первая новость этого дня о погоде в городе";
    let feed = |label: &str| {
        format!(
            "<?xml version='1.0' encoding='{label}'?>{}",
            rss(&format!("<item><title>{TITLE}</title></item>"))
        )
    };
    let cyrillic = |text: String| encoding_rs::WINDOWS_1251.encode(&text).0.into_owned();
    let hash64 = |text: String| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    for (content_type, body) in [
        ("text/xml", cyrillic(feed("windows-1251"))),
        ("text/xml; charset=ISO-8859-1", cyrillic(feed("windows-1251"))),
        ("text/xml; charset=windows-1251", cyrillic(feed("utf-8"))),
        ("text/xml; charset=utf-8", cyrillic(feed("utf-8"))),
        ("text/html; charset=koi8-r", feed("windows-1251").into()),
        ("text/xml", feed("utf-16").into()),
        ("text/xml", hash64(feed("utf-16"))),
        ("text/xml", hash64(format!("\u{FEFF}{}", feed("utf-8")))),
    ] {
        assert_eq!(titles(&served(content_type, body).await.unwrap()), [TITLE], "{content_type}");
    }
}

#[tokio::test]
async fn entries_come_oldest_first_in_whatever_order_they_are_listed() {
    let item = |day| format!("<item><title>{day}</title><pubDate>2024-01-0{day}</pubDate></item>");
    assert_eq!(titles(&read(&rss(&[2, 1, 3].map(item).concat())).await), ["1", "2", "3"]);
}

#[tokio::test]
async fn a_script_link_and_a_future_date_are_left_out() {
    let item =
        "<item><title>A</title><link>javascript:x()</link><pubDate>2999-01-01</pubDate></item>";
    let message = &read(&rss(item)).await[0].message;
    assert_eq!((&message.url, message.timestamp), (&None, None));
}

#[tokio::test]
async fn declared_entities_are_written_out_and_external_ones_are_not() {
    let doctype = r#"<!DOCTYPE rss [<!ENTITY co "Acme"><!ENTITY file SYSTEM "notes.txt">]>"#;
    let feed = format!("{doctype}{}", rss("<item><title>&co; &file;</title></item>"));
    assert_eq!(titles(&read(&feed).await), ["Acme &file;"]);
}

#[tokio::test]
async fn a_feed_past_a_limit_fails_and_names_it() {
    let entity = |n: usize| format!("<!ENTITY e{} \"{}\">", n + 1, format!("&e{n};").repeat(10));
    let doctype =
        format!("<!DOCTYPE rss [<!ENTITY e0 \"ha\">{}]>", (0..9).map(entity).collect::<String>());
    let swollen = format!("{doctype}{}", rss("<item><title>&e9;</title></item>"));
    assert!(refusal(&swollen).await.contains("limit of 1 MiB"));

    let nested = format!("{}{}", "<x>".repeat(200), "</x>".repeat(200));
    assert!(refusal(&rss(&nested)).await.contains("limit of 128"));
    assert!(
        refusal(&rss(&format!("<item><title>{nested}</title></item>")))
            .await
            .contains("limit of 128")
    );
    assert!(refusal(&format!("{{\"a\":{}", "[".repeat(200))).await.contains("limit of 128"));
}

#[tokio::test]
async fn what_is_no_feed_is_named() {
    assert!(refusal("<opml><body/></opml>").await.contains("OPML"));
    assert!(refusal("<urlset><url/></urlset>").await.contains("not a feed"));
    assert!(refusal(r#"{"items": []}"#).await.contains("not a feed"));
    assert!(refusal("<rss><channel><item><title>A</title></item>").await.contains("cut off"));
}

#[tokio::test]
async fn a_title_that_names_a_tag_arrives_whole() {
    for title in [
        "What <style> hides",
        "The <b> and <i> elements",
        "Between <script> and </script>",
        "Goodbye <table>",
        "Stop abusing <br>",
        "Alt text for <img> tags",
    ] {
        let escaped = title.replace('<', "&lt;");
        for feed in [
            rss(&format!("<item><title><![CDATA[{title}]]></title></item>")),
            rss(&format!("<item><title>{escaped}</title></item>")),
            format!("<feed><entry><title>{escaped}</title></entry></feed>"),
        ] {
            assert_eq!(titles(&read(&feed).await), [title]);
        }
    }
}

#[tokio::test]
async fn dublin_core_terms_date_an_entry_that_has_no_other_date() {
    for name in ["created", "issued", "modified"] {
        for namespace in ["", r#" xmlns:dcterms="http://purl.org/dc/terms/""#] {
            let date = format!("<dcterms:{name}>2024-03-05T14:30:00Z</dcterms:{name}>");
            let items =
                read(&rss(&format!("<item{namespace}><title>A</title>{date}</item>"))).await;
            assert_eq!(items[0].message.timestamp, "2024-03-05T14:30:00Z".parse().ok(), "{name}");
        }
    }
}

#[tokio::test]
async fn an_atom_entry_without_a_link_opens_its_id_if_that_is_an_address() {
    let entry = |id| format!("<entry><id>{id}</id><title>{id}</title></entry>");
    let feed = format!("<feed>{}{}</feed>", entry("urn:x:1"), entry("https://example.org/a"));
    let links: Vec<_> = read(&feed).await.into_iter().map(|item| item.message.url).collect();
    assert_eq!(links, [Some("https://example.org/a".into()), None]);
}

#[tokio::test]
async fn a_json_feed_with_half_a_character_loses_no_entry() {
    let feed = r#"{"version": "https://jsonfeed.org/version/1.1",
        "items": [{"id": "2", "title": "Cut \ud83d"}, {"id": "1", "title": "Whole"}]}"#;
    assert_eq!(titles(&read(feed).await), ["Whole", "Cut \u{FFFD}"]);
}
