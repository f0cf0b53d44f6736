//! A reply that is held open, and read a line at a time.

use reqwest::Response;

/// A server that sends more than this without a line break is not sending lines.
const LINE_LIMIT: usize = 1024 * 1024;

pub struct Lines {
    response: Response,
    pending: Vec<u8>,
}

impl Lines {
    pub(super) fn new(response: Response) -> Self {
        Self { response, pending: Vec::new() }
    }

    /// `None` once the reply has ended or broken. It is safe to cancel.
    pub async fn next(&mut self) -> Option<Vec<u8>> {
        loop {
            if let Some(end) = self.pending.iter().position(|byte| *byte == b'\n') {
                return Some(self.pending.drain(..=end).collect());
            }
            if self.pending.len() > LINE_LIMIT {
                return None;
            }
            let chunk = self.response.chunk().await.ok()??;
            self.pending.extend_from_slice(&chunk);
        }
    }
}
