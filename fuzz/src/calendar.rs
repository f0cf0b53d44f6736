//! Any text, as a calendar.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    assert!(perch_builtin::calendar_for_fuzzing(text).is_sorted());
});
