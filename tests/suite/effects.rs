//! Effects of columns on topics, topics' correlations, and intervals for documents in clusters.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::Gamma;
use semlat::models::topic::TopicModel;
use serde_json::Value;

use crate::support::*;

/// Made-up answers, whose topics have the words `a0x` to `a19x`, `b0x` and so on.
struct Survey {
    documents: usize,
    tokens: usize,
    /// Each author writes this many documents in a row, under one treatment.
    per_author: usize,
    seed: u64,
}

impl Survey {
    /// The Dirichlet priors of the control group and of the treated.
    const PRIORS: [[f64; 3]; 2] = [[0.3, 0.6, 0.6], [0.6, 0.3, 0.6]];
    /// What the treatment does to the mean shares of the topics `a`, `b` and `c`.
    const EFFECTS: [f64; 3] = [0.2, -0.2, 0.0];

    /// An author's documents have the same shares.
    fn csv(&self) -> String {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let mut table = "treated,party,age,sent,author,text\n".to_owned();
        let mut weights = [0.0; 3];
        for document in 0..self.documents {
            let author = document / self.per_author;
            let treated = author % 2;
            if document % self.per_author == 0 {
                weights = Self::PRIORS[treated]
                    .map(|alpha| random.sample(Gamma::new(alpha, 1.0).unwrap()));
            }
            let party = ["Green", "Blue", "Red"][random.random_range(0..3)];
            let age = random.random_range(18..80);
            let sent = format!(
                "2024-{:02}-{:02}",
                random.random_range(1..=12),
                random.random_range(1..=28)
            );
            let words = (0..self.tokens).map(|_| {
                let point = random.random::<f64>() * weights.iter().sum::<f64>();
                let topic =
                    usize::from(point > weights[0]) + usize::from(point > weights[0] + weights[1]);
                format!("{}{}x ", ["a", "b", "c"][topic], random.random_range(0..20))
            });
            table += &format!(
                "{treated},{party},{age},{sent},u{author},{}\n",
                String::from_iter(words)
            );
        }
        table
    }
}

/// With `d.csv`, and `m.slm` trained on it.
fn desk(per_author: usize) -> Desk {
    let desk = Desk::new();
    let survey = Survey {
        documents: 120,
        tokens: 12,
        per_author,
        seed: 1,
    };
    desk.write("d.csv", survey.csv());
    desk.run("train lda d.csv -k 3 --iterations 40 --keep-all -o m.slm");
    desk
}

fn number(row: &Value, field: &str) -> f64 {
    row[field]
        .as_f64()
        .unwrap_or_else(|| panic!("no number `{field}` in {row}"))
}

fn of_term<'a>(rows: &'a [Value], term: &str) -> Vec<&'a Value> {
    rows.iter().filter(|row| row["term"] == term).collect()
}

/// For each topic of `m.slm`, which of the survey's it is.
fn planted_topics(desk: &Desk) -> Vec<usize> {
    let letter = |row: &Value| usize::from(row["words"][0].as_str().unwrap().as_bytes()[0] - b'a');
    desk.json("topics m.slm").iter().map(letter).collect()
}

#[test]
fn inferred_shares_give_the_difference_of_means_with_welchs_error() {
    let desk = desk(1);
    let shares = desk.json("transform m.slm d.csv");
    let rows = desk.json("effects m.slm d.csv --formula treated --method inferred");
    assert_eq!(rows.len(), 6);
    for (topic, row) in of_term(&rows, "treated").into_iter().enumerate() {
        let [control, treated] = [0, 1].map(|first| {
            let group = Vec::from_iter(
                shares[first..]
                    .iter()
                    .step_by(2)
                    .map(|row| numbers(&row["vector"])[topic]),
            );
            let mean = group.iter().sum::<f64>() / 60.0;
            (
                mean,
                group
                    .iter()
                    .map(|share| (share - mean).powi(2))
                    .sum::<f64>()
                    / 59.0
                    / 60.0,
            )
        });
        let error = (control.1 + treated.1).sqrt();
        assert!((number(row, "estimate") - (treated.0 - control.0)).abs() < 1e-6);
        assert!((number(row, "std_error") - error).abs() < 1e-6);
        // Student's 97.5th percentile with 118 degrees of freedom.
        assert!(((number(row, "high") - number(row, "low")) / error / 2.0 - 1.9803).abs() < 1e-3);
        assert!(number(row, "p") <= number(row, "p_adjusted"));
    }
}

