//! A file that another program overwrites while it is in use gives the old answer or an error.

use std::ops::ControlFlow;
use std::path::Path;

use semlat::input::ReadOptions;
use semlat::models::vectors::WordVectors;
use semlat::{Corpus, Event, Tokenizer};

use crate::support::*;

/// Its tokens fill several blocks, and alternate between 0 and 1 only if `text` does.
fn save_corpus(text: &str, path: &Path) -> Vec<u8> {
    let tokens = Vec::from_iter(text.split(' ').cycle().take(1_200_000));
    let corpus = Corpus::from_tokens([tokens]).unwrap();
    corpus.save(path).unwrap();
    std::fs::read(path).unwrap()
}

#[test]
fn an_open_corpus_keeps_the_tokens_it_has_read_and_refuses_the_rest() {
    let desk = Desk::new();
    let path = desk.path("c.slc");
    let other = save_corpus("ant bee bee", &path);
    let original = save_corpus("ant bee", &path);
    assert_eq!(other.len(), original.len());
    let is_original = |tokens: &[u32]| tokens.chunks(2).all(|pair| pair == [0, 1]);
    for replacement in [&other[..], &original[..1000], &[]] {
        desk.write("c.slc", &original);
        let long_ago = std::time::UNIX_EPOCH;
        let file = std::fs::File::options().append(true).open(&path);
        file.unwrap().set_modified(long_ago).unwrap();
        let used = Corpus::open(&path).unwrap();
        let unused = Corpus::open(&path).unwrap();
        used.tokens().unwrap();

        desk.write("c.slc", replacement);
        assert!(is_original(used.tokens().unwrap()));
        assert_eq!(&used.ids()[0], "1");
        let error = unused.tokens().unwrap_err().to_string();
        assert_mentions(&error, &["c.slc", "changed it while it was in use"]);
    }
}

#[test]
fn a_corpus_that_is_replaced_by_renaming_is_still_read_whole() {
    let desk = Desk::new();
    let path = desk.path("c.slc");
    save_corpus("ant bee", &path);
    let corpus = Corpus::open(&path).unwrap();
    save_corpus("ant bee bee", &path);
    assert!(
        corpus
            .tokens()
            .unwrap()
            .chunks(2)
            .all(|pair| pair == [0, 1])
    );
}

#[test]
fn word_vectors_give_the_old_row_or_an_error_after_their_file_is_emptied() {
    const DIMENSIONS: usize = 1000;
    let desk = Desk::new();
    let mut binary = format!("2000 {DIMENSIONS}\n").into_bytes();
    for word in 0..2000 {
        binary.extend(format!("w{word} ").bytes());
        binary.extend(bytemuck::cast_slice(&[word as f32 + 0.1; DIMENSIONS]));
    }
    desk.write("v.bin", binary);
    desk.run("import v.bin --format word2vec-binary -o v.slm");
    let model = WordVectors::open(desk.path("v.slm")).unwrap();
    let row = |word: usize| model.rows(word..word + 1).map(|row| row.to_vec());
    assert_eq!(row(600).unwrap(), [600.1; DIMENSIONS]);

    desk.write("v.slm", "");
    assert_eq!(row(600).unwrap(), [600.1; DIMENSIONS]);
    assert_mentions(&row(1400).unwrap_err().to_string(), &["v.slm", "changed"]);
}

#[test]
fn text_that_is_overwritten_while_it_is_read_is_an_error() {
    let desk = Desk::new();
    let line = format!("{}\n", "telescope".repeat(100));
    let path = desk.write("d.txt", line.repeat(60_000));
    let overwrite = |_: Event| {
        std::fs::write(&path, "bee\n").unwrap();
        ControlFlow::Continue(())
    };
    let options = ReadOptions::default();
    let load = || Corpus::load(&*path, &options, Tokenizer::Pretokenized, &overwrite);
    let error = with_threads(1, load).err().unwrap();
    assert_mentions(&error.to_string(), &["d.txt", "changed"]);
}
