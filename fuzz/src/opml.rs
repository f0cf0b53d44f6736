//! Any bytes, as a file to import.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = perch_engine::import_for_fuzzing(&perch_connector::text::decode(bytes, ""));
});
