//! Clicks that come back as `perch://` links, as those on a Windows toast do.
//!
//! Any web page can send a link, so one that acts carries a random ticket that works once. With a
//! ticket that is not known, as after a restart, the link only opens its page.

use std::collections::BTreeMap;
use std::sync::Mutex;

use perch_ports::locked;
use tokio::sync::oneshot;

const PARAMETER: &str = "ticket=";

static WAITING: Mutex<BTreeMap<String, oneshot::Sender<usize>>> = Mutex::new(BTreeMap::new());

/// A link for each choice, or one for the page if there are none, and the choice that is made.
#[cfg(any(windows, test))]
pub fn issue(request: &super::Request) -> (Vec<String>, super::Answering) {
    use super::Answer;

    let page = &request.notification.page;
    let is_web = page.starts_with("https://") || page.starts_with("http://");
    let own = format!("perch://{}", if is_web { "today" } else { page.trim_start_matches('/') });
    let ticket = uuid::Uuid::new_v4().simple().to_string();
    let joint = if own.contains('?') { '&' } else { '?' };
    let link = |place| match place {
        0 if is_web && request.extras.click.is_none() => page.clone(),
        _ if request.choices.is_empty() => own.clone(),
        _ => format!("{own}{joint}{PARAMETER}{ticket}.{place}"),
    };
    let links = (0..request.choices.len().max(1)).map(link).collect();
    let (chosen, choice) = oneshot::channel();
    let mut waiting = locked(&WAITING);
    waiting.retain(|_, chosen| !chosen.is_closed());
    waiting.insert(ticket, chosen);
    (links, Box::pin(async { choice.await.map_or(Answer::Dismissed, Answer::Chosen) }))
}

pub fn has_ticket(link: &str) -> bool {
    ticket_in(link).is_some()
}

/// Makes the choice that the link stands for. Returns false if its ticket is not known.
pub fn redeem_ticket(link: &str) -> bool {
    let Some((ticket, place)) = ticket_in(link) else { return false };
    locked(&WAITING).remove(ticket).is_some_and(|chosen| chosen.send(place).is_ok())
}

fn ticket_in(link: &str) -> Option<(&str, usize)> {
    let (ticket, place) = link.rsplit_once(PARAMETER)?.1.split_once('.')?;
    Some((ticket, place.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::super::Answer;
    use super::super::request::tests::sync_error;
    use super::*;

    #[tokio::test]
    async fn a_buttons_link_works_once_and_a_made_up_one_never() {
        let (links, answering) = issue(&sync_error(true));
        assert!(links[1].starts_with("perch://settings/plugins/work?ticket="));
        assert!(!redeem_ticket("perch://today?ticket=0.1"));
        assert_eq!([&links[1], &links[0]].map(|link| redeem_ticket(link)), [true, false]);
        assert_eq!(answering.await, Answer::Chosen(1));
    }

    #[test]
    fn a_link_leads_to_the_web_or_to_perch_and_starts_no_other_program() {
        for (page, link) in [
            ("/inbox", "perch://inbox"),
            ("https://meet.example.org/a", "https://meet.example.org/a"),
            ("ms-settings:x", "perch://ms-settings:x"),
        ] {
            let mut request = sync_error(false);
            request.notification.page = page.into();
            assert_eq!(issue(&request).0, [link]);
        }
    }
}
