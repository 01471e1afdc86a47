//! fastText's `.bin`, versions 11 and 12.

use bytemuck::{Pod, Zeroable, bytes_of};

use super::{Bytes, MAX_DIMENSIONS, Words};
use crate::message::field;
use crate::models::vectors::{Method, Ngrams, Parts, Settings, Training, WordVectors};
use crate::{Error, Result};

pub(super) const MAGIC: i32 = 793_712_314;
const NEGATIVE_SAMPLING: i32 = 2;
const CBOW: i32 = 1;
const SKIP_GRAM: i32 = 2;
const SUPERVISED: i32 = 3;

/// What follows the magic number, up to the words.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
struct Header {
    version: i32,
    dimensions: i32,
    window: i32,
    epochs: i32,
    min_count: i32,
    negatives: i32,
    word_ngrams: i32,
    loss: i32,
    model: i32,
    buckets: i32,
    shortest: i32,
    longest: i32,
    rate_updates: i32,
    sample: f64,
    /// Words, and then labels.
    entries: i32,
    words: i32,
    labels: i32,
    tokens: i64,
    /// -1 unless the n-grams have been pruned.
    pruned: i64,
}

impl Header {
    fn ngrams(self) -> Option<Ngrams> {
        let is_old_classifier = self.version == 11 && self.model == SUPERVISED;
        (self.longest > 0 && self.buckets > 0 && !is_old_classifier).then_some(Ngrams {
            shortest: self.shortest as u32,
            longest: self.longest as u32,
            buckets: self.buckets as u32,
        })
    }

    /// Only if semlat can go on with it.
    fn training(self) -> Option<Training> {
        let method = match (self.model, self.loss) {
            (CBOW, NEGATIVE_SAMPLING) => Method::Cbow,
            (SKIP_GRAM, NEGATIVE_SAMPLING) => Method::Skipgram,
            _ => return None,
        };
        let settings = Settings {
            method,
            epochs: self.epochs.max(1) as u32,
            window: self.window.clamp(1, 250) as usize,
            negatives: self.negatives.clamp(1, 100) as usize,
            sample: Some(self.sample)
                .filter(|s| (0.0..=1.0).contains(s))
                .unwrap_or(0.0),
            learning_rate: 0.05,
        };
        Some(Training {
            settings,
            batch_size: 0,
            seed: 0,
            documents: 0,
            epochs: Vec::new(),
            min_shared_count: None,
        })
    }
}

pub(super) fn read(mut bytes: Bytes, mut words: Words) -> Result<Parts> {
    let header = read_header(&mut bytes)?;
    let mut field = Vec::new();
    let mut are_new = Vec::new();
    for number in 1..=header.entries {
        bytes.until(0, &mut field)?;
        let count: i64 = bytes.value(format_args!("word {number}"))?;
        let _is_label: u8 = bytes.value(format_args!("word {number}"))?;
        if number <= header.words {
            are_new.push(words.add(
                field.strip_suffix(&[0]).unwrap_or(&field),
                count.clamp(1, 1 << 40) as u64,
            )?);
        }
    }

    let dimensions = header.dimensions as usize;
    let ngrams = header.ngrams();
    let mut training = header.training();
    let mut table = Vec::new();
    let mut read_matrix = |name: &str, rows: usize, keeps_buckets: bool| {
        let (is_quantised, shape): (u8, [i64; 2]) = (bytes.value(name)?, bytes.value(name)?);
        // The output matrix's flag means nothing unless the input matrix is quantised too.
        if is_quantised != 0 && table.is_empty() {
            return Err(quantised(&bytes));
        }
        if shape != [rows as i64, dimensions as i64] {
            let [found, width] = shape;
            return Err(bytes.fault(format_args!(
                "{name} is {found} x {width}, not {rows} x {dimensions}"
            )));
        }
        let mut buckets = Vec::new();
        for row in 0..rows {
            let start = table.len();
            bytes.vector(dimensions, &mut table, format_args!("row {row} of {name}"))?;
            let bucket = row.checked_sub(are_new.len());
            match bucket.map_or_else(
                || are_new[row],
                |_| keeps_buckets && table[start..].iter().any(|&x| x != 0.0),
            ) {
                true => buckets.extend(bucket.map(|bucket| bucket as u32)),
                false => table.truncate(start),
            }
        }
        Ok(buckets)
    };
    let buckets = read_matrix(
        "the input matrix",
        are_new.len() + header.buckets as usize,
        ngrams.is_some(),
    )?;
    if training.is_some() {
        read_matrix("the output matrix", are_new.len(), false)?;
        // Zeros stand in for outputs that the writer did not have.
        let inputs =
            (are_new.iter().filter(|&&is_new| is_new).count() + buckets.len()) * dimensions;
        if table[inputs..].iter().all(|&value| value == 0.0) {
            table.truncate(inputs);
            training = None;
        }
    }
    Ok(Parts {
        vocabulary: words.finish(&bytes.name)?,
        dimensions,
        ngrams: ngrams.map(|ngrams| (ngrams, buckets)),
        table,
        training,
    })
}

