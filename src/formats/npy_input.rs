//! NumPy matrices coming in.

use std::fs::File;
use std::io::{BufReader, Read, Seek};
use std::path::Path;

use bytemuck::Pod;
use ndarray::{Array2, ShapeBuilder};

use super::npy_header::{Header, MAGIC};
use crate::similarity::Rows;
use crate::store::WatchedFile;
use crate::{Error, Result};

/// Whether a file is named or starts as a `.npy` is. A pipe is not looked into.
pub(crate) fn is_npy(path: &Path) -> bool {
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
    let header = Header::read(&mut file).map_err(|cause| {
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
    let described = header.dtype.as_deref().unwrap_or("a record");
    let rows = match described.trim_start_matches(['<', '>', '|', '=']) {
        _ if shape.0 == 0 || shape.1 == 0 => Err("the matrix is empty".to_owned()),
        "f4" => values.read::<f32>().map(Rows::from),
        "f8" => values.read::<f64>().map(Rows::from),
        "b1" => values
            .read::<u8>()
            .map(|all| all.mapv(|flag| f64::from(flag != 0)).into()),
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
    /// The bytes that are left in the file.
    bytes: u64,
}

impl Values<'_> {
    fn read<T: Pod>(mut self) -> std::result::Result<Array2<T>, String> {
        let (rows, columns) = self.shape;
        if (rows as u128 * columns as u128).checked_mul(size_of::<T>() as u128)
            != Some(self.bytes.into())
        {
            return Err(format!(
                "it is cut short or damaged: {} bytes are not {rows} x {columns} values",
                self.bytes
            ));
        }
        let mut values = vec![T::zeroed(); rows * columns];
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut values);
        self.file
            .read_exact(bytes)
            .map_err(|cause| cause.to_string())?;
        let foreign_order = if cfg!(target_endian = "big") {
            '<'
        } else {
            '>'
        };
        if self
            .header
            .dtype
            .as_ref()
            .is_some_and(|dtype| dtype.starts_with(foreign_order))
        {
            bytes
                .chunks_exact_mut(size_of::<T>())
                .for_each(<[u8]>::reverse);
        }
        let shape = self.shape.set_f(self.header.is_column_major);
        Ok(Array2::from_shape_vec(shape, values).expect("the values fill the shape"))
    }

    fn widened<T: Pod + Into<f64>>(self) -> std::result::Result<Rows, String> {
        self.read::<T>().map(|all| all.mapv(T::into).into())
    }
}
