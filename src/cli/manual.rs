//! Shell completions and man pages, both made from the definitions of the commands.

use crate::store::write_atomically;
use crate::{Error, Result};
use clap::CommandFactory;

use super::Cli;
use super::options::Global;
use super::output::Output;

pub fn completions(shell: clap_complete::Shell, global: &Global) -> Result<()> {
    let output = Output::new(global, &[])?;
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "semlat", &mut script);
    output.write(|out| {
        out.write_all(&script)
            .map_err(|cause| Error::write(output.name(), cause))
    })
}

/// The main page on standard output, or every command's page in the folder that -o names.
pub fn pages(global: &Global) -> Result<()> {
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    let Some(folder) = global.output_path() else {
        let output = Output::standard(global);
        return output.write(|out| {
            page(&command)
                .render(out)
                .map_err(|cause| Error::write(output.name(), cause))
        });
    };
    std::fs::create_dir_all(folder).map_err(|cause| Error::write(folder.display(), cause))?;
    let mut commands = vec![&command];
    while let Some(command) = commands.pop() {
        commands.extend(command.get_subcommands());
        let page = page(command);
        let path = folder.join(page.get_filename());
        write_atomically(&path, |out| {
            page.render(out)
                .map_err(|cause| Error::write(path.display(), cause))
        })?;
    }
    Ok(())
}

fn page(command: &clap::Command) -> clap_mangen::Man {
    clap_mangen::Man::new(command.clone()).source(concat!("semlat ", env!("CARGO_PKG_VERSION")))
}
