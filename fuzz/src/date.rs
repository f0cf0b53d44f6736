//! Any text, as a date.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    perch_builtin::date_for_fuzzing(text);
});
