//! Whether two classifiers differ: McNemar's test and the paired bootstrap, against enumeration.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::*;

/// A document's true label, and those that the two classifiers give it.
type Labels = [usize; 3];

/// `a.slm` gives the label that a word such as `a2` names, and `b.slm` that of `b2`.
fn obedient_models() -> Desk {
    let desk = Desk::new();
    // Only the second has the label 3, and it spells the others in its own way.
    desk.write("a.csv", "label,text\n0,a0\n1,a1\n2,a2\n");
    desk.write("b.csv", "label,text\n0.0,b0\n1.0,b1\n2.0,b2\n3.0,b3\n");
    desk.run("train nb a.csv -o a.slm");
    desk.run("train nb b.csv -o b.slm");
    desk
}

/// The second model's row.
fn compare(desk: &Desk, documents: &[Labels]) -> Value {
    let rows = documents
        .iter()
        .map(|[truth, a, b]| format!("{truth},a{a} b{b}\n"));
    desk.write("d.csv", format!("label,text\n{}", String::from_iter(rows)));
    desk.json("evaluate a.slm b.slm d.csv").remove(1)
}

fn repeated(kinds: &[(Labels, usize)]) -> Vec<Labels> {
    Vec::from_iter(
        kinds
            .iter()
            .flat_map(|&(labels, times)| vec![labels; times]),
    )
}

#[track_caller]
fn assert_near(row: &Value, name: &str, expected: f64, tolerance: f64) {
    let found = row[name].as_f64().unwrap();
    assert!(
        (found - expected).abs() <= tolerance,
        "{name} is {found}, not {expected}"
    );
}

fn f1_difference(documents: &[Labels]) -> f64 {
    let macro_f1 = |model: usize| {
        let labels = BTreeSet::from_iter(documents.iter().flat_map(|all| [all[0], all[model]]));
        let f1 = |&label: &usize| {
            let count = |test: &dyn Fn(&Labels) -> bool| {
                documents.iter().filter(|all| test(all)).count() as f64
            };
            let right = count(&|all| all[0] == label && all[model] == label);
            2.0 * right / (count(&|all| all[0] == label) + count(&|all| all[model] == label))
        };
        labels.iter().map(f1).sum::<f64>() / labels.len() as f64
    };
    macro_f1(2) - macro_f1(1)
}

#[test]
fn mcnemars_p_is_scipys_binomial_test() {
    let desk = obedient_models();
    // Each p is that of scipy.stats.binomtest(wins, wins + losses).
    let cases = [
        (9, 2, 0.0654296875),
        (0, 6, 0.03125),
        (4, 4, 1.0),
        (0, 0, 1.0),
        (5200, 4900, 0.002926506228023293),
    ];
    for (wins, losses, p) in cases {
        let kinds = [
            ([0, 1, 0], wins),
            ([1, 1, 2], losses),
            ([2, 2, 2], 7),
            ([2, 0, 1], 3),
        ];
        let row = compare(&desk, &repeated(&kinds));
        assert_eq!([&row["wins"], &row["losses"]], [wins, losses]);
        assert_near(&row, "mcnemar_p", p, 1e-9 * p);
    }
}

#[test]
fn the_bootstrap_is_that_of_all_possible_resamples() {
    let documents = [
        [0, 1, 0],
        [0, 0, 0],
        [1, 2, 1],
        [1, 1, 3],
        [2, 0, 2],
        [3, 2, 3],
    ];
    let count = documents.len();
    let resample = |number: usize| {
        let drawn = (0..count as u32).map(|digit| documents[number / count.pow(digit) % count]);
        f1_difference(&Vec::from_iter(drawn))
    };
    let all = Vec::from_iter((0..count.pow(count as u32)).map(resample));
    let share_under =
        |limit: f64| all.iter().filter(|&&value| value < limit).count() as f64 / all.len() as f64;
    let row = compare(&obedient_models(), &documents);
    assert_near(&row, "f1_difference", f1_difference(&documents), 1e-12);
    assert_near(&row, "f1_p", 2.0 * share_under(1e-9), 0.02);
    for (name, share) in [("f1_low", 0.025), ("f1_high", 0.975)] {
        let end = row[name].as_f64().unwrap();
        assert!(
            share_under(end - 1e-9) < share + 0.006 && share_under(end + 1e-9) > share - 0.006,
            "{row}"
        );
    }
}

