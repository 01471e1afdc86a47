//! Intrusion sheets: what they show, how they are read back, and the scores of sheets that are filled by a rule.

use std::collections::{BTreeMap, BTreeSet};

use semlat::models::topic::TopicModel;
use serde_json::Value;

use crate::support::*;

/// A row by its fields' names.
type Row = BTreeMap<String, String>;

fn table(desk: &Desk, name: &str) -> Vec<Row> {
    let mut reader = csv::Reader::from_path(desk.path(name)).unwrap();
    reader.deserialize().map(Result::unwrap).collect()
}

/// A task as its key has it.
struct Task {
    id: String,
    topic: usize,
    document: String,
    /// Each option's text, topic and probability.
    options: Vec<(String, usize, f64)>,
    intruder: usize,
}

fn key(desk: &Desk, name: &str) -> Vec<Task> {
    let rows = table(desk, name);
    let task = |rows: &[Row]| Task {
        id: rows[0]["task"].clone(),
        topic: rows[0]["topic"].parse().unwrap(),
        document: rows[0]["document"].clone(),
        options: Vec::from_iter(rows.iter().map(|row| {
            let topic = row["option_topic"].parse().unwrap();
            let probability = row["probability"].parse().unwrap();
            (row["option"][3..].to_owned(), topic, probability)
        })),
        intruder: rows.iter().position(|row| row["intruder"] == "1").unwrap(),
    };
    Vec::from_iter(rows.chunk_by(|a, b| a["task"] == b["task"]).map(task))
}

fn fill(desk: &Desk, name: &str, tasks: &[Task], answer: impl Fn(&Task) -> String) {
    let rows = tasks.iter().map(|it| format!("{},{}\n", it.id, answer(it)));
    desk.write(name, format!("task,answer\n{}", String::from_iter(rows)));
}

fn letter(place: usize) -> String {
    char::from(b'A' + place as u8).to_string()
}

fn assert_near(row: &Value, field: &str, truth: f64) {
    let found = row[field].as_f64().unwrap();
    assert!(
        (found - truth).abs() < 1e-4,
        "{field} is not {truth}: {row}"
    );
}

/// Texts that each join three of the sample's, on three subjects. No two have more than one in common.
pub fn mixed_sample() -> String {
    let mut reader = csv::Reader::from_path(SAMPLE).unwrap();
    let rows: Vec<Row> = reader.deserialize().map(Result::unwrap).collect();
    let mut mixed = "id,label,text\n".to_owned();
    for (at, row) in rows.iter().enumerate() {
        let texts = [0, 1, 3].map(|step| rows[(at + step) % rows.len()]["text"].as_str());
        let text = texts.join(" ").replace('"', "");
        mixed += &format!("{at},{},\"{text}\"\n", row["label"]);
    }
    mixed
}

/// An imported model of ten topics with words of their own, many of which a spreadsheet would change.
fn with_awkward_words() -> Desk {
    let mut state = "#doc source pos typeindex type topic\n#alpha :".to_owned();
    state += &format!("{}\n#beta : 0.01\n", " 0.1".repeat(10));
    for topic in 0..10 {
        let letter = char::from(b'a' + topic);
        let words = [
            letter.to_string(),
            topic.to_string(),
            format!("={letter}x"),
            format!("mar{}", topic + 1),
            format!("00{}", topic + 11),
            format!("-{letter}x"),
            format!("{letter}straße"),
            format!("1{topic}e5"),
            format!("{letter}éé"),
        ];
        for (rank, word) in words.iter().enumerate() {
            let number = 10 * usize::from(topic) + rank;
            state += &format!("{topic} NA 0 {number} {word} {topic}\n").repeat(20 - rank);
        }
    }
    let desk = Desk::new();
    desk.write("state.txt", state);
    desk.run("import state.txt -o m.slm");
    desk.run("intrusion m.slm -o words.csv");
    desk
}

