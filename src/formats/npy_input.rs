//! NumPy matrices coming in.

use std::fs::File;
use std::io::{BufReader, Read, Seek};
use std::path::Path;

use ndarray::{Array2, ShapeBuilder};
use ndarray_npy::ReadableElement;
use ndarray_npy::npy::header::Header;

use crate::similarity::Rows;
use crate::store::WatchedFile;
use crate::{Error, Result};

const MAGIC: &[u8] = b"\x93NUMPY";

/// Whether a file is named or starts as a `.npy` is. A pipe is not looked into.
pub fn is_npy(path: &Path) -> bool {
    let mut start = [0; MAGIC.len()];
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("npy"))
        || (path.is_file()
            && File::open(path)
                .and_then(|mut file| file.read_exact(&mut start))
                .is_ok()
            && start == MAGIC)
}

/// A matrix of floats, integers or booleans, in either order. One with one dimension is one row.
pub fn read_npy(path: &Path) -> Result<Rows> {
    let name = path.display();
    let failed = |cause| Error::read(&name, cause);
    let mut file = BufReader::new(WatchedFile::open(path).map_err(failed)?);
    let header = Header::from_reader(&mut file).map_err(|cause| {
        Error::input(
            &name,
            format!("this is not a .npy file as `numpy.save` writes it ({cause})"),
        )
    })?;
    let shape = match header.shape[..] {
        [rows, columns] => (rows, columns),
        [columns] => (1, columns),
        _ => {
            return Err(Error::input(
                &name,
                format!(
                    "its shape is {:?}, and a matrix has rows and columns",
                    header.shape
                ),
            ));
        }
    };
    let bytes = file.get_ref().file().metadata().map_err(failed)?.len();
    let bytes = bytes.saturating_sub(file.stream_position().map_err(failed)?);
    let values = Values {
        file,
        header: &header,
        shape,
        bytes,
    };
    let described = header
        .type_descriptor
        .as_string()
        .map_or("a record", String::as_str);
    let rows = match described.trim_start_matches(['<', '>', '|', '=']) {
        _ if shape.0 == 0 || shape.1 == 0 => Err("the matrix is empty".to_owned()),
        "f4" => values.read::<f32>().map(Rows::from),
        "f8" => values.read::<f64>().map(Rows::from),
        "b1" => values.widened::<bool>(),
        "i1" => values.widened::<i8>(),
        "u1" => values.widened::<u8>(),
        "i2" => values.widened::<i16>(),
        "u2" => values.widened::<u16>(),
        "i4" => values.widened::<i32>(),
        "u4" => values.widened::<u32>(),
        "i8" => values
            .read::<i64>()
            .map(|all| all.mapv(|x| x as f64).into()),
        "u8" => values
            .read::<u64>()
            .map(|all| all.mapv(|x| x as f64).into()),
        _ => Err(format!(
            "its type is `{described}`, which semlat does not read; save it with `.astype(\"float32\")`"
        )),
    };
    rows.map(|rows| rows.named(&name))
        .map_err(|problem| Error::input(&name, problem))
}

struct Values<'a> {
    file: BufReader<WatchedFile>,
    header: &'a Header,
    shape: (usize, usize),
    /// That are left in the file.
    bytes: u64,
}

impl Values<'_> {
    fn read<T: ReadableElement>(self) -> std::result::Result<Array2<T>, String> {
        let (rows, columns) = self.shape;
        if (rows as u128 * columns as u128).checked_mul(size_of::<T>() as u128)
            != Some(self.bytes.into())
        {
            return Err(format!(
                "it is cut short or damaged: {} bytes are not {rows} x {columns} values",
                self.bytes
            ));
        }
        let values =
            T::read_to_end_exact_vec(self.file, &self.header.type_descriptor, rows * columns);
        let shape = self.shape.set_f(self.header.layout.is_fortran());
        Array2::from_shape_vec(shape, values.map_err(|cause| cause.to_string())?)
            .map_err(|cause| cause.to_string())
    }

    fn widened<T: ReadableElement + Clone + Into<f64>>(self) -> std::result::Result<Rows, String> {
        self.read::<T>().map(|all| all.mapv(T::into).into())
    }
}
