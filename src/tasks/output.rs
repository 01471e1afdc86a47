//! Where a task's rows go: to a file, to the caller's stream, or into the outcome's tables.

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::PoisonError;

use super::Task;
use super::options::PlotFile;
use super::paths::{extension_of, refuse_same};
use crate::formats::{Cell, RowFormat, RowWriter, Table};
use crate::message::{command, field};
use crate::store::{free_space, is_stream, write_atomically};
use crate::{Error, Event, Observer, Result};

pub(super) struct Output<'a> {
    task: &'a Task<'a>,
    path: Option<&'a Path>,
    json: bool,
    /// The field that names the file of a side table.
    side: Option<&'static str>,
}

impl<'a> Output<'a> {
    /// For the task's main result, which is made from `inputs`.
    pub fn new(task: &'a Task, inputs: &[&Path]) -> Result<Self> {
        let path = task.options.output_path();
        match path {
            Some(path) => task.check_result(path, inputs)?,
            None => task.note_inputs(inputs),
        }
        Ok(Self {
            task,
            path,
            json: task.options.json,
            side: None,
        })
    }

    /// Like [`new`](Self::new), and the path must name a format for rows.
    pub fn for_rows(task: &'a Task, inputs: &[&Path]) -> Result<Self> {
        let output = Self::new(task, inputs)?;
        output.format().map(|_| output)
    }

    /// Checks and claims all that an analysis writes: its rows, the side table whose field and file
    /// are `side`, and its plot.
    pub fn with_side_table(
        task: &'a Task,
        inputs: &[&Path],
        side: (&'static str, Option<&'a Path>),
        plot: &PlotFile,
    ) -> Result<(Self, Option<Self>)> {
        let output = Self::for_rows(task, inputs)?;
        let side = output.beside(side.0, side.1, inputs)?;
        plot.check(inputs, None, task)?;
        Ok((output, side))
    }

    /// For rows that go along with a stored file. They make way if that takes standard output.
    pub fn standard(task: &'a Task) -> Self {
        let names = ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"].map(Path::new);
        let stored = task.options.output_path();
        let is_taken =
            task.context.stream.is_some() && stored.is_some_and(|path| names.contains(&path));
        Self {
            task,
            path: is_taken.then_some(Path::new("/dev/stderr")),
            json: task.options.json,
            side: None,
        }
    }

    /// For further rows, whose file the field `name` names. With no file they are kept in the
    /// outcome, and a caller with a stream does without them.
    pub fn beside(
        &self,
        name: &'static str,
        path: Option<&'a Path>,
        inputs: &[&Path],
    ) -> Result<Option<Self>> {
        match path {
            Some(path) => {
                self.task.check_result(path, inputs)?;
                refuse_same(path, self.path)?;
            }
            None if self.task.context.stream.is_some() => return Ok(None),
            None => {}
        }
        let output = Self {
            task: self.task,
            path,
            json: self.json || path.is_some_and(|path| extension_of(path) == "json"),
            side: Some(name),
        };
        output.format().map(|_| Some(output))
    }

    /// Whether the rows stay in memory, for the outcome.
    pub fn is_kept(&self) -> bool {
        self.path.is_none() && self.task.context.stream.is_none()
    }

    /// None for a pipe, a terminal or memory.
    pub fn free_space(&self) -> Option<u64> {
        let path = self.path.unwrap_or(Path::new("/dev/stdout"));
        free_space(path).filter(|_| !self.is_kept())
    }

    pub fn is_matrix_market(&self) -> bool {
        self.path.is_some_and(|path| extension_of(path) == "mtx")
    }

    pub fn is_npy(&self) -> bool {
        self.path.is_some_and(|path| extension_of(path) == "npy")
    }

