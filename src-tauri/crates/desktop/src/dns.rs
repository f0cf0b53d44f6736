//! The DNS records that the system's own lookup cannot give. They are asked for only at set-up, so
//! no resolver is kept.

use std::net::SocketAddr;

use hickory_resolver::Resolver;
use hickory_resolver::config::{NameServerConfig, ResolverConfig};
use hickory_resolver::net::runtime::TokioRuntimeProvider;
use hickory_resolver::proto::rr::{Name, RData, RecordType};
use perch_ports::{Record, RecordKind};

/// Without `server`, it asks the system's name servers.
pub async fn records(
    name: &str,
    kind: RecordKind,
    server: Option<SocketAddr>,
) -> Option<Vec<Record>> {
    let builder = match server {
        Some(server) => {
            let mut only = NameServerConfig::udp(server.ip());
            only.connections.iter_mut().for_each(|connection| connection.port = server.port());
            let config = ResolverConfig::from_parts(None, Vec::new(), vec![only]);
            Resolver::builder_with_config(config, TokioRuntimeProvider::default())
        }
        None => Resolver::builder_tokio().ok()?,
    };
    let kind = match kind {
        RecordKind::Mx => RecordType::MX,
        RecordKind::Srv => RecordType::SRV,
        RecordKind::Txt => RecordType::TXT,
    };
    // The final dot keeps the local search domains out of it.
    let lookup = builder.build().ok()?.lookup(format!("{name}."), kind).await.ok()?;
    let host = |name: &Name| name.to_ascii().trim_end_matches('.').to_lowercase();
    let mut found = Vec::new();
    for record in lookup.answers() {
        let (order, value, port) = match &record.data {
            RData::MX(mx) => ((mx.preference, 0), host(&mx.exchange), None),
            RData::SRV(srv) => {
                ((srv.priority, u16::MAX - srv.weight), host(&srv.target), Some(srv.port))
            }
            RData::TXT(text) => ((0, 0), text.to_string(), None),
            _ => continue,
        };
        found.push((order, Record { value, port }));
    }
    found.sort_by_key(|(order, _)| *order);
    // A lone dot says that the service is not offered.
    Some(
        found
            .into_iter()
            .map(|(_, record)| record)
            .filter(|record| !record.value.is_empty())
            .collect(),
    )
}
