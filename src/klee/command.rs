//! KLEE's command line: a configuration, and the options that kleetune sets itself.

use std::path::Path;
use std::time::Duration;

use super::KleeSpec;
use crate::space::OWNED_OPTIONS;

pub fn command_line(spec: &KleeSpec, output_dir: &Path) -> Vec<String> {
    let mut words = spec.command.clone();
    words.extend([
        format!("--output-dir={}", output_dir.display()),
        format!("--max-time={}", time_span(spec.time)),
        "--output-stats=true".to_owned(),
        "--output-istats=true".to_owned(),
    ]);
    words.extend(
        spec.seed
            .iter()
            .map(|seed| format!("--seed-file={}", seed.display())),
    );
    // KLEE refuses an option that is given twice.
    let options = spec.arguments.options.iter();
    words.extend(options.filter(|word| !is_owned(word)).cloned());
    words.push(spec.bitcode.display().to_string());
    words.extend_from_slice(&spec.arguments.program);
    words
}

pub fn is_owned(word: &str) -> bool {
    let name = word.split_once('=').map_or(word, |(name, _)| name);
    OWNED_OPTIONS.contains(&name.trim_start_matches('-'))
}

/// KLEE takes only whole numbers before a unit, and reads zero as no limit.
fn time_span(time: Duration) -> String {
    match time.as_millis().max(1) {
        millis if millis % 1000 == 0 => format!("{}s", millis / 1000),
        millis => format!("{millis}ms"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::klee::KleeArguments;

    fn words(line: &str) -> Vec<String> {
        line.split(' ').map(String::from).collect()
    }

    #[test]
    fn owned_options_win_and_symbolic_inputs_follow_the_bitcode() {
        let spec = KleeSpec {
            command: words("wrap klee"),
            bitcode: "/a.bc".into(),
            arguments: KleeArguments {
                options: words("-output-istats=false --search=dfs --max-time=1h"),
                program: words("--max-time=2 --sym-files 1 8"),
            },
            seed: Some("/seed.ktest".into()),
            time: Duration::from_millis(1500),
            exploring: None,
            startup_limit: Duration::ZERO,
            grace: Duration::ZERO,
            memory_bytes: 0,
        };
        assert_eq!(
            command_line(&spec, Path::new("/out")),
            words(
                "wrap klee --output-dir=/out --max-time=1500ms --output-stats=true \
                 --output-istats=true --seed-file=/seed.ktest --search=dfs /a.bc \
                 --max-time=2 --sym-files 1 8"
            )
        );
    }
}
