//! The settings that only online LDA has.

use serde::{Deserialize, Serialize};

use crate::message::field;
use crate::{Error, Result};

/// The settings that apply only to [`Method::Online`](super::Method::Online).
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct OnlineParams {
    /// The most documents in a batch.
    pub batch_size: usize,
    /// How fast the step size falls, from 0.5 to 1. The higher, the sooner the topics stop
    /// following each batch.
    pub decay: f64,
}

impl Default for OnlineParams {
    fn default() -> Self {
        Self {
            batch_size: 2048,
            decay: 0.7,
        }
    }
}

impl OnlineParams {
    pub(super) fn check(self) -> Result<()> {
        let problem = match self {
            Self { batch_size: 0, .. } => format!("{} must be at least 1", field("batch_size")),
            Self {
                decay: 0.5..=1.0, ..
            } => return Ok(()),
            Self { decay, .. } => format!("{} must be from 0.5 to 1, not {decay}", field("decay")),
        };
        Err(Error::setting(problem))
    }
}
