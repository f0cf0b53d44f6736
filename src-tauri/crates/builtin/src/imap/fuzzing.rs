//! Any bytes, as what a server says.

use perch_connector::Item;
use perch_connector::http::{Http, Peer};

use super::connection::{Connection, Received};
use super::download::Part;
use super::folder_name::Listed;
use super::mail_item::{self, Mailbox};
use super::summary::{MailSummary, parse_summary};

/// Reads the bytes as responses, and then as one mail.
pub async fn imap_for_fuzzing(http: &Http, bytes: &[u8]) -> Item {
    use imap_proto::{MailboxDatum, Response};
    let peer = Peer { host: url::Host::Domain("mail.test".into()), port: 143 };
    let stream = tokio::io::join(std::io::Cursor::new(bytes.to_vec()), tokio::io::sink());
    let mut connection = Connection::new(http, &peer, Box::new(stream));
    while let Ok(received) = connection.receive().await {
        match received {
            Received::Response(Response::Fetch(uid, values)) => drop(parse_summary(uid, &values)),
            Received::Response(Response::MailboxData(MailboxDatum::List(folder))) => {
                Listed::new(&folder.name, folder.delimiter.as_deref());
            }
            _ => {}
        }
    }
    let mut part = Part::new(None, String::new(), 1);
    part.bytes = bytes.to_vec();
    let mailbox = Mailbox { user: "", folder: "", webmail: None };
    mail_item::read(&MailSummary::default(), vec![part], mailbox)
}
