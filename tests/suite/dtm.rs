//! Dynamic topics: planted drift comes back, every engine agrees, and a document is read with its own period's topics.

use ndarray::{Array2, Array3, Axis, s};
use rand::distr::weighted::WeightedIndex;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::{Gamma, StandardNormal};
use semlat::evaluate::{bound, perplexity};
use semlat::models::dtm::DtmParams;
use semlat::models::topic::TopicModel;
use semlat::testing::{GpuOptions, in_threads};
use semlat::train::Run;
use semlat::{Corpus, Engine, Silent, Tokenizer};

use crate::em_gpu::work_of_steps;
use crate::support::*;

/// The periods are uneven, and those between them are empty.
const YEARS: [u32; 8] = [2000, 2001, 2002, 2005, 2006, 2007, 2008, 2011];
const TOPICS: usize = 4;
const WORDS: usize = 160;

/// Documents drawn from the model's own story, with the columns `year` and `date`.
pub struct Chronicle {
    /// Periods x topics x words, for the words `w0`, `w1` and so on.
    topics: Array3<f64>,
    table: String,
}

impl Chronicle {
    pub fn new(drift: f64, documents: usize, tokens: usize) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(3);
        let own = |(topic, word): (usize, usize)| if word % TOPICS == topic { 0.0 } else { -5.0 };
        let mut logs = Array2::from_shape_fn((TOPICS, WORDS), own);
        let mut topics = Array3::zeros((YEARS.len(), TOPICS, WORDS));
        for (period, mut table) in topics.outer_iter_mut().enumerate() {
            let variance = match period {
                0 => 0.5,
                _ => drift * f64::from(YEARS[period] - YEARS[period - 1]),
            };
            logs.mapv_inplace(|log| {
                log + variance.sqrt() * random.sample::<f64, _>(StandardNormal)
            });
            let weights = logs.mapv(f64::exp);
            table.assign(&(&weights / &weights.sum_axis(Axis(1)).insert_axis(Axis(1))));
        }
        let words = topics.map_axis(Axis(2), |row| WeightedIndex::new(row.to_vec()).unwrap());
        let mut table = "id,year,date,text\n".to_owned();
        for document in 0..documents {
            let period = document % YEARS.len();
            let shares =
                [(); TOPICS].map(|()| random.sample(Gamma::new(0.2, 1.0).unwrap()) + 1e-12);
            let shares = WeightedIndex::<f64>::new(shares).unwrap();
            let text = String::from_iter((0..tokens).map(|_| {
                let topic = random.sample(&shares);
                format!("w{} ", random.sample(&words[[period, topic]]))
            }));
            let year = YEARS[period];
            table += &format!("d{document},{year},{year}-06-15,{text}\n");
        }
        Self { topics, table }
    }

    /// With `c.csv`, and `c.slc` prepared from it.
    pub fn desk(&self) -> Desk {
        let desk = Desk::new();
        desk.write("c.csv", &self.table);
        self.corpus().save(desk.path("c.slc")).unwrap();
        desk
    }

    fn corpus(&self) -> Corpus {
        corpus_from(&self.table)
    }
}

fn corpus_from(table: &str) -> Corpus {
    let desk = Desk::new();
    let path = desk.write("c.csv", table);
    Corpus::load(&path, &Default::default(), Tokenizer::Pretokenized, &Silent).unwrap()
}

fn dtm(drift: Option<f64>, iterations: Option<u32>) -> DtmParams {
    DtmParams {
        topics: Some(TOPICS),
        time_column: Some("year".to_owned()),
        drift,
        iterations,
        ..Default::default()
    }
}

fn fit_dtm(params: &DtmParams, corpus: &Corpus, engine: &Engine) -> TopicModel {
    params
        .fit(corpus, &whole_vocabulary(corpus), engine, &Silent)
        .unwrap()
}

/// Periods x topics x words, with the words in the order of their numbers.
fn period_topics(model: &TopicModel) -> Array3<f64> {
    let periods = &model.variants().unwrap().counts;
    let mut all = Array3::zeros((periods.len(), model.topic_count(), WORDS));
    for (period, (name, _)) in periods.iter().enumerate() {
        let table = model.within(name).unwrap().topic_word();
        for (column, word) in model.vocabulary().words().iter().enumerate() {
            let word: usize = word[1..].parse().unwrap();
            all.slice_mut(s![period, .., word])
                .assign(&table.column(column));
        }
    }
    all
}