#[test]
fn a_word_sheet_has_top_words_and_an_intruder_and_gives_nothing_away() {
    let desk = Desk::with_model();
    let model = TopicModel::open(desk.path("m.slm")).unwrap();
    let topics = desk.json("topics m.slm --top 15");
    let mut places = [0; 6];
    for seed in 0..24 {
        desk.run(&format!("intrusion m.slm --seed {seed} -o {seed}.csv"));
        let sheet = desk.text(&format!("{seed}.csv"));
        let tasks = key(&desk, &format!("{seed}.key.csv"));
        assert_eq!(
            BTreeSet::from_iter(tasks.iter().map(|it| it.topic)).len(),
            5
        );
        for task in tasks {
            let mut own = BTreeSet::from_iter(task.options.iter().map(|it| it.0.as_str()));
            let (word, home, _) = &task.options[task.intruder];
            own.remove(word.as_str());
            let top = |topic: usize| {
                let words = topics[topic]["words"].as_array().unwrap().iter();
                words.map(|word| word.as_str().unwrap())
            };
            assert_eq!(own, top(task.topic).take(5).collect());
            assert!(top(*home).any(|other| other == word));
            let probability = |topic| model.probability_of(word, topic).unwrap();
            assert!(10.0 * probability(task.topic) <= probability(*home));
            assert_eq!(sheet.matches(&format!(") {word},")).count(), 1);
            places[task.intruder] += 1;
        }
        let header = "task,question,option_a,option_b,option_c,option_d,option_e,option_f,answer\n";
        assert!(sheet.starts_with(header));
    }
    assert!(places.iter().all(|n| (8..=34).contains(n)), "{places:?}");
    desk.run("intrusion m.slm --seed 23 --threads 1 -o again.csv");
    assert_eq!(desk.read("again.csv"), desk.read("23.csv"));
}

#[test]
fn word_sheets_that_are_filled_by_a_rule_get_its_precision_and_intervals() {
    let desk = with_awkward_words();
    let tasks = key(&desk, "words.key.csv");
    let right_below = |topics: usize| {
        move |task: &Task| letter((task.intruder + usize::from(task.topic >= topics)) % 6)
    };
    fill(&desk, "ann.csv", &tasks, right_below(8));
    fill(&desk, "bob.csv", &tasks, right_below(4));

    // 8 of 10, with a variance of 0.16 / 9: Wilson's interval for 9 trials, with t(9) = 2.2622.
    let row = &desk.json("evaluate m.slm --intrusion ann.csv")[0];
    assert_near(row, "model_precision", 0.8);
    assert_near(row, "precision_low", 0.4270);
    assert_near(row, "precision_high", 0.9555);
    assert_near(row, "chance", 1.0 / 6.0);
    assert!(row["topic_log_odds"].is_null());

    // The tasks' means vary by 1.4 / 90 and the raters' by 0.04, which is 4.32 trials with 1.897 degrees of freedom.
    let row = &desk.json("evaluate m.slm --intrusion ann.csv bob.csv")[0];
    assert_eq!(
        [&row["tasks"], &row["raters"], &row["answers"]],
        [10, 2, 20]
    );
    assert_near(row, "model_precision", 0.6);
    assert_near(row, "precision_low", 0.0644);
    assert_near(row, "precision_high", 0.9703);

    let rows = desk.json("evaluate m.slm --intrusion ann.csv bob.csv --by-topic");
    let precisions = Vec::from_iter(rows.iter().map(|row| row["model_precision"].clone()));
    assert_eq!(precisions, [1., 1., 1., 1., 0.5, 0.5, 0.5, 0.5, 0., 0.]);
    // Wilson's for 1 of 2.
    assert_near(&rows[4], "precision_low", 0.0945);
}

