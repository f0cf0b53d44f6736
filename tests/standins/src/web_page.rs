//! One web page, whose body a test can change.

use std::ops::Deref;
use std::sync::{Arc, Mutex};

use crate::{Response, Server, locked};

#[derive(Clone)]
pub struct WebPage {
    server: Server,
    body: Arc<Mutex<String>>,
}

impl WebPage {
    /// It is at every path, and its title is "Kettle".
    pub async fn start(body: &str) -> Self {
        let body = Arc::new(Mutex::new(body.to_owned()));
        let served = body.clone();
        let server = Server::start(move |request| {
            let page = format!(
                "<!DOCTYPE html><html><head><title>Kettle</title></head><body>{}</body></html>",
                locked(&served)
            );
            Response::html(page).conditional(request)
        });
        Self { server: server.await, body }
    }

    pub fn set(&self, body: &str) {
        body.clone_into(&mut locked(&self.body));
    }
}

impl Deref for WebPage {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.server
    }
}
