//! Clusters' cohesion, their words' coverage, and documents' distances, against brute force.

use std::collections::BTreeMap;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

use crate::support::*;

type Point = BTreeMap<String, f64>;

/// Two themes of 20 titles each, 120 titles that share next to nothing, and one with no word.
fn titles() -> Vec<String> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut filler = || format!("w{}x", random.random_range(0..150));
    let theme = |title: usize| match title % 8 {
        0 => Some("orbit comet"),
        1 => Some("dough yeast"),
        _ => None,
    };
    let title = |title: usize| match theme(title) {
        Some(theme) => format!("{theme} {}", filler()),
        None => [filler(), filler(), filler()].join(" "),
    };
    (0..160).map(title).chain(["the".to_owned()]).collect()
}

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("d.txt", titles().join("\n"));
    desk
}

fn summary(desk: &Desk) -> Vec<Value> {
    let text = desk.text("s.jsonl");
    Vec::from_iter(text.lines().map(|line| serde_json::from_str(line).unwrap()))
}

/// As the manual says that k-means takes a vector under this metric.
fn point(vector: &Value, metric: &str) -> Point {
    let mut point: Point = match vector {
        Value::Array(_) => (0..)
            .map(|at: u32| at.to_string())
            .zip(numbers(vector))
            .collect(),
        _ => serde_json::from_value(vector.clone()).unwrap(),
    };
    let length = point.values().map(|x| x * x).sum::<f64>().sqrt();
    point.values_mut().for_each(|x| match metric {
        "cosine" => *x /= length,
        "jensen-shannon" => *x = x.sqrt(),
        _ => {}
    });
    point
}

fn squared_distance(a: &Point, b: &Point) -> f64 {
    let only_in_b = b.iter().filter(|(key, _)| !a.contains_key(*key));
    let gaps = a.iter().map(|(key, x)| x - b.get(key).unwrap_or(&0.0));
    gaps.chain(only_in_b.map(|(_, x)| *x)).map(|x| x * x).sum()
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let values = Vec::from_iter(values);
    values.iter().sum::<f64>() / values.len() as f64
}

fn mean_of_pairs(points: &[&Point]) -> f64 {
    let pairs = (0..points.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    mean(pairs.map(|(a, b)| squared_distance(points[a], points[b])))
}

#[track_caller]
fn assert_near(found: &Value, truth: f64) {
    assert!(
        (found.as_f64().unwrap() - truth).abs() < 1e-3,
        "{found} for {truth}"
    );
}

#[test]
fn kmeans_distances_cohesion_and_coverage_are_those_of_brute_force() {
    let desk = desk();
    let titles = titles();
    let other_device = if has_gpu() { "gpu" } else { "cpu" };
    for (kind, metric, device) in [
        ("tfidf", "cosine", "cpu"),
        ("tfidf", "euclidean", other_device),
        ("pca -k 6", "cosine", other_device),
        ("lda -k 3 --iterations 20", "jensen-shannon", "cpu"),
        (
            "word2vec --dimensions 4 --epochs 2 --min-count 1",
            "euclidean",
            "cpu",
        ),
    ] {
        desk.run(&format!(
            "train {kind} d.txt --language en --min-df 1 -o m.slm"
        ));
        let weighting = if kind.starts_with("word2vec") {
            " --weighting tfidf"
        } else {
            ""
        };
        let vectors = desk.json(&format!("transform m.slm d.txt{weighting}"));
        let points = Vec::from_iter(
            vectors[..160]
                .iter()
                .map(|row| point(&row["vector"], metric)),
        );
        let rows = desk.json(&format!(
            "cluster m.slm d.txt -k 3 --restarts 1 --metric {metric} --device {device} --summary s.jsonl"
        ));
        assert!(rows[160]["distance"].is_null() && rows[160]["tokens"] == 0);
        let overall = mean_of_pairs(&Vec::from_iter(&points));
        for cluster in summary(&desk) {
            let members =
                Vec::from_iter((0..160).filter(|&at| rows[at]["cluster"] == cluster["cluster"]));
            let own = Vec::from_iter(members.iter().map(|&at| &points[at]));
            let mut centre = Point::new();
            for (key, x) in own.iter().copied().flatten() {
                *centre.entry(key.clone()).or_default() += x / own.len() as f64;
            }
            for &at in &members {
                assert_near(
                    &rows[at]["distance"],
                    squared_distance(&points[at], &centre).sqrt(),
                );
            }
            match own.len() {
                1 => assert!(cluster["cohesion"].is_null()),
                _ => assert_near(&cluster["cohesion"], 1.0 - mean_of_pairs(&own) / overall),
            }
            for (rank, word) in cluster["words"].as_array().unwrap().iter().enumerate() {
                let has_it = |&at: &usize| f64::from(titles[at].split(' ').any(|own| word == own));
                assert_near(&cluster["coverage"][rank], mean(members.iter().map(has_it)));
            }
        }
    }
}

#[test]
fn a_catch_all_cluster_has_no_label_in_the_summary_the_rows_or_the_plot() {
    let desk = desk();
    desk.run("train tfidf d.txt -o m.slm");
    let (_, said) = desk.run("cluster m.slm d.txt -k 3 --summary s.jsonl --plot p.svg");
    let clusters = summary(&desk);
    assert_eq!(clusters[0]["documents"], 120);
    assert_eq!(clusters[0]["typical_words"], serde_json::json!([]));
    assert!(clusters[0]["cohesion"].as_f64().unwrap().abs() < 0.05);
    assert!(clusters[1]["cohesion"].as_f64().unwrap() > 0.3);
    assert_eq!(
        clusters[1]["typical_words"],
        serde_json::json!(["comet", "orbit"])
    );
    for shown in [said, desk.text("p.svg")] {
        assert_mentions(&shown, &["no typical word", "comet 100%", "cohesion"]);
    }
}

#[test]
fn a_seeds_distances_and_cohesion_come_from_its_cosines() {
    let desk = desk();
    desk.write("seeds.txt", "orbit comet\nzebra\ndough\n");
    desk.run("train tfidf d.txt -o m.slm");
    for metric in ["--metric cosine", "--word-similarity levenshtein"] {
        let pairs = desk.json(&format!("pairwise seeds.txt d.txt --model m.slm {metric}"));
        let rows = desk.json(&format!(
            "cluster m.slm d.txt --seeds seeds.txt --threshold 0.5 {metric} --summary s.jsonl"
        ));
        let clusters = summary(&desk);
        assert!(clusters[1]["cohesion"].is_null());
        for seed in [0, 2] {
            let distance = |at: usize| 1.0 - pairs[161 * seed + at]["value"].as_f64().unwrap();
            let members = (0..160).filter(|&at| rows[at]["cluster"] == seed);
            assert_eq!(members.clone().count(), 20);
            members
                .clone()
                .for_each(|at| assert_near(&rows[at]["distance"], distance(at)));
            let truth = 1.0 - mean(members.map(distance)) / mean((0..160).map(distance));
            assert_near(&clusters[seed]["cohesion"], truth);
        }
    }
}