#[test]
fn intervals_cover_planted_effects_in_short_answers() {
    const TRIALS: u64 = 40;
    let desk = Desk::new();
    let mut covered = 0;
    let mut found = 0.0;
    for seed in 0..TRIALS {
        let survey = Survey {
            documents: 600,
            tokens: 8,
            per_author: 1,
            seed,
        };
        desk.write("d.csv", survey.csv());
        desk.run("train lda d.csv -k 3 --iterations 150 --keep-all --device cpu -o m.slm");
        let rows = desk.json("effects m.slm d.csv --formula treated+party");
        for (row, topic) in of_term(&rows, "treated")
            .into_iter()
            .zip(planted_topics(&desk))
        {
            covered += u64::from(
                (number(row, "low")..number(row, "high")).contains(&Survey::EFFECTS[topic]),
            );
            found += Survey::EFFECTS[topic] * number(row, "estimate") / 0.08 / TRIALS as f64;
        }
    }
    assert!(10 * covered >= 9 * 3 * TRIALS, "{covered}");
    assert!(
        (found - 1.0).abs() < 0.05,
        "the effects are {found} of their true size"
    );
}

#[test]
fn predictions_follow_from_the_coefficients_and_average_over_other_columns() {
    let desk = desk(1);
    let effects = "effects m.slm d.csv --only 1 --formula treated*age";
    let terms = Vec::from_iter(desk.json(effects).iter().map(|row| number(row, "estimate")));
    let ages = desk.json("transform m.slm d.csv --keep-columns age");
    let mean_age = ages
        .iter()
        .map(|row| row["age"].as_str().unwrap().parse::<f64>().unwrap() / 120.0)
        .sum();
    for (at, count) in [("treated", 2), ("treated --at age=30,60.5", 4)] {
        let rows = desk.json(&format!("{effects} --at {at}"));
        assert_eq!(rows.len(), count);
        for row in rows {
            let treated = number(&row, "treated");
            let age = row["age"].as_f64().unwrap_or(mean_age);
            let expected = terms[0] + terms[1] * treated + (terms[2] + terms[3] * treated) * age;
            assert!((number(&row, "estimate") - expected).abs() < 1e-9, "{row}");
        }
    }
    assert_mentions(
        &desk.run(&format!("{effects} --at age=200")).1,
        &["`age` is never as far out as 200"],
    );
    let days = desk.json("effects m.slm d.csv --only 0 --formula s(sent,4) --at sent");
    assert_eq!(days.len(), 50);
    assert!(days[0]["sent"].as_str().unwrap().starts_with("2024-01-"));
}

#[test]
fn repeating_an_authors_documents_narrows_no_clustered_interval() {
    let desk = desk(1);
    let once = desk.text("d.csv");
    let (_, rows) = once.split_once('\n').unwrap();
    desk.write("four.csv", once.clone() + &rows.repeat(3));
    let width = |command: &str, [low, high]: [&str; 2]| {
        let row = &desk.json(command)[1];
        number(row, high) - number(row, low)
    };
    for (command, ends, tolerance) in [
        (
            "effects m.slm DOCS --formula treated",
            ["low", "high"],
            1e-4,
        ),
        (
            "topics m.slm DOCS --by treated",
            ["share_low", "share_high"],
            0.15,
        ),
        (
            "topics m.slm DOCS --by party",
            ["difference_low", "difference_high"],
            0.15,
        ),
    ] {
        let plain = width(&command.replace("DOCS", "d.csv"), ends);
        let repeated = width(&command.replace("DOCS", "four.csv"), ends);
        let clustered = width(
            &command.replace("DOCS", "four.csv --cluster-by author"),
            ends,
        );
        assert!(repeated < 0.6 * plain, "{command}");
        assert!(
            (clustered / plain - 1.0).abs() < tolerance,
            "{command}: {clustered}, {plain}"
        );
    }
}

#[test]
fn an_author_in_two_groups_is_resampled_in_both_at_once() {
    // Each author has the same shares in both halves, so those differ only by the draw of words.
    let desk = desk(12);
    let lines = desk.text("d.csv");
    let halves = lines.lines().enumerate().map(|(at, line)| match at {
        0 => format!("half,{line}\n"),
        _ => format!("{},{line}\n", at % 2),
    });
    desk.write("halves.csv", String::from_iter(halves));
    for row in desk.json("topics m.slm halves.csv --by half --cluster-by author") {
        let of_share = number(&row, "share_high") - number(&row, "share_low");
        let of_difference = number(&row, "difference_high") - number(&row, "difference_low");
        assert!(of_difference < 0.6 * of_share, "{row}");
    }
}

#[test]
fn the_pieces_of_one_text_are_one_cluster() {
    let desk = desk(1);
    let error = |options: &str| {
        number(
            &desk.json(&format!("effects m.slm d.csv --formula treated{options}"))[1],
            "std_error",
        )
    };
    assert!((error(" --pieces 4") / error("") - 1.0).abs() < 1e-4);
}

