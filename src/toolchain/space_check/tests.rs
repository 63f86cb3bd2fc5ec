//! Spaces against the options of several KLEEs, as their release notes give them.

use std::fs;

use super::*;
use crate::settings::Preset;
use crate::toolchain::{Engines, WorkingEngine};

const STP_BEFORE_3_2: &str = "  --ignore-solver-failures - z";
const STP_SINCE_3_2: &str = "  --ignore-stp-failures - z";
const LIBC: &str = "  --libc=<value> - z\n    =none - z\n    =uclibc - z";

/// A KLEE with these lines in its help.
fn klee(version: &str, help: &str) -> Klee {
    let script = format!(
        "case $1 in
           --version) echo KLEE {version}; echo LLVM version 9.0.1;;
           *) printf '  --%s - z\\n' output-dir max-time output-stats output-istats; echo '{help}';;
         esac"
    );
    Klee::probe(&["sh", "-c", &script, "klee"].map(String::from)).unwrap()
}

fn alone(klee: &Klee) -> Engines {
    WorkingEngine {
        name: None,
        klee: klee.clone(),
        bitcode: "unused".into(),
    }
    .into()
}

/// The space of a user's file as fitted to KLEE, with `drop_unknown_options`.
fn fit(klee: &Klee, text: &str) -> Result<LoadedSpace, SettingsError> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    let mut loaded = LoadedSpace::read(file.path()).unwrap();
    loaded.drop_unknown_options = true;
    alone(klee).fit(&mut loaded).map(|()| loaded)
}

fn fit_preset(klee: &Klee, preset: Preset) -> Space {
    let mut loaded = LoadedSpace::preset(preset);
    alone(klee).fit(&mut loaded).unwrap();
    loaded.space
}

#[test]
fn a_presets_renamed_option_is_passed_under_the_name_that_klee_has() {
    for (help, name) in [
        (STP_BEFORE_3_2, "ignore-solver-failures"),
        (STP_SINCE_3_2, "ignore-stp-failures"),
    ] {
        let space = fit_preset(&klee("3.2", help), Preset::Symtuner);

        assert_eq!(space.fixed, [(name.to_owned(), true.into())].into());
    }
}

#[test]
fn a_users_renamed_parameter_keeps_its_forbidden_combinations() {
    let text = "parameters.ignore-stp-failures.type = 'boolean'\nforbid = [{ ignore-stp-failures = false }]";

    let loaded = fit(&klee("3.1", STP_BEFORE_3_2), text).unwrap();

    assert_eq!(
        loaded.space.names().collect_vec(),
        ["ignore-solver-failures"]
    );
    assert_eq!(
        loaded.space.forbidden[0].to_string(),
        "ignore-solver-failures=false"
    );
    assert!(loaded.notices[0].ends_with(
        ":1: KLEE 3.1 calls --ignore-stp-failures --ignore-solver-failures, so the space does too"
    ));
}

#[test]
fn a_wrong_value_is_refused_and_never_takes_its_option_with_it() {
    let klee = klee("3.2", &format!("{LIBC}\n  --max-depth=<uint> - z"));
    for (text, ending) in [
        (
            r#"{"space": {}, "defaults": {"-libc": "UCLIBC"}}"#,
            "not UCLIBC (did you mean uclibc?); correct the value",
        ),
        (
            r#"{"space": {"-libc": [["none", "UCLIBC"], 1]}}"#,
            "not UCLIBC (did you mean uclibc?); correct the value",
        ),
        (
            "parameters.max-depth.values = [1, 'n/a']",
            "takes whole numbers, not n/a; correct the value",
        ),
        (
            "fixed.libc = 'glibc'",
            "takes one of none, uclibc, not glibc; correct the value",
        ),
        (
            "parameters.libc.values = ['glibc']",
            "not glibc; correct the value",
        ),
    ] {
        let refusal = fit(&klee, text).unwrap_err().to_string();

        assert!(refusal.ends_with(ending), "{refusal}");
    }
}
