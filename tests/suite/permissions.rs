//! A result is no more readable than what it was made from.
#![cfg(unix)]

use std::os::unix::fs::{MetadataExt, PermissionsExt};

use crate::support::*;

fn set_mode(desk: &Desk, name: &str, mode: u32) {
    std::fs::set_permissions(desk.path(name), PermissionsExt::from_mode(mode)).unwrap();
}

fn mode(desk: &Desk, name: &str) -> u32 {
    desk.path(name).metadata().unwrap().mode() & 0o777
}

/// With `public.csv`, and the mode that the umask gives a new file.
fn open_desk() -> (Desk, u32) {
    let desk = Desk::new();
    desk.write("public.csv", std::fs::read(SAMPLE).unwrap());
    let usual = mode(&desk, "public.csv");
    set_mode(&desk, "public.csv", 0o644);
    set_mode(&desk, "", 0o755);
    (desk, usual)
}

#[test]
fn all_that_descends_from_a_private_file_is_private() {
    let (desk, _) = open_desk();
    desk.write("private.csv", desk.read("public.csv"));
    set_mode(&desk, "private.csv", 0o600);
    desk.write("names.txt", "0: first\n");
    desk.run("train tfidf public.csv -o m.slm");
    for command in [
        "prepare private.csv -o c.slc",
        "split c.slc -o parts",
        "train lda c.slc -k 2 --iterations 2 -o m.slm",
        "train lda c.slc -k 2 --iterations 1 --method online -o online.slm",
        "train word2vec c.slc --epochs 1 --dimensions 8 -o v.slm",
        "train nb c.slc -o nb.slm",
        "train svm public.csv --features m.slm -o svm.slm",
        "report m.slm public.csv -o page.html",
        "transform m.slm public.csv -o rows.csv",
        "topics m.slm --names names.txt --save-model named.slm --plot plot.svg",
        "export m.slm --format npy -o arrays",
        "export c.slc --format lda-c -o counts.ldac",
        "export v.slm --format glove -o v.txt",
        "import v.txt -o imported.slm",
    ] {
        desk.run(command);
    }
    desk.write(
        "new.txt",
        "telescope orbit star\ndough oven bread\n".repeat(9),
    );
    desk.run("train lda new.txt --update online.slm -o updated.slm");
    desk.run("train word2vec new.txt --update v.slm --epochs 1 -o continued.slm");
    let entries = walkdir::WalkDir::new(desk.path("")).into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    let shared = files.filter(|file| file.path().metadata().unwrap().mode() & 0o077 != 0);
    let mut shared = Vec::from_iter(shared.map(|file| file.file_name().to_owned()));
    shared.retain(|name| name != "new.txt" && name != "names.txt");
    assert_eq!(shared, ["public.csv"]);
}

#[test]
fn a_result_follows_the_narrowest_of_a_file_and_the_folders_that_lead_to_it() {
    let (desk, usual) = open_desk();
    for name in ["group.csv", "closed/a.csv", "mixed/a.csv", "mixed/b.csv"] {
        desk.write(name, desk.read("public.csv"));
    }
    set_mode(&desk, "group.csv", 0o640);
    set_mode(&desk, "closed", 0o700);
    set_mode(&desk, "mixed/b.csv", 0o600);
    std::os::unix::fs::symlink("closed/a.csv", desk.path("link.csv")).unwrap();
    let cases = [
        ("public.csv", "a.slc", usual),
        ("group.csv", "b.slc", usual & 0o660),
        ("closed/a.csv", "c.slc", 0o600),
        ("closed", "d.slc", 0o600),
        ("link.csv", "e.slc", 0o600),
        ("mixed", "f.slc", 0o600),
        // The folder guards the result as it guards the input.
        ("closed/a.csv", "closed/g.slc", usual),
    ];
    for (input, output, expected) in cases {
        desk.run(&format!("prepare {input} -o {output}"));
        assert_eq!(mode(&desk, output), expected, "{input} to {output}");
    }
    let mut piped = desk.process("prepare - --input-format csv -o h.slc");
    piped.stdin(std::fs::File::open(desk.path("mixed/b.csv")).unwrap());
    expect_status(piped.output().unwrap(), 0);
    assert_eq!(mode(&desk, "h.slc"), 0o600);
}

#[test]
fn a_result_that_a_group_may_read_belongs_to_that_group() {
    let (desk, _) = open_desk();
    const GROUP: u32 = 4242;
    if std::os::unix::fs::chown(desk.path("public.csv"), None, Some(GROUP)).is_err() {
        return crate::skip::announce("this user cannot give a file to another group");
    }
    set_mode(&desk, "public.csv", 0o640);
    desk.run("prepare public.csv -o c.slc");
    let result = desk.path("c.slc").metadata().unwrap();
    assert_eq!((result.gid(), result.mode() & 0o007), (GROUP, 0));
}

#[test]
fn a_checkpoint_of_a_private_corpus_is_private() {
    use crate::long_runs::{CHECKPOINT, ENDLESS, desk_of, kill, start};
    let desk = desk_of(20);
    set_mode(&desk, "c.slc", 0o600);
    kill(start(&desk, ENDLESS));
    assert_eq!(mode(&desk, CHECKPOINT), 0o600);
}
