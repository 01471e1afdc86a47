//! Tests that need what a machine may lack say so, where the test runner cannot hide it.

use std::fmt::Display;
use std::io::Write;

pub fn announce(reason: impl Display) {
    let test = std::thread::current();
    let test = test.name().unwrap_or("a test");
    let _ = writeln!(std::io::stderr(), "SKIPPED in {test}: {reason}");
}

/// The opened adapter. Without one the test goes on without it, unless SEMLAT_REQUIRE_GPU=1.
pub fn without_gpu<T, E: Display>(opened: Result<T, E>) -> Option<T> {
    let failed = |error: E| {
        let required = std::env::var("SEMLAT_REQUIRE_GPU").is_ok_and(|value| value == "1");
        assert!(!required, "SEMLAT_REQUIRE_GPU=1, but {error}");
        announce("the GPU part, since no adapter could be opened");
    };
    opened.map_err(failed).ok()
}
