//! A DNS server on loopback that knows a few MX and SRV records.

use std::net::SocketAddr;

use tokio::net::UdpSocket;

const HEADER: usize = 12;

pub enum DnsRecord {
    /// The preference and the host.
    Mx(u16, &'static str),
    /// The priority, the port and the host.
    Srv(u16, u16, &'static str),
    Txt(&'static str),
}

/// Answers for these names, and says that any other does not exist. Returns its address.
pub async fn name_server(records: Vec<(&'static str, DnsRecord)>) -> SocketAddr {
    let socket = UdpSocket::bind("127.0.0.1:0").await.expect("a free port on loopback");
    let address = socket.local_addr().expect("its address");
    tokio::spawn(async move {
        let mut query = [0; 512];
        while let Ok((length, client)) = socket.recv_from(&mut query).await {
            if let Some(answer) = answer(&query[..length], &records) {
                let _ = socket.send_to(&answer, client).await;
            }
        }
    });
    address
}

fn answer(query: &[u8], records: &[(&str, DnsRecord)]) -> Option<Vec<u8>> {
    let name_length = query.get(HEADER..)?.iter().position(|byte| *byte == 0)? + 1;
    let question = query.get(HEADER..HEADER + name_length + 4)?;
    let (name, kind) = question.split_at(name_length);
    let mut answers = Vec::new();
    for (_, record) in records.iter().filter(|(known, _)| encode(known).eq_ignore_ascii_case(name))
    {
        let (code, numbers, rest) = match *record {
            DnsRecord::Mx(preference, host) => (15, vec![preference], encode(host)),
            DnsRecord::Srv(priority, port, host) => (33, vec![priority, 0, port], encode(host)),
            DnsRecord::Txt(text) => (16, vec![], [&[text.len() as u8], text.as_bytes()].concat()),
        };
        let data: Vec<u8> = numbers.into_iter().flat_map(u16::to_be_bytes).chain(rest).collect();
        // A pointer to the question's name, its type and class, and a lifetime of a minute.
        let start = [&[0xC0, HEADER as u8], kind, &[0, 0, 0, 60, 0, data.len() as u8]].concat();
        answers.extend((kind[1] == code).then(|| [start, data].concat()));
    }
    let flags = [0x81, if answers.is_empty() { 0x83 } else { 0x80 }];
    let counts = [0, 1, 0, answers.len() as u8, 0, 0, 0, 0];
    Some([&query[..2], &flags, &counts, question, &answers.concat()].concat())
}

fn encode(name: &str) -> Vec<u8> {
    let labels = name.split('.').filter(|label| !label.is_empty());
    labels
        .flat_map(|label| [label.len() as u8].into_iter().chain(label.bytes()))
        .chain([0])
        .collect()
}
