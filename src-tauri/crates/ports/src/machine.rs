//! The network and the desktop, as far as the OS knows them.

use std::io;
use std::net::IpAddr;

#[async_trait::async_trait]
pub trait Network: Send + Sync + 'static {
    /// False only when the OS is sure that nothing beyond this machine can be reached.
    fn has_route(&self) -> bool;

    /// Ends when an address has come or gone. It says nothing of what can now be reached.
    async fn changed(&self);

    async fn resolve(&self, host: &str) -> io::Result<Vec<IpAddr>>;
}

/// A part of the desktop that Perch uses.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DesktopPart {
    pub name: &'static str,
    /// What is wrong with it, and what to do.
    pub problem: Option<String>,
}