/// The total variation between two sets of topics, as periods x topics.
fn distances(a: &Array3<f64>, b: &Array3<f64>) -> Array2<f64> {
    (a - b).mapv(f64::abs).sum_axis(Axis(2)) / 2.0
}

fn assert_agrees(found: &TopicModel, truth: &TopicModel) {
    let gaps = distances(&period_topics(found), &period_topics(truth));
    assert!(gaps.iter().all(|&gap| gap < 0.01), "{gaps}");
    let [found, truth] = [found, truth].map(|model| model.training().curve.last().unwrap().1);
    assert!((found - truth).abs() < 1e-3, "{found} for {truth}");
}

#[test]
fn planted_drift_is_recovered_and_topics_keep_their_identity() {
    for drift in [0.05, 0.3] {
        let chronicle = Chronicle::new(drift, 1600, 60);
        let model = fit_dtm(&dtm(None, None), &chronicle.corpus(), &cpu());
        let chosen = model.periods().unwrap().drift;
        assert!(
            (chosen / drift).ln().abs() < 2f64.ln(),
            "{chosen} for {drift}"
        );

        // Topics are matched in the first period alone, so one that changed places later would be far off.
        let learned = period_topics(&model);
        let nearest = |truth: ndarray::ArrayView1<f64>| {
            let gap = |&topic: &usize| {
                (&learned.slice(s![0, topic, ..]) - &truth)
                    .mapv(f64::abs)
                    .sum()
            };
            (0..TOPICS)
                .min_by(|a, b| gap(a).total_cmp(&gap(b)))
                .unwrap()
        };
        let first = chronicle.topics.index_axis(Axis(0), 0);
        let order = Vec::from_iter(first.outer_iter().map(nearest));
        let gaps = distances(&learned.select(Axis(1), &order), &chronicle.topics);
        assert!(gaps.iter().all(|&gap| gap < 0.09), "{drift}: {gaps}");

        // The true topics' mean over time is the best that a static model could hope for.
        let mean = chronicle
            .topics
            .mean_axis(Axis(0))
            .unwrap()
            .insert_axis(Axis(0));
        let of_static = distances(&chronicle.topics, &mean).mean().unwrap();
        assert!(
            gaps.mean().unwrap() < 0.5 * of_static,
            "{gaps} beside {of_static}"
        );
    }
}

#[test]
fn where_nothing_drifts_the_chosen_drift_is_near_zero() {
    let corpus = Chronicle::new(0.0, 1600, 60).corpus();
    for seed in 1..=3 {
        let model = fit_dtm(
            &DtmParams {
                seed,
                ..dtm(None, None)
            },
            &corpus,
            &cpu(),
        );
        let drift = model.periods().unwrap().drift;
        assert!(drift < 0.003, "{drift}");
    }
}

#[test]
fn the_cpu_follows_the_reference_on_any_threads_and_members() {
    let corpus = Chronicle::new(0.2, 240, 30).corpus();
    let params = dtm(None, Some(4));
    let model = with_threads(1, || fit_dtm(&params, &corpus, &cpu()));
    assert!(with_threads(3, || fit_dtm(&params, &corpus, &cpu())) == model);
    assert_agrees(&model, &fit_dtm(&params, &corpus, &Engine::Reference));
    let vocabulary = whole_vocabulary(&corpus);
    let shared = in_threads(3, |communicator| {
        let run = Run {
            communicator,
            ..Run::new(&cpu(), &Silent)
        };
        params.fit_in(&corpus, &vocabulary, &run)
    });
    assert_agrees(&shared.unwrap(), &model);
}

