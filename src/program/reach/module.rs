//! Marks a search's lines in a module, and ends the paths that can no longer come to them.

use std::collections::HashSet;
use std::fmt::Write;

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use itertools::Itertools;

use super::entry::{EntryChanges, EntryRefusal, variable_type};
use super::flow::{FunctionId, opcode};
use super::lines::ReachProgram;
use super::signals::{MOST_STEPS, PLAN_PATH, ReachPlan};
use super::values::ValueLayout;
use super::{library, pruning};
use crate::coverage::SourceLocation;
use crate::model::reach::ReachBounds;
use crate::program::text::{Call, ModuleText, symbols};

const DECLARATIONS: &str = "declare void @__kleetune_check(i8*)
declare void @__kleetune_pass(i32)
declare void @__kleetune_doubt(i8*)
declare void @__kleetune_enter_main()";

/// Where the runs on a module begin. Functions have their names in the bitcode.
#[derive(Clone, Debug)]
pub enum ReachStart {
    /// Where the campaign's trials do.
    Main {
        name: String,
        has_posix_runtime: bool,
    },
    Functions(Vec<String>),
}

/// What a search knows of a module that it has made.
#[derive(Debug)]
pub struct ReachModule {
    lines: IndexSet<SourceLocation>,
    functions: Vec<String>,
    pub layout: ValueLayout,
}

impl ReachModule {
    /// A longer route is cut to its last lines.
    pub const MOST_STEPS: usize = MOST_STEPS;

    /// Also returns the module's text, and the C code to link it with.
    pub fn make<'a>(
        program: &ReachProgram,
        start: &ReachStart,
        lines: impl IntoIterator<Item = &'a SourceLocation>,
    ) -> Result<(Self, String, String), EntryRefusal> {
        let (functions, has_posix_runtime) = match start {
            ReachStart::Main {
                name,
                has_posix_runtime,
            } => (vec![name.clone()], *has_posix_runtime),
            ReachStart::Functions(names) => (names.clone(), false),
        };
        let is_from_main = matches!(start, ReachStart::Main { .. });
        let roots = functions
            .iter()
            .filter_map(|it| program.flow.by_name.get(it).copied());
        let roots = roots.collect_vec();
        let entry = match is_from_main {
            true => EntryChanges::default(),
            false => EntryChanges::of(program, &roots)?,
        };
        let lines: IndexSet<_> = lines.into_iter().cloned().collect();
        let mut marking = ModuleMarking {
            module: program.module.clone(),
            constants: IndexSet::new(),
            program,
        };
        marking.prune(&lines, &roots, is_from_main);
        marking.mark(&lines);
        marking.drop_output_and_doubt(&unexplored_symbols(program, is_from_main, &entry));
        let mut module = marking.finish();

        let mut support = format!(
            "#define MOST_STEPS {MOST_STEPS}\n#define PLAN_PATH \"{PLAN_PATH}\"\n\
             #define IS_FROM_MAIN {}\n#define HAS_POSIX_RUNTIME {}\n#define CALLS_READ {}\n{}",
            u8::from(is_from_main),
            u8::from(has_posix_runtime),
            u8::from(module.function("read").is_some()),
            include_str!("support.c")
        );
        if !is_from_main {
            entry.apply(&mut module, &program.flow.called_from(&roots, true));
            support.extend([&entry.tables(), include_str!("harness.c")]);
        }
        let made = Self {
            lines,
            functions,
            layout: entry.layout,
        };
        Ok((made, module.into_text(), support))
    }

    /// For a route of this module's lines, and one of its functions if it has several.
    pub fn plan(
        &self,
        route: &[SourceLocation],
        function: Option<&str>,
        bounds: Option<ReachBounds>,
    ) -> ReachPlan {
        let route = route.iter().filter_map(|it| self.lines.get_index_of(it));
        let entry = self
            .functions
            .iter()
            .position(|it| Some(it.as_str()) == function);
        ReachPlan {
            route: route.map(|it| it as u32).collect(),
            entry: entry.unwrap_or(0) as u32,
            bounds,
        }
    }
}

