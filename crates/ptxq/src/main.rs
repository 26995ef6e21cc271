//! The `ptxq` program.

fn main() -> std::process::ExitCode {
    ptxq::run(std::env::args_os().collect()).into()
}
