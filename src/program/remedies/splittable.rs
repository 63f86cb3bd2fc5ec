//! The operands in a module that are worth making concrete.

use indexmap::IndexMap;

use crate::program::text::{
    Call, ModuleText, TextFunction, ValueType, enclosed, operands, symbols,
};

/// A table with more is rather a function of its index, as that of a checksum is.
const MOST_CONTENTS: usize = 512;
const MOST_RUNS: usize = 8192;
const MOST_ELEMENTS: usize = 1 << 20;
/// Stands for an element of zeros, however it is spelt.
const ZERO: &str = "00";

/// Functions, and their arguments that are sizes.
const SIZES: [(&str, &[usize]); 9] = [
    ("malloc", &[0]),
    ("calloc", &[0, 1]),
    ("realloc", &[1]),
    ("reallocarray", &[1, 2]),
    ("memcpy", &[2]),
    ("memmove", &[2]),
    ("memset", &[2]),
    ("memcmp", &[2]),
    ("strncpy", &[2]),
];

/// An integer that an instruction uses, and that is no constant.
#[derive(Clone, Debug)]
pub(super) struct SplitOperand {
    pub line: usize,
    /// As in `%12`.
    pub value: String,
    pub bits: u32,
}

impl SplitOperand {
    /// Reads `i64 noundef %12`.
    fn of(line: usize, text: &str) -> Option<Self> {
        let value = text.rsplit(' ').next().filter(|it| it.starts_with('%'))?;
        match ValueType::of_operand(text) {
            ValueType::Integer(bits @ 8..=64) => Some(Self {
                line,
                value: value.to_owned(),
                bits,
            }),
            _ => None,
        }
    }
}

/// The indices and the sizes of one instruction.
pub(super) fn indices_and_sizes(module: &ModuleText, line: usize) -> Vec<SplitOperand> {
    let instruction = module.line(line);
    let texts = if let Some((_, list)) = instruction.split_once(" = getelementptr ") {
        operands(list).into_iter().skip(2).collect()
    } else if let Some(call) = Call::of(instruction) {
        let name = call.callee.trim_start_matches("llvm.").split('.').next();
        let sizes = SIZES.iter().filter(|(known, _)| Some(*known) == name);
        let positions = sizes.flat_map(|(_, positions)| *positions);
        positions
            .filter_map(|at| call.arguments.get(*at).copied())
            .collect()
    } else {
        Vec::new()
    };
    texts
        .into_iter()
        .filter_map(|it| SplitOperand::of(line, it))
        .collect()
}

/// Each integer variable of a function, with a value that is assigned to it.
pub(super) fn assignments(
    module: &ModuleText,
    function: &TextFunction,
) -> Vec<(String, SplitOperand)> {
    let debug_info = module.debug_info();
    let declared = function.body.clone().filter_map(|line| {
        let call = Call::of(module.line(line)).filter(|it| it.callee == "llvm.dbg.declare")?;
        let last_word = |at: usize| call.arguments.get(at)?.rsplit(' ').next();
        Some((last_word(0)?, debug_info.variable(last_word(1)?)?))
    });
    let names: IndexMap<_, _> = declared.collect();
    let assignments = function.body.clone().filter_map(|line| {
        let parts = operands(module.line(line).strip_prefix("  store ")?);
        let name = names.get(parts.get(1)?.rsplit(' ').next()?)?;
        Some(((*name).to_owned(), SplitOperand::of(line, parts[0])?))
    });
    assignments.collect()
}

/// A constant array, by its contents.
pub(super) struct TableContents {
    pub size: usize,
    /// For each content, the first and last index of each run that has it.
    pub runs: Vec<Vec<[usize; 2]>>,
}

/// A read of one element of a global array.
///
/// Any index with the same content serves there, which is not so where the address is kept.
pub(super) struct LookUp<'a> {
    pub index: SplitOperand,
    pub table: &'a str,
    /// As in `[256 x i32]`.
    array_type: &'a str,
}

impl<'a> LookUp<'a> {
    pub fn at(module: &'a ModuleText, line: usize) -> Option<Self> {
        let (address, list) = module.line(line).split_once(" = getelementptr ")?;
        let [array_type, array, first, index, rest @ ..] = &operands(list)[..] else {
            return None;
        };
        let (_, loaded) = module.line(line + 1).split_once(" = load ")?;
        let is_loaded = operands(loaded).get(1)?.ends_with(address.trim_start());
        let is_element = !array.contains("getelementptr")
            && first.ends_with(" 0")
            && rest.iter().all(|it| it.starts_with('!'));
        let look_up = Self {
            index: SplitOperand::of(line, index)?,
            table: symbols(array).next()?.1,
            array_type: &array_type[array_type.find('[')?..],
        };
        (is_loaded && is_element).then_some(look_up)
    }

