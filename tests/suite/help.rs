//! `--help`, completions and man pages.

use crate::support::*;

/// Each command's words and its help.
pub fn helps(desk: &Desk, command: &str) -> Vec<(String, String)> {
    let help = desk.run(format!("{command} --help").trim()).0;
    let listed = help
        .split_once("Commands:\n")
        .map_or("", |(_, rest)| rest.split("\n\n").next().unwrap());
    let names = listed
        .lines()
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next());
    let mut all = Vec::from_iter(
        names
            .filter(|&name| name != "help")
            .flat_map(|name| helps(desk, &format!("{command} {name}"))),
    );
    all.push((command.trim().to_owned(), help));
    all
}

/// With every file that an example reads.
fn furnished() -> Desk {
    let desk = Desk::new();
    let sample = Vec::from_iter(
        csv::Reader::from_path(SAMPLE)
            .unwrap()
            .into_records()
            .flatten(),
    );
    let mut table = "id,label,source,date,body\n".to_owned();
    let mut objects = String::new();
    let mut novels = String::new();
    let mut dice = crate::properties::Dice::new(1);
    for id in 4500..4800 {
        let row = &sample[id % sample.len()];
        let more = String::from_iter((0..30).map(|_| format!(" w{}x", dice.below(600))));
        let text = format!(
            "{}{more}{}",
            &row[2],
            [" brake king woman man paris", "", ""][id % 3]
        );
        table += &format!(
            "{id},{},s{},202{}-03-01,\"{text}\"\n",
            &row[1],
            id % 2,
            id % 3
        );
        objects += &format!("{}\n", serde_json::json!({"id": id,  "text": text}));
    }
    for id in 0..20 {
        let text =
            String::from_iter((0..2000).map(|_| format!(" w{}x", id % 2 * 100 + dice.below(3000))));
        novels += &format!("{}\n", serde_json::json!({"author": id % 2, "text": text}));
    }
    for name in ["posts", "new", "wanted", "mail", "inbox"] {
        desk.write(&format!("{name}.csv"), &table);
    }
    for name in ["articles", "abstracts", "mail"] {
        desk.write(&format!("{name}.jsonl"), &objects);
    }
    desk.write("more.csv", "body\nflour and dough\na comet and a planet\n");
    desk.write("novels.jsonl", novels);
    desk.write("essays.csv", crate::intrusion::mixed_sample());
    desk.write("themes.txt", "baking: dough flour\n");
    desk.write("names.txt", "0 baking\n");
    desk.write("seeds.txt", "dough and flour\n");
    desk.write("queries.jsonl", r#"{"id": 1, "text": "dough"}"#);
    desk.write("qrels.txt", "1 0 4500 1\n");
    desk.write("questions-words.txt", ": all\nman woman king paris\n");
    desk.write(
        "wordsim353.tsv",
        "man\twoman\t8\nking\tparis\t2\nflour\tdough\t7\n",
    );
    desk.write(
        "topic-state.gz",
        "#doc source pos typeindex type topic\n#alpha : 1\n#beta : 1\n0 NA 0 0 ant 0\n",
    );
    for command in [
        "prepare posts.csv -o posts.slc",
        "prepare posts.csv -o test.slc",
        "train lda posts.csv --method online -o posts.slm",
        "intrusion posts.slm -o tasks.csv",
        "train word2vec posts.csv -o words.slm",
        "train tfidf posts.csv -o terms.slm",
        "index terms.slm posts.csv -o posts.sli",
        "train lsa posts.csv -o lsa.slm",
        "train nb posts.csv -o spam.slm",
        "train svm posts.csv -o svm.slm",
        "transform posts.slm posts.slc -o shares.npy",
        "transform posts.slm posts.slc -o a.npy",
        "transform lsa.slm posts.csv -o embeddings.npy",
        "transform posts.slm posts.slc -o b.npy",
        "export words.slm --format word2vec-binary -o cc.en.300.bin",
    ] {
        desk.run(command);
    }
    for name in ["ann.csv", "bob.csv"] {
        desk.write(name, desk.text("tasks.csv").replace(",\n", ",A\n"));
    }
    desk.write(
        "cc.en.300.bin.gz",
        crate::input::gzip(&desk.read("cc.en.300.bin")),
    );
    desk
}

#[test]
fn every_command_has_examples_that_work_and_a_man_page() {
    let desk = furnished();
    let mut files = crate::failures::snapshot(&desk);
    files.retain(|path, _| path.is_file());
    desk.run("man -o pages");
    let completions = desk.run("completions zsh").0;
    let all = helps(&desk, "");
    assert!(all.len() > 30);
    for (command, help) in all {
        let examples = Vec::from_iter(help.lines().filter(|line| line.starts_with("  semlat ")));
        assert!(!examples.is_empty(), "{command}");
        for example in examples {
            assert!(example.contains(&command), "{example}");
            let words = shlex::split(example).unwrap();
            let output = desk.process(&words[1]).args(&words[2..]).output().unwrap();
            assert!(
                output.status.success(),
                "{example}: {}",
                String::from_utf8_lossy(&output.stderr)
            );
            files
                .iter()
                .for_each(|(path, bytes)| std::fs::write(path, bytes).unwrap());
        }
        let page = format!("semlat {command}").trim().replace(' ', "-");
        assert_mentions(&desk.text(&format!("pages/{page}.1")), &[".TH", "Example"]);
        assert_mentions(&completions, &[command.rsplit(' ').next().unwrap()]);
    }
}