#[test]
fn a_gpu_follows_the_reference_and_no_limit_changes_a_bit() {
    let ample = GpuOptions::default();
    let Some(engine) = gpu(ample) else {
        return;
    };
    let corpus = Chronicle::new(0.2, 48, 30).corpus();
    let params = dtm(None, Some(3));
    let model = fit_dtm(&params, &corpus, &engine);
    assert_agrees(&model, &fit_dtm(&params, &corpus, &Engine::Reference));
    // The table then passes through in tiles.
    let short = GpuOptions {
        memory: Some(70_000),
        ..ample
    };
    assert!(fit_dtm(&params, &corpus, &gpu(short).unwrap()) == model);
    let [found, truth] = [&engine, &Engine::Reference]
        .map(|engine| model.transform(&corpus, engine, &Silent).unwrap().shares);
    assert!((found - truth).iter().all(|gap| gap.abs() < 1e-3));
}

#[test]
fn an_iteration_on_a_gpu_moves_neither_the_documents_nor_the_topics() {
    let Some(engine) = gpu(GpuOptions::default()) else {
        return;
    };
    let corpus = Chronicle::new(0.2, 160, 20).corpus();
    let steps = work_of_steps(&engine, |observer| {
        let params = dtm(Some(0.1), Some(3));
        params
            .fit(&corpus, &whole_vocabulary(&corpus), &engine, observer)
            .unwrap();
    });
    let last = steps.last().unwrap();
    let table_bytes = (4 * YEARS.len() * TOPICS * WORDS) as u64;
    assert!(
        last.bytes_up < table_bytes / 10 && last.bytes_down < table_bytes / 2,
        "{last:?}"
    );
}

#[test]
fn a_document_gets_its_own_periods_topics_or_the_nearest_or_those_of_all() {
    let chronicle = Chronicle::new(0.5, 400, 40);
    let model = fit_dtm(&dtm(Some(0.5), Some(5)), &chronicle.corpus(), &cpu());
    let text = chronicle
        .table
        .lines()
        .nth(1)
        .unwrap()
        .rsplit(',')
        .next()
        .unwrap();
    let plain = Corpus::from_texts([text], Tokenizer::Pretokenized);
    let scores = |model: &TopicModel, corpus: &Corpus| {
        let bound = bound(model, corpus, &cpu(), &Silent).unwrap().unwrap();
        let perplexity = perplexity(model, corpus, 1, &cpu(), &Silent).unwrap().value;
        let shares = model.transform(corpus, &cpu(), &Silent).unwrap().shares;
        [bound, perplexity.ln(), shares[[0, 0]].into()]
    };
    for (year, period) in [
        ("2000", Some("2000")),
        ("1850", Some("2000")),
        ("2003", Some("2002")),
        ("2003.5", Some("2002")),
        ("2004", Some("2005")),
        ("2050", Some("2011")),
        ("NA", None),
    ] {
        let found = scores(&model, &corpus_from(&format!("year,text\n{year},{text}\n")));
        let alone = period.map_or_else(|| model.clone(), |name| model.within(name).unwrap());
        let expected = scores(&alone, &plain);
        let mut gaps = found.iter().zip(expected).map(|(a, b)| (a - b).abs());
        assert!(
            gaps.all(|gap| gap < 1e-4),
            "{year}: {found:?} for {expected:?}"
        );
    }
    let [own, other] = ["2000", "2011"].map(|name| scores(&model.within(name).unwrap(), &plain)[0]);
    assert!(own > other + 0.3, "{own} beside {other}");
}

#[test]
fn explain_and_effects_give_a_word_to_the_topic_that_has_it_in_the_documents_period() {
    // `net` is a word of fishing at first, and of computers later.
    let texts = [
        (1950, "boat fish sea net"),
        (1950, "chip code disk tape"),
        (2000, "boat fish sea quota"),
        (2000, "chip code disk net"),
    ];
    let rows = texts.map(|(year, text)| format!("{year},{text}\n").repeat(20));
    let desk = Desk::new();
    desk.write("c.csv", "year,text\n".to_owned() + &rows.concat());
    desk.run("train dtm c.csv --time-column year -k 2 --drift 1 --keep-all -o m.slm");
    for (year, partner) in [(1950, 0), (2000, 1)] {
        desk.write("new.csv", format!("year,text\n{year},boat chip net\n"));
        let words = desk.json("explain m.slm new.csv --by-word");
        assert_ne!(words[0]["topic"], words[1]["topic"]);
        assert_eq!(words[2]["topic"], words[partner]["topic"], "{year}");
        assert!(words[2]["probability"].as_f64().unwrap() > 0.95);
    }
    let same_text = "1950,net net\n2000,net net\n".repeat(10);
    desk.write("new.csv", format!("year,text\n{same_text}"));
    let effects = desk.json("effects m.slm new.csv --formula factor(year)");
    assert!(effects[1]["estimate"].as_f64().unwrap().abs() > 0.9);
}

