//! Seeded properties of the readers and writers: nothing is lost, and no bytes cause a panic or a hang.

use std::collections::BTreeMap;
use std::path::Path;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use semlat::corpus::Column;
use semlat::input::{Dates, Period, ReadOptions};
use semlat::testing::{
    Cell, CountFormat, RowFormat, RowWriter, export_corpus_jsonl, export_counts, import_model,
};
use semlat::{Corpus, Silent, Tokenizer};
use serde_json::json;

use crate::support::*;

pub struct Dice(Xoshiro256PlusPlus);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0.random_range(0..bound)
    }

    fn word(&mut self) -> String {
        const LETTERS: [char; 12] = [
            'a', 'B', 'é', '語', '😀', ':', '#', '%', '"', ';', '\\', '\'',
        ];
        (0..=self.below(3))
            .map(|_| LETTERS[self.below(LETTERS.len())])
            .collect()
    }
}

fn load(path: &Path, options: &ReadOptions) -> semlat::Result<Corpus> {
    Corpus::load(path, options, Tokenizer::Pretokenized, &Silent)
}

fn texts(corpus: &Corpus) -> Vec<Vec<&str>> {
    let words = |span: std::ops::Range<usize>| {
        corpus.tokens().unwrap()[span]
            .iter()
            .map(|&word| &corpus.words()[word as usize])
    };
    corpus.spans().map(|span| words(span).collect()).collect()
}

fn bags(corpus: &Corpus) -> Vec<BTreeMap<&str, usize>> {
    let count = |words: Vec<_>| {
        let mut bag = BTreeMap::new();
        words
            .into_iter()
            .for_each(|word| *bag.entry(word).or_default() += 1);
        bag
    };
    texts(corpus).into_iter().map(count).collect()
}

#[test]
fn writing_and_reading_returns_all_that_a_format_holds() {
    let desk = Desk::new();
    for seed in 0..60 {
        let mut dice = Dice::new(seed);
        let mut lines = String::new();
        let sure = dice.below(6);
        for document in 0..=sure + dice.below(6) {
            let words = Vec::from_iter(
                (0..dice.below(3) * dice.below(9) + usize::from(document == sure))
                    .map(|_| dice.word()),
            );
            let label = [dice.word(), String::new(), format!("{}", dice.below(9))]
                [seed as usize % 2 + dice.below(2)]
            .clone();
            lines += &format!(
                "{}\n",
                json!({"id": dice.word() + " " + &dice.word(), "label": label, "text": words})
            );
        }
        let corpus = load(&desk.write("clean.jsonl", lines), &Default::default()).unwrap();
        let labels: &Column = &corpus.columns()[0];
        let assert_named_alike = |back: &Corpus| {
            assert_eq!(
                (back.ids(), back.columns()),
                (corpus.ids(), corpus.columns()),
                "{seed}"
            )
        };

        for (format, name) in [
            (CountFormat::LdaC, "c.ldac"),
            (CountFormat::Uci, "c.uci"),
            (CountFormat::MatrixMarket, "c.mtx"),
            (CountFormat::Svmlight, "c.svm"),
        ] {
            export_counts(
                &corpus,
                &whole_vocabulary(&corpus),
                format,
                &desk.path(name),
            )
            .unwrap();
            desk.write("unnamed.vocab", desk.read(&format!("{name}.vocab")));
            for path in [desk.path(name), desk.write("unnamed", desk.read(name))] {
                let back = load(&path, &Default::default()).unwrap();
                assert_eq!(bags(&back), bags(&corpus), "{name} {seed}");
                if format == CountFormat::Svmlight {
                    assert_named_alike(&back);
                }
            }
        }

        let mut files = vec![Vec::new()];
        export_corpus_jsonl(&corpus, &[labels], &mut files[0], "").unwrap();
        for format in [
            RowFormat::Delimited(b','),
            RowFormat::Delimited(b'\t'),
            RowFormat::Parquet,
        ] {
            let mut file = Vec::new();
            let mut rows = RowWriter::new(&mut file, "", format, &["id", "label", "tokens"]);
            for (document, words) in texts(&corpus).iter().enumerate() {
                rows.write(&[
                    Cell::Text(&corpus.ids()[document]),
                    Cell::Text(&labels.values[document]),
                    Cell::Words(words),
                ])
                .unwrap();
            }
            rows.finish().unwrap();
            files.push(file);
        }
        for file in files {
            let options = ReadOptions {
                text_columns: vec!["tokens".to_owned()],
                ..Default::default()
            };
            let back = load(&desk.write("rows", file), &options).unwrap();
            assert_eq!(texts(&back), texts(&corpus), "{seed}");
            assert_named_alike(&back);
        }
    }
}

