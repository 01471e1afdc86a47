//! Binary files, by their first bytes.

use std::sync::LazyLock;

use crate::message::field_is;

const SIGNATURES: [(&[u8], &str); 20] = [
    (b"%PDF-", "a PDF file"),
    (b"%!PS", "a PostScript file"),
    (b"{\\rtf", "an RTF file"),
    (b"PK\x03\x04", ZIP),
    (b"\xd0\xcf\x11\xe0", OLD_OFFICE),
    (b"PAR1\x15", PARQUET),
    (b"\xfd7zXZ\0", "an xz archive"),
    (b"7z\xbc\xaf\x27\x1c", "a 7-Zip archive"),
    (b"Rar!\x1a\x07", "a RAR archive"),
    (b"\x89PNG", "a PNG image"),
    (b"\xff\xd8\xff", "a JPEG image"),
    (b"GIF89a", "a GIF image"),
    (b"SQLite format 3\0", "an SQLite database"),
    (b"ARROW1\0", "an Arrow or Feather file"),
    (b"\x93NUMPY", "a NumPy array"),
    (b"\x89HDF", "an HDF5 file"),
    (b"!BDN", "an Outlook PST file"),
    (b"$FL2@", "an SPSS file"),
    (b"<stata_dta>", "a Stata file"),
    (b"X\n\0\0\0", "an R data file"),
];
pub const ZIP: &str = "a zip archive";
pub const PARQUET: &str = "a Parquet file";
pub const OLD_OFFICE: &str = "a Word, PowerPoint or Outlook file";

static WITH_NULS: LazyLock<String> = LazyLock::new(|| {
    let encoding = field_is("encoding", "utf-16le");
    format!("binary data, or UTF-16 text that needs {encoding}")
});

/// What decoded input is, if it is not text.
pub fn binary_kind(head: &[u8]) -> Option<&'static str> {
    signed_kind(head).or_else(|| {
        // Real exports hold the odd NUL; binary data has one in every few hundred bytes.
        let nuls = head.iter().filter(|&&byte| byte == 0).count();
        (nuls > 1 && nuls * 1000 > head.len()).then(|| WITH_NULS.as_str())
    })
}

/// What bytes are, if they start with a signature.
pub fn signed_kind(head: &[u8]) -> Option<&'static str> {
    let at = |start: usize, bytes: &[u8]| {
        head.get(start..)
            .is_some_and(|rest| rest.starts_with(bytes))
    };
    match head {
        [0x80, 2..=5, ..] => Some("a Python pickle"),
        _ if at(0, b"RIFF") && at(8, b"WEBP") => Some("a WebP image"),
        _ if at(0, b"BZh") && at(4, b"1AY&SY") => Some("a bzip2 archive"),
        _ if at(257, b"ustar\0") || at(257, b"ustar  \0") => Some("a tar archive"),
        _ => SIGNATURES
            .iter()
            .find(|(start, _)| at(0, start))
            .map(|found| found.1),
    }
}

/// What a zip archive is, by the names inside it.
#[cfg(feature = "tables")]
pub fn zipped_kind(has: impl Fn(&str) -> bool) -> &'static str {
    let kinds = [
        ("word/document.xml", "a Word file"),
        ("ppt/presentation.xml", "a PowerPoint file"),
        ("META-INF/container.xml", "an EPUB book"),
        ("content.xml", "an OpenDocument text or presentation"),
    ];
    kinds
        .iter()
        .find(|(name, _)| has(name))
        .map_or(ZIP, |found| found.1)
}
