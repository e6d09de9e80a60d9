//! No text may make the compiler panic, overflow its stack or hang. `docs/testing.md` says how to run this.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| minigc::fuzz(text));
