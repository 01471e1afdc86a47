//! A failure is a clear error, never a panic, and every file stays as it was.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::PathBuf;

use semlat::{Corpus, Error, Event, Tokenizer};

use crate::support::*;

pub fn snapshot(desk: &Desk) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = walkdir::WalkDir::new(desk.path(""))
        .into_iter()
        .map(|e| e.unwrap().into_path());
    entries
        .map(|path| (path.clone(), std::fs::read(path).unwrap_or_default()))
        .collect()
}

#[test]
fn each_failure_names_its_cause_and_changes_no_file() {
    let desk = Desk::with_model();
    let model = desk.read("m.slm");
    desk.write("cut.slm", &model[..model.len() / 2]);
    desk.write("foreign.slm", "2 2\nant 1 0\nbee 0 1\n");
    desk.write("body.csv", "key,body\nbee,ant\n");
    desk.write("body.jsonl", "{\"key\":\"bee\",\"body\":\"ant\"}\n");
    desk.write("header.csv", "id,text\n");
    desk.write("stops.txt", "the and\nof the\n");
    desk.write("digits.txt", "1 2\n3\n");
    desk.write("in/doc", "ant bee");
    desk.write("shares.csv", "old");
    for name in ["empty.txt", "empty.csv", "empty.jsonl", "empty.slm"] {
        desk.write(name, "");
    }
    desk.run("prepare sample.csv -o c.slc");
    std::fs::hard_link(desk.path("sample.csv"), desk.path("alias.csv")).unwrap();

    desk.run("train word2vec sample.csv --epochs 1 -o v.slm");
    desk.write("single.txt", "ant\nbee\n");
    desk.write("same.txt", "ant bee\nant bee\n");
    desk.write("counts.dat", "1 0:2\n");
    desk.write("words.csv", "ant\n");

    let cases: &[(&str, i32, &[&str])] = &[
        (
            "train lda sample.csv --decay 0.7 -o m.slm",
            2,
            &["--method online"],
        ),
        (
            "train lda sample.csv --method online --decay 0.2 -o m.slm",
            2,
            &["0.5 to 1"],
        ),
        (
            "train lda sample.csv --method online --batch-size 0 -o m.slm",
            2,
            &["--batch-size"],
        ),
        (
            "train lda sample.csv --update m.slm -o m.slm",
            2,
            &["--method online"],
        ),
        (
            "train lda sample.csv --update m.slm -k 3 -o m.slm",
            2,
            &["--topics"],
        ),
        (
            "train lda sample.csv --update m.slm --min-df 3 -o m.slm",
            2,
            &["--min-df"],
        ),
        (
            "train plsi sample.csv --tempering 1.5 -o m.slm",
            2,
            &["--tempering"],
        ),
        (
            "train lda sample.csv --vocabulary words.csv -o m.slm",
            1,
            &["count file"],
        ),
        (
            "transform m.slm counts.dat --vocabulary words.csv -o words.csv",
            2,
            &["is an input"],
        ),
        (
            "evaluate m.slm stops.txt --scores perplexity -o shares.csv",
            1,
            &["no document has two words"],
        ),
        (
            "evaluate m.slm stops.txt --by-topic",
            1,
            &["none of the model's top words"],
        ),
        ("select lda sample.csv -o m.slm", 2, &["--save-model"]),
        ("evaluate m.slm sample.csv --top 1", 2, &["--top"]),
        ("evaluate c.slc sample.csv", 1, &["a model is needed"]),
        ("train word2vec counts.dat -o v.slm", 1, &["no word order"]),
        (
            "train word2vec single.txt -o v.slm",
            1,
            &["no document has two words"],
        ),
        (
            "train word2vec sample.csv --dimensions 0 -o v.slm",
            2,
            &["--dimensions"],
        ),
        (
            "train word2vec sample.csv --sample nan -o v.slm",
            2,
            &["--sample"],
        ),
        (
            "train fasttext sample.csv --min-n 7 -o v.slm",
            2,
            &["--max-n"],
        ),
        (
            "train fasttext sample.csv --update v.slm -o v.slm",
            2,
            &["train word2vec"],
        ),
        (
            "train fasttext sample.csv --update v.slm --buckets 9 -o v.slm",
            2,
            &["--buckets"],
        ),
        (
            "train word2vec sample.csv --update m.slm -o v.slm",
            1,
            &["word vectors is needed"],
        ),
        ("topics v.slm", 1, &["(word2vec)", "a topic model, LSA"]),
        ("neighbors m.slm ant", 1, &["(lda)"]),
        ("evaluate v.slm sample.csv", 2, &["--analogies"]),
        ("evaluate m.slm", 2, &["scored on documents"]),
        (
            "transform m.slm sample.csv --weighting tfidf",
            2,
            &["word vectors"],
        ),
        ("export v.slm --format glove -o shares.csv", 2, &[".txt"]),
        ("import stops.txt -o m.slm", 1, &["no file of word vectors"]),
        ("split sample.csv", 2, &["--train", "-o"]),
        ("split sample.csv -o c.slc", 2, &["folder"]),
        (
            "split sample.csv --holdout 10 -o parts",
            2,
            &["between 0 and 1"],
        ),
        (
            "split same.txt -o parts",
            1,
            &["too few different documents"],
        ),
        (
            "split c.slc --train a.slc --test c.slc",
            2,
            &["is an input"],
        ),
        (
            "split sample.csv --train a.slc --test ./a.slc",
            2,
            &["two different results"],
        ),
        (
            "select lda sample.csv -k 3,0 --save-model m.slm",
            2,
            &["--topics"],
        ),
        ("select plsi sample.csv --repeats 0", 2, &["--repeats"]),
        (
            "select lda sample.csv --save-model sample.csv",
            2,
            &["is an input"],
        ),
        ("export c.slc --format jsonl -o shares.csv", 2, &[".jsonl"]),
        (
            "export sample.csv --format jsonl --keep-columns text",
            2,
            &["holds the documents"],
        ),
        (
            "train lda body.csv -o m.slm",
            1,
            &[
                "body.csv",
                "no column `text`",
                "`key`, `body`",
                "--text-column",
            ],
        ),
        (
            "train lda body.jsonl -o m.slm",
            1,
            &["no column `text`", "`body`"],
        ),
        (
            "prepare sample.csv --id-column key -o c.slc",
            1,
            &["no column `key`", "--id-column"],
        ),
        (
            "transform m.slm sample.csv --keep-columns year -o shares.csv",
            1,
            &["no column `year`", "`label`"],
        ),
        (
            "train lda empty.txt -o m.slm",
            1,
            &["empty.txt", "no documents"],
        ),
        ("train lda empty.csv -o m.slm", 1, &["no documents"]),
        ("prepare empty.jsonl -o c.slc", 1, &["no documents"]),
        (
            "transform m.slm header.csv -o shares.csv",
            1,
            &["no documents"],
        ),
        (
            "train lda absent.txt -o m.slm",
            1,
            &["cannot read absent.txt"],
        ),
        (
            "train lda stops.txt -o m.slm",
            1,
            &[
                "no words are left",
                "English stop words",
                "--stop-words none",
            ],
        ),
        (
            "train lda digits.txt -o m.slm",
            1,
            &["no words", "bare numbers", "--keep-all"],
        ),
        (
            "train lda sample.csv --min-df 70 -o m.slm",
            1,
            &["no words are left", "--min-df 70", "of 60 documents"],
        ),
        (
            "train lda sample.csv --min-tokens 500 -o m.slm",
            1,
            &["--min-tokens"],
        ),
        (
            "train lda sample.csv --topics 0 -o m.slm",
            2,
            &["--topics", "from 1"],
        ),
        (
            "train lda sample.csv --topics 70000 -o m.slm",
            2,
            &["65535"],
        ),
        (
            "train lda sample.csv --iterations 0 -o m.slm",
            2,
            &["--iterations"],
        ),
        ("train lda sample.csv --alpha nan -o m.slm", 2, &["--alpha"]),
        ("train lda sample.csv --beta -1 -o m.slm", 2, &["--beta"]),
        (
            "train lda sample.csv --device gpu:99 -o m.slm",
            1,
            &["adapter"],
        ),
        ("topics cut.slm -o shares.csv", 1, &["cut.slm", "cut short"]),
        (
            "transform foreign.slm sample.csv -o shares.csv",
            1,
            &["foreign.slm", "not a semlat file"],
        ),
        ("info empty.slm", 1, &["not a semlat file"]),
        (
            "export c.slc --format npy -o out",
            1,
            &["prepared corpus", "model"],
        ),
        (
            "train lda m.slm -o other.slm",
            1,
            &["model", "prepared corpus"],
        ),
        ("topics m.slm --lambda 2", 2, &["--lambda"]),
        ("train lda sample.csv", 2, &["-o"]),
        // The output is checked first: the input here would fail too.
        (
            "train lda absent.txt -o nowhere/m.slm",
            1,
            &["nowhere/m.slm", "folder does not exist"],
        ),
        ("train lda absent.txt -o in", 1, &["folder"]),
        ("train lda sample.csv -o shares.csv", 2, &[".slm"]),
        ("train lda c.slc -o ./c.slc", 2, &["is an input"]),
        (
            "train lda sample.csv --stop-words in/doc -o in/doc",
            2,
            &["is an input"],
        ),
        ("train lda in -o in/doc", 2, &["is an input"]),
        (
            "transform m.slm sample.csv -o alias.csv",
            2,
            &["is an input"],
        ),
        ("transform m.slm sample.csv -o shares.xlsx", 2, &[".csv"]),
    ];
    let before = snapshot(&desk);
    for &(command, status, parts) in cases {
        assert_mentions(&desk.error(command, status), parts);
        assert!(snapshot(&desk) == before, "{command}");
    }
}