struct ModuleMarking<'a> {
    program: &'a ReachProgram,
    module: ModuleText,
    constants: IndexSet<Vec<u8>>,
}

impl ModuleMarking<'_> {
    /// Checks wherever fewer lines lie ahead than before, which is never within a loop.
    fn prune(
        &mut self,
        lines: &IndexSet<SourceLocation>,
        roots: &[FunctionId],
        is_from_main: bool,
    ) {
        let (program, flow) = (self.program, &self.program.flow);
        let segments_of = |line| {
            program
                .sites(line)
                .iter()
                .map(|it| it.segment)
                .collect_vec()
        };
        let lines = lines.iter().map(segments_of).collect_vec();
        let ahead = pruning::lines_ahead(flow, &lines, roots, is_from_main);
        let mut checked = FixedBitSet::with_capacity(ahead.len());
        for (segment, before) in flow.segments.iter().zip(&ahead) {
            checked.extend(
                segment
                    .next
                    .iter()
                    .copied()
                    .filter(|&next| ahead[next] != *before),
            );
        }
        let entries = roots
            .iter()
            .map(|it| &flow.bodies[*it])
            .filter(|it| !it.is_empty());
        let entries = entries.map(|body| body.start).collect_vec();
        checked.extend(entries.iter().copied());
        for segment in checked.ones() {
            let mut bits = vec![0; lines.len().div_ceil(8)];
            ahead[segment]
                .ones()
                .for_each(|line| bits[line / 8] |= 1 << (line % 8));
            let mut instructions = flow.segments[segment]
                .instructions
                .iter()
                .map(|it| it.start);
            let is_first =
                |line: &usize| !matches!(opcode(program.module.line(*line)), "phi" | "landingpad");
            if let Some(line) = instructions.find(is_first) {
                self.call_with(line, "check", bits);
                if is_from_main && entries.contains(&segment) {
                    self.module
                        .insert_before(line, "call void @__kleetune_enter_main()");
                    let main = &program.module.functions()[flow.segments[segment].function];
                    if main.signature.parameters().len() > 2 {
                        self.call_with(
                            line,
                            "doubt",
                            b"kleetune unexplored: the environment\0".into(),
                        );
                    }
                }
            }
        }
    }

    fn mark(&mut self, lines: &IndexSet<SourceLocation>) {
        for (number, line) in lines.iter().enumerate() {
            for before in self.program.sites(line).iter().map(|it| it.before).unique() {
                self.module
                    .insert_before(before, &format!("call void @__kleetune_pass(i32 {number})"));
            }
        }
    }

    /// Leaves out what only prints, and has every use of something that KLEE cannot explore reported.
    fn drop_output_and_doubt(&mut self, unexplored: &HashSet<&str>) {
        let (original, by_name) = (&self.program.module, &self.program.flow.by_name);
        for function in original.functions() {
            let lines = || {
                function
                    .body
                    .clone()
                    .map(|number| (number, original.line(number)))
            };
            let mut uses = None;
            for (number, line) in lines() {
                let is_output = Call::of(line).is_some_and(|call| {
                    let is_librarys = |it: &FunctionId| !original.functions()[*it].is_defined();
                    library::only_prints(call.callee)
                        && by_name.get(call.callee).is_some_and(is_librarys)
                        && !self.may_count_output(line)
                });
                let result = line
                    .trim_start()
                    .split_once(" = ")
                    .map(|(result, _)| result);
                let is_read =
                    |result| uses.get_or_insert_with(|| values_in(lines()).counts())[result] > 1;
                if is_output && opcode(line) == "call" && !result.is_some_and(is_read) {
                    // The values of a function are numbered without gaps.
                    let stand_in = result.map(|result| format!("  {result} = add i32 0, 0"));
                    self.module.set_line(number, stand_in.unwrap_or_default());
                } else if let Some(name) = symbols(line)
                    .map(|(_, name)| name)
                    .find(|it| unexplored.contains(it))
                    && !matches!(opcode(line), "phi" | "landingpad" | "catch" | "filter")
                {
                    self.call_with(
                        number,
                        "doubt",
                        format!("kleetune unexplored: `{name}`\0").into(),
                    );
                }
            }
        }
    }

    /// `%n` stores a number.
    fn may_count_output(&self, call: &str) -> bool {
        let mut constants = symbols(call).filter_map(|(_, name)| self.program.module.global(name));
        constants.any(|definition| definition.contains("%n"))
    }

    fn call_with(&mut self, line: usize, function: &str, bytes: Vec<u8>) {
        let length = bytes.len();
        let (number, _) = self.constants.insert_full(bytes);
        let constant = format!("i8* bitcast ([{length} x i8]* @__kleetune.{number} to i8*)");
        self.module.insert_before(
            line,
            &format!("call void @__kleetune_{function}({constant})"),
        );
    }

    fn finish(mut self) -> ModuleText {
        for name in library::ALLOCATING {
            if self
                .module
                .function(name)
                .is_some_and(|it| !it.is_defined())
            {
                self.module.rename(name, &format!("__kleetune_{name}"));
            }
        }
        for function in self.program.module.functions() {
            let plain = library::plain_name(&function.name);
            if plain != function.name && self.module.function(plain).is_none() {
                self.module.rename(&function.name, plain);
            }
        }
        let mut additions = DECLARATIONS.to_owned();
        for (number, bytes) in self.constants.iter().enumerate() {
            let text = bytes
                .iter()
                .format_with("", |byte, f| f(&format_args!("\\{byte:02X}")));
            let length = bytes.len();
            let _ = write!(
                additions,
                "\n@__kleetune.{number} = private constant [{length} x i8] c\"{text}\""
            );
        }
        self.module.add(&additions);
        self.module
    }
}