#[test]
fn words_by_period_changes_and_courses_are_those_of_the_periods_topics() {
    let desk = Chronicle::new(0.3, 400, 40).desk();
    desk.run("train dtm c.slc --period year -k 4 --drift 0.3 --keep-all -o m.slm");
    let model = TopicModel::open(desk.path("m.slm")).unwrap();
    let topic = period_topics(&model).index_axis(Axis(1), 2).to_owned();
    let best = |score: &dyn Fn(usize) -> f64| {
        let mut words = Vec::from_iter(0..WORDS);
        words.sort_by(|&a, &b| score(b).total_cmp(&score(a)));
        serde_json::json!(Vec::from_iter(
            words[..3].iter().map(|word| format!("w{word}"))
        ))
    };

    let rows = desk.json("topics m.slm --by period --only 2 --top 3 --plot periods.svg");
    let courses = desk.json("topics m.slm --follow w7 --only 2 --plot courses.svg");
    assert_eq!([rows.len(), courses.len()], [YEARS.len(); 2]);
    for (period, (row, course)) in rows.iter().zip(&courses).enumerate() {
        assert_eq!(row["period"], YEARS[period].to_string());
        assert_eq!(row["words"], best(&|word| topic[[period, word]]));
        assert!((course["probability"].as_f64().unwrap() / topic[[period, 7]] - 1.0).abs() < 1e-5);
    }
    // Every period has 50 documents of 40 tokens.
    let tokens = &model.periods().unwrap().tokens;
    assert!(
        tokens
            .sum_axis(Axis(1))
            .iter()
            .all(|sum| (sum - 2000.0).abs() < 0.1)
    );

    // The period of each of the topic's tokens, in the order of time.
    let of_tokens = tokens.column(2).to_vec().into_iter().enumerate();
    let in_time =
        Vec::from_iter(of_tokens.flat_map(|(period, n)| vec![period; n.round() as usize]));
    let quarter = in_time.len() / 4;
    let [early, late] = [&in_time[..quarter], &in_time[in_time.len() - quarter..]]
        .map(|periods| topic.select(Axis(0), periods).mean_axis(Axis(0)).unwrap());
    let rise = |word: usize| (late[word] - early[word]) * (late[word] / early[word]).ln().abs();
    let rows = desk.json("topics m.slm --changes --only 2 --top 3 --plot changes.svg");
    assert_eq!(rows[0]["words"], best(&rise));
    assert_eq!(rows[1]["words"], best(&|word| -rise(word)));
    assert_mentions(
        &desk.text("changes.svg"),
        &[rows[1]["words"][0].as_str().unwrap(), "2005"],
    );
}

#[test]
fn a_merged_topic_has_its_parts_counts_in_every_period() {
    let desk = Chronicle::new(0.3, 200, 30).desk();
    desk.run("train dtm c.slc --time-column year -k 4 --drift 0.3 --keep-all -o m.slm");
    desk.run("topics m.slm --merge 0,2 --drop 1 -o edited.slm");
    let [trained, edited] = ["m.slm", "edited.slm"].map(|name| {
        let model = TopicModel::open(desk.path(name)).unwrap();
        // From probabilities, in which each count is raised by 0.01, back to each period's counts.
        let totals = ndarray::aview1(model.topic_totals()).insert_axis(Axis(1));
        let raised = &totals + 0.01 * model.vocabulary().len() as f64;
        let parts = (period_topics(&model) * raised - 0.01) / totals;
        parts * model.periods().unwrap().tokens.view().insert_axis(Axis(2))
    });
    let of_parts = trained.select(Axis(1), &[0, 3])
        + trained.select(Axis(1), &[2, 3]) * ndarray::array![[1.0], [0.0]];
    assert!((edited - of_parts).iter().all(|gap| gap.abs() < 0.02));
    let [trained, edited] = ["m", "edited"]
        .map(|name| numbers(&desk.json(&format!("transform {name}.slm c.slc"))[5]["vector"]));
    assert!((edited[0] - (trained[0] + trained[2]) / (1.0 - trained[1])).abs() < 1e-4);
    assert_eq!(desk.json("topics edited.slm --changes").len(), 4);
    assert_eq!(desk.json("topics edited.slm c.slc --typical 2").len(), 4);
    desk.run("evaluate edited.slm c.slc");
}

