//! `semlat selftest`, which has no flags of its own.

use super::shared::Global;
use crate::Result;
use crate::tasks::Selftest;

/// Returns the exit status, which is 1 if a check has failed.
pub fn run(global: &Global) -> Result<u8> {
    let checked = global.perform(|context| Selftest::default().run(context))?;
    Ok(u8::from(checked.failures() > 0))
}
