//! Where in a module each source line is run, and which functions lead there.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;

use super::flow::{FunctionId, SegmentEnd, TextFlow, opcode};
use crate::coverage::{SourceLocation, closest_source};
use crate::program::text::{Call, ModuleText, attachment};

/// A source file's name in the branch table, and a line.
type LineKey = (Arc<str>, u32);

/// A place at which a path passes a source line.
#[derive(Clone, Copy, Debug)]
pub(super) struct LineSite {
    pub segment: usize,
    /// The instruction that follows.
    pub before: usize,
    /// A conditional jump by itself, whose condition was worked out on another line.
    is_mere_jump: bool,
}

/// A target's module, read for a search.
pub struct ReachProgram {
    pub(super) module: ModuleText,
    pub(super) flow: TextFlow,
    sites: HashMap<LineKey, Vec<LineSite>>,
    /// For each line of a function's heading, the line on which its body opens.
    headings: HashMap<LineKey, u32>,
    /// Of each function, as in the source.
    names: Vec<String>,
}

impl ReachProgram {
    /// `text` is the module in LLVM's text format, and `sources` are the files of the native build.
    pub fn of(text: &str, sources: &[Arc<str>]) -> Self {
        let module = ModuleText::parse(text);
        let flow = TextFlow::of(&module);
        let debug_info = module.debug_info();
        let mut files = HashMap::new();
        let mut key_of = |node: &str| {
            let (folder, file, line) = debug_info.source_of(node)?;
            let source = files.entry((folder, file)).or_insert_with(|| {
                closest_source(&Path::new(folder).join(file), sources)
                    .ok()
                    .cloned()
            });
            Some((source.clone()?, line))
        };
        let mut sites = sites_of(&module, &flow, &mut key_of);
        let (mut headings, mut names) = (HashMap::new(), Vec::new());
        for (function, body) in module.functions().iter().zip(&flow.bodies) {
            let node = attachment(module.header_of(function));
            let field = |name| debug_info.field(node?, name);
            names.push(field("name").unwrap_or(&function.name).to_owned());
            let Some((file, first)) = node.and_then(&mut key_of).filter(|_| !body.is_empty())
            else {
                continue;
            };
            let opening = field("scopeLine")
                .and_then(|it| it.parse().ok())
                .unwrap_or(first);
            for line in first..=opening {
                headings.insert((Arc::clone(&file), line), opening);
                sites
                    .entry((Arc::clone(&file), line))
                    .or_default()
                    .push(LineSite {
                        segment: body.start,
                        before: flow.segments[body.start].instructions[0].start,
                        is_mere_jump: false,
                    });
            }
        }
        drop(debug_info);
        Self {
            module,
            flow,
            sites,
            headings,
            names,
        }
    }

    pub(super) fn sites(&self, place: &SourceLocation) -> &[LineSite] {
        self.sites.get(&key(place)).map_or(&[], Vec::as_slice)
    }

    pub fn has_code(&self, place: &SourceLocation) -> bool {
        !self.sites(place).is_empty()
    }

    /// If the line is part of a function's heading, the line on which the body opens.
    pub fn opening_after(&self, place: &SourceLocation) -> Option<u32> {
        self.headings.get(&key(place)).copied()
    }

    /// Whether no call or jump lies between the two lines, as when they are one statement.
    pub fn run_together(&self, one: &SourceLocation, other: &SourceLocation) -> bool {
        let segments = |place| self.sites(place).iter().map(|it| it.segment);
        segments(one).any(|segment| segments(other).contains(&segment))
    }

    /// Whether `caller` has a call of the function that `inside` is in.
    pub fn calls(&self, caller: &SourceLocation, inside: &SourceLocation) -> bool {
        let callees = self.functions_at(inside).collect_vec();
        self.sites(caller).iter().any(|site| {
            matches!(self.flow.segments[site.segment].end, SegmentEnd::Call(it) if callees.contains(&it))
        })
    }

