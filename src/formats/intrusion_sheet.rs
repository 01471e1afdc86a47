//! The sheet of intrusion tasks that people fill in.

use std::collections::BTreeSet;

use super::{Cell, RowWriter};
use crate::Result;
use crate::evaluate::{IntrusionKind, IntrusionTask};
use crate::input::{SideRow, SideTable};

const OPTION_FIELDS: [&str; 6] = [
    "option_a", "option_b", "option_c", "option_d", "option_e", "option_f",
];

/// The columns of a sheet.
pub(crate) fn sheet_fields(kind: IntrusionKind) -> Vec<&'static str> {
    let mut names = vec!["task", "question"];
    names.extend((kind == IntrusionKind::Topic).then_some("text"));
    names.extend(&OPTION_FIELDS[..kind.option_count()]);
    names.push("answer");
    names
}

/// A row of the [`sheet_fields`] for each task, with nothing that tells its topic or its answer.
pub(crate) fn write_sheet(tasks: &[IntrusionTask], rows: &mut RowWriter) -> Result<()> {
    tasks.iter().try_for_each(|task| {
        let mut cells = vec![Cell::Text(&task.id)];
        match task.kind {
            IntrusionKind::Word => {
                cells.push(Cell::Text("Which word does not belong? Give its letter."));
            }
            IntrusionKind::Topic => cells.extend([
                Cell::Text("Which topic does not belong to the text? Give its letter."),
                Cell::Text(&task.text),
            ]),
        }
        let options = Vec::from_iter((0..task.options.len()).map(|place| task.shown(place)));
        cells.extend(options.iter().map(|option| Cell::Text(option)));
        cells.push(Cell::Text(""));
        rows.write(&cells)
    })
}

/// One task's row of a sheet that has come back.
pub(crate) struct SheetRow<'a> {
    pub row: &'a SideRow,
    /// The task's id, in lower case.
    pub task: String,
    pub answer: &'a str,
    /// Empty unless the sheet has a column of raters.
    pub rater: &'a str,
}

/// The columns that are read. Any others may be moved, changed or deleted.
struct Header {
    task: usize,
    answer: usize,
    rater: Option<usize>,
}

impl Header {
    fn of(row: &SideRow) -> Option<Self> {
        Some(Self {
            task: row.find(&["task"])?,
            answer: row.find(&["answer"])?,
            rater: row.find(&["rater", "annotator", "coder"]),
        })
    }
}

impl SideTable {
    /// The rows of a sheet's tasks, without titles, notes and repeated headers.
    pub(crate) fn intrusion_sheet(&self) -> Result<Vec<SheetRow<'_>>> {
        let Some((header, rows)) = self.below_header(Header::of) else {
            return Err(self.fault(match self.has_key_columns() {
                true => "it is a key, and no sheet of answers",
                false => {
                    "a sheet of answers needs its header, with the columns `task` and `answer`"
                }
            }));
        };
        let mut found = Vec::new();
        for row in rows.into_iter().filter(|row| Header::of(row).is_none()) {
            let task = row.cell(header.task).to_lowercase();
            let answer = row.cell(header.answer);
            if IntrusionTask::sheet_of(&task).is_some() {
                found.push(SheetRow {
                    row,
                    task,
                    answer,
                    rater: header.rater.map_or("", |column| row.cell(column)),
                });
            } else if !answer.is_empty() || row.cells.iter().any(|cell| is_task_id(cell)) {
                let problem = format!("`{task:.40}` in the column `task` is no task's id");
                return Err(self.fault_in(row, problem));
            }
        }
        Ok(found)
    }

    /// Whether it is a sheet that someone has written in, whatever else is wrong with it. Tasks
    /// that have lost their header count too, since nothing tells which cells are answers.
    pub(crate) fn may_hold_answers(&self) -> bool {
        let rows = self.filled_rows().into_iter();
        let (headers, rows): (Vec<&SideRow>, Vec<&SideRow>) =
            rows.partition(|row| Header::of(row).is_some());
        let Some(header) = headers.first() else {
            return !self.sheet_codes().is_empty();
        };
        let is_printed = |column: usize| {
            let name = header.cell(column).to_lowercase();
            let mut printed = ["task", "question", "text"]
                .into_iter()
                .chain(OPTION_FIELDS);
            printed.any(|own| own == name)
        };
        let mut cells = rows.iter().flat_map(|row| row.cells.iter().enumerate());
        cells.any(|(column, cell)| !cell.is_empty() && !is_printed(column))
    }

    /// The codes of the sheets whose tasks it names, even if it is damaged.
    pub(crate) fn sheet_codes(&self) -> BTreeSet<String> {
        let cells = self.filled_rows().into_iter().flat_map(|row| &row.cells);
        let code = |cell: &String| IntrusionTask::sheet_of(&cell.to_lowercase()).map(str::to_owned);
        cells.filter_map(code).collect()
    }
}

fn is_task_id(cell: &str) -> bool {
    IntrusionTask::sheet_of(&cell.to_lowercase()).is_some()
}
