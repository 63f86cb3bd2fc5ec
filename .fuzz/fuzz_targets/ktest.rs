//! Any bytes as a test: an error, or a test that survives being written and read again.

#![no_main]

#[path = "../../src/trial/ktest.rs"]
mod ktest;

use ktest::KTest;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(test) = KTest::parse(bytes) {
        assert_eq!(KTest::parse(&test.to_bytes()).ok(), Some(test));
    }
});
