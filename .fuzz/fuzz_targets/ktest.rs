//! Any bytes as a test: an error, or a test and an input that survive being written and read again.

#![no_main]

#[path = "../../src/model"]
mod model {
    pub mod ktest;
    mod test_input;

    pub use test_input::*;
}

use model::ktest::KTest;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(test) = KTest::parse(bytes) else {
        return;
    };
    assert_eq!(KTest::parse(&test.to_bytes()).ok().as_ref(), Some(&test));
    if let Ok(input) = test.decode() {
        assert_eq!(KTest::encode(&input).unwrap().decode(), Ok(input));
    }
});
