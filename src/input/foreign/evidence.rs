//! How sure the lines of a file make it that the file has a structure.

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Evidence {
    /// Clean text can look the same, so the file is read with a warning.
    Thin,
    /// The file is refused.
    Strong,
}

impl Evidence {
    pub fn strong_if(is_strong: bool) -> Self {
        if is_strong { Self::Strong } else { Self::Thin }
    }
}

pub(super) fn count(lines: &[&str], fits: impl Fn(&str) -> bool) -> usize {
    lines.iter().filter(|line| fits(line)).count()
}
