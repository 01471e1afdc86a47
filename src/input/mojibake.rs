//! Noticing UTF-8 that some program read in a one-byte encoding and saved again, as in `cafÃ©`.
//!
//! It is named and not repaired, since such programs often lose bytes too.

use encoding_rs::{EncoderResult, Encoding, MACINTOSH, WINDOWS_1251, WINDOWS_1252};

/// Of those that are not all ASCII.
const MAX_DOCUMENTS: usize = 1000;
/// Of each document.
const MAX_BYTES: usize = 1 << 12;
const MAX_RUNS: usize = 12;

/// Looks at a bounded sample of the texts that it is shown.
#[derive(Default)]
pub(super) struct MojibakeCheck {
    checked: usize,
    garbled: usize,
    /// What the first garbled text shows, for a message.
    example: Option<String>,
}

impl MojibakeCheck {
    pub fn add(&mut self, text: &str) {
        let text = &text[..text.floor_char_boundary(MAX_BYTES)];
        if self.checked == MAX_DOCUMENTS || text.is_ascii() {
            return;
        }
        self.checked += 1;
        let runs = text.split(|c: char| c.is_ascii());
        let runs = Vec::from_iter(runs.filter(|run| !run.is_empty()).take(MAX_RUNS));
        for encoding in [WINDOWS_1252, MACINTOSH, WINDOWS_1251] {
            let repairs = runs
                .iter()
                .filter_map(|&run| Some((run, repaired(run, encoding)?)));
            let repairs = Vec::from_iter(repairs);
            // Sound text has the odd run that happens to decode, among many that do not.
            if 2 * repairs.len() > runs.len() {
                let (run, meant) = &repairs[0];
                self.garbled += 1;
                self.example.get_or_insert_with(|| {
                    format!(
                        "UTF-8 that was read as {}, with `{run:.24}` for `{meant:.12}`",
                        encoding.name()
                    )
                });
                return;
            }
        }
    }

    /// None where under 1% of the texts with such letters are garbled, as in most large collections.
    pub fn warning(&self) -> Option<String> {
        let example = self
            .example
            .as_ref()
            .filter(|_| 100 * self.garbled >= self.checked)?;
        Some(format!(
            "text looks twice encoded: {example}\n  \
             It is so in {} of {} sampled documents with non-ASCII characters, whose words will be broken.\n  \
             Export it again as UTF-8, or repair it first, as Python's ftfy does.",
            self.garbled, self.checked
        ))
    }
}

/// What a run of non-ASCII characters was before it was misread in `encoding`.
fn repaired(run: &str, encoding: &'static Encoding) -> Option<String> {
    // Latin-1 differs from windows-1252 only in having control characters.
    let latin_1 = run
        .chars()
        .map(|c| u8::try_from(c).ok().filter(|_| encoding == WINDOWS_1252));
    let bytes = latin_1.collect::<Option<Vec<u8>>>().or_else(|| {
        // This stops at the first character that the encoding lacks, as most sound text has.
        let mut bytes = Vec::with_capacity(run.len());
        let mut encoder = encoding.new_encoder();
        let (result, _) =
            encoder.encode_from_utf8_to_vec_without_replacement(run, &mut bytes, true);
        (result == EncoderResult::InputEmpty).then_some(bytes)
    });
    let meant = String::from_utf8(bytes?).ok()?;
    // A letter and a mark, as in `Spaß…` or `JOSÉ’S`, decode to one rare character.
    let is_common = |c: char| matches!(c, ..'\u{180}' | '\u{2000}'..'\u{2c00}' | '\u{fe00}'..);
    (meant.chars().count() > 1 || meant.chars().all(is_common)).then_some(meant)
}
