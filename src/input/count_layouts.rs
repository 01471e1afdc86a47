//! Telling a count file's layout from its first lines.

use super::format::Format;

/// The layout that the first lines have, if any. A few bad ones are left for the parser to name.
///
/// `is_expected` lowers the bar, for a file that came with a vocabulary.
pub(super) fn recognize(head: &[u8], is_expected: bool) -> Option<Format> {
    let head = String::from_utf8_lossy(head);
    let lines = head.split(['\n', '\r']).map(str::trim);
    let has_comments = lines.clone().take(20).any(|line| line.contains('#'));
    let lines = lines
        .filter_map(|line| line.split('#').next())
        .filter(|line| !line.is_empty());
    let lines: Vec<Vec<&str>> = lines
        .take(20)
        .map(|l| l.split_whitespace().collect())
        .collect();
    let is_number = |field: &str| {
        field.starts_with(|c: char| c.is_ascii_digit() || c == '-' || c == '+')
            && field.parse::<f64>().is_ok()
    };
    let is_pair = |field: &&str| {
        field
            .split_once(':')
            .is_some_and(|(w, n)| is_number(w) && is_number(n))
    };
    let numbers = |line: &Vec<&str>, len| line.len() == len && line.iter().all(|f| is_number(f));
    // The last field may have been cut off with the head.
    let has_pairs = |line: &Vec<&str>| {
        let pairs = line.iter().filter(|field| is_pair(field)).count();
        is_number(line[0]) && pairs > 0 && pairs + 2 >= line.len() && 2 * pairs >= line.len() - 1
    };

    let first = lines.first()?;
    let (header, below) = lines.split_at(lines.len().min(3));
    let most_are = |lines: &[Vec<&str>], is_it: &dyn Fn(&Vec<&str>) -> bool| {
        !lines.is_empty() && 2 * lines.iter().filter(|line| is_it(line)).count() >= lines.len()
    };
    let is_ldac_line = |line: &Vec<&str>| has_pairs(line) || numbers(line, 1);
    let has_uci_header = header.len() == 3 && header.iter().all(|line| numbers(line, 1));
    if first[0].eq_ignore_ascii_case("%%MatrixMarket") {
        Some(Format::MatrixMarket)
    } else if lines.iter().any(has_pairs) && (is_expected || most_are(&lines, &is_ldac_line)) {
        // LDA-C starts a line with the number of its pairs, and SVMlight with a label.
        let counts_pairs = |line: &Vec<&str>| line[0] == (line.len() - 1).to_string();
        let has_label = |line: &Vec<&str>| {
            line[0].parse::<usize>().is_err()
                || line[0].parse().is_ok_and(|n: usize| n + 1 < line.len())
        };
        let is_svmlight =
            has_comments || (!most_are(&lines, &counts_pairs) && lines.iter().any(has_label));
        Some(if is_svmlight {
            Format::Svmlight
        } else {
            Format::LdaC
        })
    } else if has_uci_header && most_are(below, &|line| numbers(line, 3)) {
        Some(Format::Uci)
    } else if is_expected && is_number(first[0]) {
        Some(if first.len() == 1 && first[0] != "0" {
            Format::Uci
        } else {
            Format::LdaC
        })
    } else {
        None
    }
}
