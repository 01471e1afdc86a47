//! Reading a file's bytes, with errors that say how far it got.

use std::fmt::Display;
use std::io::{BufRead, Read};

use crate::input::{TextStream, read_error};
use crate::store::Charge;
use crate::{Error, Result};

pub(super) struct Bytes {
    pub name: String,
    pub line_ending: u8,
    reader: Box<dyn BufRead>,
    offset: u64,
    memory: Charge,
}

impl Bytes {
    pub fn new(stream: TextStream) -> Self {
        Self {
            name: stream.origin.name.clone(),
            line_ending: stream.line_ending(),
            reader: Box::new(stream.into_reader()),
            offset: 0,
            memory: Charge::growing(),
        }
    }

    /// Replaces `field` with the bytes up to and including `end`, or up to the end of the file.
    pub fn until(&mut self, end: u8, field: &mut Vec<u8>) -> Result<()> {
        const LONGEST: u64 = 1 << 22;
        field.clear();
        let read = self.reader.by_ref().take(LONGEST).read_until(end, field);
        self.offset += read.map_err(|cause| read_error(&self.name, cause))? as u64;
        match field.len() as u64 {
            LONGEST => Err(self.fault(format_args!("a word or line is over {LONGEST} bytes long"))),
            _ => Ok(()),
        }
    }

    /// `place` is what is being read.
    pub fn fill(&mut self, bytes: &mut [u8], place: impl Display) -> Result<()> {
        let mut filled = 0;
        while filled < bytes.len() {
            let read = self.reader.read(&mut bytes[filled..]);
            match read.map_err(|cause| read_error(&self.name, cause))? {
                0 => return Err(self.cut(place)),
                read => (filled, self.offset) = (filled + read, self.offset + read as u64),
            }
        }
        Ok(())
    }

    pub fn value<T: bytemuck::Pod>(&mut self, place: impl Display) -> Result<T> {
        let mut value = T::zeroed();
        self.fill(bytemuck::bytes_of_mut(&mut value), place)
            .map(|()| value)
    }

    /// Fails if the vectors so far have outgrown the budget.
    pub fn reserve(&mut self, table: &[f32]) -> Result<()> {
        self.memory.grow_to(
            size_of_val(table),
            "the table of vectors",
            "Import fewer words.",
        )
    }

    /// Appends one vector to `table`.
    pub fn vector(
        &mut self,
        dimensions: usize,
        table: &mut Vec<f32>,
        place: impl Display,
    ) -> Result<()> {
        let start = table.len();
        self.reserve(table)?;
        table.resize(start + dimensions, 0.0);
        self.fill(bytemuck::cast_slice_mut(&mut table[start..]), &place)?;
        match table[start..]
            .iter()
            .fold(true, |all, value| all & value.is_finite())
        {
            true => Ok(()),
            false => Err(self.fault(format_args!(
                "{place} holds a value that is not a finite number"
            ))),
        }
    }

    pub fn cut(&self, place: impl Display) -> Error {
        self.fault(format_args!(
            "the file ends in {place}; it may have been cut short"
        ))
    }

    pub fn fault(&self, problem: impl Display) -> Error {
        Error::input(format_args!("{}, byte {}", self.name, self.offset), problem)
    }
}
