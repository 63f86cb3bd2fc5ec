//! The `kleetune` executable.

fn main() -> std::process::ExitCode {
    kleetune::main()
}
