//! Compiles the libraries that are preloaded into the target and into KLEE. The executable embeds them.

use std::env;
use std::error::Error;
use std::path::PathBuf;

const SOURCES: &str = "src/replay/preload";
const LIBRARIES: [(&str, &[&str]); 6] = [
    ("fixtures.so", &["clock.c", "exit.c", "temporary.c"]),
    // Constructors run in this order, and the fork server's must be the last.
    (
        "fork_server.so",
        &["clock.c", "exit.c", "temporary.c", "fork_server.c"],
    ),
    ("klee_clock.so", &["klee_clock.c"]),
    ("klee_prepared.so", &["klee_clock.c", "klee_listing.c"]),
    ("backtrace.so", &["backtrace.c"]),
    ("routes.so", &["routes.c"]),
];

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let compiler = cc::Build::new().opt_level(2).debug(false).get_compiler();
    println!("cargo::rerun-if-changed={SOURCES}");
    for (name, sources) in LIBRARIES {
        // Linked to no libc, they ask for no symbol versions and load beside any release of it.
        let status = compiler
            .to_command()
            .args([
                "-std=gnu11",
                "-shared",
                "-nostdlib",
                "-s",
                "-fno-stack-protector",
            ])
            .args(sources.iter().map(|file| format!("{SOURCES}/{file}")))
            // Some processors need its code to flush their cache of instructions.
            .args((name == "routes.so").then_some("-lgcc"))
            .arg("-o")
            .arg(out.join(name))
            .status()?;
        if !status.success() {
            return Err(format!("the C compiler failed on {name}").into());
        }
    }
    Ok(())
}
