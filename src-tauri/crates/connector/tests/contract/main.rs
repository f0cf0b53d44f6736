//! The forms and the HTTP client that every plugin relies on.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod forms;
mod http;
mod sloppy_servers;
mod tls;
