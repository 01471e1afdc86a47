//! The header of a `.npy` file: a signature, a version, a length, and a Python dictionary as text.

use std::io::{self, Read, Write};

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";
/// The values start at a multiple of this many bytes.
const ALIGNMENT: usize = 64;

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Header {
    /// The values' type, such as `<f4`. An array of records has none.
    pub dtype: Option<String>,
    pub is_column_major: bool,
    pub shape: Vec<usize>,
}

/// Writes the header of a row-major array, in version 1.0.
pub(super) fn write_header(dtype: &str, shape: &[usize], out: &mut dyn Write) -> io::Result<()> {
    const VERSION: [u8; 2] = [1, 0];
    let sizes = Vec::from_iter(shape.iter().map(usize::to_string)).join(", ");
    let comma = if shape.len() == 1 { "," } else { "" };
    let text = format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({sizes}{comma})}}");
    let unpadded = MAGIC.len() + VERSION.len() + size_of::<u16>() + text.len() + 1;
    let text = text + &" ".repeat(ALIGNMENT - unpadded % ALIGNMENT) + "\n";
    let len = u16::try_from(text.len()).expect("a few sizes make a short header");
    out.write_all(&[MAGIC, &VERSION, &len.to_le_bytes(), text.as_bytes()].concat())
}

impl Header {
    /// Leaves `file` at the first value.
    pub fn read(file: &mut impl Read) -> io::Result<Self> {
        let mut start = [0; MAGIC.len() + 2];
        file.read_exact(&mut start)
            .map_err(|cause| match cause.kind() {
                io::ErrorKind::UnexpectedEof => io::Error::other("it is empty, or nearly"),
                _ => cause,
            })?;
        let len_bytes = match start.strip_prefix(MAGIC) {
            Some([1, 0]) => 2,
            Some([2 | 3, 0]) => 4,
            Some(_) => return Err(io::Error::other("its version is unknown")),
            None => return Err(io::Error::other("it does not start like one")),
        };
        let mut len = [0; 4];
        file.read_exact(&mut len[..len_bytes])?;
        let mut text = Vec::new();
        file.take(u32::from_le_bytes(len).into())
            .read_to_end(&mut text)?;
        let header = Self::parse(&String::from_utf8_lossy(&text));
        header.ok_or_else(|| io::Error::other("its header is damaged"))
    }

    fn parse(text: &str) -> Option<Self> {
        let text = text.strip_suffix('\n')?.replace('"', "'");
        let entries = text.trim().strip_prefix('{')?.strip_suffix('}')?;
        // A record's field may have a key's name, but no colon follows that.
        let from_value_of = |key: &str| {
            let key = format!("'{key}'");
            let mut rests = entries.split(&key).skip(1);
            rests.find_map(|rest| Some(rest.trim_start().strip_prefix(':')?.trim_start()))
        };
        let dtype = match from_value_of("descr")? {
            record if record.starts_with('[') => None,
            quoted => Some(quoted.strip_prefix('\'')?.split_once('\'')?.0.to_owned()),
        };
        let is_column_major = match from_value_of("fortran_order")?.split(',').next()?.trim() {
            "True" => true,
            "False" => false,
            _ => return None,
        };
        let (sizes, _) = from_value_of("shape")?.strip_prefix('(')?.split_once(')')?;
        let sizes = sizes.trim().split_terminator(',');
        Some(Self {
            dtype,
            is_column_major,
            shape: sizes
                .map(|size| size.trim().parse().ok())
                .collect::<Option<_>>()?,
        })
    }
}