#[test]
fn missing_dates_are_left_out_and_unusable_times_are_named() {
    let chronicle = Chronicle::new(0.2, 64, 20);
    let desk = chronicle.desk();
    let train = |file: &str, options: &str| {
        format!("train dtm {file} -k 2 --iterations 2 {options} -o m.slm")
    };
    let with = |old: &str, new: &str| desk.write("d.csv", chronicle.table.replace(old, new));

    with("d9,2001,2001-06-15", "d9,,");
    for options in ["--period year", "--time-column year"] {
        let (_, messages) = desk.run(&train("d.csv", options));
        assert_mentions(
            &messages,
            &["8 periods", "1 of 64, such as document d9", "no part"],
        );
        assert_eq!(desk.json("info m.slm")[0]["documents"], 63);
        let (rows, messages) = desk.run("transform m.slm d.csv --json");
        assert_eq!(rows.lines().count(), 64);
        assert_mentions(&messages, &["document d9", "all periods together"]);
    }
    desk.write("plain.csv", "id,topic,text\na,b,w1 w2\n");
    assert_mentions(
        &desk.run("transform m.slm plain.csv").1,
        &["no column `year`"],
    );
    assert_mentions(
        &desk.error(&train("plain.csv", "--seed 1"), 1),
        &["--date-column", "--time-column"],
    );

    with("d9,2001,2001-06-15", "d9,soon,2001-13-45");
    assert_mentions(&desk.error("transform m.slm d.csv", 1), &["`soon`", "d9"]);
    for (options, status, parts) in [
        ("--period year", 1, ["`2001-13-45`", "d9"]),
        ("--time-column year", 1, ["`soon`", "not a number"]),
        ("--time-column date", 1, ["not a number", "--date-column"]),
        ("--date-column sent", 1, ["`sent`", "--date-column"]),
        ("--where year=2000", 1, ["two periods", "2000-06-15"]),
        (
            "--time-column year --period year",
            2,
            ["--period", "--time-column"],
        ),
        ("--period-width 2", 2, ["--period-width", "needs"]),
        ("--period year --period-width 0.5", 2, ["whole", "years"]),
        ("--drift -1", 2, ["--drift", "0 or more"]),
    ] {
        assert_mentions(&desk.error(&train("d.csv", options), status), &parts);
    }
    assert_mentions(&desk.error("topics m.slm --follow zebra", 2), &["`zebra`"]);
    desk.run("train lda c.slc -k 2 --iterations 2 -o lda.slm");
    assert_mentions(&desk.error("topics lda.slm --changes", 2), &["dynamic"]);
}

#[test]
fn new_dates_are_read_in_the_order_of_the_training_dates() {
    let desk = Desk::new();
    let rows = ["25/01/2024,ant bee\n", "25/06/2024,cow dog\n"]
        .concat()
        .repeat(5);
    desk.write("c.csv", "date,text\n".to_owned() + &rows);
    desk.run("train dtm c.csv --period month -k 1 --drift 1 --keep-all -o m.slm");
    let perplexity = |column: &str, date: &str, options: &str| {
        desk.write("new.csv", format!("{column},text\n{date},ant bee\n"));
        desk.json(&format!(
            "evaluate m.slm new.csv --scores perplexity{options}"
        ))[0]["perplexity"]
            .clone()
    };
    let [january, june] = ["2024-01-06", "2024-06-01"].map(|date| perplexity("date", date, ""));
    assert!(january.as_f64() < june.as_f64());
    assert_eq!(perplexity("date", "06/01/2024", ""), january);
    assert_eq!(
        perplexity("date", "06/01/2024", " --date-order month-first"),
        june
    );
    assert_eq!(
        perplexity("sent", "2024-06-01", " --date-column sent"),
        june
    );
}