#[test]
fn topic_sheets_that_are_filled_by_a_rule_get_its_log_odds() {
    let desk = Desk::with_model();
    desk.write("mixed.csv", mixed_sample());
    for kind in ["lda", "plsi", "stm --content label --restarts 1"] {
        desk.run(&format!(
            "train {kind} sample.csv -k 7 --iterations 9 -o m.slm"
        ));
        desk.run("intrusion m.slm mixed.csv --tasks 20 -o tasks.csv");
        let tasks = key(&desk, "tasks.key.csv");
        let documents = desk.json("transform m.slm mixed.csv");
        let sample = table(&desk, "mixed.csv");
        let mut log_odds = 0.0;
        for (task, shown) in tasks.iter().zip(table(&desk, "tasks.csv")) {
            let at = sample.iter().position(|row| row["id"] == task.document);
            assert_eq!(shown["text"], sample[at.unwrap()]["text"]);
            let shares = numbers(&documents[at.unwrap()]["vector"]);
            let mut sorted = shares.clone();
            sorted.sort_by(|a, b| b.total_cmp(a));
            let mut own = Vec::from_iter(task.options.iter().map(|it| shares[it.1]));
            let intruder = own.remove(task.intruder);
            own.sort_by(|a, b| b.total_cmp(a));
            assert_eq!(own, sorted[..3]);
            assert!(2.0 * intruder <= sorted[2] && intruder + 0.05 <= sorted[2]);
            log_odds += (intruder.max(1e-6) / sorted[0]).ln() / 20.0;
        }
        fill(&desk, "right.csv", &tasks, |task| letter(task.intruder));
        fill(&desk, "worst.csv", &tasks, |task| {
            let largest = task.options.iter().find(|it| it.1 == task.topic);
            largest.unwrap().0.replace(',', "")
        });
        for (sheets, precision) in [
            ("right.csv", 1.0),
            ("worst.csv", 0.0),
            ("right.csv worst.csv", 0.5),
        ] {
            let row = &desk.json(&format!("evaluate m.slm --intrusion {sheets}"))[0];
            assert_near(row, "model_precision", precision);
            assert_near(row, "topic_log_odds", (1.0 - precision) * log_odds);
        }
        // No error in 20, with t(19) = 2.0930, allows for errors in 17.968% of the tasks.
        let row = &desk.json("evaluate m.slm --intrusion right.csv")[0];
        assert_near(row, "log_odds_low", 0.179681 * log_odds);
        assert_near(row, "log_odds_high", 0.0);
        std::fs::remove_file(desk.path("tasks.key.csv")).unwrap();
    }
}

#[test]
fn a_sheet_gives_the_same_scores_however_it_is_answered_and_saved() {
    let desk = with_awkward_words();
    let tasks = key(&desk, "words.key.csv");
    assert_eq!(tasks.len(), 10);
    let pick = |task: &Task| task.topic % 6;
    let word = |task: &Task| task.options[pick(task)].0.clone();
    fill(&desk, "plain.csv", &tasks, |task| letter(pick(task)));
    let truth = desk.json("evaluate m.slm --intrusion plain.csv --by-topic");
    let check = |name: &str| {
        let found = desk.json(&format!("evaluate m.slm --intrusion {name} --by-topic"));
        assert_eq!(found, truth, "{name}");
    };
    let spellings: [&dyn Fn(&Task) -> String; 7] = [
        &|task| format!(" {}) ", letter(pick(task)).to_lowercase()),
        &|task| (pick(task) + 1).to_string(),
        &|task| format!("{}.0", pick(task) + 1),
        &word,
        &|task| format!("'{}", word(task).to_uppercase()),
        &|task| format!("{}) {}", letter(pick(task)), word(task)),
        &|task| {
            word(task)
                .parse::<f64>()
                .map_or(word(task), |it| format!("{it:E}"))
        },
    ];
    for (number, spelling) in spellings.iter().enumerate() {
        fill(&desk, &format!("{number}.csv"), &tasks, spelling);
        check(&format!("{number}.csv"));
    }

    let sheet = desk.text("words.csv");
    assert!(sheet.starts_with('\u{feff}') && !sheet.contains(",=") && !sheet.contains(",-"));
    let mut lines = Vec::from_iter(sheet.lines().map(str::to_owned));
    for (line, task) in lines[1..].iter_mut().zip(&tasks) {
        *line += &letter(pick(task));
    }
    lines[1..].reverse();
    lines.insert(4, ",,,,,,,,".to_owned());
    desk.write(
        "excel.csv",
        lines.join("\r\n").replace(',', ";").to_uppercase(),
    );
    check("excel.csv");
    let mut book = rust_xlsxwriter::Workbook::new();
    let page = book.add_worksheet();
    page.write(0, 0, "Ann's answers").unwrap();
    for (row, line) in (2..).zip(&lines) {
        let cells = line.trim_start_matches('\u{feff}').rsplit(',');
        page.write_row(row, 0, cells).unwrap();
    }
    book.save(desk.path("book.xlsx")).unwrap();
    check("book.xlsx");

    fill(&desk, "some.csv", &tasks[2..], |task| {
        match task.id.ends_with("-5") {
            true => "?".to_owned(),
            false => letter(task.intruder),
        }
    });
    let row = &desk.json("evaluate m.slm --intrusion some.csv")[0];
    assert_eq!([&row["answers"], &row["model_precision"]], [7.0, 1.0]);
}

