//! Making the target call something else in place of a function: a model, or nothing.
//!
//! Only the target's uses change. The function stays, and KLEE's libc goes on calling its own.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::error::{RemedyRefusal, function_named};
use super::shipped::{self, shipped_model};
use super::support::SupportCode;
use crate::program::text::{ModuleText, TextFunction, ValueType};

/// By this prefix a model calls the function that it replaces, as with the linker's `--wrap`.
const ORIGINAL: &str = "__real_";

/// The name in C. The linker numbers `static` functions that share one, as in `usage.12`.
fn source_name(function: &str) -> &str {
    function.split('.').next().unwrap_or(function)
}

fn replaceable(target: &ModuleText, name: &str) -> Result<TextFunction, RemedyRefusal> {
    if name == "main" {
        return Err(RemedyRefusal::ReplacesMain);
    }
    function_named(target, name)
}

pub(super) fn model_code(
    target: &ModuleText,
    functions: &[String],
    source: Option<&str>,
) -> Result<SupportCode, RemedyRefusal> {
    for function in functions {
        replaceable(target, function)?;
        if source.is_none() && shipped_model(source_name(function)).is_none() {
            return Err(RemedyRefusal::NoShippedModel(function.clone()));
        }
    }
    Ok(match source {
        Some(source) => SupportCode {
            text: format!("#line 1 \"model\"\n{source}"),
            header_folders: source_folders(target),
        },
        None => SupportCode::alone(shipped::SOURCE.to_owned()),
    })
}

/// The folders of the target's own sources and of its build, with that of `config.h` above those.
fn source_folders(target: &ModuleText) -> Vec<PathBuf> {
    let mut folders = BTreeSet::new();
    for (build, file) in target.debug_info().files() {
        let build = Path::new(build);
        folders.extend(build.join(file).parent().map(Path::to_owned));
        folders.extend(build.ancestors().take(2).map(Path::to_owned));
    }
    // The compiler's and the system's headers include each other, and only work in their own order.
    let is_system = |folder: &Path| {
        folder.starts_with("/usr/include") || folder.ancestors().any(|it| it.ends_with("clang"))
    };
    folders.retain(|folder| folder.is_absolute() && !is_system(folder));
    folders.into_iter().collect()
}

/// Returns the text of the `model`, with its definitions under names that clash with nothing.
pub(super) fn use_model(
    target: &mut ModuleText,
    functions: &[String],
    model: &str,
    number: usize,
) -> Result<String, RemedyRefusal> {
    let mut model = ModuleText::parse(model);
    let defined = model.shared_names(true);
    let renamed = |name: &str| format!("kleetune_model{number}_{name}");
    for function in functions {
        let (original, name) = (replaceable(target, function)?, source_name(function));
        let is_defined = defined.iter().any(|it| it == name);
        let substitute = model.function(name).filter(|_| is_defined);
        let substitute = substitute.ok_or_else(|| RemedyRefusal::NotInModel(name.to_owned()))?;
        if !substitute.signature.fits(&original.signature) {
            return Err(RemedyRefusal::OtherSignature {
                function: function.clone(),
                target: original.signature.to_string(),
                model: substitute.signature.to_string(),
            });
        }
        target.redirect(&original, |_| renamed(name));
        let header = original.signature.header(&renamed(name));
        target.add(&format!("declare {header}"));
    }
    for name in &defined {
        model.rename(name, &renamed(name));
    }
    for needed in model.shared_names(false) {
        let name = needed.strip_prefix(ORIGINAL).map_or(&*needed, |name| {
            let function = functions.iter().find(|it| source_name(it) == name);
            function.map_or(name, String::as_str)
        });
        model.rename(&needed, name);
        target.share(name);
    }
    Ok(model.into_text())
}

pub(super) fn skip(
    target: &mut ModuleText,
    name: &str,
    returns: Option<i64>,
    number: usize,
) -> Result<(), RemedyRefusal> {
    let function = replaceable(target, name)?;
    let signature = &function.signature;
    let result = match (signature.result(), returns) {
        (ValueType::Integer(_), value) => value.unwrap_or(0).to_string(),
        (result @ (ValueType::Pointer | ValueType::Structure), _) => {
            return Err(RemedyRefusal::ResultNeeded {
                function: name.to_owned(),
                result: result.to_string(),
            });
        }
        (_, Some(_)) => return Err(RemedyRefusal::NoIntegerResult(name.to_owned())),
        (ValueType::Void, None) => String::new(),
        (ValueType::Other(_), None) => "zeroinitializer".to_owned(),
    };
    let [returning, ending] = ["skip", "end"].map(|it| format!("kleetune_{it}{number}_{name}"));
    // A call that is known not to return, as of `fatal`, must still end the path with a test.
    target.redirect(&function, |next| {
        let ends = next.trim_start().starts_with("unreachable");
        if ends { &ending } else { &returning }.clone()
    });
    if target.function("_exit").is_none() {
        target.add("declare void @_exit(i32)");
    }
    for (name, body) in [
        (
            returning,
            format!("ret {} {result}", signature.result_word()),
        ),
        (ending, "call void @_exit(i32 1)\n  unreachable".to_owned()),
    ] {
        let header = signature.header(&name);
        target.add(&format!("define internal {header} {{\n  {body}\n}}"));
    }
    Ok(())
}
