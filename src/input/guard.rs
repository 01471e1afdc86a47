//! Turns a panic in another crate's parser into an error, since a damaged file can cause one.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

use crate::progress::stop_if_cancelled;
use crate::{Error, Result};

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Keeps the text of a panic off the terminal where the library turns it into an [`Error`], as it
/// does when a damaged workbook or Parquet file trips up a parser.
///
/// It wraps the process's panic hook, which still hears of every other panic. The library never
/// calls it, so a program that wants it calls it once, at its start.
pub fn silence_caught_panics() {
    let earlier_hook = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if !IS_GUARDED.get() {
            earlier_hook(info);
        }
    }));
}

/// `what` is the format, such as "Parquet file". After an error the parser must not be used again.
#[cfg_attr(not(feature = "tables"), expect(dead_code))]
pub(super) fn guarded<T>(name: &str, what: &str, parse: impl FnOnce() -> Result<T>) -> Result<T> {
    let was_guarded = IS_GUARDED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(parse));
    IS_GUARDED.set(was_guarded);
    // What was caught may be a cancellation, which is no fault of the file.
    stop_if_cancelled();
    result.unwrap_or_else(|_| Err(unreadable(name, what, "its parts do not fit together")))
}

pub(super) fn unreadable(name: &str, what: &str, cause: impl std::fmt::Display) -> Error {
    let cause = cause.to_string();
    Error::input(
        name,
        format_args!("this {what} is damaged, or of a kind that cannot be read ({cause:.200})"),
    )
}
