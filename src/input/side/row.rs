//! A row of a side file, both as cells and as it was typed.

use crate::input::cell::list_items;

#[derive(Debug, Clone)]
pub(crate) struct SideRow {
    /// From 1.
    pub line: u64,
    /// Without outer spaces, and without the empty ones at the end.
    pub cells: Vec<String>,
    /// The line as it was typed, or else the cells with tabs between them.
    pub text: String,
}

impl SideRow {
    pub(super) fn of_cells(line: u64, cells: Vec<String>) -> Self {
        let mut row = Self::typed(line, "", cells);
        row.text = row.cells.join("\t");
        row
    }

    /// A cell that holds a list becomes its items, with commas between them.
    pub(super) fn typed(line: u64, text: &str, cells: Vec<String>) -> Self {
        let plain = |cell: &String| {
            let cell = cell.trim();
            list_items(cell).map_or_else(|| cell.to_owned(), |items| items.join(", "))
        };
        let mut cells = Vec::from_iter(cells.iter().map(plain));
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        Self {
            line,
            cells,
            text: text.to_owned(),
        }
    }

    /// Empty past the row's end.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    /// How many of its cells are filled.
    pub fn width(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    /// The place of the first of `names` that the row has, whatever its case, spacing and number.
    pub fn find(&self, names: &[&str]) -> Option<usize> {
        let plain = |cell: &String| cell.to_lowercase().replace([' ', '_', '-', '.'], "");
        let cells = Vec::from_iter(self.cells.iter().map(plain));
        names.iter().find_map(|&name| {
            let is_it = |cell: &String| cell == name || cell.strip_suffix('s') == Some(name);
            cells.iter().position(is_it)
        })
    }

    /// Whether it is the header of a data frame, whose row names have no name above them.
    pub fn heads_an_index(&self) -> bool {
        self.cells.len() > 1 && self.cells[0].is_empty() && self.width() + 1 == self.cells.len()
    }

    pub(super) fn is_filled(&self) -> bool {
        let text = self.text.trim_matches([' ', '\t', ',', ';']);
        self.width() > 0 && !matches!(text, "" | "#")
    }

    /// Such as `Exported:` and a date.
    pub(super) fn is_remark(&self) -> bool {
        self.width() <= 2 && self.cell(0).ends_with(':')
    }

    pub(super) fn split_at_spaces(&self) -> Self {
        let mut row = self.clone();
        if row.cells.len() < 3 {
            let parts = self.text.split_ascii_whitespace();
            let parts = Vec::from_iter(parts.map(|part| part.trim_matches('"').to_owned()));
            if parts.len() > row.cells.len() {
                row.cells = parts;
            }
        }
        row
    }
}
