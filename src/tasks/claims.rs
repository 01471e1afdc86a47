//! The files that a task is making. No other run may make them, and none of them is more readable
//! than the task's inputs.

use std::path::{Path, PathBuf};

use crate::Result;
use crate::input::vocabulary_beside;
use crate::store::{Access, Claim};

pub(super) struct Claims {
    held: Vec<Claim>,
    /// Kept so that a folder is walked only once.
    inputs: Vec<PathBuf>,
    access: Access,
}

impl Claims {
    /// `access` is that of the inputs which are no files.
    pub fn new(access: Access) -> Self {
        Self {
            held: Vec::new(),
            inputs: Vec::new(),
            access,
        }
    }

    /// Who may read all of the inputs so far.
    pub fn access(&self) -> Access {
        self.access
    }

    /// Names inputs of the files that are claimed from now on.
    pub fn add_inputs(&mut self, inputs: &[&Path]) {
        for &input in inputs {
            let input = if input == "-" {
                Path::new("/dev/stdin")
            } else {
                input
            };
            if !self.inputs.iter().any(|known| known == input) {
                let of_words = vocabulary_beside(input).map(|words| Access::of(&words));
                let access = Access::of(input).and(of_words.unwrap_or_default());
                self.access = self.access.and(access);
                self.inputs.push(input.to_owned());
            }
        }
    }

    /// For a result, which is saved elsewhere if its path fails in the end.
    pub fn claim_result(&mut self, path: &Path) -> Result<()> {
        self.take(path, Claim::keeping_work)
    }

    /// For a file or a folder that is quick to make again, or that the task can do without.
    pub fn claim(&mut self, path: &Path) -> Result<()> {
        self.take(path, |claim| claim)
    }

    fn take(&mut self, path: &Path, set_terms: fn(Claim) -> Claim) -> Result<()> {
        if !self.held.iter().any(|claim| claim.is_on(path)) {
            let claim = Claim::take(path)?.with_access(self.access);
            self.held.push(set_terms(claim));
        }
        Ok(())
    }
}
