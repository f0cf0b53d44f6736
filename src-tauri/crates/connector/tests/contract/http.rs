//! The HTTP client against servers on loopback.

use std::sync::Arc;

use chrono::TimeDelta;
use perch_connector::http::{Credential, Http, REPLY_LIMIT, Reply};
use perch_connector::{Failure, FailureKind, Secret};
use perch_ports::SystemClock;
use perch_standins::{Fault, Response, Server};
use serde_json::{Value, json};
use url::Url;

pub fn client() -> Http {
    Http::new(Arc::new(SystemClock))
}

pub fn at(server: &Server, path: &str) -> Url {
    format!("{}{path}", server.url()).parse().unwrap()
}

pub async fn answering(response: Response) -> Server {
    Server::start(move |_| response.clone()).await
}

pub async fn fetch(response: Response) -> Result<Reply, Failure> {
    client().get(at(&answering(response).await, "/")).send().await
}

#[tokio::test]
async fn credentials_follow_redirects_only_within_their_origin() {
    let other = Server::start(|request| match request.path() {
        "/in" => Response::redirect(302, "/further"),
        _ => Response::status(200),
    })
    .await;
    let away = at(&other, "/in");
    let home = Server::start(move |request| match request.path() {
        "/" => Response::redirect(301, "/moved"),
        _ => Response::redirect(307, away.as_str()),
    })
    .await;
    let key = Credential::header(&at(&home, "/"), "x-api-key", &Secret::new("key")).unwrap();
    let url = home.url().replace("://", "://ann:pw@").parse().unwrap();
    let reply = client().get(url).credential(&key).send().await.unwrap();

    let secrets = |server: &Server| -> Vec<usize> {
        let names = ["x-api-key", "authorization", "referer"];
        server
            .requests()
            .iter()
            .map(|r| names.iter().filter_map(|name| r.header(name)).count())
            .collect()
    };
    assert_eq!((secrets(&home), secrets(&other)), (vec![2, 2], vec![0, 0]));
    assert_eq!((reply.url.path(), reply.moved_permanently), ("/further", false));
}

#[tokio::test]
async fn a_body_is_not_sent_on_to_another_origin() {
    let other = answering(Response::status(200)).await;
    let home = answering(Response::redirect(307, &other.url())).await;
    let failure = client().post(at(&home, "/")).json(&json!(1)).send().await.err().unwrap();
    assert!(failure.untouched && failure.message.contains("has moved"));
    assert_eq!(other.request_count(), 0);
}

#[tokio::test]
async fn redirects_in_a_circle_or_off_the_web_fail() {
    for (target, why) in
        [("/", "more than 10 times"), ("mailto:a@example.org", "not a web address")]
    {
        assert!(fetch(Response::redirect(302, target)).await.err().unwrap().message.contains(why));
    }
}

#[tokio::test]
async fn a_reply_past_a_limit_fails_and_names_it() {
    let large = fetch(Response::ok("text/plain", vec![b' '; REPLY_LIMIT + 1])).await;
    assert!(large.err().unwrap().message.contains("32 MiB"));
    let deep = fetch(Response::ok("application/json", "[".repeat(129) + &"]".repeat(129))).await;
    assert!(deep.unwrap().json::<Value>().unwrap_err().message.contains("128"));
}

#[tokio::test]
async fn six_requests_at_a_time_go_to_one_host_and_other_hosts_do_not_wait() {
    let busy = answering(Response::status(200)).await;
    let idle = answering(Response::status(200)).await;
    busy.fail(Fault::Hang);
    let (http, queue_time) = client().timed();
    let mut requests = tokio::task::JoinSet::new();
    for _ in 0..20 {
        let http = http.clone();
        let url = at(&busy, "/");
        requests.spawn(async move { http.get(url).send().await.is_ok() });
    }
    busy.received(6).await;
    http.get(at(&idle, "/")).send().await.unwrap();
    assert_eq!(busy.request_count(), 6);
    busy.heal();
    assert_eq!(requests.join_all().await, [true; 20]);
    assert!(!queue_time.total().is_zero());
}

