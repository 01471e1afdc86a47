//! The files that this command is making. No other run may make them, and none of them is more
//! readable than the command's inputs.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::Result;
use crate::input::vocabulary_beside;
use crate::store::{Access, Claim};

struct Claims {
    held: Vec<Claim>,
    /// Kept so that a folder is walked only once.
    inputs: Vec<(PathBuf, Access)>,
}

fn claims() -> MutexGuard<'static, Claims> {
    static CLAIMS: Mutex<Claims> = Mutex::new(Claims {
        held: Vec::new(),
        inputs: Vec::new(),
    });
    CLAIMS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Names inputs of the files that are claimed from now on.
pub fn add_inputs(inputs: &[&Path]) {
    let mut claims = claims();
    for &input in inputs {
        let input = match input == Path::new("-") {
            true => Path::new("/dev/stdin"),
            false => input,
        };
        if !claims.inputs.iter().any(|(known, _)| known == input) {
            let of_words = vocabulary_beside(input).map(|words| Access::of(&words));
            let access = Access::of(input).and(of_words.unwrap_or_default());
            claims.inputs.push((input.to_owned(), access));
        }
    }
}

/// For a result, which is saved elsewhere if its path fails in the end.
pub fn claim_result(path: &Path) -> Result<()> {
    take(path, Claim::keeping_work)
}

/// For a file or a folder that is quick to make again, or that the command can do without.
pub fn claim(path: &Path) -> Result<()> {
    take(path, |claim| claim)
}

fn take(path: &Path, set_terms: impl FnOnce(Claim) -> Claim) -> Result<()> {
    let mut claims = claims();
    if !claims.held.iter().any(|claim| claim.is_on(path)) {
        let each = claims.inputs.iter().map(|&(_, access)| access);
        let access = each.fold(Access::default(), Access::and);
        let claim = Claim::take(path)?.with_access(access);
        claims.held.push(set_terms(claim));
    }
    Ok(())
}

pub fn release_claims() {
    claims().held.clear();
}