#[test]
fn a_permutation_test_finds_the_treatment_and_respects_clusters() {
    let desk = desk(1);
    let command = "effects m.slm d.csv --formula treated+age --permutations 39";
    let rows = desk.json(command);
    let least = |rows: &[Value], term: &str| {
        of_term(rows, term)
            .iter()
            .map(|row| number(row, "p_permutation"))
            .fold(1.0, f64::min)
    };
    assert_eq!(least(&rows, "treated"), 1.0 / 40.0);
    assert!(least(&rows, "age") > 0.05);
    assert!(rows[0]["p_permutation"].is_null());
    assert_eq!(rows, desk.json(&format!("{command} --threads 1")));

    // Four authors can be split in only three ways, however much they write.
    let few = self::desk(30)
        .json("effects m.slm d.csv --formula treated --permutations 39 --cluster-by author");
    assert!(least(&few, "treated") > 0.15);
}

#[test]
fn documents_with_no_known_word_are_left_out_whatever_their_cells() {
    let desk = desk(1);
    desk.write("more.csv", desk.text("d.csv") + ",,,,,zebra\n");
    let (rows, summary) = desk.run("effects m.slm more.csv --formula party --label-column party");
    assert_mentions(
        &summary,
        &[
            "1 document with no known word",
            "`party` as categories (3, with `Blue` as the baseline)",
        ],
    );
    assert_eq!(rows, desk.run("effects m.slm d.csv --formula party").0);
}

#[test]
fn a_request_that_cannot_be_answered_says_why() {
    let desk = desk(1);
    desk.write(
        "gap.csv",
        desk.text("d.csv") + "1,,30,2024-01-01,u0,a1x b2x\n",
    );
    desk.run("train tfidf d.csv -o terms.slm");
    for (command, status, message) in [
        ("effects m.slm d.csv", 2, "--formula"),
        ("effects terms.slm d.csv --formula age", 1, "a topic model"),
        (
            "effects m.slm gap.csv --formula party",
            1,
            "in row 121, `party` is missing",
        ),
        (
            "effects m.slm d.csv --formula age --method stm",
            2,
            "structural model",
        ),
        (
            "effects m.slm d.csv --formula age --at party",
            2,
            "`party` is not in the formula",
        ),
        (
            "effects m.slm d.csv --formula party --at party=Pink",
            2,
            "`Blue`, `Green`, `Red`",
        ),
        (
            "effects m.slm d.csv --formula age --at age --at age=1",
            2,
            "twice",
        ),
        (
            "effects m.slm d.csv --formula age --permutations 0",
            2,
            "--permutations",
        ),
        (
            "effects m.slm d.csv --formula age --cluster-by party --where party=Red",
            1,
            "several values",
        ),
        ("topics m.slm --correlations", 2, "needs documents"),
        (
            "topics m.slm d.csv --correlations --by party",
            2,
            "cannot be used with",
        ),
        ("topics terms.slm --correlations", 2, "topic model"),
        ("topics m.slm --cluster-by author", 2, "needs documents"),
    ] {
        assert_mentions(&desk.error(command, status), &[message]);
    }
    let (_, warning) = desk.run("effects m.slm d.csv --formula party --cluster-by party");
    assert_mentions(&warning, &["no interval for 3 terms"]);
}

#[test]
fn correlations_are_pearsons_of_the_documents_shares() {
    let desk = desk(1);
    let shares = Vec::from_iter(
        desk.json("transform m.slm d.csv")
            .iter()
            .map(|row| numbers(&row["vector"])),
    );
    let mean = |of: &dyn Fn(&[f64]) -> f64| shares.iter().map(|row| of(row)).sum::<f64>() / 120.0;
    let covariance = |a: usize, b: usize| {
        mean(&|row| row[a] * row[b]) - mean(&|row| row[a]) * mean(&|row| row[b])
    };
    let rows = desk.json("topics m.slm d.csv --correlations");
    assert_eq!(rows.len(), 3);
    assert!(rows.is_sorted_by_key(|row| -number(row, "correlation")));
    for row in rows {
        let [a, b] = ["topic", "other"].map(|field| number(&row, field) as usize);
        let expected = covariance(a, b) / (covariance(a, a) * covariance(b, b)).sqrt();
        assert!(
            (number(&row, "correlation") - expected).abs() < 1e-5,
            "{row}"
        );
    }
}

#[test]
fn plots_name_their_terms_groups_and_topics() {
    let desk = desk(1);
    for (command, shown) in [
        (
            "effects m.slm d.csv --formula party+s(sent,4)",
            &["partyGreen", "Predicted share", "Blue", "2024-"][..],
        ),
        (
            "effects m.slm d.csv --formula treated*party --at treated --at party",
            &["treated 1, Red"],
        ),
        ("effects m.slm d.csv --formula 1", &["(Intercept)"]),
        ("topics m.slm d.csv --correlations", &["<circle", "shares"]),
    ] {
        desk.run(&format!("{command} --plot p.svg"));
        assert_mentions(&desk.text("p.svg"), shown);
        assert!(!desk.text("p.svg").contains("NaN"));
    }
}

