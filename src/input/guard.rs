//! Turns a panic in another crate's parser into an error, since a damaged file can cause one.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::{Error, Result};

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// `what` is the format, such as "Parquet file". After an error the parser must not be used again.
pub(super) fn guarded<T>(name: &str, what: &str, parse: impl FnOnce() -> Result<T>) -> Result<T> {
    static QUIET_HOOK: Once = Once::new();
    QUIET_HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_GUARDED.get() {
                usual(info);
            }
        }));
    });
    let was_guarded = IS_GUARDED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(parse));
    IS_GUARDED.set(was_guarded);
    result.unwrap_or_else(|_| Err(unreadable(name, what, "its parts do not fit together")))
}

pub(super) fn unreadable(name: &str, what: &str, cause: impl std::fmt::Display) -> Error {
    let cause = cause.to_string();
    Error::input(
        name,
        format_args!("this {what} is damaged, or of a kind that cannot be read ({cause:.200})"),
    )
}
