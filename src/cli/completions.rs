//! `kleetune completions`: a script that lets a shell complete verbs and options.

use clap_complete::Shell;

use super::{Result, output};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  kleetune completions bash > ~/.local/share/bash-completion/completions/kleetune
  kleetune completions fish > ~/.config/fish/completions/kleetune.fish")]
pub struct CompletionsArgs {
    shell: Shell,
}

pub fn run(args: &CompletionsArgs, all: &clap::Command) -> Result {
    // clap_complete would offer the hidden verbs too.
    let verbs = all.get_subcommands().filter(|verb| !verb.is_hide_set());
    let mut shown = clap::Command::new("kleetune")
        .version(env!("CARGO_PKG_VERSION"))
        .args(all.get_arguments())
        .subcommands(verbs);
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut shown, "kleetune", &mut script);
    output::print(String::from_utf8_lossy(&script))
}
