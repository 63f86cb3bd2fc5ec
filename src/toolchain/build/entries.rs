//! Linking the harnesses and fuzz entry points that a project's own build leaves out.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::call::{CallProduct, CompilerCall, Language};
use super::compiler::make_archive;
use super::error::{BuildError, Result};
use super::program::executables;
use super::side::BuildSide;
use super::support::{FUZZ_DRIVER_MARK, fuzz_driver};
use super::survey::{EntryPoint, FUZZ_ENTRY, defines};

/// The programs go here, each at the path that its source has in the project.
const FOLDER: &str = "entry-points";

/// `calls` are those of the project's build, and `root` is where that has its source.
pub(super) fn build(side: &BuildSide, calls: &[CompilerCall], root: &Path) -> Result {
    let mut entries = side.survey.entry_points.iter().collect_vec();
    for (_, elf) in executables(side.folder)? {
        entries.retain(|entry| {
            let name = entry.source.file_name().unwrap_or_default();
            let is_driven = !entry.needs_driver || elf.mentions(FUZZ_DRIVER_MARK);
            !(is_driven && elf.mentions(&name.to_string_lossy()))
        });
    }
    if entries.is_empty() {
        return Ok(());
    }
    let libraries = project_code(side, calls)?;
    let languages = calls.iter().map(|call| call.language);
    let project_language = languages.max().unwrap_or(Language::C);
    side.each_on_its_own(entries.into_iter().enumerate(), |(number, entry)| {
        let stem = entry.source.file_stem().unwrap_or_default().display();
        let object = side.folder.path.join(format!("entry-{number}-{stem}.o"));
        side.make(&compiling(
            &entry.source,
            entry.language,
            &object,
            side,
            calls,
            root,
        ))?;
        // Before the libraries, of which one may have a `main` of its own.
        let driver = entry.needs_driver.then(|| fuzz_driver(side.folder));
        let objects = driver.into_iter().chain([object]);
        let objects = objects.map(|object| object.display().to_string());
        let mut inputs = objects.chain(libraries.iter().cloned()).collect_vec();
        let language = project_language.max(entry.language);
        let program = Path::new(FOLDER).join(entry.source.with_extension(""));
        match side.link(inputs.clone(), language, &program) {
            // Not at first, since a file that the project leaves out may replace one of libc's.
            Err(BuildError::Step(_)) => {
                inputs.push(helpers_of(entry, side, calls, root)?.display().to_string());
                side.link(inputs, language, &program)
            }
            linked => linked,
        }
    })
}

/// An archive of the sources beside an entry point, less those that do not compile.
fn helpers_of(
    entry: &EntryPoint,
    side: &BuildSide,
    calls: &[CompilerCall],
    root: &Path,
) -> Result<PathBuf> {
    let sources = side.survey.sources.iter().enumerate();
    let beside = sources.filter(|(_, (file, _))| file.parent() == entry.source.parent());
    let objects = beside.filter_map(|(number, (file, language))| {
        let object = side.folder.path.join(format!("helper-{number}.o"));
        let call = compiling(file, *language, &object, side, calls, root);
        (object.exists() || side.make(&call).is_ok()).then_some(object)
    });
    let archive = side.folder.tools.join("helpers.a");
    make_archive(&archive, &objects.collect_vec(), &|it| side.folder.run(it))?;
    Ok(archive)
}

/// As the project compiles the file, or else with the headers and macros of its other files.
fn compiling(
    file: &Path,
    language: Language,
    object: &Path,
    side: &BuildSide,
    calls: &[CompilerCall],
    root: &Path,
) -> CompilerCall {
    let source = root.join(file);
    let real = side.folder.path.join(&source).canonicalize().ok();
    for call in calls {
        let is_entry = |it: &&str| call.directory.join(it).canonicalize().ok() == real;
        if let Some(spelt) = call.sources().find(is_entry) {
            return call.compiling(spelt, object);
        }
    }
    let compiles = calls.iter().filter(|call| call.sources().next().is_some());
    let macros = compiles.clone().map(CompilerCall::macro_options).counts();
    let commonest = macros
        .into_iter()
        .min_by_key(|(it, count)| (Reverse(*count), it.clone()));
    let mut words = commonest.map(|(macros, _)| macros).unwrap_or_default();
    words.extend(compiles.flat_map(CompilerCall::header_options).unique());
    words.extend(side.survey.header_options(root));
    CompilerCall::new(&side.folder.path, language, words)
        .compiling(&source.to_string_lossy(), object)
}

/// What to link with: the project's libraries, its other objects, and the system's that it uses.
fn project_code(side: &BuildSide, calls: &[CompilerCall]) -> Result<Vec<String>> {
    let everything = walkdir::WalkDir::new(&side.folder.path).sort_by_file_name();
    let files = everything.into_iter().flatten().map(|it| it.into_path());
    let is_archive = |file: &PathBuf| file.extension().is_some_and(|it| it == "a");
    let mut archives = files.filter(is_archive).collect_vec();

    let others = side.folder.tools.join("others.a");
    let objects = other_objects(side, calls)?;
    make_archive(&others, &objects, &|command| side.folder.run(command))?;
    archives.push(others);

    let linked = calls.iter().flat_map(CompilerCall::linked_files);
    let outside = linked.filter(|file| !file.starts_with(&side.tree.out));
    let files = archives.into_iter().chain(outside);
    let files = files.map(|file| file.display().to_string());
    let libraries = calls.iter().flat_map(CompilerCall::libraries);
    // The project's own are among the archives, from which only what is needed is taken.
    let libraries = libraries.filter(|it| !Path::new(it).starts_with(&side.folder.path));
    let inputs = files.chain(libraries).unique();
    Ok(["-Wl,--as-needed".to_owned()]
        .into_iter()
        .chain(inputs)
        .collect())
}

/// An object for each source that the project compiles. Those of its own programs come last, since
/// a test may have its own version of a function.
fn other_objects(side: &BuildSide, calls: &[CompilerCall]) -> Result<Vec<PathBuf>> {
    let (mut parts, mut programs) = (Vec::new(), Vec::new());
    let compiled = calls
        .iter()
        .flat_map(|call| call.sources().map(move |it| (call, it)));
    for (number, (call, source)) in compiled.enumerate() {
        let Ok(bytes) = fs::read(call.directory.join(source)) else {
            continue;
        };
        let object = match call.product() {
            CallProduct::Objects => call.object_of(source),
            CallProduct::Executable => {
                let object = side.folder.path.join(format!("part-{number}.o"));
                side.each_on_its_own([call], |it| side.make(&it.compiling(source, &object)))?;
                object
            }
            _ => continue,
        };
        let text = String::from_utf8_lossy(&bytes);
        match defines(&text, "main") || defines(&text, FUZZ_ENTRY) {
            true => programs.push(object),
            false => parts.push(object),
        }
    }
    let objects = parts.into_iter().chain(programs);
    Ok(objects.filter(|object| object.is_file()).collect())
}