#[tokio::test]
async fn a_429_pauses_its_host_for_as_long_as_it_says_by_its_own_clock() {
    let server = answering(Response::status(200)).await;
    server.shift_clock(TimeDelta::hours(-3));
    let soon = server.now() + TimeDelta::seconds(300);
    for (header, value, seconds) in [
        ("retry-after", "120".to_owned(), 120),
        ("retry-after", soon.to_rfc2822(), 300),
        ("retry-after", "99999999999".to_owned(), 86400),
        ("retry-after", "soon".to_owned(), 60),
        ("x-ratelimit-reset", soon.timestamp().to_string(), 300),
        ("x-ratelimit-reset", soon.timestamp_millis().to_string(), 300),
    ] {
        let http = client();
        let asked = server.request_count();
        server.fail(Fault::Reply(Response::status(429).with(header, &value)));
        let refusal = http.get(at(&server, "/a")).send().await.unwrap().failure("url", "token");
        let wait = (refusal.retry_at.unwrap() - http.now()).num_seconds();
        assert!((wait - seconds).abs() < 10, "{header}: {value} gave {wait}");

        let restarted = client();
        http.rate_limits().iter().for_each(|(host, until)| restarted.set_rate_limit(host, *until));
        for http in [http, restarted] {
            let held = http.get(at(&server, "/b")).send().await.err().unwrap();
            assert_eq!((held.kind, held.retry_at), (FailureKind::RateLimited, refusal.retry_at));
        }
        assert_eq!(server.request_count(), asked + 1);
    }
}

#[tokio::test]
async fn an_error_page_that_quotes_the_request_gives_no_secret_away() {
    let server = Server::start(|request| {
        let page =
            format!("No {} for {:?} (hunter2)", request.url, request.header("authorization"));
        Response { status: 500, ..Response::html(page) }
    })
    .await;
    let login = Credential::basic(&at(&server, "/"), "ann", &Secret::new("hunter2")).unwrap();
    let reply = client().get(at(&server, "/hook?k=abc")).credential(&login).send().await.unwrap();
    let expected =
        format!("HTTP 500 Internal Server Error No {}… for Some(\"Basic …\") (…)", server.url());
    assert_eq!(reply.failure("url", "token").detail.unwrap(), expected);
}

#[tokio::test]
async fn a_broken_connection_names_only_the_host_and_may_have_been_acted_on() {
    let server = answering(Response::status(200)).await;
    server.fail(Fault::AnswerLost);
    let failure = client().post(at(&server, "/private-hook")).send().await.err().unwrap();
    assert_eq!((failure.kind, failure.untouched), (FailureKind::Network, false));
    assert!(!format!("{failure:?}").contains("private-hook"));
}

#[tokio::test]
async fn last_modified_is_echoed_only_once_its_second_has_passed() {
    let dated = |modified| {
        Response::status(200)
            .with("date", "Tue, 05 Mar 2024 14:30:00 GMT")
            .with("last-modified", modified)
    };
    for (modified, kept) in [
        ("Tue, 05 Mar 2024 14:29:59 GMT", true),
        ("Tue, 05 Mar 2024 14:30:00 GMT", false),
        ("Tue, 19 Jan 2038 03:14:07 GMT", false),
    ] {
        let validators = fetch(dated(modified)).await.unwrap().validators();
        assert_eq!(validators.last_modified.as_deref(), kept.then_some(modified));
    }
}

#[tokio::test]
async fn the_next_page_is_found_among_other_links() {
    let link = "</?page=1>; rel=\"prev\", </?ids=1,2&page=3>; title=\"x\"; rel=next";
    let reply = fetch(Response::status(200).with("link", link)).await.unwrap();
    assert_eq!(reply.link("next").unwrap().query(), Some("ids=1,2&page=3"));
    assert_eq!(reply.link("last"), None);
}

#[tokio::test]
async fn a_tests_reply_serves_one_later_request_with_the_same_login() {
    use perch_connector::http::Reuse::{Keep, No, Take};
    let server = answering(Response::html("Hello")).await;
    let http = client();
    for (login, reuse, requests) in
        [("a", Keep, 1), ("a", No, 2), ("b", Take, 3), ("a", Take, 3), ("a", Take, 4)]
    {
        let url = server.url().replace("://", &format!("://{login}@")).parse().unwrap();
        assert_eq!(http.get(url).reuse(reuse).send().await.unwrap().body, b"Hello");
        assert_eq!(server.request_count(), requests);
    }
}
