//! Building source files that have no build of their own: a program for each entry point.

use std::fs;
use std::path::{Path, PathBuf};

use super::call::{CompilerCall, Language};
use super::compiler::make_archive;
use super::elf::ElfFile;
use super::error::{Result, disk};
use super::nondet::with_named_inputs;
use super::side::BuildSide;
use super::survey::FUZZ_ENTRY;

/// With one entry point, the program is called `name`. With more, each is named after its file.
pub(super) fn build(side: &BuildSide, name: &str) -> Result {
    let sources = &side.survey.sources;
    let objects = sources.iter().enumerate();
    let objects = objects.map(|(number, (file, language))| compile(side, number, file, *language));
    let objects = objects.collect::<Result<Vec<_>>>()?;

    let (mut entries, mut shared) = (Vec::new(), Vec::new());
    for ((file, _), object) in sources.iter().zip(&objects) {
        let elf = ElfFile::read(object);
        let defines = |function| elf.as_ref().is_some_and(|elf| elf.defines(function));
        if defines("main") || defines(FUZZ_ENTRY) {
            entries.push((file, object));
        }
        if !defines("main") {
            shared.push(object.clone());
        }
    }
    if entries.len() < 2 {
        return link(side, &objects, Path::new(name));
    }
    let archive = side.folder.tools.join("shared.a");
    make_archive(&archive, &shared, &|command| side.folder.run(command))?;
    side.each_on_its_own(entries, |(file, object)| {
        link(
            side,
            &[object.clone(), archive.clone()],
            &file.with_extension(""),
        )
    })
}

fn compile(side: &BuildSide, number: usize, file: &Path, language: Language) -> Result<PathBuf> {
    let root = side.tree.source_from_builds();
    let stem = file.file_stem().unwrap_or_default().display();
    let object = format!("{number}-{stem}.o");
    let source = root.join(file);
    let mut words = vec![format!("-iquote{}", source.with_file_name("").display())];
    words.extend(side.survey.header_options(&root));
    words.extend_from_slice(side.args);
    let mut source = source.display().to_string();
    if side.survey.uses_verifier
        && language == Language::C
        && let Ok(text) = fs::read_to_string(side.tree.source.join(file))
        && let Some(named) = with_named_inputs(&text, &source)
    {
        let copy = Path::new(&object).with_extension(file.extension().unwrap_or_default());
        let path = side.folder.path.join(&copy);
        fs::write(&path, named).map_err(disk(&path))?;
        source = copy.display().to_string();
    }
    words.extend(["-c".to_owned(), source, "-o".to_owned(), object.clone()]);
    side.make(&CompilerCall::new(&side.folder.path, language, words))?;
    Ok(side.folder.path.join(object))
}

fn link(side: &BuildSide, objects: &[PathBuf], program: &Path) -> Result {
    let languages = side.survey.sources.iter().map(|(_, language)| *language);
    let objects = objects.iter().map(|object| object.display().to_string());
    let inputs = objects.chain(side.args.iter().cloned()).collect();
    side.link(inputs, languages.max().unwrap_or(Language::C), program)
}