#[test]
fn a_sheet_that_cannot_be_scored_is_refused_by_its_cause() {
    let desk = with_awkward_words();
    let tasks = key(&desk, "words.key.csv");
    let id = &tasks[0].id;
    let other = &tasks[0].options[1].0;
    let sheet = desk.text("words.csv");
    let moved = sheet.lines().nth(2).unwrap().replace(&tasks[1].id, id);
    let header = sheet.lines().next().unwrap();
    for (text, cause) in [
        (format!("task,answer\n{id},01-Mar\n"), "a date"),
        (format!("task,answer\n{id},#NAME?\n"), "formula"),
        (format!("task,answer\n{id},G\n"), "from A to F"),
        (format!("task,answer\n{id},A) {other}\n"), "text of another"),
        (format!("task,answer\n{id},A\n{id},B\n"), "answered twice"),
        (format!("task,answer\n{id}0000,A\n"), "no key has"),
        (format!("{header}\n{moved}A\n"), "sorted without the rest"),
        ("task,answer\n1,A\n".to_owned(), "no task's id"),
        (format!("{id},A\n"), "needs its header"),
        (sheet.clone(), "no answers"),
        (desk.text("words.key.csv"), "it is a key"),
    ] {
        desk.write("bad.csv", text);
        let message = desk.error("evaluate m.slm --intrusion bad.csv", 1);
        assert_mentions(&message, &["bad.csv", cause]);
    }
    desk.write(
        "two.csv",
        format!("rater,task,answer\nAnn,{id},A\nBob,{id},B\n"),
    );
    assert_eq!(
        desk.json("evaluate m.slm --intrusion two.csv")[0]["raters"],
        2
    );

    desk.write("names.txt", "0 first\n");
    desk.run("topics m.slm --names names.txt -o named.slm");
    desk.run("evaluate named.slm --intrusion two.csv");
    desk.run("topics m.slm --merge 8,9 -o other.slm");
    let refusal = desk.error("evaluate other.slm --intrusion two.csv", 1);
    assert_mentions(&refusal, &["another model"]);
    for (command, cause) in [
        ("intrusion m.slm -o two.csv", "hold answers"),
        ("intrusion m.slm", "tasks.csv"),
        ("evaluate m.slm --intrusion two.csv ./two.csv", "twice"),
    ] {
        assert_mentions(&desk.error(command, 2), &[cause]);
    }
}

#[test]
fn neither_answers_nor_the_key_to_another_sheet_are_written_over() {
    let desk = with_awkward_words();
    let sheet = desk.text("words.csv");
    let filled = sheet.replacen(",\n", ",A\n", 1);
    for text in [
        format!("{filled},,,,,,,,these were hard\n"),
        format!("{}{filled}", "a title\n".repeat(20)),
        filled.replace("answer", "Ann"),
        sheet.replacen(",\n", ",,A\n", 1),
    ] {
        desk.write("ann.csv", &text);
        for options in ["-o ann.csv", "-o new.csv --key ann.csv"] {
            let refusal = desk.error(&format!("intrusion m.slm {options}"), 2);
            assert_mentions(&refusal, &["ann.csv", "hold answers"]);
            assert_eq!(desk.text("ann.csv"), text);
        }
    }
    desk.write("cut.jsonl", "{\"task\": \"x\", \"answer\": \"A\"}\n{\"task");
    assert_mentions(&desk.error("intrusion m.slm -o cut.jsonl", 2), &["answers"]);

    let before = desk.text("words.key.csv");
    for output in ["words.csv", "words.key.csv"] {
        let refusal = desk.error(&format!("intrusion m.slm --seed 9 -o {output}"), 2);
        assert_mentions(&refusal, &["words.key.csv", "another sheet", "--key"]);
    }
    assert_eq!(desk.text("words.csv"), sheet);
    assert_eq!(desk.text("words.key.csv"), before);
    for output in ["words.csv", "w.tsv", "w.tsv", "w.jsonl", "w.jsonl"] {
        desk.run(&format!("intrusion m.slm -o {output}"));
    }
}

