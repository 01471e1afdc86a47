//! Shell completions and man pages, both made from the definitions of the commands.

use std::io::{self, Write};
use std::path::Path;

use clap::CommandFactory;

use super::Cli;
use super::shared::{Global, request};
use crate::store::{Claim, check_writable, write_atomically};
use crate::tasks::RunOptions;
use crate::{Error, Result};

pub fn completions(shell: clap_complete::Shell, global: &Global) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "semlat", &mut script);
    let options: RunOptions = request(global)?;
    let Some(path) = options.output_path() else {
        return print(&script);
    };
    check_writable(path)?;
    let _claim = Claim::take(path)?.keeping_work();
    save(&script, path)
}

/// The main page on standard output, or every command's page in the folder that -o names.
pub fn pages(global: &Global) -> Result<()> {
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    let options: RunOptions = request(global)?;
    let Some(folder) = options.output_path() else {
        return print(&render(&page(&command)));
    };
    std::fs::create_dir_all(folder).map_err(|cause| Error::write(folder.display(), cause))?;
    let mut commands = vec![&command];
    while let Some(command) = commands.pop() {
        commands.extend(command.get_subcommands());
        let page = page(command);
        save(&render(&page), &folder.join(page.get_filename()))?;
    }
    Ok(())
}

fn page(command: &clap::Command) -> clap_mangen::Man {
    clap_mangen::Man::new(command.clone()).source(concat!("semlat ", env!("CARGO_PKG_VERSION")))
}

fn render(page: &clap_mangen::Man) -> Vec<u8> {
    let mut text = Vec::new();
    page.render(&mut text)
        .expect("writing to memory does not fail");
    text
}

fn print(text: &[u8]) -> Result<()> {
    let mut out = io::stdout().lock();
    let written = out.write_all(text).and_then(|()| out.flush());
    written.map_err(|cause| Error::write("standard output", cause))
}

fn save(text: &[u8], path: &Path) -> Result<()> {
    write_atomically(path, |out| {
        out.write_all(text)
            .map_err(|cause| Error::write(path.display(), cause))
    })
}