fn read_header(bytes: &mut Bytes) -> Result<Header> {
    if bytes.value::<i32>("its header")? != MAGIC {
        let problem = format!(
            "expected a fastText .bin, which starts with the bytes BA 16 4F 2F\n  \
            Without {}, semlat tells the formats apart.",
            field("format")
        );
        return Err(Error::input(&bytes.name, problem));
    }
    let header: Header = bytes.value("its header")?;
    let Header {
        version,
        dimensions,
        buckets,
        ..
    } = header;
    let problem = if !(11..=12).contains(&version) {
        format!("it is version {version} of fastText's format, and semlat reads 11 and 12")
    } else if header.pruned >= 0 {
        return Err(quantised(bytes));
    } else if !(1..=MAX_DIMENSIONS as i32).contains(&dimensions) {
        format!("vectors may have 1 to {MAX_DIMENSIONS} dimensions, not {dimensions}")
    } else if !(0..=Ngrams::MAX_BUCKETS as i32).contains(&buckets) {
        format!(
            "there may be up to {} buckets, not {buckets}",
            Ngrams::MAX_BUCKETS
        )
    } else if header.words < 0 || header.words > header.entries || header.shortest < 0 {
        "its header is damaged".to_owned()
    } else {
        return Ok(header);
    };
    Err(Error::input(&bytes.name, problem))
}

fn quantised(bytes: &Bytes) -> Error {
    Error::input(
        &bytes.name,
        "this is a quantised fastText model (.ftz); import its .bin or .vec",
    )
}

pub(super) fn write(model: &WordVectors, put: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
    let vocabulary = model.vocabulary();
    let dimensions = model.dimensions();
    let ngrams = model.ngrams().unwrap_or(Ngrams {
        shortest: 0,
        longest: 0,
        buckets: 0,
    });
    let settings = model.training().map(|training| &training.settings);
    let counts = || vocabulary.counts().iter().map(|&count| count.max(1) as i64);
    let header = Header {
        version: 12,
        dimensions: dimensions as i32,
        window: settings.map_or(5, |s| s.window as i32),
        epochs: settings.map_or(5, |s| s.epochs as i32),
        min_count: counts().min().unwrap_or(1).min(i32::MAX.into()) as i32,
        negatives: settings.map_or(5, |s| s.negatives as i32),
        word_ngrams: 1,
        loss: NEGATIVE_SAMPLING,
        model: if settings.is_some_and(Settings::is_cbow) {
            CBOW
        } else {
            SKIP_GRAM
        },
        buckets: ngrams.buckets as i32,
        shortest: ngrams.shortest as i32,
        longest: ngrams.longest as i32,
        rate_updates: 100,
        sample: settings.map_or(1e-4, |s| s.sample),
        entries: vocabulary.len() as i32,
        words: vocabulary.len() as i32,
        labels: 0,
        tokens: counts().fold(0, i64::saturating_add),
        pruned: -1,
    };
    put(&[bytes_of(&MAGIC), bytes_of(&header)].concat())?;
    for (word, count) in vocabulary.words().iter().zip(counts()) {
        put(&[word.as_bytes(), &[0], bytes_of(&count), &[0]].concat())?;
    }

    let mut write_matrix = |rows: usize, write_row: &dyn Fn(usize, &mut [f32]) -> Result<()>| {
        put(&[&[0], bytes_of(&[rows as i64, dimensions as i64])].concat())?;
        let mut values = vec![0.0; dimensions];
        (0..rows).try_for_each(|row| {
            values.fill(0.0);
            write_row(row, &mut values)?;
            put(bytemuck::cast_slice(&values))
        })
    };
    let words = vocabulary.len();
    write_matrix(
        words + ngrams.buckets as usize,
        &|row, values| match row.checked_sub(words) {
            None => model.write_own_row(row, values),
            Some(bucket) => model.write_bucket(bucket as u32, values).unwrap_or(Ok(())),
        },
    )?;
    write_matrix(words, &|word, values| {
        settings.map_or(Ok(()), |_| model.write_output(word, values))
    })
}
