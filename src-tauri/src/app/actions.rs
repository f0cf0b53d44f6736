//! Carries out a click in the tray's menu, or on a notification or its button.

use perch_engine::tray::Action;
use perch_engine::{Engine, link, page};
use tokio::sync::mpsc::UnboundedSender;

use crate::browser;
use crate::protocol::Request;

pub struct Click {
    pub action: Action,
    /// The desktop's activation token.
    pub token: Option<String>,
}

impl Click {
    pub fn on_notification(encoded: &str) -> Self {
        #[cfg(target_os = "linux")]
        let token = perch_desktop::take_activation_token();
        #[cfg(not(target_os = "linux"))]
        let token = None;
        Self { action: Action::decode(encoded), token }
    }
}

#[derive(Clone)]
pub struct Actions {
    pub engine: Engine,
    pub window: UnboundedSender<Request>,
    pub runtime: tokio::runtime::Handle,
}

impl Actions {
    /// Any thread may call it.
    pub fn run(&self, Click { action, token }: Click) {
        match action {
            Action::Open(page) => self.show(page, token),
            Action::Quit => self.quit(false),
            action => drop(self.runtime.spawn(self.clone().run_in_engine(action, token))),
        }
    }

    /// Shows a page, or follows a notification's link. If its ticket is good, that is a click on the
    /// notification.
    pub fn open(&self, page_or_link: String, token: Option<String>) {
        match link::page_of(&page_or_link) {
            Some(_) if perch_desktop::redeem_ticket(&page_or_link) => {}
            page => self.show(page.unwrap_or(page_or_link), token),
        }
    }

    /// Unless it is `forced`, unsaved changes block the first try, and the window warns of them.
    pub fn quit(&self, forced: bool) {
        let _ = self.window.send(Request::Quit { forced });
    }

    fn show(&self, page: String, token: Option<String>) {
        let _ = self.window.send(Request::Show { page, token });
    }

    async fn run_in_engine(self, action: Action, token: Option<String>) {
        if let Some(url) = action.web_address()
            && let Err(error) = browser::open(url, token.as_deref())
        {
            log::warn!("{error}");
            // Nothing was read or joined. The window has the link, and can say what is wrong.
            return self.show(page::TODAY.into(), token);
        }
        if let Err(error) = self.engine.handle(&action).await {
            log::error!("A click had no effect: {error}");
        }
    }
}
