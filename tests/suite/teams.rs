//! Several adapters in one process, and several ranks of an MPI job.

use semlat::Silent;
use semlat::models::topic::TopicModel;
use semlat::testing::in_threads;
use semlat::train::Run;

use crate::generated::Story;

use crate::long_runs::*;
use crate::stm::{Survey, assert_agrees, ctm, fit_stm, stm};
use crate::support::*;

const GROUPS: &str =
    "train word2vec groups.txt --dimensions 16 --epochs 2 --sample 0 --stop-words none";

/// `train` runs a command toward `m.slm` as a team.
fn assert_matches_one_member(desk: &Desk, train: impl Fn(&str)) {
    for command in [GIBBS, SPARSE_GIBBS, &HDP.replace("110", "8")] {
        train(command);
        assert!(
            desk.read("m.slm") == model_bytes(desk, &format!("{command} --device cpu")),
            "{command}"
        );
    }
    for command in [VARIATIONAL, PLSI] {
        train(command);
        model_bytes(desk, &format!("{command} --device cpu"));
        let [communicator, alone] =
            ["m.slm", "whole.slm"].map(|name| TopicModel::open(desk.path(name)).unwrap());
        let gaps = (communicator.topic_word() - alone.topic_word()).mapv(f64::abs);
        assert!(gaps.sum() / 8.0 < 0.01, "{command}: {}", gaps.sum());
    }
    // Each group is in one half, so that no member sees both.
    let line = |number: usize| {
        let word = |place: usize| {
            format!(
                "{}{} ",
                ['a', 'b'][number / 600],
                (number * 7 + place * place) % 30
            )
        };
        String::from_iter((0..20).map(word)) + "\n"
    };
    desk.write("groups.txt", String::from_iter((0..1200).map(line)));
    train(GROUPS);
    for word in ["a3", "b3"] {
        let neighbors = desk.json(&format!("neighbors m.slm {word} --top 20"));
        let is_alike =
            |row: &&serde_json::Value| row["word"].as_str().unwrap().starts_with(&word[..1]);
        assert_eq!(
            neighbors.iter().filter(is_alike).count(),
            20,
            "{neighbors:?}"
        );
    }
}

#[test]
fn two_logical_devices_match_one() {
    let desk = desk_of(400);
    if has_gpu() {
        assert_matches_one_member(&desk, |command| {
            let (_, messages) = desk.run(&format!("{command} --device gpu:0,0 -o m.slm"));
            assert_mentions(&messages, &["2 adapters"]);
        });
    }
}

#[test]
fn three_members_give_the_stm_of_one_but_for_rounding() {
    // There are more documents than are sampled, and the members must agree on the best start.
    let corpus = Survey::new(1200, 20, true).corpus();
    let mut params = stm(ctm(4, Some(5)), Some("party"));
    params.correlated.restarts = Some(2);
    let vocabulary = whole_vocabulary(&corpus);
    let shared = in_threads(3, |communicator| {
        let run = Run {
            communicator,
            ..Run::new(&cpu(), &Silent)
        };
        params.fit_in(&corpus, &vocabulary, &run)
    });
    assert_agrees(&shared.unwrap(), &fit_stm(&params, &corpus, &cpu()));
}

#[test]
fn a_cpu_and_a_gpu_in_one_team_give_the_model_of_either() {
    let Some(gpu) = gpu(Default::default()) else {
        return;
    };
    let engines = [cpu(), gpu];
    let corpus = Story::new(8, 300, 1).corpus(400, 60);
    let params = params(8, 12);
    let vocabulary = whole_vocabulary(&corpus);
    let shared = in_threads(2, |communicator| {
        let run = Run::new(&engines[communicator.rank()], &Silent);
        params.fit_in(
            &corpus,
            &vocabulary,
            &Run {
                communicator,
                ..run
            },
        )
    });
    assert!(shared.unwrap() == fit(&params, &corpus, &cpu()));
}

#[test]
fn work_that_ranks_cannot_share_is_refused() {
    let desk = desk_of(400);
    for (command, cause) in [
        ("train lsa c.slc -o m.slm", "without mpirun"),
        ("info c.slc", "without mpirun"),
        ("train lda c.slc --dry-run", "without mpirun"),
        ("train lda - -o m.slm", "standard input"),
    ] {
        let output = desk
            .command(command)
            .env("OMPI_COMM_WORLD_SIZE", "2")
            .output();
        assert_mentions(&expect_status(output.unwrap(), 2).1, &[cause]);
    }
}

#[cfg(not(feature = "mpi"))]
#[test]
fn a_build_without_mpi_refuses_to_be_a_rank() {
    let desk = desk_of(400);
    let mut command = desk.command(&format!("{GIBBS} -o m.slm"));
    let output = command.env("OMPI_COMM_WORLD_SIZE", "2").output().unwrap();
    assert_mentions(&expect_status(output, 2).1, &["--features mpi"]);
}

#[cfg(all(feature = "mpi", target_os = "linux"))]
mod ranks {
    use std::process::Command;

    use super::*;

    fn job(desk: &Desk, ranks: usize, command: &str) -> Command {
        let launch = format!(
            "-n {ranks} --allow-run-as-root --oversubscribe --bind-to none --mca mpi_yield_when_idle 1 \
             --mca pml ob1 --mca btl self,tcp --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo"
        );
        let mut job = Command::new("mpirun");
        job.current_dir(desk.path("")).args(launch.split(' '));
        job.arg(env!("CARGO_BIN_EXE_semlat"));
        job.args(format!("{command} --device cpu --threads 1 -o m.slm").split(' '));
        job
    }

    #[test]
    fn one_two_and_three_ranks_match_a_plain_run() {
        let desk = desk_of(400);
        for ranks in 1..=3 {
            assert_matches_one_member(&desk, |command| {
                let (_, messages) = expect_status(job(&desk, ranks, command).output().unwrap(), 0);
                assert_eq!(messages.matches("wrote").count(), 1, "{messages}");
                assert_eq!(messages.contains(&format!("{ranks} ranks")), ranks > 1);
            });
        }
    }

    #[test]
    fn a_killed_rank_ends_the_job_and_fewer_ranks_go_on_from_its_checkpoint() {
        let desk = desk_of(400);
        let command = "train lda c.slc --topics 8 --iterations 600";
        let mut run = spawn(job(&desk, 3, &format!("{command} --checkpoint-every 0")));
        assert!(wait_until(&mut run, || desk.path(CHECKPOINT).exists()));
        let ranks = Command::new("pgrep")
            .args(["-n", "-P", &run.id().to_string()])
            .output();
        signal(
            "KILL",
            expect_status(ranks.unwrap(), 0).0.trim().parse().unwrap(),
        );
        assert!(!run.wait_with_output().unwrap().status.success());
        let output = job(&desk, 2, &format!("{command} --resume")).output();
        assert_mentions(&expect_status(output.unwrap(), 0).1, &["resumed"]);
        assert!(desk.read("m.slm") == model_bytes(&desk, &format!("{command} --device cpu")));
    }
}