#[test]
fn date_options_and_a_column_of_periods_yield_to_the_models_own_periods() {
    let desk = Desk::new();
    let rows = "01/25/2024,ant bee\n06/03/2024,cow dog\n".repeat(5);
    desk.write("c.csv", "day,text\n".to_owned() + &rows);
    desk.run("train dtm c.csv --date-column day --period day --period-width 7 -k 1 --drift 1 --keep-all -o m.slm");
    let score = |input: &str| {
        desk.json(&format!("evaluate m.slm {input} --scores perplexity"))[0]["perplexity"].clone()
    };
    let perplexity = |columns: &str, cells: &str, options: &str| {
        desk.write("new.csv", format!("{columns},text\n{cells},ant bee\n"));
        score(&format!("new.csv{options}"))
    };
    let [january, june] = ["2024-01-06", "2024-06-01"].map(|date| perplexity("day", date, ""));
    assert!(january.as_f64() < june.as_f64());
    for (columns, cells, options, expected) in [
        ("day", "06/01/2024", "", &june),
        ("day", "06/01/2024", " --period month", &june),
        ("day", "06/01/2024", " --date-order day-first", &january),
        ("sent", "2024-06-01", " --date-column sent", &june),
        ("day,period", "2024-06-01,2024-01-06", "", &june),
        ("period", "2024-01-06", "", &january),
        (
            "day,sent",
            "2024-06-01,2024-01-06",
            " --date-column sent --period year",
            &january,
        ),
    ] {
        assert_eq!(
            &perplexity(columns, cells, options),
            expected,
            "{columns}{options}"
        );
    }
    desk.run("prepare new.csv --date-column sent -o new.slc");
    assert_eq!(score("new.slc"), june);
    assert_eq!(
        perplexity("sent", "2024-01-06", " --date-column sent"),
        january
    );
    desk.run("prepare new.csv --date-column sent -o new.slc");
    assert_eq!(score("new.slc"), january);
}

#[test]
fn shares_by_period_take_the_models_column_and_a_period_without_tokens_has_none() {
    let chronicle = Chronicle::new(0.2, 64, 20);
    let desk = chronicle.desk();
    desk.write(
        "d.csv",
        chronicle.table.clone() + "empty,2003,2003-06-15,\n",
    );
    for options in ["--time-column year", "--date-column year"] {
        desk.run(&format!(
            "train dtm d.csv {options} -k 2 --iterations 2 -o m.slm"
        ));
        for row in desk.json("topics m.slm --by period") {
            assert_eq!(row["share"].is_null(), row["period"] == "2003", "{row}");
        }
        let rows = desk.json("topics m.slm c.csv --by period --only 0");
        let groups = Vec::from_iter(rows.iter().map(|row| row["group"].as_str().unwrap()));
        assert_eq!(groups, YEARS.map(|year| year.to_string()));
    }
    assert_eq!(
        desk.json("transform m.slm c.csv --date-column year")[3]["vector"],
        desk.json("transform m.slm c.csv")[3]["vector"]
    );
}

#[test]
fn a_stray_time_is_left_off_the_plot_and_is_nearest_to_no_other() {
    let chronicle = Chronicle::new(0.3, 160, 20);
    let desk = chronicle.desk();
    desk.write("d.csv", chronicle.table.replace("d9,2001,", "d9,9999,"));
    desk.run(
        "train dtm d.csv --time-column year -k 2 --drift 0.3 --iterations 2 --keep-all -o m.slm",
    );
    desk.run("topics m.slm --follow w7 --plot p.svg");
    assert_mentions(&desk.text("p.svg"), &["leaves", "far"]);
    let [last, late, stray] = [2011, 9000, 9999].map(|year| {
        desk.write("new.csv", format!("year,text\n{year},w1 w2 w3 w4 w5 w6\n"));
        desk.json("evaluate m.slm new.csv --scores perplexity")[0]["perplexity"].clone()
    });
    assert_eq!(late, last);
    assert_ne!(stray, last);
}