#[test]
fn without_an_adapter_gpu_fails_and_auto_takes_the_cpu() {
    let desk = Desk::with_model();
    let before = snapshot(&desk);
    // No build of semlat has the OpenGL backend.
    let run = |arguments: &str, status| {
        let output = desk.command(arguments).env("WGPU_BACKEND", "gl").output();
        expect_status(output.unwrap(), status).1
    };
    for command in [
        "train lda sample.csv -o m.slm",
        "transform m.slm sample.csv",
        "selftest",
        "bench",
    ] {
        assert_mentions(
            &run(&format!("{command} --device gpu"), 1),
            &["no GPU adapter", "--device cpu"],
        );
    }
    assert!(snapshot(&desk) == before);
    assert_mentions(&run("train lda sample.csv -o m.slm", 0), &["device    cpu"]);
}

#[test]
fn the_file_behind_standard_input_is_not_overwritten() {
    let desk = Desk::with_model();
    let output = desk
        .process("transform m.slm - -o sample.csv")
        .stdin(std::fs::File::open(desk.path("sample.csv")).unwrap())
        .output();
    assert_mentions(&expect_status(output.unwrap(), 2).1, &["is an input"]);
}

#[test]
fn a_write_that_fails_midway_leaves_the_old_file_and_no_other() {
    let desk = Desk::new();
    let path = desk.write("result.csv", "old");
    let before = snapshot(&desk);
    let outcome = semlat::testing::write_atomically(&path, |out| {
        out.write_all(&[b'x'; 1 << 20]).unwrap();
        Err::<(), _>(Error::Cancelled)
    });
    assert!(outcome.is_err() && snapshot(&desk) == before);
}

