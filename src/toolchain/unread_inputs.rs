//! Takes out of a preset the symbolic inputs that the target has no way to read.

use std::path::Path;

use itertools::Itertools;

use super::build::FUZZ_DRIVER_MARK;
use crate::program::bitcode::{BitcodeFile, ModuleContents, SymbolBinding};
use crate::settings::{LoadedSpace, Origin};
use crate::space::Input;

/// With these, the bitcode's `main` is not where the program starts, or not all of it.
const OTHER_CODE: [&str; 2] = ["entry-point", "link-llvm-lib"];
const MAKERS_OF_OBJECTS: [&str; 4] = [
    "klee_make_symbolic",
    "klee_range",
    "klee_int",
    "klee_choose",
];
/// Parts of the names through which a program can get at its standard input.
const WAYS_TO_STDIN: [&str; 12] = [
    "stdin", "cin", "read", "recv", "getchar", "getwchar", "gets", "scanf", "fdopen", "dup",
    "mmap", "syscall",
];
/// The first of KLEE's symbolic files.
const FILE_NAME: &[u8] = b"A";

/// Leaves the user's own entries alone, and adds a notice of what it took out.
pub fn drop_unread_inputs(loaded: &mut LoadedSpace, bitcode: &Path) {
    let contents = BitcodeFile::read(bitcode).ok().and_then(|it| it.contents());
    let has_other_code = loaded.space.names().any(|it| OTHER_CODE.contains(&it));
    let Some(contents) = contents.filter(|_| !has_other_code) else {
        return;
    };
    loaded.wants_target_options &= takes_arguments(&contents);
    let unread = loaded.space.names().filter(|name| {
        loaded.origins.get(*name) == Some(&Origin::Preset)
            && Input::named(name).is_some_and(|input| !can_read(&contents, input))
    });
    let unread = unread.map(str::to_owned).collect_vec();
    for name in &unread {
        loaded.space.drop_option(name);
    }
    if !loaded.space.has_windows() {
        let is_useless = |name: &&str| {
            loaded.origins.get(*name) == Some(&Origin::Preset)
                && Input::named(name).is_some_and(Input::is_of_window)
        };
        for name in loaded
            .space
            .names()
            .filter(is_useless)
            .map(str::to_owned)
            .collect_vec()
        {
            loaded.space.drop_option(&name);
        }
    }
    if !unread.is_empty() {
        loaded.notices.push(format!(
            "the target cannot read these inputs, so the space leaves them out: {}",
            unread.join(", ")
        ));
    }
}

fn can_read(target: &ModuleContents, input: Input) -> bool {
    let imports = || target.names(SymbolBinding::Imported);
    match input {
        Input::SymArg | Input::SymArgs => takes_arguments(target),
        Input::SymFiles | Input::SymFileCount | Input::SymFileSize => {
            takes_arguments(target)
                || !is_fuzzed(target) && target.texts.iter().any(|text| text == FILE_NAME)
        }
        // The list of ways cannot be complete, so it decides only where there is other input.
        Input::SymStdin => {
            !imports().any(|name| MAKERS_OF_OBJECTS.contains(&name))
                || imports().any(|name| WAYS_TO_STDIN.iter().any(|way| name.contains(way)))
        }
        _ => true,
    }
}

fn takes_arguments(target: &ModuleContents) -> bool {
    let main = target.symbols.iter().find(|symbol| symbol.name == "main");
    !is_fuzzed(target) && main.is_none_or(|main| main.parameters != Some(0))
}

fn is_fuzzed(target: &ModuleContents) -> bool {
    target.symbols.iter().any(|it| it.name == FUZZ_DRIVER_MARK)
}
