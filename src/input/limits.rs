//! The limits on input, which docs/input.md lists. Each is checked before the memory is spent.

use crate::Error;

/// A line, a row, an object, a message, or a file that is one document.
pub(super) const MAX_RECORD_BYTES: usize = 250_000_000;
pub(crate) const MAX_TOKEN_BYTES: usize = 65_536;
/// Objects whose keys are data, not names, would otherwise take memory without bound.
pub(super) const MAX_KEYS: usize = 1000;
/// As many as a sheet of Excel has.
pub(super) const MAX_COLUMNS: usize = 16_384;
pub(super) const MAX_NESTING: usize = 128;
const MAX_EXPANSION: u64 = 250;
const FREE_EXPANSION_BYTES: u64 = 8_000_000;

pub(super) fn long_record(name: &str, line: u64, what: &str) -> Error {
    let megabytes = MAX_RECORD_BYTES / 1_000_000;
    let problem =
        format!("this {what} is over the limit of {megabytes} MB; cut it into several documents");
    Error::input_line(name, line, problem)
}

/// Prose packs to about a third. Data that packs hundreds of times better is all but empty.
pub(super) fn check_expansion(packed: u64, unpacked: u64) -> Result<(), Expands> {
    match unpacked <= FREE_EXPANSION_BYTES.saturating_add(packed.saturating_mul(MAX_EXPANSION)) {
        true => Ok(()),
        false => Err(Expands),
    }
}

#[derive(Debug, thiserror::Error)]
#[error(
    "it unpacks to over {MAX_EXPANSION} times its size, which is past the limit\n  \
     If that is meant, give it as uncompressed text or CSV."
)]
pub(super) struct Expands;