#[test]
fn common_and_rare_kinds_of_document_are_resampled_alike() {
    // With two classes of one size, macro F1 is close to accuracy, whose standard error is known.
    let of_class = |own: usize| {
        let other = 1 - own;
        [
            ([own, own, own], 900),
            ([own, other, own], 80),
            ([own, own, other], 20),
        ]
    };
    let row = compare(
        &obedient_models(),
        &repeated(&[of_class(0), of_class(1)].concat()),
    );
    let margin = 1.96 * ((0.1 - 0.06_f64.powi(2)) / 2000.0).sqrt();
    assert_near(&row, "f1_low", 0.06 - margin, 0.001);
    assert_near(&row, "f1_high", 0.06 + margin, 0.001);
    assert_near(&row, "f1_p", 2.0 / 10_001.0, 1e-12);
}

#[test]
fn the_pieces_of_a_text_are_one_observation() {
    let leads: [i32; 9] = [4, 3, -2, 4, 1, -1, 1, 0, 2];
    let text = |lead: i32| {
        let piece = |at: i32| match (at < lead.abs(), lead > 0) {
            (true, true) => "a1 b0",
            (true, false) => "a0 b1",
            (false, _) => "a0 b0",
        };
        format!("0,{}\n", Vec::from_iter((0..4).map(piece)).join(" "))
    };
    let desk = obedient_models();
    desk.write(
        "d.csv",
        format!("label,text\n{}", String::from_iter(leads.map(text))),
    );
    let flipped = |signs: u32| {
        (0..9)
            .map(|at| {
                if signs >> at & 1 == 1 {
                    leads[at]
                } else {
                    -leads[at]
                }
            })
            .sum::<i32>()
    };
    let as_far = (0..512).filter(|&signs| flipped(signs).abs() >= leads.iter().sum());
    let command = "evaluate a.slm b.slm d.csv --pieces 4";
    let row = &desk.json(command)[1];
    assert_near(row, "mcnemar_p", as_far.count() as f64 / 512.0, 1e-12);
    assert_eq!([&row["wins"], &row["losses"]], [15, 3]);
    assert_mentions(
        &desk.run(command).1,
        &["36 documents, taken as 9 texts", "too few for a bootstrap"],
    );
}

#[test]
fn models_that_read_other_columns_are_paired_by_id_or_not_at_all() {
    let desk = obedient_models();
    desk.write("c.csv", "kind,body\n0,b0\n1,b1\n");
    desk.run("train nb c.csv --label-column kind --text-column body -o c.slm");
    // `--dedupe` drops the second row for one model, and the fourth for the other.
    let rows = "label,kind,text,body\n0,0,a1,b0\n0,0,a1,b0 b0\n1,1,a1 a1,b0 x\n1,1,a0,b0 x\n1,1,a0 x,b1\n0,,a0 y,b1 y\n";
    desk.write("d.csv", rows);
    let command = "evaluate a.slm c.slm d.csv --dedupe";
    let both = desk.json(command);
    assert_eq!([&both[1]["wins"], &both[1]["losses"]], [2, 1]);
    assert_eq!(both[0]["mcnemar_p"], Value::Null);
    assert_mentions(
        &desk.run(command).1,
        &["the 3 documents that both were scored on"],
    );

    desk.write("d.csv", rows.replace("\n1,1,a0 x", "\n1,0,a0 x"));
    assert_eq!(desk.json(command)[1]["mcnemar_p"], Value::Null);
    assert_mentions(
        &desk.run(command).1,
        &["not tested against a.slm", "`5`", "--label-column"],
    );
}

#[test]
fn a_model_does_not_differ_from_itself_and_the_threads_change_nothing() {
    let desk = obedient_models();
    compare(
        &desk,
        &repeated(&[([0, 1, 0], 40), ([1, 1, 2], 25), ([2, 2, 2], 9)]),
    );
    let rows = desk.json("evaluate a.slm b.slm a.slm d.csv --threads 1");
    assert_eq!(
        rows,
        desk.json("evaluate a.slm b.slm a.slm d.csv --threads 3")
    );
    let fields = ["mcnemar_p", "f1_p", "f1_low", "f1_high"].map(|name| &rows[2][name]);
    assert_eq!(fields, [1.0, 1.0, 0.0, 0.0]);
}