    /// Rows that are kept have the fields of JSON Lines.
    pub fn format(&self) -> Result<RowFormat> {
        let plain = match self.json || self.is_kept() {
            true => RowFormat::JsonLines,
            false => RowFormat::Table,
        };
        let Some(path) = self.path else {
            return Ok(plain);
        };
        match extension_of(path).as_str() {
            "csv" => Ok(RowFormat::Delimited(b',')),
            "tsv" => Ok(RowFormat::Delimited(b'\t')),
            "jsonl" | "ndjson" => Ok(RowFormat::JsonLines),
            "parquet" => RowFormat::Parquet.check(path.display()),
            "txt" => Ok(plain),
            "json" if self.json => Ok(plain),
            _ if is_stream(path) => Ok(plain),
            _ => Err(Error::setting(format!(
                "cannot tell what to write to {}; end it in .csv, .tsv, .jsonl, .parquet or .txt ({} and {} also write .npy)",
                path.display(),
                command("transform"),
                command("pairwise"),
            ))),
        }
    }

    pub fn name(&self) -> String {
        let named = self.path.map(|path| path.display().to_string());
        named.unwrap_or_else(|| "standard output".to_owned())
    }

    /// The summary's last line, with the time of the whole task.
    pub fn say_written(&self) {
        if !self.is_kept() {
            let seconds = self.task.began.elapsed().as_secs_f64();
            self.task
                .say("wrote", format!("{} in {seconds:.2} s", self.name()));
        }
    }

    /// Writes bytes, which only a file or the stream can take.
    pub fn write(&self, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        if self.path.is_none_or(is_stream) {
            let _ = self.task.observe(Event::Streaming);
        }
        if let Some(path) = self.path {
            return write_atomically(path, fill);
        }
        let unnamed = || Error::setting(format!("name the file to write with {}", field("output")));
        let stream = self.task.context.stream.ok_or_else(unnamed)?;
        let mut stream = stream.lock().unwrap_or_else(PoisonError::into_inner);
        let mut out = BufWriter::new(&mut *stream);
        fill(&mut out)?;
        out.flush()
            .map_err(|cause| Error::write(self.name(), cause))
    }

    /// A field a line for people, and one row for programs.
    pub fn write_record(&self, fields: &[(&str, Cell)]) -> Result<()> {
        let (names, cells): (Vec<&str>, Vec<Cell>) = fields.iter().copied().unzip();
        if self.format()? != RowFormat::Table {
            return self.write_rows(&names, |rows| rows.write(&cells));
        }
        self.write_rows(&["field", "value"], |rows| {
            let mut lines = fields.iter().map(|&(name, cell)| [Cell::Text(name), cell]);
            lines.try_for_each(|line| rows.write(&line))
        })
    }

    /// As [`write_rows`](Self::write_rows), for a file that people will open in a spreadsheet. Excel
    /// reads text as UTF-8 only after a byte order mark.
    pub fn write_for_spreadsheet(
        &self,
        names: &[&str],
        is_ascii: bool,
        fill: impl FnOnce(&mut RowWriter) -> Result<()>,
    ) -> Result<()> {
        let needs_mark = !is_ascii && matches!(self.format()?, RowFormat::Delimited(_));
        self.write_rows_after(if needs_mark { "\u{feff}" } else { "" }, names, fill)
    }

    /// Writes rows with these column names.
    pub fn write_rows(
        &self,
        names: &[&str],
        fill: impl FnOnce(&mut RowWriter) -> Result<()>,
    ) -> Result<()> {
        self.write_rows_after("", names, fill)
    }

    fn write_rows_after(
        &self,
        prefix: &str,
        names: &[&str],
        fill: impl FnOnce(&mut RowWriter) -> Result<()>,
    ) -> Result<()> {
        let format = self.format()?;
        let name = self.name();
        let write = |out: &mut dyn Write, table: Option<&mut Table>| {
            let started = out.write_all(prefix.as_bytes());
            started.map_err(|cause| Error::write(&name, cause))?;
            let mut rows = RowWriter::new(out, &name, format, names).keeping_in(table);
            fill(&mut rows)?;
            rows.finish()
        };
        if !self.is_kept() {
            return self.write(|out| write(out, None));
        }
        let mut table = Table::default();
        write(&mut io::sink(), Some(&mut table))?;
        let mut state = self.task.state();
        match self.side {
            Some(name) => state.side_tables.insert(name, table),
            None => state.table.replace(table),
        };
        Ok(())
    }
}