#[test]
fn a_damaged_key_matters_only_to_its_own_sheet() {
    let desk = with_awkward_words();
    desk.run("intrusion m.slm --seed 9 -o other.csv");
    for name in ["words", "other"] {
        let tasks = key(&desk, &format!("{name}.key.csv"));
        fill(&desk, &format!("{name}.csv"), &tasks, |it| {
            letter(it.intruder)
        });
    }
    desk.write("other.key.csv", desk.text("other.key.csv") + "a note\n");
    let row = &desk.json("evaluate m.slm --intrusion words.csv")[0];
    assert_near(row, "model_precision", 1.0);
    let refusal = desk.error("evaluate m.slm --intrusion other.csv", 1);
    assert_mentions(&refusal, &["other.key.csv", "changed"]);
}

/// An imported model whose first topics have six words each, such as `t0w5`, and whose last two are empty.
pub fn with_empty_topics(filled: usize) -> Desk {
    let mut state = "#doc source pos typeindex type topic\n#alpha :".to_owned();
    state += &format!("{} 0.001 0.001\n#beta : 0.01\n", " 0.1".repeat(filled));
    for number in 0..6 * filled {
        let topic = number / 6;
        state += &format!("{topic} NA 0 {number} t{topic}w{} {topic}\n", number % 6).repeat(50);
    }
    let desk = Desk::new();
    desk.write("state.txt", state);
    desk.run("import state.txt -o m.slm");
    desk
}

#[test]
fn sheets_have_no_empty_topic_and_no_document_without_three_clear_topics() {
    let desk = with_empty_topics(5);
    let mut dice = crate::properties::Dice::new(1);
    let mut text = |topics: &[usize]| {
        let words = (0..36).map(|at| format!("t{}w{} ", topics[at % topics.len()], dice.below(6)));
        String::from_iter(words) + "\n"
    };
    let pure = String::from_iter((0..7).map(|at| text(&[at % 5])));
    let mixed = String::from_iter((0..12).map(|at| text(&[at % 5, (at + 1) % 5, (at + 2) % 5])));
    desk.write("all.txt", format!("{mixed}{pure}"));
    desk.write("pure.txt", pure);
    let (_, summary) = desk.run("intrusion m.slm all.txt -o tasks.csv");
    assert_mentions(
        &summary,
        &["12 topic intrusion", "7 documents without three"],
    );
    for task in key(&desk, "tasks.key.csv") {
        for (place, (words, topic, share)) in task.options.iter().enumerate() {
            assert!(
                words
                    .split(", ")
                    .all(|word| word.starts_with(&format!("t{topic}w")))
            );
            assert_eq!(*share > 0.2, place != task.intruder);
        }
    }
    desk.run("intrusion m.slm all.txt -o tasks.csv");
    let refusal = desk.error("intrusion m.slm pure.txt -o none.csv", 1);
    assert_mentions(&refusal, &["too few", "7 documents without three"]);

    let (_, summary) = desk.run("intrusion m.slm --tasks 9 -o words.csv");
    assert_mentions(&summary, &["for 5 topics", "2 topics with no words"]);
    let desk = with_empty_topics(3);
    desk.write("d.txt", text(&[0, 1, 2]));
    let refusal = desk.error("intrusion m.slm d.txt -o tasks.csv", 2);
    assert_mentions(&refusal, &["four topics", "has 3"]);
}