    /// The source's names of the functions that have code.
    pub fn function_names(&self) -> impl Iterator<Item = &str> {
        self.defined().map(|it| self.names[it].as_str())
    }

    /// The bitcode's name of the function that the source calls so. Of several static ones, it is
    /// the first whose calls lead to the route.
    pub fn function_named(&self, name: &str, route: &[SourceLocation]) -> Option<&str> {
        let is_named = |it: &FunctionId| self.names[*it] == name || self.name_of(*it) == name;
        let namesakes = self.defined().filter(is_named).collect_vec();
        let leading = namesakes.iter().find(|it| self.leads_along(**it, route));
        leading.or(namesakes.first()).map(|it| self.name_of(*it))
    }

    /// The first function on the route whose calls lead to all of it.
    pub fn first_function(&self, route: &[SourceLocation]) -> Option<&str> {
        let mut functions = route
            .iter()
            .flat_map(|place| self.functions_at(place))
            .unique();
        functions
            .find(|it| self.leads_along(*it, route))
            .map(|it| self.name_of(it))
    }

    fn leads_along(&self, function: FunctionId, route: &[SourceLocation]) -> bool {
        let called: HashSet<_> = self.flow.called_from(&[function], false);
        route
            .iter()
            .all(|place| self.functions_at(place).any(|it| called.contains(&it)))
    }

    fn functions_at(&self, place: &SourceLocation) -> impl Iterator<Item = FunctionId> {
        self.sites(place)
            .iter()
            .map(|it| self.flow.segments[it.segment].function)
    }

    fn defined(&self) -> impl Iterator<Item = FunctionId> {
        self.flow.bodies.iter().positions(|body| !body.is_empty())
    }

    fn name_of(&self, function: FunctionId) -> &str {
        &self.module.functions()[function].name
    }
}

fn key(place: &SourceLocation) -> LineKey {
    (place.file.as_str().into(), place.line)
}

/// A line is passed wherever a path comes to it from another line, or back to it from a call.
fn sites_of(
    module: &ModuleText,
    flow: &TextFlow,
    key_of: &mut impl FnMut(&str) -> Option<LineKey>,
) -> HashMap<LineKey, Vec<LineSite>> {
    let mut sites = HashMap::<_, Vec<_>>::new();
    let mut calling = None;
    for (position, segment) in flow.segments.iter().enumerate() {
        let mut current = calling.take();
        let mut add = |key: &LineKey, before, is_mere_jump| {
            sites.entry(key.clone()).or_default().push(LineSite {
                segment: position,
                before,
                is_mere_jump,
            });
        };
        if let Some(key) = &current {
            add(key, segment.instructions[0].start, false);
        }
        for lines in &segment.instructions {
            let text = module.line(lines.start);
            let key = attachment(module.line(lines.end - 1)).and_then(&mut *key_of);
            if let Some(key) =
                key.filter(|it| !is_bookkeeping(text) && current.as_ref() != Some(it))
            {
                let is_mere_jump = text.starts_with("  br i1 ") || opcode(text) == "switch";
                add(&key, lines.start, is_mere_jump);
                current = Some(key);
            }
            calling = current
                .clone()
                .filter(|_| opcode(text) == "call" && segment.end != SegmentEnd::Jump);
        }
    }
    // Clang puts the jump of `a && b` on the operator's line, which GCC passes only for `b`.
    for sites in sites.values_mut() {
        if sites.iter().any(|it| !it.is_mere_jump) {
            sites.retain(|it| !it.is_mere_jump);
        }
    }
    sites
}

fn is_bookkeeping(instruction: &str) -> bool {
    let is_note = |call: Call| {
        call.callee.starts_with("llvm.dbg.") || call.callee.starts_with("llvm.lifetime.")
    };
    matches!(opcode(instruction), "phi" | "alloca" | "landingpad")
        || Call::of(instruction).is_some_and(is_note)
}
