//! Reserves a path for one run's result, and sets the terms on which it is written.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::lock::{Listed, Locking, hidden_prefix, lock, sweep_beside};
use super::target::resolve;
use super::{Access, is_stream};
use crate::{Error, Result};

/// While it lasts, no other run can claim the path, and every write to the path follows its terms.
/// It lasts until it is dropped, or the process ends in any way.
///
/// ```no_run
/// # use std::path::Path;
/// use semlat::store::{Access, Claim};
/// # fn save(model: &semlat::models::topic::TopicModel) -> semlat::Result<()> {
/// let access = Access::of(Path::new("mail.mbox"));
/// let _claim = Claim::take(Path::new("mail.slm"))?.with_access(access);
/// model.save("mail.slm")
/// # }
/// ```
pub struct Claim {
    /// Its address tells this claim from another on the same stream.
    target: Arc<Path>,
    /// None for a pipe or a device, which runs may share.
    lock: Option<(Listed, File)>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Terms {
    pub access: Access,
    pub keeps_work: bool,
}

impl Terms {
    pub fn of(path: &Path) -> Self {
        let target = resolve(path);
        let claims = claims();
        let found = claims.iter().find(|claim| *claim.target == *target);
        found.map_or_else(Self::default, |claim| claim.terms)
    }
}

struct Entry {
    target: Arc<Path>,
    terms: Terms,
}

/// The terms belong to a path, like the lock that makes it one run's, and must hold for a write
/// from any thread: one that missed them would make a private result readable. So the list is the
/// process's, and each claim changes only its own entry.
fn claims() -> MutexGuard<'static, Vec<Entry>> {
    static CLAIMS: Mutex<Vec<Entry>> = Mutex::new(Vec::new());
    CLAIMS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Claim {
    /// Claims `path`, and fails if another run holds it. It also deletes what killed runs have left in
    /// the folder.
    pub fn take(path: &Path) -> Result<Self> {
        let target = Arc::<Path>::from(resolve(path));
        let lock = (!is_stream(path)).then(|| lock_for(&target)).transpose();
        let lock = lock.map_err(|cause| Error::write(path.display(), cause))?;
        claims().push(Entry {
            target: Arc::clone(&target),
            terms: Terms::default(),
        });
        Ok(Self { target, lock })
    }

    /// The file will be no more readable than this allows.
    #[must_use]
    pub fn with_access(self, access: Access) -> Self {
        self.change(|terms| terms.access = access)
    }

    /// A finished result that cannot be put at the path is saved elsewhere, and the error says where.
    #[must_use]
    pub fn keeping_work(self) -> Self {
        self.change(|terms| terms.keeps_work = true)
    }

    /// Whether this is the claim on `path`, however that is spelt.
    pub(crate) fn is_on(&self, path: &Path) -> bool {
        *self.target == *resolve(path)
    }

    fn change(self, change: impl Fn(&mut Terms)) -> Self {
        let mut claims = claims();
        let own = claims
            .iter_mut()
            .filter(|claim| Arc::ptr_eq(&claim.target, &self.target));
        own.for_each(|claim| change(&mut claim.terms));
        self
    }
}

fn lock_for(target: &Path) -> io::Result<(Listed, File)> {
    sweep_beside(target);
    let path = target.with_file_name(hidden_prefix(target) + "lock");
    let mut options = File::options();
    options.create(true).read(true).append(true);
    loop {
        let file = options.open(&path)?;
        match lock(&file, &path) {
            Locking::Taken => return Ok((Listed::new(&path), file)),
            Locking::HeldByAnother => {
                return Err(io::Error::other(
                    "another run of semlat is making it; wait for that, or choose another name",
                ));
            }
            Locking::Retry => std::thread::yield_now(),
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        claims().retain(|claim| !Arc::ptr_eq(&claim.target, &self.target));
        if let Some((Listed(path), _)) = &self.lock {
            drop(fs::remove_file(path));
        }
    }
}