    /// Its table, if that is constant.
    pub fn contents(&self, module: &ModuleText) -> Option<TableContents> {
        TableContents::of(module.global(self.table)?, self.array_type)
    }
}

impl TableContents {
    fn of(global: &str, array_type: &str) -> Option<Self> {
        let (size, element_type) = dimension(array_type).filter(|it| it.0 <= MOST_ELEMENTS)?;
        let (before, definition) = global.split_once(" constant ")?;
        let constant = *operands(definition)
            .first()
            .filter(|_| !before.contains('"'))?;
        let elements = elements(constant, element_type).filter(|it| it.len() == size)?;
        let mut runs = IndexMap::<&str, Vec<[usize; 2]>>::new();
        for (index, element) in elements.into_iter().enumerate() {
            let runs = runs.entry(element).or_default();
            match runs.last_mut() {
                Some([_, last]) if *last + 1 == index => *last = index,
                _ => runs.push([index, index]),
            }
        }
        let is_small =
            runs.len() <= MOST_CONTENTS && runs.values().map(Vec::len).sum::<usize>() <= MOST_RUNS;
        (is_small && size > 0).then(|| Self {
            size,
            runs: runs.into_values().collect(),
        })
    }
}

/// The length and the element type of the array type that a text begins with.
fn dimension(text: &str) -> Option<(usize, &str)> {
    let (length, element_type) = enclosed(text)?.0.split_once(" x ")?;
    Some((length.parse().ok()?, element_type))
}

/// The elements of a constant with its type, each as a text that stands for its value. Clang writes
/// an array that ends in many zeros as a packed structure of its parts.
fn elements<'a>(constant: &'a str, element_type: &str) -> Option<Vec<&'a str>> {
    let single = constant.strip_prefix(element_type);
    if let Some(value) = single.and_then(|rest| rest.strip_prefix(' ')) {
        return Some(vec![if matches!(value, "0" | "null") {
            ZERO
        } else {
            value
        }]);
    }
    let value = enclosed(constant)?.1.trim_start();
    let parts = if constant.starts_with("<{") {
        enclosed(enclosed(value)?.0)?.0
    } else {
        let (length, _) = dimension(constant)
            .filter(|&(length, its_type)| its_type == element_type && length <= MOST_ELEMENTS)?;
        if value == "zeroinitializer" {
            return Some(vec![ZERO; length]);
        } else if let Some(text) = value.strip_prefix("c\"") {
            return Some(characters(text.strip_suffix('"')?));
        }
        enclosed(value)?.0
    };
    let parts = operands(parts).into_iter();
    let parts: Option<Vec<_>> = parts.map(|part| elements(part, element_type)).collect();
    Some(parts?.concat())
}

/// The bytes of a string as LLVM spells them: `a`, `\0A` or `\\`.
fn characters(mut text: &str) -> Vec<&str> {
    let mut characters = Vec::new();
    loop {
        let length = match text.as_bytes() {
            [b'\\', b'\\', ..] => 2,
            [b'\\', ..] => 3,
            _ => 1,
        };
        let Some((character, rest)) = text.split_at_checked(length) else {
            return characters;
        };
        characters.push(if character == r"\00" { ZERO } else { character });
        text = rest;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_is_read_as_runs_of_equal_contents() {
        let runs = |definition: &str, array_type| {
            let global = format!("@table = internal {definition}, align 2, !dbg !7");
            TableContents::of(&global, array_type).map(|table| format!("{:?}", table.runs))
        };
        for (definition, array_type, expected) in [
            (
                "constant [4 x i16] [i16 7, i16 7, i16 -1, i16 7]",
                "[4 x i16]",
                Some("[[[0, 1], [3, 3]], [[2, 2]]]"),
            ),
            (
                r#"constant [5 x i8] c"\00\00\\,0""#,
                "[5 x i8]",
                Some("[[[0, 1]], [[2, 2]], [[3, 3]], [[4, 4]]]"),
            ),
            (
                "constant <{ i32, i32, [8 x i32] }> <{ i32 0, i32 5, [8 x i32] zeroinitializer }>",
                "[10 x i32]",
                Some("[[[0, 0], [2, 9]], [[1, 1]]]"),
            ),
            ("constant [2 x i16] [i16 1, i16 2]", "[4 x i8]", None),
            (r#"global [2 x i8] c"ab""#, "[2 x i8]", None),
        ] {
            assert_eq!(runs(definition, array_type).as_deref(), expected);
        }
    }
}