const STATE: &str = "#doc source pos typeindex type topic\n#alpha : 0.5 0.25 \n#beta : 0.01\n0 NA 0 0 ant 1\n0 my file 1 1 bee 0\n2 NA 0 0 ant 1\n";

#[test]
fn no_bytes_make_a_parser_panic_or_hang() {
    let mut samples = Vec::from_iter(crate::saved_forms::forms().into_iter().map(
        |(name, mut bytes, _)| {
            bytes.truncate(if bytes.starts_with(b"P") {
                usize::MAX
            } else {
                900
            });
            (name, bytes)
        },
    ));
    samples.extend(
        [
            ("a.ldac", "2 0:1 3:2\n0\n1 1:4\n"),
            ("a.uci", "2\n3\n2\n1 1 4\n2 3 1\n"),
            ("a.mtx", "%%MatrixMarket matrix coordinate real general\n2 3 2\n1 1 4\n2 3 1\n"),
            ("a.svm", "# label 1 = x\n1 qid:2 1:4 3:1 # a\n-1 2:2\n"),
            ("dates.csv", "date,text\n5 Mar 2024 09:30 +0100,a\n13/03/24,b\n45366.5,c\nQ1 2024,d\n"),
            ("post.eml", "From: a\nSubject: b\n\nOn 5 May, c <\nc@d.org> wrote:\n> e\n--\nf\n--- Forwarded\nTo: g\nDate: h\n"),
            ("state", STATE),
        ]
        .map(|(name, text)| (name, text.into())),
    );
    const PIECES: [&[u8]; 14] = [
        b"\n",
        b"\r",
        b"\"",
        b",",
        b"\t",
        b":",
        b"-",
        b"{",
        b"[",
        b"]",
        b"\\",
        b"\xff",
        "é語".as_bytes(),
        b"99999",
    ];
    let desk = Desk::new();
    let mut dice = Dice::new(1);
    let mut read = 0;
    for _ in 0..60 {
        for (name, sample) in &samples {
            let mut bytes = sample.clone();
            for _ in 0..=dice.below(4) {
                let start = dice.below(bytes.len() + 1);
                let end = bytes.len().min(start + dice.below(3).pow(3));
                let new = match dice.below(4) {
                    0 => Vec::new(),
                    1 => Vec::from_iter((start..end).map(|_| dice.below(256) as u8)),
                    _ => PIECES[dice.below(PIECES.len())].to_vec(),
                };
                bytes.splice(start..end, new);
            }
            let path = desk.write(name, bytes);
            let options = ReadOptions {
                strip_quoted: dice.below(2) == 0,
                no_header: dice.below(8) == 0,
                dates: name.starts_with("dates").then(|| Dates {
                    column: "date".to_owned(),
                    period: Period::Day,
                    order: None,
                }),
                ..Default::default()
            };
            read += usize::from(match *name {
                "state" => import_model(path, Default::default(), &Silent).is_ok(),
                _ => load(&path, &options).is_ok(),
            });
        }
    }
    // Else the changes would be too wild to reach far into a parser, or too mild to matter.
    assert!(
        (samples.len() * 6..samples.len() * 54).contains(&read),
        "{read}"
    );
}

#[test]
fn a_state_file_gives_its_counts_and_priors() {
    let desk = Desk::new();
    desk.write("state.gz", crate::input::gzip(STATE.as_bytes()));
    desk.run("import state.gz -o m.slm");
    let topics = desk.json("topics m.slm");
    assert_eq!(
        json!([&topics[0]["words"], &topics[1]["words"]]),
        json!([["bee"], ["ant"]])
    );
    assert!((numbers(&topics[1]["weights"])[0] - 2.01 / 2.02).abs() < 1e-12);
    assert_eq!(
        desk.run("export m.slm --format mallet-topic-keys").0,
        "0\t0.50000\tbee \n1\t0.25000\tant \n"
    );
    desk.write("bad", STATE.replace("bee 0", "bee 2"));
    assert_mentions(
        &desk.error("import bad -o m.slm", 1),
        &["line 5", "under 2"],
    );
}

#[test]
fn svmlight_words_are_numbered_as_the_file_or_the_user_says() {
    let desk = Desk::new();
    desk.write("d.vocab", "ant\nbee\ncow\n");
    let first = |file: &str, options: &str| {
        desk.write("d", file);
        desk.json(&format!("export d --format jsonl{options}"))[0]["tokens"].clone()
    };
    assert_eq!(first("-1 1:2\n+1 0:1\n", ""), json!(["bee", "bee"]));
    assert_eq!(first("-1 1:2\n+1 3:1\n", ""), json!(["ant", "ant"]));
    assert_eq!(
        first("-1 1:2\n+1 2:1\n", " --first-word 0"),
        json!(["bee", "bee"])
    );
    assert_mentions(&desk.error("info d", 1), &["--first-word"]);
}
