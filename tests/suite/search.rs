//! `pairwise`, `search` and the scores of a search, with every kind of model.

use ndarray::{Array2, array};
use ndarray_npy::{read_npy, write_npy};
use serde_json::{Value, json};

use crate::support::*;

/// The sample with an empty document in second place, and a model of each kind.
pub fn desk() -> Desk {
    let desk = Desk::with_model();
    let sample = desk.text("sample.csv");
    desk.write(
        "docs.csv",
        sample.replacen("astronomy-1,", "blank,baking,the of\nastronomy-1,", 1),
    );
    desk.run("train tfidf sample.csv -o t.slm");
    desk.run("train lsa sample.csv -o l.slm");
    desk.run("train word2vec sample.csv --language en --dimensions 20 -o v.slm");
    desk
}

const SPACES: [&str; 9] = [
    "l.slm",
    "m.slm",
    "m.slm --metric kl",
    "t.slm",
    "t.slm --word-similarity v.slm",
    "t.slm --word-similarity levenshtein",
    "v.slm",
    "v.slm --metric soft-cosine",
    "v.slm --word-neighbors 3",
];

fn column(rows: &[Value], name: &str) -> Vec<Value> {
    rows.iter().map(|row| row[name].clone()).collect()
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn matrices_come_in_any_layout_and_go_out_with_their_row_numbers() {
    let desk = Desk::new();
    let matrix = array![[3, 4], [0, 0], [3, 4], [6, 8]];
    write_npy(desk.path("whole.npy"), &matrix.mapv(i64::from)).unwrap();
    write_npy(
        desk.path("fortran.npy"),
        &array![[3.0, 0.0, 3.0, 6.0], [4.0, 0.0, 4.0, 8.0f64]].t(),
    )
    .unwrap();
    write_npy(desk.path("one.npy"), &array![0.0f32, 0.0]).unwrap();
    for name in ["whole", "fortran"] {
        desk.run(&format!(
            "pairwise {name}.npy --metric euclidean --top 2 -o top.csv"
        ));
        assert_eq!(
            desk.text("top.csv"),
            "id,other,value\n1,3,0\n1,2,5\n2,1,5\n2,3,5\n3,1,0\n3,2,5\n4,1,5\n4,3,5\n"
        );
        desk.run(&format!(
            "pairwise one.npy {name}.npy --metric euclidean -o all.npy"
        ));
        assert_eq!(
            read_npy::<_, Array2<f32>>(desk.path("all.npy")).unwrap(),
            array![[5.0, 0.0, 5.0, 10.0]]
        );
    }
}

#[test]
fn every_command_agrees_with_the_full_matrix_and_keeps_empty_documents_apart() {
    let desk = desk();
    for space in SPACES {
        desk.run(&format!("pairwise docs.csv -o all.npy --model {space}"));
        let all: Array2<f32> = read_npy(desk.path("all.npy")).unwrap();
        assert!(
            all.indexed_iter()
                .all(|((i, j), value)| value.is_nan() == (i == 1 || j == 1)),
            "{space}"
        );
        let score = |i: usize, j: usize| match space {
            "m.slm" => 1.0 - f64::from(all[[i, j]]),
            "m.slm --metric kl" => -f64::from(all[[i, j]]),
            _ => f64::from(all[[i, j]]),
        };
        let ids = column(&desk.json("transform t.slm docs.csv"), "id");
        let mut order = Vec::from_iter(2..ids.len());
        order.sort_by(|&a, &b| score(0, b).total_cmp(&score(0, a)));
        let expected = Vec::from_iter(order[..3].iter().map(|&other| ids[other].clone()));

        let top = desk.json(&format!("pairwise docs.csv --top 3 --model {space}"));
        assert_eq!(column(&top[..3], "other"), expected, "{space}");
        assert_eq!(top[3], json!({"id": "blank", "other": null, "value": null}));
        let hits = desk.json(&format!("search {space} docs.csv --like baking-1 --top 3"));
        assert_eq!(column(&hits, "id"), expected, "{space}");
        assert!(
            (number(&hits[0]["score"]) - score(0, order[0])).abs() < 1e-6,
            "{space}"
        );

        // With everything as the reference, a score is the index over the rest of a row.
        let sorted = Vec::from_iter(order.iter().map(|&other| score(0, other)));
        let mean = |scores: &[f64]| scores.iter().sum::<f64>() / scores.len() as f64;
        for (index, expected) in [
            ("--index median", sorted[29]),
            ("--index mean", mean(&sorted)),
            ("--nearest 4", mean(&sorted[..4])),
        ] {
            let rows = desk.json(&format!(
                "relevance {space} docs.csv --reference docs.csv {index}"
            ));
            assert_eq!(column(&rows, "id"), ids);
            assert!(
                (number(&rows[0]["score"]) - expected).abs() < 1e-6,
                "{space} {index}"
            );
            assert_eq!(
                rows[1],
                json!({"id": "blank", "tokens": 0, "score": null, "keep": true})
            );
        }
    }
}

#[test]
fn cosines_of_word_vectors_leave_out_the_direction_of_the_whole_training_text() {
    let desk = desk();
    let texts = desk.text("sample.csv");
    let texts = texts.lines().skip(1).map(|row| row.splitn(3, ',').last());
    desk.write("whole.txt", Vec::from_iter(texts.flatten()).join(" "));
    desk.run("transform v.slm whole.txt --weighting tfidf -o whole.npy");
    desk.run("transform v.slm sample.csv --weighting tfidf -o each.npy");
    desk.run("pairwise sample.csv --model v.slm -o cosines.npy");
    let read = |name| {
        let values: Array2<f32> = read_npy(desk.path(name)).unwrap();
        values.mapv(f64::from)
    };
    let whole = read("whole.npy");
    let each = read("each.npy");
    let rest = &each - each.dot(&whole.t()).dot(&whole) / whole.pow2().sum();
    let products = rest.dot(&rest.t());
    for ((i, j), cosine) in read("cosines.npy").indexed_iter() {
        let expected = products[[i, j]] / (products[[i, i]] * products[[j, j]]).sqrt();
        assert!((cosine - expected).abs() < 1e-3, "{cosine} for {expected}");
    }
    // A seed's threshold is on the whole vectors.
    let near_whole = each.rows().into_iter().filter(|row| {
        let cosine = row.dot(&whole.row(0)) / (row.dot(row) * whole.pow2().sum()).sqrt();
        (1.0 - cosine).powi(2) <= 0.1
    });
    let rows = desk.json("cluster v.slm sample.csv --seeds whole.txt");
    let taken = rows.iter().filter(|row| row["cluster"] == 0).count();
    assert!(taken > 0 && taken == near_whole.count(), "{taken}");
}

#[test]
fn a_querys_scores_do_not_depend_on_the_other_queries() {
    let desk = desk();
    desk.run("export v.slm --format word2vec -o v.txt");
    desk.run("import v.txt -o imported.slm");
    desk.write("queries.txt", "planet goal goal\n\nDough oven\n");
    for space in SPACES
        .into_iter()
        .chain(["imported.slm", "imported.slm --metric soft-cosine"])
    {
        let alone = desk.json(&format!("search {space} docs.csv Dough oven --top 4"));
        let together = desk.json(&format!(
            "search {space} docs.csv --queries queries.txt --top 4"
        ));
        assert_eq!(column(&together[3..5], "query"), ["1", "3"]);
        for name in ["id", "score", "snippet"] {
            assert_eq!(
                column(&alone, name),
                column(&together[4..], name),
                "{space}"
            );
        }
        assert!(
            alone[0]["id"].as_str().unwrap().starts_with("baking"),
            "{space}"
        );
    }
}

#[test]
fn saved_vectors_give_the_same_hits_and_wrong_ones_are_refused() {
    let desk = desk();
    desk.run("prepare docs.csv -o docs.slc");
    for (model, weighting) in [
        ("m", ""),
        ("v", " --weighting count"),
        ("v", " --weighting tfidf"),
    ] {
        desk.run(&format!(
            "transform {model}.slm docs.csv -o {model}.npy{weighting}"
        ));
        let search = format!("search {model}.slm docs.slc telescope --top 100");
        let hits = desk.json(&format!("{search} --vectors {model}.npy"));
        assert_eq!(
            (hits.len(), &hits),
            (60, &desk.json(&format!("{search}{weighting}")))
        );
    }
    desk.run("train lda sample.csv --topics 5 --seed 2 -o other.slm");
    assert_mentions(
        &desk.error("search other.slm docs.slc sky --vectors m.npy", 1),
        &["m.npy", "not this model's"],
    );
    assert_mentions(
        &desk.error("search m.slm sample.csv sky --vectors m.npy", 1),
        &["61 x 5", "60 x 5"],
    );
}

#[test]
fn a_snippet_is_the_passage_with_the_most_query_words_and_stays_text() {
    let desk = Desk::new();
    let filler = "filler words go here ".repeat(30);
    let text = format!("One brake. {filler}Worn BRAKES\nand new pads\u{1b}[2J. {filler}");
    desk.write(
        "d.jsonl",
        format!(
            "{}\n{}\n{}\n",
            json!({"text": text}),
            json!({"text": "=cmd() pads"}),
            json!({"text": "unrelated"})
        ),
    );
    desk.run("train tfidf d.jsonl --stem -o t.slm");
    let hits = desk.json("search t.slm d.jsonl brake pad");
    assert_eq!(column(&hits, "id"), ["2", "1"]);
    let snippet = hits[1]["snippet"].as_str().unwrap();
    assert!(
        snippet.starts_with("…words go here Worn BRAKES and new pads") && snippet.ends_with('…'),
        "{snippet}"
    );
    assert!(
        !desk
            .run("search t.slm d.jsonl brake pad")
            .0
            .contains('\u{1b}')
    );
    desk.run("search t.slm d.jsonl brake pad -o hits.csv");
    assert_mentions(&desk.text("hits.csv"), &[",'=cmd() pads"]);
}

#[test]
fn search_scores_are_as_worked_by_hand() {
    let desk = Desk::new();
    // For `ant` the ranking is 1, 2, 3, 5: the last ties with nothing, and 4 is empty.
    desk.write("d.txt", "ant\nant bee\nant bee cow\n\ndog\n");
    desk.write("q.txt", "ant\nzebra\nbee\n");
    desk.run("train tfidf d.txt -o t.slm");
    desk.write("trec.txt", "1 0 1 0\n1 0 2 1\n1 0 5 3\n1 0 4 1\n2 0 1 1\n");
    desk.write(
        "beir.tsv",
        "query-id\tcorpus-id\tscore\r\n1\t2\t1\r\n1\t5\t3\r\n1\t4\t1\r\n2\t1\t1\r\n",
    );
    desk.write(
        "turned.csv",
        "Judgements\nrelevance,doc_id,query_id,iteration\n1,2,1,0\n3,5,1,0\n1,4,1,0\n1,1,2,0\n",
    );
    let ndcg = (1.0 / 3f64.log2() + 3.0 / 5f64.log2()) / (3.0 + 1.0 / 3f64.log2() + 0.5);
    for qrels in ["trec.txt", "beir.tsv", "turned.csv"] {
        let scores = &desk.json(&format!(
            "evaluate t.slm d.txt --queries q.txt --qrels {qrels}"
        ))[0];
        for (name, of_first) in [
            ("map", 1.0 / 3.0),
            ("ndcg", ndcg),
            ("ndcg_at_10", ndcg),
            ("precision_at_10", 0.2),
            ("queries", 4.0),
        ] {
            assert!(
                (number(&scores[name]) - of_first / 2.0).abs() < 1e-12,
                "{name}: {scores}"
            );
        }
    }
}

#[test]
fn judgements_never_meet_row_numbers_where_a_table_has_ids() {
    let desk = Desk::new();
    desk.write("d.csv", "_id,text\n2,ant\n1,bee\n");
    desk.write("q.csv", "qid,query\n2,bee\n1,ant\n");
    desk.write("own.csv", "key,asked\n2,bee\n1,ant\n");
    desk.write("qrels.txt", "1 0 2 1\n2 0 1 1\n");
    desk.run("train tfidf d.csv -o t.slm");
    let evaluate = "evaluate t.slm d.csv --qrels qrels.txt --queries q.csv";
    assert_mentions(&desk.run(evaluate).1, &["the column `_id` as the ids"]);
    assert_eq!(desk.json(evaluate)[0]["map"], 1.0);
    assert_eq!(
        desk.json(&format!("{evaluate} --id-column _id"))[0]["map"],
        1.0
    );
    let hits =
        desk.json("search t.slm d.csv --queries own.csv --text-column asked --id-column key");
    assert_eq!(column(&hits, "query"), ["2", "1"]);
    assert_mentions(
        &desk.run("search t.slm d.csv the ant zebra").1,
        &["zebra (not in the training text)"],
    );
}

#[test]
fn tfidf_and_lsa_find_as_much_as_scikit_learn_on_three_test_collections() {
    let desk = Desk::new();
    for (name, peer, of_lsa) in [
        ("med", 0.493, 0.639),
        ("cranfield", 0.275, 0.291),
        ("cisi", 0.206, 0.189),
    ] {
        let Some(folder) = real_data(name) else {
            return;
        };
        for file in ["docs.jsonl.gz", "queries.jsonl", "qrels.txt"] {
            desk.write(file, std::fs::read(folder.join(file)).unwrap());
        }
        desk.run("train tfidf docs.jsonl.gz -o t.slm");
        let map = number(
            &desk.json("evaluate t.slm docs.jsonl.gz --queries queries.jsonl --qrels qrels.txt")[0]
                ["map"],
        );
        assert!(map >= peer - 0.01, "{name}: {map}");
        desk.run("train lsa docs.jsonl.gz -o t.slm");
        let map = number(
            &desk.json("evaluate t.slm docs.jsonl.gz --queries queries.jsonl --qrels qrels.txt")[0]
                ["map"],
        );
        assert!(map >= of_lsa - 0.01, "LSA on {name}: {map}");
    }
}
