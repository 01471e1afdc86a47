//! The `.slc` and `.slm` files.

use semlat::models::topic::TopicModel;
use semlat::{Corpus, Tokenizer};

use crate::support::*;

fn small_corpus() -> Corpus {
    Corpus::from_texts(["ant bee ant", "", "cow bee"], Tokenizer::Unicode)
}

#[test]
fn a_saved_model_opens_equal_and_is_plain_safetensors() {
    let desk = Desk::with_model();
    let model = TopicModel::open(desk.path("m.slm")).unwrap();
    model.save(desk.path("again.slm")).unwrap();
    let bytes = desk.read("m.slm");
    assert_eq!(desk.read("again.slm"), bytes);
    let tensors = safetensors::SafeTensors::deserialize(&bytes).unwrap();
    assert_eq!(
        tensors.tensor("alpha").unwrap().data(),
        bytemuck::cast_slice::<f64, u8>(&model.priors().unwrap().alpha)
    );
}

#[test]
fn a_model_is_the_same_from_raw_and_prepared_input_under_any_name() {
    let desk = Desk::with_model();
    desk.run("prepare sample.csv -o elsewhere.slc");
    desk.run("train lda elsewhere.slc --topics 5 --device reference -o other.slm");
    assert_eq!(desk.read("other.slm"), desk.read("m.slm"));
}

#[test]
fn every_flipped_byte_and_every_cut_is_reported() {
    let desk = Desk::new();
    small_corpus().save(desk.path("c.slc")).unwrap();
    fit(&params(2, 5), &small_corpus(), &cpu())
        .save(desk.path("m.slm"))
        .unwrap();
    let opens = |name: &str, bytes: &[u8]| match desk.write("damaged", bytes) {
        path if name == "m.slm" => TopicModel::open(path).is_ok(),
        path => Corpus::open(path).is_ok_and(|corpus| corpus.tokens().is_ok()),
    };
    for name in ["c.slc", "m.slm"] {
        let whole = desk.read(name);
        assert!(opens(name, &whole));
        for at in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[at] ^= 1 << (at % 8);
            assert!(!opens(name, &flipped), "{name}: byte {at}");
            assert!(!opens(name, &whole[..at]), "{name}: {at} bytes");
        }
    }
}

#[test]
fn damage_deep_in_the_tokens_is_found_when_they_are_first_used() {
    let desk = Desk::new();
    Corpus::from_texts(["ant bee ".repeat(500_000)], Tokenizer::Unicode)
        .save(desk.path("c.slc"))
        .unwrap();
    let mut bytes = desk.read("c.slc");
    bytes[1_500_000] ^= 1;
    let corpus = Corpus::open(desk.write("c.slc", bytes)).unwrap();
    assert_mentions(
        &corpus.tokens().unwrap_err().to_string(),
        &["c.slc", "block 1", "checksum"],
    );
}

#[test]
fn a_newer_format_is_refused_by_its_version() {
    let desk = Desk::with_model();
    desk.edit_header("m.slm", r#"\"version\":2"#, r#"\"version\":9"#);
    assert_mentions(&desk.error("topics m.slm", 1), &["version 9", "upgrade"]);
}

/// The fixtures were written by the release that introduced each version. Never regenerate them.
#[test]
fn files_of_format_version_1_open_whole() {
    let desk = Desk::new();
    desk.write("c.slc", include_bytes!("../fixtures/version-1.slc"));
    desk.write("m.slm", include_bytes!("../fixtures/version-1.slm"));
    let documents = desk.json("export c.slc --format jsonl --keep-columns");
    assert_eq!(documents.len(), 60);
    assert_eq!(documents[1]["id"], "astronomy-1");
    assert_eq!(documents[1]["label"], "astronomy");
    assert_eq!(documents[1]["tokens"][3], "telescope");

    let topics = desk.json("topics m.slm --top 1");
    let mut leaders: Vec<&str> = topics
        .iter()
        .map(|t| t["words"][0].as_str().unwrap())
        .collect();
    let stars = leaders
        .iter()
        .position(|&word| word == "telescope")
        .unwrap();
    assert!(numbers(&desk.json("transform m.slm c.slc")[1]["vector"])[stars] > 0.9);
    leaders.sort_unstable();
    assert_eq!(leaders, ["bank", "dough", "goal", "soil", "telescope"]);
}

#[cfg(unix)]
#[test]
fn replacing_a_file_keeps_its_link_and_its_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let desk = Desk::with_model();
    let target = desk.write("private.csv", "");
    std::fs::set_permissions(&target, PermissionsExt::from_mode(0o600)).unwrap();
    symlink(&target, desk.path("link.csv")).unwrap();
    desk.run("topics m.slm -o link.csv");
    assert!(desk.path("link.csv").is_symlink() && desk.text("private.csv").starts_with("topic,"));
    assert_eq!(
        target.metadata().unwrap().permissions().mode() & 0o777,
        0o600
    );
}
