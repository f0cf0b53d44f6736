//! The pictures in a message: from its attachments, from the cache, or from their address.

use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use perch_connector::http::{Http, Reply, host_of};
use perch_connector::{Context, Failure, locked};
use perch_model::{ADDRESS_KEYS, ApiError, Connector, MessageId};
use perch_store::pictures::{self, Picture};
use perch_store::{attachments, inbox};
use tokio::sync::Semaphore;
use url::Url;

use super::zone::{self, CheckedNames, Zone};
use super::{Reader, connector_of};
use crate::inbox::message_gone;
use crate::net::deadline;

const LIMIT_MEBIBYTES: usize = 8;
const REDIRECT_LIMIT: usize = 5;
const AT_ONCE: usize = 4;
const TIMEOUT: Duration = Duration::from_secs(30);

/// Pictures have a client of their own, so that they never hold up or rate-limit a connector. It
/// lives while any of them is loading.
#[derive(Default)]
pub(crate) struct PictureClient(Mutex<Weak<OpenClient>>);

struct OpenClient {
    http: Http,
    names: Arc<CheckedNames>,
    turns: Semaphore,
}

impl Reader {
    /// `src` is as the message's safe HTML has it. Returns a `data:` address.
    pub async fn picture(&self, message: MessageId, src: String) -> Result<String, ApiError> {
        let url = Url::parse(&src).map_err(|_| ApiError::invalid("This is no address."))?;
        if url.scheme() == "cid" {
            return self.attached_picture(message, url.path()).await;
        }
        let key = src.clone();
        let reading = self
            .store
            .read(move |db| Ok((pictures::get(db, message, &key)?, connector_of(db, message)?)));
        let picture = match reading.await? {
            (Some(cached), _) => cached,
            (None, None) => return Err(message_gone()),
            (None, Some(connector)) => {
                let picture = self.download(url, self.zone_of(&connector).await).await?;
                let copy = picture.clone();
                // A picture that cannot be cached can still be shown.
                let _ = self
                    .store
                    .write_quietly(move |db| pictures::put(db, message, &src, &copy))
                    .await;
                picture
            }
        };
        Ok(data_address(&picture.mime_type, &BASE64_STANDARD.encode(picture.content)))
    }

    async fn attached_picture(&self, message: MessageId, index: &str) -> Result<String, ApiError> {
        let missing = || ApiError::not_found("The message does not hold this picture.");
        let index: u32 = index.parse().map_err(|_| missing())?;
        let reading = self.store.read(move |db| {
            Ok((inbox::get(db, message)?, attachments::content(db, message, index)?))
        });
        let (message, content) = reading.await?;
        let files = message.ok_or_else(message_gone)?.attachments;
        let (file, content) = files.get(index as usize).zip(content).ok_or_else(missing)?;
        Ok(data_address(&picture_type(&file.mime_type).ok_or_else(missing)?, &content))
    }

    /// Where the connector's own server is. In doubt, that is the internet.
    async fn zone_of(&self, Connector { uid, settings, .. }: &Connector) -> Zone {
        let mut address = settings.address().map(str::to_owned);
        for key in ADDRESS_KEYS {
            if let Some(place) = settings.secrets.get(key) {
                let secret = self.vault.fetch(uid, key, place).await;
                address = secret.ok().map(|secret| secret.expose().to_owned());
            }
        }
        let url = address.and_then(|address| {
            let host = address.split_once("://").map_or(&*address, |(_, rest)| rest);
            Url::parse(&format!("http://{host}")).ok()
        });
        let Some(url) = url else { return Zone::Internet };
        let addresses = zone::addresses(&*self.network, &url).await;
        addresses.into_iter().map(Zone::of).min().unwrap_or(Zone::Internet)
    }

    async fn download(&self, mut url: Url, closest: Zone) -> Result<Picture, Failure> {
        let client = self.open_client().await?;
        let _turn = client.turns.acquire().await;
        let client = &client;
        let cx = Context::new(client.http.clone());
        let reply = deadline::run(&cx, TIMEOUT, |cx| async move {
            for _ in 0..=REDIRECT_LIMIT {
                let reply = client.get(&cx.http, url, closest).await?;
                match reply.redirect() {
                    Some(target) => url = target,
                    None => return Ok(reply),
                }
            }
            Err(Failure::remote("This picture's address redirects too often."))
        });
        let reply = reply.await?;
        let host = host_of(&reply.url);
        if !reply.status.is_success() {
            return Err(Failure::remote(format!("{host} answered {}.", reply.status.as_u16())));
        }
        let mime_type = picture_type(reply.header("content-type").unwrap_or_default())
            .ok_or_else(|| Failure::remote(format!("What {host} sent is not a picture.")))?;
        Ok(Picture { mime_type, content: reply.body })
    }

    async fn open_client(&self) -> Result<Arc<OpenClient>, Failure> {
        let main = self.client.get().await?;
        let mut slot = locked(&self.pictures.0);
        let client = slot.upgrade().unwrap_or_else(|| {
            let names =
                Arc::new(CheckedNames { network: self.network.clone(), checked: Mutex::default() });
            let http = main.separate().with_network(names.clone());
            Arc::new(OpenClient { http, names, turns: Semaphore::new(AT_ONCE) })
        });
        *slot = Arc::downgrade(&client);
        Ok(client)
    }
}

impl OpenClient {
    /// One request, with no credentials, cookies or referrer.
    async fn get(&self, http: &Http, mut url: Url, closest: Zone) -> Result<Reply, Failure> {
        if !matches!(url.scheme(), "http" | "https") {
            return Err(Failure::remote("This picture's address is not a web address."));
        }
        // Neither can fail on a web address.
        let _ = url.set_username("").and(url.set_password(None));
        let addresses = zone::addresses(&*self.names.network, &url).await;
        if addresses.iter().any(|address| Zone::of(*address) > closest) {
            return Err(Failure::remote(
                "This picture is on your own computer or network, and its message came from \
                 further away, so Perch does not load it.",
            ));
        }
        locked(&self.names.checked).extend(url.domain().map(|name| (name.to_owned(), addresses)));
        let request = http.get(url).header("accept", "image/webp, image/png, image/*;q=0.8");
        request.without_redirects().at_most_mebibytes(LIMIT_MEBIBYTES).send().await
    }
}

/// `None` if the label says that it is no picture. Many servers say nothing useful, and the web view
/// then tells the format by the content.
fn picture_type(label: &str) -> Option<String> {
    let label = label.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
    match label.split_once('/') {
        Some(("image", format)) if !format.contains(',') => Some(label),
        None | Some((_, "octet-stream")) => Some("application/octet-stream".to_owned()),
        _ => None,
    }
}

fn data_address(mime_type: &str, base64: &str) -> String {
    format!("data:{mime_type};base64,{base64}")
}
