//! The formats, and how one is told from a file's name.

use std::path::Path;

/// The layout of a file of documents or counts. docs/input.md describes each.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    /// A document a line
    Text,
    /// The whole file as one document
    Document,
    /// A table with commas between its cells.
    #[cfg_attr(feature = "cli", value(help = None))]
    Csv,
    /// A table with tabs between its cells.
    #[cfg_attr(feature = "cli", value(help = None))]
    Tsv,
    /// A JSON object a line
    Jsonl,
    /// An array of objects, or objects over several lines
    Json,
    /// References with titles and abstracts
    Ris,
    /// PubMed's own format, as in a .nbib file
    #[cfg_attr(feature = "cli", value(alias = "nbib", alias = "medline"))]
    #[serde(alias = "nbib", alias = "medline")]
    Pubmed,
    /// A mailbox
    Mbox,
    /// One mail message
    Eml,
    /// MALLET's import lines: a name, a label, then the text
    Mallet,
    /// fastText's lines: `__label__x`, then the text
    Fasttext,
    /// Counts: `N word:count ...` for each document
    #[cfg_attr(feature = "cli", value(alias = "ldac"))]
    #[serde(alias = "ldac")]
    LdaC,
    /// Counts: UCI's bag of words
    Uci,
    /// Counts: a sparse matrix of documents x words
    #[cfg_attr(feature = "cli", value(alias = "mm"))]
    #[serde(alias = "mm")]
    MatrixMarket,
    /// Counts: `label word:count ...` for each document
    #[cfg_attr(feature = "cli", value(alias = "libsvm"))]
    #[serde(alias = "libsvm")]
    Svmlight,
}

impl Format {
    pub(super) fn by_extension(path: &Path) -> Option<Self> {
        Some(match extension(path)?.as_str() {
            "csv" => Self::Csv,
            "tsv" | "tab" => Self::Tsv,
            "jsonl" | "ndjson" => Self::Jsonl,
            "json" => Self::Json,
            "ris" => Self::Ris,
            "nbib" => Self::Pubmed,
            "mbox" | "mbx" => Self::Mbox,
            "eml" => Self::Eml,
            "ldac" | "lda-c" => Self::LdaC,
            "uci" => Self::Uci,
            "mm" | "mtx" => Self::MatrixMarket,
            "svm" | "svmlight" | "libsvm" => Self::Svmlight,
            _ => return None,
        })
    }
}

/// In small letters, and from under that of gzip or zstd.
pub(super) fn extension(path: &Path) -> Option<String> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    let packed = [".gz", ".zst", ".zstd"]
        .iter()
        .find_map(|ending| name.strip_suffix(ending));
    Some(packed.unwrap_or(&name).rsplit_once('.')?.1.to_owned())
}