/// The functions and variables of which KLEE does not try all that they can give, and the variables that lead to one.
fn unexplored_symbols<'a>(
    program: &'a ReachProgram,
    is_from_main: bool,
    entry: &EntryChanges,
) -> HashSet<&'a str> {
    let module = &program.module;
    let declared = module
        .functions()
        .iter()
        .filter(|it| !it.is_defined())
        .map(|it| it.name.as_str());
    let (external, own): (Vec<_>, Vec<_>) = module
        .globals()
        .partition(|(_, it)| it.contains(" = external "));
    let of_libraries = declared.chain(external.into_iter().map(|(name, _)| name));
    // A name in quotes is read as an empty one.
    let mut unexplored: HashSet<_> = of_libraries
        .filter(|it| !library::is_fully_explored(it, is_from_main))
        .chain([""])
        .collect();
    if !is_from_main {
        let concrete = own
            .iter()
            .filter(|(name, it)| variable_type(it).is_some() && !entry.globals.contains(*name));
        unexplored.extend(concrete.map(|(name, _)| *name));
        unexplored.extend(
            ["memcmp", "bcmp"]
                .into_iter()
                .filter(|_| entry.has_linked_structures()),
        );
    }
    loop {
        let leading = own.iter().filter(|(name, it)| {
            !unexplored.contains(name) && symbols(it).any(|(_, other)| unexplored.contains(other))
        });
        match leading.map(|(name, _)| *name).collect_vec() {
            more if more.is_empty() => return unexplored,
            more => unexplored.extend(more),
        }
    }
}

/// Each mention of a value such as `%12`, its definition too.
fn values_in<'a>(lines: impl Iterator<Item = (usize, &'a str)>) -> impl Iterator<Item = &'a str> {
    let words = lines.flat_map(|(_, line)| line.split([' ', ',', '(', ')', '[', ']']));
    words.filter(|word| word.starts_with('%'))
}
