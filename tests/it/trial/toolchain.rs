//! What is checked before the first trial, on the stand-in.

use std::fs;
use std::process::Command;

use kleetune::klee::OptionKind;
use kleetune::program::bitcode::BitcodeError;
use kleetune::toolchain::Klee;

use crate::support::{self, succeed};

fn probe(arguments: &str) -> Klee {
    let mut command = super::words(arguments);
    command.insert(0, support::stand_in().display().to_string());
    Klee::probe(&command).unwrap()
}

#[test]
fn klee_tells_its_version_and_options() {
    let klee = probe("");
    assert_eq!(
        (&*klee.build.version, &*klee.build.llvm_version),
        ("3.2", "14.0.6")
    );
    assert_eq!(klee.options.get("optimize").unwrap().kind, OptionKind::Flag);
    assert!(klee.options.get("max-instruction-time").is_none());
    assert_eq!(probe("--stand-in-version=2.3").build.version, "2.3");
}

#[test]
fn a_rebuilt_klee_of_the_same_version_has_another_identity() {
    let folder = support::scratch();
    let identity_of = |name: &str, comment: &str| {
        // Through a child, so that no other test's fork holds the file open for writing.
        let path = folder.path().join(name);
        let script = r#"cp "$0" "$1" && printf %s "$2" >> "$1""#;
        succeed(
            Command::new("sh")
                .args(["-c", script])
                .args([&support::stand_in(), &path])
                .arg(comment),
        );
        Klee::probe(&[path.display().to_string()])
            .unwrap()
            .identity()
    };
    assert_eq!(identity_of("moved", ""), probe("").identity());
    assert_ne!(identity_of("rebuilt", "patched"), probe("").identity());
}

#[test]
fn bitcode_of_a_newer_llvm_is_refused_with_the_clang_to_use() {
    let folder = support::scratch();
    let check = |version: &str| {
        let option = format!("--stand-in-bitcode={version}");
        let path = folder.path().join("sample.bc");
        fs::write(
            &path,
            succeed(Command::new(support::stand_in()).arg(option)),
        )
        .unwrap();
        probe("").check_bitcode(&path)
    };
    check("9.0.1").unwrap();
    check("14.0.7").unwrap();
    let message = check("15.0.0-git").unwrap_err().to_string();
    assert!(
        message.contains("LLVM 15.0.0-git") && message.contains("clang 14"),
        "{message}"
    );
}

#[test]
fn the_gcov_binary_is_refused_as_bitcode() {
    let checked = probe("").check_bitcode(&support::sample_binary());
    assert!(matches!(checked, Err(BitcodeError::NotBitcode { .. })));
}
