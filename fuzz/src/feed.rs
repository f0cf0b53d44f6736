//! Any bytes, as a feed.

#![no_main]

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    let base = url::Url::parse("https://example.org/feed").expect("a URL");
    for (title, link) in perch_builtin::read_for_fuzzing(body, &base) {
        assert!(!title.contains(char::is_control), "{title:?}");
        assert!(link.is_none_or(|link| matches!(link.scheme(), "http" | "https")));
    }
});
