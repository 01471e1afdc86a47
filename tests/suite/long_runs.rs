//! A corpus and commands for the tests of checkpoints, budgets, teams and faults.

use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::generated::Story;
use crate::support::*;

pub const GIBBS: &str = "train lda c.slc --topics 8 --iterations 120";
pub const SPARSE_GIBBS: &str = "train lda c.slc --topics 600 --iterations 12";
pub const HDP: &str = "train hdp c.slc --iterations 110";
pub const VARIATIONAL: &str = "train lda c.slc --topics 8 --method variational --iterations 30";
pub const ONLINE: &str = "train lda c.slc --topics 8 --method online --iterations 20";
pub const PLSI: &str = "train plsi c.slc --topics 8 --iterations 30";
/// It needs the columns of a [`Survey`](crate::stm::Survey).
pub const STM: &str = "train stm c.slc --topics 4 --prevalence party+year --content party --restarts 2 --iterations 30";
pub const WORD2VEC: &str = "train word2vec c.slc --dimensions 16 --epochs 30";
/// It has a checkpoint at once, and does not end by itself.
pub const ENDLESS: &str = "train lda c.slc --topics 8 --iterations 100000 --checkpoint-every 0";
pub const CHECKPOINT: &str = "m.slm.checkpoint";

/// With `c.slc`, of documents of 60 tokens from 8 topics.
pub fn desk_of(documents: usize) -> Desk {
    let desk = Desk::new();
    let corpus = Story::new(8, 300, 1).corpus(documents, 60);
    corpus.save(desk.path("c.slc")).unwrap();
    desk
}

pub fn model_bytes(desk: &Desk, command: &str) -> Vec<u8> {
    desk.run(&format!("{command} -o whole.slm"));
    desk.read("whole.slm")
}

pub fn spawn(mut command: Command) -> Child {
    let piped = command.stdout(Stdio::null()).stderr(Stdio::piped());
    piped.spawn().unwrap()
}

/// It is false if the run ends first.
pub fn wait_until(run: &mut Child, is_so: impl Fn() -> bool) -> bool {
    while !is_so() {
        if run.try_wait().unwrap().is_some() {
            return false;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    true
}

/// Starts a run toward `m.slm`, and waits for its first checkpoint.
pub fn start(desk: &Desk, command: &str) -> Child {
    let mut run = spawn(desk.process(&format!("{command} -o m.slm")));
    assert!(wait_until(&mut run, || desk.path(CHECKPOINT).exists()));
    run
}

pub fn kill(mut run: Child) {
    run.kill().unwrap();
    run.wait().unwrap();
}

pub fn signal(name: &str, process: u32) {
    let script = format!("kill -{name} {process}");
    Command::new("sh").args(["-c", &script]).status().unwrap();
}

pub fn file_names(desk: &Desk) -> Vec<String> {
    let entries = std::fs::read_dir(desk.path("")).unwrap().flatten();
    let mut names = Vec::from_iter(entries.map(|e| e.file_name().into_string().unwrap()));
    names.sort();
    names
}
