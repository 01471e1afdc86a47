//! Who may read an input, so that what is made from it is no more readable.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

/// The widest circle that may read all of some inputs. The default is everyone, which leaves a
/// result's permissions to the umask. Only Unix permissions are followed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Access {
    /// By the files' own permissions.
    files: Audience,
    /// By the folders that lead to them.
    folders: Audience,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
enum Audience {
    #[default]
    Everyone,
    Group(u32),
    Owner,
}

/// The permission bits for others.
const READ: u32 = 0o4;
const ENTER: u32 = 0o1;

impl Access {
    /// Only the owner may read, whatever the umask allows.
    pub const OWNER: Self = Self {
        files: Audience::Owner,
        folders: Audience::Everyone,
    };

    /// Finds who may read a file, or all that is not hidden in a folder. A pipe says nothing of its
    /// source, and so restricts nothing.
    pub fn of(path: &Path) -> Self {
        let walk = WalkDir::new(path).follow_links(true).into_iter();
        let is_shown = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        let of_entry = |entry: walkdir::DirEntry| {
            let path = entry.path();
            let is_elsewhere = entry.depth() == 0 || entry.path_is_symlink();
            let above = match is_elsewhere.then(|| path.canonicalize()) {
                Some(Ok(whole)) => whole.parent().map(Audience::reaching).unwrap_or_default(),
                _ => Audience::Everyone,
            };
            match entry.file_type() {
                kind if kind.is_dir() => Self {
                    files: Audience::Everyone,
                    folders: above.and(Audience::allowed(path, ENTER)),
                },
                kind if kind.is_file() => Self {
                    files: Audience::allowed(path, READ),
                    folders: above,
                },
                _ => Self::default(),
            }
        };
        let entries = walk.filter_entry(is_shown).flatten();
        entries.map(of_entry).fold(Self::default(), Self::and)
    }

    /// Narrows the circle to those who may read both inputs.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        Self {
            files: self.files.and(other.files),
            folders: self.folders.and(other.folders),
        }
    }

    /// Gives a new file in `folder` the `usual` permissions, less what this forbids.
    #[cfg(unix)]
    pub(super) fn apply(self, file: &File, plain_file: &Metadata, folder: &Path) -> io::Result<()> {
        use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
        let around = Audience::reaching(folder);
        // A result in an equally private folder is kept from the same people as its input.
        let audience = match around.and(self.folders) == around {
            true => self.files,
            false => self.files.and(self.folders),
        };
        let own_group = file.metadata()?.gid();
        let join = |group| group == own_group || fchown(file, None, Some(group)).is_ok();
        let default_mode = plain_file.mode() & 0o777;
        let is_public = default_mode & READ != 0;
        let mask = match audience {
            Audience::Everyone if join(plain_file.gid()) || is_public => 0o777,
            Audience::Group(group) if (is_public || group == plain_file.gid()) && join(group) => {
                0o770
            }
            _ => 0o700,
        };
        let changed = file.set_permissions(fs::Permissions::from_mode(default_mode & mask));
        // A file system with no permissions, such as FAT, refuses; the file is then as it was made.
        changed.or_else(|cause| match cause.kind() {
            io::ErrorKind::PermissionDenied | io::ErrorKind::Unsupported => Ok(()),
            _ => Err(cause),
        })
    }

    #[cfg(not(unix))]
    pub(super) fn apply(self, file: &File, plain_file: &Metadata, _: &Path) -> io::Result<()> {
        file.set_permissions(plain_file.permissions())
    }
}

impl Audience {
    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Everyone, only) | (only, Self::Everyone) => only,
            _ if self == other => self,
            _ => Self::Owner,
        }
    }

    /// Those who can get into a folder, whose path has no links.
    fn reaching(folder: &Path) -> Self {
        let each = folder.ancestors().map(|step| Self::allowed(step, ENTER));
        each.fold(Self::Everyone, Self::and)
    }

    #[cfg(unix)]
    fn allowed(path: &Path, permission: u32) -> Self {
        use std::os::unix::fs::MetadataExt;
        match fs::metadata(path) {
            Ok(found) if found.mode() & permission != 0 => Self::Everyone,
            // With an access control list, the group's bits are only an upper limit.
            Ok(found) if found.mode() & (permission << 3) != 0 && !has_acl(path) => {
                Self::Group(found.gid())
            }
            _ => Self::Owner,
        }
    }

    #[cfg(not(unix))]
    fn allowed(_: &Path, _: u32) -> Self {
        Self::Everyone
    }
}

#[cfg(unix)]
fn has_acl(path: &Path) -> bool {
    xattr::get_deref(path, "system.posix_acl_access").is_ok_and(|list| list.is_some())
}