#[cfg(unix)]
#[test]
fn ctrl_c_during_a_write_leaves_the_old_file_and_no_other() {
    let desk = Desk::with_model();
    desk.run("train lda sample.csv --topics 2000 --iterations 5 -o wide.slm");
    desk.write("d.txt", "dough oven goal bank soil\n".repeat(10_000));
    let old = "id,tokens,topic_0\n";
    desk.write("out/shares.csv", old);
    let mut run = desk
        .process("transform wide.slm d.txt -q -o out/shares.csv")
        .spawn()
        .unwrap();
    let entries = || std::fs::read_dir(desk.path("out")).unwrap().flatten();
    while !entries().any(|entry| entry.metadata().is_ok_and(|draft| draft.len() > 100)) {
        assert!(run.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    let interrupt = format!("kill -INT {}", run.id());
    std::process::Command::new("sh")
        .args(["-c", &interrupt])
        .status()
        .unwrap();
    // A shell starts its background jobs with Ctrl-C ignored, and the run then ends by itself.
    if run.wait().unwrap().code() == Some(130) {
        assert_eq!(desk.text("out/shares.csv"), old);
    }
    assert_eq!(entries().count(), 1);
}

#[cfg(unix)]
#[test]
fn standard_output_named_as_a_path_is_appended_to() {
    let desk = Desk::with_model();
    let log = std::fs::File::options()
        .append(true)
        .open(desk.write("log", "kept\n"));
    let mut command = desk.process("topics m.slm -o /dev/stdout");
    expect_status(command.stdout(log.unwrap()).output().unwrap(), 0);
    assert!(desk.text("log").starts_with("kept\ntopic"));
}

#[test]
fn an_observer_can_cancel_training() {
    let corpus = Corpus::from_texts(["ant bee", "cow dog"], Tokenizer::Unicode);
    let stop_at_third_sweep = |event: Event| match event {
        Event::Step { done: 3, .. } => ControlFlow::Break(()),
        Event::Step { done: 4.., .. } => panic!("it went on"),
        _ => ControlFlow::Continue(()),
    };
    let outcome = params(2, 100).fit(
        &corpus,
        &whole_vocabulary(&corpus),
        &cpu(),
        &stop_at_third_sweep,
    );
    assert!(matches!(outcome, Err(Error::Cancelled)));
}

#[test]
fn a_panic_in_a_parser_is_one_line_of_error() {
    let desk = Desk::new();
    // One byte of its first page's header is zeroed.
    desk.write(
        "d.parquet",
        include_bytes!("../fixtures/parser-panics.parquet"),
    );
    let message = desk.error("prepare d.parquet -o d.slc", 1);
    assert_mentions(&message, &["d.parquet", "its parts do not fit together"]);
    assert_eq!(message.lines().count(), 1, "{message}");
}

#[test]
fn an_empty_path_is_refused_and_is_never_the_current_folder() {
    let desk = Desk::new();
    desk.write("d.txt", "bread and butter\nstars and planets\n");
    for command in [
        "split d.txt --output=",
        "man --output=",
        "split d.txt --train= --test b.slc",
    ] {
        assert_mentions(&desk.error(command, 2), &["a value is required"]);
    }
    assert!(!desk.path("train.slc").exists());
}

#[test]
fn reading_options_are_checked_even_where_no_documents_are_read() {
    let desk = Desk::new();
    desk.write("d.txt", "bread and butter\nstars and planets\n");
    desk.run("train lda d.txt -k 2 --iterations 1 -o m.slm");
    for command in [
        "topics m.slm",
        "info m.slm",
        "export m.slm --format npy -o out",
    ] {
        let error = desk.error(&format!("{command} --encoding bogus"), 2);
        assert_mentions(&error, &["--encoding", "bogus"]);
    }
}
