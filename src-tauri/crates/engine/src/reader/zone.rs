//! How close to the user an address is. A picture may come from no closer than its message did, so
//! that a stranger's message cannot make Perch call a router or a local program.

use std::collections::HashMap;
use std::io;
use std::net::{IpAddr, Ipv4Addr};
use std::sync::{Arc, Mutex};

use perch_connector::http::is_loopback;
use perch_connector::locked;
use perch_ports::Network;
use url::{Host, Url};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Zone {
    Internet,
    LocalNetwork,
    /// Also link-local addresses, at which a rented machine is told its own secrets.
    ThisMachine,
}

impl Zone {
    pub fn of(address: IpAddr) -> Self {
        match address.to_canonical() {
            IpAddr::V4(ip) => match ip.octets() {
                [0 | 127, ..] | [169, 254, ..] => Self::ThisMachine,
                [100, 64..=127, ..] | [224..=255, ..] => Self::LocalNetwork,
                _ if ip.is_private() => Self::LocalNetwork,
                _ => Self::Internet,
            },
            IpAddr::V6(ip) => match ip.segments() {
                // NAT64 carries an IPv4 address in the last 32 bits.
                [0x64, 0xff9b, 0, ..] => Self::of(Ipv4Addr::from_bits(ip.to_bits() as u32).into()),
                [0x2000..0x4000, ..] => Self::Internet,
                [0 | 0xfe80..0xfec0, ..] => Self::ThisMachine,
                _ => Self::LocalNetwork,
            },
        }
    }
}

/// Empty if the name cannot be resolved, as behind some proxies.
pub(super) async fn addresses(network: &dyn Network, url: &Url) -> Vec<IpAddr> {
    match url.host() {
        Some(Host::Ipv4(ip)) => vec![ip.into()],
        Some(Host::Ipv6(ip)) => vec![ip.into()],
        _ if is_loopback(url) => vec![Ipv4Addr::LOCALHOST.into()],
        Some(Host::Domain(name)) => network.resolve(name).await.unwrap_or_default(),
        None => Vec::new(),
    }
}

/// Answers with the addresses that were checked, so that a name cannot lead elsewhere by the time of
/// the connection. The only name that is asked for unchecked is the proxy's.
pub(super) struct CheckedNames {
    pub network: Arc<dyn Network>,
    pub checked: Mutex<HashMap<String, Vec<IpAddr>>>,
}

#[async_trait::async_trait]
impl Network for CheckedNames {
    fn has_route(&self) -> bool {
        self.network.has_route()
    }

    async fn changed(&self) {
        self.network.changed().await;
    }

    async fn resolve(&self, host: &str) -> io::Result<Vec<IpAddr>> {
        let checked = locked(&self.checked).get(host).cloned();
        match checked {
            Some(none) if none.is_empty() => Err(io::ErrorKind::NotFound.into()),
            Some(addresses) => Ok(addresses),
            None => self.network.resolve(host).await,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_has_its_zone_however_it_is_written() {
        for (zone, addresses) in [
            (Zone::ThisMachine, "127.9.0.1 0.0.0.0 169.254.0.9 ::1 :: ::ffff:127.0.0.1 fe80::1"),
            (
                Zone::LocalNetwork,
                "10.0.0.1 172.31.0.1 192.168.1.1 100.64.0.1 fd00::1 64:ff9b::a00:1",
            ),
            (Zone::Internet, "203.0.113.7 172.32.0.1 2001:db8::1 64:ff9b::cb00:7107"),
        ] {
            for address in addresses.split(' ') {
                assert_eq!(Zone::of(address.parse().unwrap()), zone, "{address}");
            }
        }
    }
}
