//! What browsers and curl put up with, the client does too.

use std::io::Write;

use flate2::Compression;
use flate2::write::{DeflateEncoder, GzEncoder, ZlibEncoder};
use perch_connector::http::{NetworkConfig, REPLY_LIMIT};
use perch_standins::intranet::answering_raw;
use perch_standins::{Identity, Request, Response, Server};
use sha2::{Digest, Sha256};

use crate::http::{at, client, fetch};

fn gzip(text: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text).unwrap();
    encoder.finish().unwrap()
}

#[tokio::test]
async fn a_cookie_is_sent_back_within_its_chain_and_to_its_own_host_alone() {
    let other = Server::start(|_| Response::status(200)).await;
    let away = other.url().replace("127.0.0.1", "localhost");
    let site = Server::start(move |request| match request.header("cookie") {
        Some("visit=1") => Response::redirect(302, &away),
        _ => Response::redirect(302, "/").with("set-cookie", "visit=1; Path=/; HttpOnly"),
    })
    .await;
    let http = client();
    for _ in 0..2 {
        assert_eq!(http.get(at(&site, "/")).send().await.unwrap().status, 200);
    }
    let cookies = |server: &Server| -> Vec<_> {
        server.requests().iter().map(|request| request.header("cookie").is_some()).collect()
    };
    assert_eq!(cookies(&site), [false, true, false, true]);
    assert_eq!(cookies(&other), [false, false]);
}

#[tokio::test]
async fn sloppy_headers_do_not_hide_the_page() {
    for header in [
        "Set-Cookie: a=\x01b\r\n",
        "X-Frame-Options : deny\r\n",
        "Content-Security-Policy: a;\r\n b\r\n",
        "no colon here\r\n",
        "Bad Name: 1\r\n",
        &"Link: </a>\r\n".repeat(300),
    ] {
        let reply = format!("HTTP/1.1 200 OK\r\n{header}Content-Length: 2\r\n\r\nUp");
        let url = answering_raw(reply.into(), None).await;
        let reply = client().get(url.parse().unwrap()).send().await;
        assert_eq!(reply.map(|reply| reply.body), Ok(b"Up".to_vec()), "{header}");
    }
}

#[tokio::test]
async fn a_body_is_unpacked_however_it_is_labelled() {
    let mut raw = DeflateEncoder::new(Vec::new(), Compression::fast());
    let mut zlib = ZlibEncoder::new(Vec::new(), Compression::fast());
    raw.write_all(b"Hello").and(zlib.write_all(b"Hello")).unwrap();
    let packed = gzip(b"Hello");
    let mut wrong = Vec::new();
    for (label, body) in [
        ("deflate", raw.finish().unwrap()),
        ("deflate", zlib.finish().unwrap()),
        ("br", b"\x0b\x02\x80Hello\x03".to_vec()),
        ("gzip", packed.clone()),
        ("X-GZIP", packed.clone()),
        ("identity", packed.clone()),
        ("gzip", [&packed[..], b"\n<!-- cached -->"].concat()),
        ("gzip", packed[..packed.len() - 8].to_vec()),
        ("gzip", b"Hello".to_vec()),
        ("UTF-8", b"Hello".to_vec()),
    ] {
        let reply = fetch(Response::ok("text/plain", body.clone()).with("content-encoding", label));
        if !reply.await.is_ok_and(|reply| reply.body == b"Hello") {
            wrong.push((label, body));
        }
    }
    assert_eq!(wrong, []);
}

#[tokio::test]
async fn a_redirect_is_followed_whatever_its_body_holds() {
    let site = Server::start(|request| match request.path() {
        "/" => Response::redirect(301, "/b").with("content-encoding", "gzip"),
        "/b" => Response { body: b"Moved".into(), ..Response::redirect(302, "/c") }
            .with("content-encoding", "br"),
        _ => Response::html("Here"),
    })
    .await;
    assert_eq!(client().get(at(&site, "/")).send().await.unwrap().body, b"Here");
}

#[tokio::test]
async fn a_packed_body_that_is_damaged_or_swells_past_the_limit_fails() {
    let mut damaged = gzip(b"Hello");
    damaged[10..14].fill(0xFF);
    for (body, why) in [(damaged, "damaged"), (gzip(&vec![0; REPLY_LIMIT + 1]), "32 MiB")] {
        let reply = fetch(Response::ok("text/plain", body).with("content-encoding", "gzip")).await;
        assert!(reply.err().unwrap().message.contains(why));
    }
}

#[tokio::test]
async fn a_hang_up_ends_a_body_that_has_no_length_and_cuts_off_one_that_has() {
    for (length, is_whole) in [("", true), ("Content-Length: 9\r\n", false)] {
        let identity = Identity::issued(&["127.0.0.1"], 9);
        let http = client();
        let certificates = Some(identity.authority.clone());
        http.set_network_config(NetworkConfig { proxy: None, certificates });
        let url =
            answering_raw(format!("HTTP/1.1 200 OK\r\n{length}\r\nUp").into(), Some(identity));
        let reply = http.get(url.await.parse().unwrap()).send().await;
        assert_eq!(reply.ok().map(|reply| reply.body), is_whole.then(|| b"Up".to_vec()));
    }
}

/// RFC 7616, for the user `ann` with the password `pw`.
fn behind_digest(request: &Request) -> Response {
    let given = request.header("authorization").unwrap_or_default();
    let value = |key: &str| {
        let mut pairs = given.trim_start_matches("Digest ").split(", ");
        pairs.find_map(|pair| pair.strip_prefix(&format!("{key}="))).unwrap_or("").trim_matches('"')
    };
    let hash = |text: String| -> String {
        Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect()
    };
    let target = &request.url[url::Position::BeforePath..];
    let login = hash("ann:dav:pw".into());
    let asked = hash(format!("{}:{target}", request.method));
    let proof = hash(format!("{login}:n1:{}:{}:auth:{asked}", value("nc"), value("cnonce")));
    match request.path() {
        _ if value("response") != proof => Response::status(401).with(
            "www-authenticate",
            r#"Digest realm="dav", qop="auth", nonce="n1", algorithm=SHA-256"#,
        ),
        "/old" => Response::redirect(301, "/new?export"),
        _ => Response::status(200),
    }
}

#[tokio::test]
async fn a_digest_challenge_is_answered_once_at_each_address() {
    let site = Server::start(behind_digest).await;
    for (login, status, requests) in [("ann:pw@", 200, 4), ("ann:no@", 401, 2), ("", 401, 1)] {
        let before = site.request_count();
        let url = format!("{}/old", site.url().replace("://", &format!("://{login}")));
        let reply = client().get(url.parse().unwrap()).send().await.unwrap();
        assert_eq!((reply.status.as_u16(), site.request_count() - before), (status, requests));
    }
}

#[tokio::test]
async fn another_origins_challenge_is_not_answered() {
    let other = Server::start(behind_digest).await;
    let away = other.url();
    let home = Server::start(move |_| Response::redirect(302, &away)).await;
    let url = home.url().replace("://", "://ann:pw@").parse().unwrap();
    assert_eq!(client().get(url).send().await.unwrap().status, 401);
    assert_eq!(other.request_count(), 1);
}
