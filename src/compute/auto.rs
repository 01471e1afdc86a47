//! `auto`'s choice between the CPU and a GPU.

use super::{Engine, SimdLevel, Trial};
use crate::{Observer, Result};

pub(super) fn faster_gpu(_: &Trial, _: SimdLevel, _: &dyn Observer) -> Result<Option<Engine>> {
    Ok(None)
}
