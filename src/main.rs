//! The `semlat` command.

fn main() -> std::process::ExitCode {
    semlat::cli::main(std::env::args_os().collect()).into()
}
