//! The network and the desktop, as far as the OS knows them.

use std::io;
use std::net::IpAddr;

#[async_trait::async_trait]
pub trait Network: Send + Sync + 'static {
    /// False only when the OS is sure that nothing beyond this machine can be reached.
    fn has_route(&self) -> bool;

    /// Resolves when an IP address is added or removed. That does not mean that any host is
    /// reachable.
    async fn changed(&self);

    async fn resolve(&self, host: &str) -> io::Result<Vec<IpAddr>>;

    /// A name's records of this kind, the most preferred first. Empty if it has none, or if they
    /// cannot be had.
    async fn records(&self, _name: &str, _kind: RecordKind) -> Vec<Record> {
        Vec::new()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RecordKind {
    Mx,
    Srv,
    Txt,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Record {
    /// A host without its final dot, or the text.
    pub value: String,
    /// Only a service has one.
    pub port: Option<u16>,
}

/// A part of the desktop that Perch uses.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DesktopPart {
    pub name: &'static str,
    /// What is wrong with it, and what to do.
    pub problem: Option<String>,
}