#[test]
fn a_report_without_text_withholds_a_level_that_one_text_has() {
    let desk = desk(1);
    desk.write(
        "more.csv",
        desk.text("d.csv") + "1,Zanzibar,30,2024-01-01,u0,a1x b2x\n",
    );
    let report = "report m.slm more.csv --formula party+s(age,3) -o r.html";
    desk.run(report);
    assert_mentions(&desk.text("r.html"), &["partyZanzibar"]);
    desk.run(&format!("{report} --no-text"));
    assert_mentions(&desk.text("r.html"), &["party(withheld 1)", "partyGreen"]);
    assert!(!desk.text("r.html").contains("Zanzibar"));
}

/// With `d.csv`, in which the treated say `fresh` for two words, and an STM of it as `m.slm`.
fn structural_desk() -> Desk {
    let desk = Desk::new();
    let survey = Survey {
        documents: 120,
        tokens: 12,
        per_author: 1,
        seed: 1,
    };
    let table = survey.csv();
    let lines = table
        .split_inclusive('\n')
        .map(|line| match line.starts_with('1') {
            true => line.replace("a0x", "fresh").replace("a1x", "fresh"),
            false => line.to_owned(),
        });
    desk.write("d.csv", String::from_iter(lines));
    desk.run("train stm d.csv -k 3 --prevalence treated --content treated --restarts 2 --iterations 10 --keep-all -o m.slm");
    desk
}

#[test]
fn a_structural_model_has_its_own_formula_and_is_trained_again_for_each_shuffle() {
    let desk = structural_desk();
    assert_eq!(
        desk.json("effects m.slm d.csv"),
        desk.json("effects m.slm d.csv --formula treated")
    );
    assert!(!desk.run("effects m.slm d.csv").1.contains("warning"));
    let command = "effects m.slm d.csv --method stm --permutations 4";
    assert_mentions(
        &desk.run(command).1,
        &["too small", "training the model again"],
    );
    let rows = desk.json(command);
    assert!(
        of_term(&rows, "treated")
            .iter()
            .any(|row| row["p_permutation"] == 0.2)
    );
    assert_eq!(rows, desk.json(&format!("{command} --threads 1")));
}

#[test]
fn a_structural_models_shares_by_group_owe_nothing_to_its_covariates() {
    let desk = structural_desk();
    // Under another name, the model cannot see the column.
    desk.write(
        "blind.csv",
        desk.text("d.csv").replacen("treated", "arm", 1),
    );
    let [seen, blind] = ["d.csv --by treated", "blind.csv --by arm"].map(|documents| {
        let rows = desk.json(&format!("topics m.slm {documents}"));
        let shares = Vec::from_iter(rows.iter().map(|row| number(row, "share")));
        desk.run(&format!("report m.slm {documents} --formula age -o r.html"));
        let page = desk.text("r.html");
        let (_, groups) = page.split_once(r#""breakdowns":"#).unwrap();
        (
            shares,
            groups.split_once(r#""column""#).unwrap().0.to_owned(),
        )
    });
    assert_eq!(seen.0.len(), 6);
    assert_mentions(&seen.1, &[r#""shares":[[["#]);
    assert_eq!(seen, blind);
}

#[test]
fn a_structural_model_shows_its_groups_words_and_its_own_correlations() {
    let desk = structural_desk();
    let rows = desk.json("topics m.slm --by treated --plot words.svg");
    assert_eq!(rows.len(), 6);
    let mut treated = rows.iter().filter(|row| row["group"] == "1");
    let own = treated.find(|row| row["words"][0] == "fresh").unwrap();
    assert_eq!(own["distinctive"][0], "fresh");
    assert_mentions(&desk.text("words.svg"), &["fresh"]);
    assert_mentions(&desk.error("topics m.slm --by party", 2), &["`treated`"]);
    desk.run("report m.slm d.csv -o r.html");
    assert_mentions(
        &desk.text("r.html"),
        &[r#""distinctive":["fresh""#, r#""formula":"treated""#],
    );

    let model = TopicModel::open(desk.path("m.slm")).unwrap();
    let covariance = &model.logistic_normal().unwrap().covariance;
    let row = &desk.json("topics m.slm --correlations --only 2")[0];
    let other = number(row, "other") as usize;
    let expected =
        covariance[[2, other]] / (covariance[[2, 2]] * covariance[[other, other]]).sqrt();
    assert!((number(row, "correlation") - expected).abs() < 1e-12);
    assert_eq!(row["correlation_of"], "residual log shares");
}
