//! Any bytes, as an IMAP server's responses and as a mail.

#![no_main]

use std::sync::{Arc, LazyLock};

use perch_connector::http::Http;
use perch_ports::SystemClock;

static HTTP: LazyLock<Http> = LazyLock::new(|| Http::new(Arc::new(SystemClock)));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let runtime = tokio::runtime::Builder::new_current_thread().build().expect("a runtime");
    let message = runtime.block_on(perch_builtin::imap_for_fuzzing(&HTTP, bytes)).message;
    assert!(message.title.is_some_and(|title| !title.contains(char::is_control)));
    assert!(!message.content.is_empty());
});
