//! What the OS says of the network. Nothing here sends a packet but a name lookup.

use std::io;
use std::net::IpAddr;
use std::sync::{Arc, Mutex, OnceLock};

use perch_ports::{Network, Record, RecordKind};
use tokio::sync::Notify;

#[derive(Default)]
pub struct OsNetwork {
    changed: Arc<Notify>,
    watch: OnceLock<Option<Mutex<netwatcher::WatchHandle>>>,
}

#[async_trait::async_trait]
impl Network for OsNetwork {
    fn has_route(&self) -> bool {
        let table = |name| std::fs::read_to_string(format!("/proc/net/{name}"));
        if let Ok(v4) = table("route") {
            return has_default_route(&v4, &table("ipv6_route").unwrap_or_default());
        }
        let Ok(interfaces) = netwatcher::list_interfaces() else { return true };
        interfaces
            .values()
            .flat_map(|interface| &interface.ips)
            .any(|record| is_routable(record.ip))
    }

    async fn changed(&self) {
        self.watch.get_or_init(|| {
            let changed = self.changed.clone();
            let watching = netwatcher::watch_interfaces_with_callback(move |update| {
                let mut addresses = update.addrs_added().chain(update.addrs_removed());
                if !update.is_initial && addresses.any(|(_, record)| is_routable(record.ip)) {
                    changed.notify_one();
                }
            });
            watching
                .inspect_err(|error| log::warn!("Network changes go unnoticed: {error:?}"))
                .ok()
                .map(Mutex::new)
        });
        self.changed.notified().await;
    }

    async fn resolve(&self, host: &str) -> io::Result<Vec<IpAddr>> {
        Ok(tokio::net::lookup_host((host, 0)).await?.map(|address| address.ip()).collect())
    }

    async fn records(&self, name: &str, kind: RecordKind) -> Vec<Record> {
        let server =
            std::env::var("PERCH_NAME_SERVER").ok().and_then(|address| address.parse().ok());
        crate::dns::records(name, kind, server).await.unwrap_or_default()
    }
}

fn is_routable(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(v4) => !v4.is_loopback() && !v4.is_link_local(),
        IpAddr::V6(v6) => !v6.is_loopback() && !v6.is_unicast_link_local(),
    }
}

/// Reads Linux's routing tables. Having an address is not enough: a container bridge has one, but
/// no default route.
fn has_default_route(v4: &str, v6: &str) -> bool {
    let rows = |table: &str| {
        table
            .lines()
            .map(|line| line.split_whitespace().map(str::to_owned).collect())
            .collect::<Vec<Vec<_>>>()
    };
    rows(v4).iter().any(|row| matches!(&row[..], [_, destination, ..] if destination == "00000000"))
        || rows(v6).iter().any(
            |row| matches!(&row[..], [_, length, .., device] if length == "00" && device != "lo"),
        )
}

#[cfg(test)]
mod tests {
    use super::has_default_route;

    #[test]
    fn a_bridge_and_the_unreachable_route_are_no_way_out() {
        let bridge = "Iface\tDestination\tGateway\ndocker0\t000011AC\t00000000\n";
        let v6 = |device| {
            format!(
                "{0} 00 {0} 00 {0} ffffffff 00000001 00000000 00200200 {device}\n",
                "0".repeat(32)
            )
        };
        assert!(!has_default_route(bridge, &v6("lo")));
        assert!(has_default_route(bridge, &v6("wlan0")));
        assert!(has_default_route(&format!("{bridge}wlan0\t00000000\t0101A8C0\n"), ""));
    }
}