#[test]
fn relevance_promises_no_recall_unless_both_sides_are_dated_alike() {
    let table = Chronicle::new(0.2, 200, 20).table;
    let rows = Vec::from_iter(table.lines().skip(1));
    let desk = Desk::new();
    for (name, rows) in [("old", &rows[..160]), ("new", &rows[160..])] {
        let rows = rows.join("\n");
        desk.write(&format!("{name}.csv"), format!("id,year,date,text\n{rows}"));
        desk.write(
            &format!("{name}_undated.csv"),
            format!("id,a,b,text\n{rows}"),
        );
    }
    desk.run("train dtm old.csv --time-column year -k 4 --drift 0.2 --iterations 2 -o m.slm");
    for (documents, reference, is_promised) in [
        ("old", "new", true),
        ("old", "new_undated", false),
        ("old_undated", "new_undated", false),
        ("old_undated", "new", false),
    ] {
        let (_, messages) = desk.run(&format!(
            "relevance m.slm {documents}.csv --reference {reference}.csv --recall 0.7"
        ));
        assert_eq!(
            messages.contains("on documents like the reference"),
            is_promised,
            "{messages}"
        );
        assert_eq!(
            messages.contains("not dated alike"),
            !is_promised,
            "{messages}"
        );
    }
}

#[test]
fn seed_words_name_a_topic_and_hold_it_in_every_period() {
    let desk = Chronicle::new(0.1, 400, 40).desk();
    desk.write("seeds.txt", "third: w2 w6 w10 w14\n");
    desk.run("train dtm c.slc --time-column year -k 4 --seed-words seeds.txt --keep-all -o m.slm");
    let model = TopicModel::open(desk.path("m.slm")).unwrap();
    assert_eq!(model.topic_name(0), Some("third"));
    let of_its_words = period_topics(&model)
        .slice(s![.., 0, 2..;TOPICS])
        .sum_axis(Axis(1));
    assert!(
        of_its_words.iter().all(|&part| part > 0.9),
        "{of_its_words}"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn training_keeps_to_its_formula_for_memory_or_is_refused_before_it_starts() {
    let desk = Desk::new();
    let text = |document: usize| {
        String::from_iter((0..100).map(|at| format!("w{} ", (document * 37 + at * at) % 2000)))
    };
    let rows = (0..1000).map(|document| format!("{},{}\n", document % 50, text(document)));
    desk.write("c.csv", "time,text\n".to_owned() + &String::from_iter(rows));
    let train = |megabytes: u64| {
        format!(
            "train dtm c.csv --pretokenized --keep-all --time-column time -k 24 --iterations 2 --device cpu --threads 2 --memory {megabytes}MB -o m.slm"
        )
    };
    // docs/dtm.md: (20 x 32 + 128) x 2,000 words x 50 periods is 77 MB.
    assert_mentions(
        &desk.error(&train(70), 1),
        &["needs", "fewer than 50 periods"],
    );
    let peak = desk.peak_kilobytes(&(train(85) + " -q")) * 1024 / 1_000_000;
    assert!(peak <= 85, "{peak} MB");
}

#[test]
fn the_addresses_are_predicted_far_better_than_by_static_topics() {
    let Some(path) = real_data("sotu/sotu.jsonl.gz") else {
        return;
    };
    let desk = Desk::new();
    desk.write("sotu.jsonl.gz", std::fs::read(path).unwrap());
    desk.run(
        "split sotu.jsonl.gz --chunk-tokens 350 --holdout 0.1 --train train.slc --test test.slc",
    );
    let [of_static, of_dynamic] = ["lda", "dtm"].map(|kind| {
        desk.run(&format!(
            "train {kind} train.slc -k 10 --min-df 20 --device cpu -o m.slm"
        ));
        desk.json("evaluate m.slm test.slc --scores perplexity")[0]["perplexity"]
            .as_f64()
            .unwrap()
    });
    assert!(
        of_dynamic < 0.92 * of_static,
        "{of_dynamic} beside {of_static}"
    );
}
