//! The command line: one file a command, whose flags become a [task](crate::tasks)'s request.

mod bench;
mod cluster;
mod compare;
mod devices;
mod effects;
mod evaluate;
mod explain;
mod export;
mod import;
mod index;
mod info;
mod intrusion;
mod manual;
mod neighbors;
mod pairwise;
mod predict;
mod prepare;
mod ranks;
mod relevance;
mod report;
mod search;
mod select;
mod selftest;
mod shared;
mod signals;
mod spelling;
mod split;
mod terminal;
mod topics;
mod train;
mod transform;

use std::ffi::OsString;
use std::io::{self, Write};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::{Error, Result};
use shared::Global;

/// Latent semantic models of text, on any GPU or fast on a CPU
#[derive(Parser)]
#[command(name = "semlat", version, max_term_width = 100)]
#[command(after_help = "Example:\n  semlat train lda posts.csv --topics 20 -o posts.slm")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: Global,
}

#[derive(Subcommand)]
enum Command {
    Prepare(prepare::Args),
    Split(split::Args),
    /// Train a model
    #[command(
        subcommand,
        after_help = "Example:\n  semlat train lda posts.csv --topics 20 -o posts.slm"
    )]
    Train(train::Kind),
    Info(info::Args),
    Topics(topics::Args),
    Effects(effects::Args),
    Transform(transform::Args),
    Explain(explain::Args),
    Report(report::Args),
    Neighbors(neighbors::Args),
    Index(index::Args),
    Search(search::Args),
    Pairwise(pairwise::Args),
    Relevance(relevance::Args),
    Compare(compare::Args),
    Cluster(cluster::Args),
    Predict(predict::Args),
    Evaluate(evaluate::Args),
    Intrusion(intrusion::Args),
    /// Try several numbers of topics or dimensions, score them, and recommend one
    #[command(
        subcommand,
        after_help = "Example:\n  semlat select lda posts.csv --topics 10,20,50"
    )]
    Select(select::Kind),
    Import(import::Args),
    Export(export::Args),
    /// List the engines and GPU adapters
    #[command(after_help = "Example:\n  semlat devices")]
    Devices,
    /// Check each kernel against its reference on this machine
    ///
    /// It tests every instruction set of the CPU and the first GPU adapter, or what --device names.
    #[command(after_help = "Example:\n  semlat selftest --device cpu")]
    Selftest,
    Bench(bench::Args),
    /// Print a script that completes semlat's commands in a shell
    #[command(after_help = "Example:\n  semlat completions bash -o semlat.bash")]
    Completions {
        shell: clap_complete::Shell,
    },
    /// Print the man page, or with -o write a page for every command into a folder
    #[command(after_help = "Example:\n  semlat man -o man1")]
    Man,
}

/// Runs a command line, of which the first word is the program, and returns its exit status.
///
/// It takes over the process's signals, and ends the process at one, or after printing help.
pub fn main(arguments: Vec<OsString>) -> u8 {
    signals::listen();
    crate::input::silence_caught_panics();
    let arguments = search::guard_exclusions(arguments, Command::has_subcommand);
    let matches = shared::with_finite_numbers(Cli::command()).get_matches_from(arguments);
    let outcome = run(Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()));
    let error = match outcome {
        Ok(code) => return code,
        Err(error) => error,
    };
    // The reader has all that it wants, as with `| head`.
    if matches!(&error, Error::Write { cause, .. } if cause.kind() == io::ErrorKind::BrokenPipe) {
        return 0;
    }
    let message = terminal::printable_lines(&spelling::spell(&error.message()));
    let (label, status) = match error {
        Error::Stopped { .. } => ("", signals::status()),
        Error::Setting(_) => ("error: ", 2),
        _ => ("error: ", 1),
    };
    // In one write, so that the messages of several ranks do not mix.
    let _ = io::stderr().write_all(format!("{label}{message}\n").as_bytes());
    status
}

fn run(Cli { command, global }: Cli) -> Result<u8> {
    if ranks::is_launched() && !matches!(&command, Command::Train(kind) if kind.can_be_shared()) {
        let problem = "MPI ranks share only the training of topic models, word2vec and fasttext, so each would do all of this\n  \
            Run it without mpirun.";
        return Err(Error::setting(problem));
    }
    match command {
        Command::Prepare(args) => prepare::run(args, &global),
        Command::Train(kind) => train::run(kind, &global),
        Command::Info(args) => info::run(args, &global),
        Command::Topics(args) => topics::run(args, &global),
        Command::Effects(args) => effects::run(args, &global),
        Command::Transform(args) => transform::run(args, &global),
        Command::Explain(args) => explain::run(args, &global),
        Command::Report(args) => report::run(args, &global),
        Command::Split(args) => split::run(args, &global),
        Command::Evaluate(args) => evaluate::run(args, &global),
        Command::Intrusion(args) => intrusion::run(args, &global),
        Command::Select(kind) => select::run(kind, &global),
        Command::Neighbors(args) => neighbors::run(args, &global),
        Command::Index(args) => index::run(args, &global),
        Command::Search(args) => search::run(args, &global),
        Command::Pairwise(args) => pairwise::run(args, &global),
        Command::Relevance(args) => relevance::run(args, &global),
        Command::Compare(args) => compare::run(args, &global),
        Command::Cluster(args) => cluster::run(args, &global),
        Command::Predict(args) => predict::run(args, &global),
        Command::Import(args) => import::run(args, &global),
        Command::Export(args) => export::run(args, &global),
        Command::Completions { shell } => manual::completions(shell, &global),
        Command::Man => manual::pages(&global),
        Command::Devices => devices::run(&global),
        Command::Bench(args) => bench::run(args, &global),
        Command::Selftest => return selftest::run(&global),
    }
    .map(|()| 0)
}
