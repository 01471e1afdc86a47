//! `semlat devices`, which has no flags of its own.

use super::shared::Global;
use crate::Result;
use crate::tasks::Devices;

pub fn run(global: &Global) -> Result<()> {
    global
        .perform(|context| Devices::default().run(context))
        .map(drop)
}
