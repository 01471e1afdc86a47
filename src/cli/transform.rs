use std::path::PathBuf;

use semlat::formats::{Cell, NpyWriter};
use semlat::models::topic::{Shares, TopicModel};
use semlat::{Error, Result};

use super::options::{DOCUMENTS_HELP, Global, KeepColumns, Reading};
use super::output::Output;
use super::report::{Reporter, corpus_size, counted};

/// Turn documents into topic shares: one row for each, in input order
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  semlat transform posts.slm new.csv -o shares.csv --keep-columns label"
)]
pub struct Args {
    /// A model from `semlat train`
    model: PathBuf,
    #[arg(value_name = "DOCS", help = DOCUMENTS_HELP)]
    documents: PathBuf,
    #[command(flatten)]
    columns: KeepColumns,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let mut inputs = args.reading.files(&args.documents);
    inputs.push(&args.model);
    let output = Output::new(global, &inputs)?;
    if !output.is_npy() {
        output.format()?;
    } else if args.columns.is_given() {
        let problem = "a .npy file holds only numbers; use .csv or .jsonl with --keep-columns";
        return Err(Error::Setting(problem.to_owned()));
    }
    let model = TopicModel::open(&args.model)?;
    let engine = global.engine()?;
    let reporter = Reporter::new(global);
    let corpus =
        args.reading
            .load_with(&args.documents, model.vocabulary().tokenizer(), &reporter)?;
    let kept = args.columns.of(&corpus, &args.reading)?;
    reporter.say("read", corpus_size(&corpus));
    if global.output.is_none() {
        reporter.end_progress();
    }

    let (mut known_tokens, mut unknown_documents) = (0, 0);
    let mut each_batch = |write: &mut dyn FnMut(&Shares) -> Result<()>| {
        model.transform_in_batches(&corpus, &engine, &reporter, |batch| {
            known_tokens += batch.tokens.iter().sum::<usize>();
            unknown_documents += batch.tokens.iter().filter(|&&tokens| tokens == 0).count();
            write(&batch)
        })
    };
    if output.is_npy() {
        let failed = |cause| Error::write(output.name(), cause);
        output.write(|out| {
            let matrix = NpyWriter::new(out, corpus.document_count(), model.topic_count());
            let mut matrix = matrix.map_err(failed)?;
            each_batch(&mut |batch| {
                matrix
                    .write(batch.shares.as_slice().unwrap_or_default())
                    .map_err(failed)
            })
        })?;
    } else {
        let kept_names = kept.iter().map(|column| column.name.as_str());
        let names: Vec<&str> = ["id", "tokens"]
            .into_iter()
            .chain(kept_names)
            .chain(["vector"])
            .collect();
        output.write_rows(&names, |rows| {
            each_batch(&mut |batch| {
                for (row, document) in batch.documents.clone().enumerate() {
                    let shares = batch.shares.row(row);
                    let mut cells = vec![
                        Cell::Text(&corpus.ids()[document]),
                        Cell::Count(batch.tokens[row] as u64),
                    ];
                    cells.extend(
                        kept.iter()
                            .map(|column| Cell::Text(&column.values[document])),
                    );
                    cells.push(Cell::Vector(shares.as_slice().unwrap_or_default()));
                    rows.write(&cells)?;
                }
                Ok(())
            })
        })?;
    }

    reporter.end_progress();
    reporter.say(
        "known",
        format!(
            "{} in the model's vocabulary",
            counted(known_tokens, "token")
        ),
    );
    if unknown_documents > 0 {
        let documents = counted(unknown_documents, "document");
        reporter.say(
            "empty",
            format!("{documents} with no known word: tokens is 0, and the shares are the model's average"),
        );
    }
    reporter.say("device", reporter.engine());
    reporter.say(
        "wrote",
        format!("{} in {:.2} s", output.name(), reporter.seconds()),
    );
    Ok(())
}
