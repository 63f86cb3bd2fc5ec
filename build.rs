//! Compiles the libraries that replays preload into the target. The executable embeds them.

use std::env;
use std::error::Error;
use std::path::PathBuf;

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let compiler = cc::Build::new().opt_level(2).debug(false).get_compiler();
    for name in ["clock", "backtrace"] {
        let source = format!("src/trial/replay/preload/{name}.c");
        println!("cargo::rerun-if-changed={source}");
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
            .arg(&source)
            .arg("-o")
            .arg(out.join(name).with_extension("so"))
            .status()?;
        if !status.success() {
            return Err(format!("the C compiler failed on {source}").into());
        }
    }
    Ok(())
}
