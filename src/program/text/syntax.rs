//! The parts of one line of LLVM's text.

use std::ops::Range;

/// Each byte outside quotes, with its position and the number of brackets that are open before it.
fn outside_quotes(text: &str) -> impl Iterator<Item = (usize, u8, usize)> {
    let (mut is_quoted, mut depth) = (false, 0_usize);
    text.bytes().enumerate().filter_map(move |(at, byte)| {
        // A quote within a string is written `\22`.
        is_quoted ^= byte == b'"';
        if is_quoted {
            return None;
        }
        let before = depth;
        match byte {
            b'(' | b'[' | b'{' | b'<' => depth += 1,
            b')' | b']' | b'}' | b'>' => depth = depth.saturating_sub(1),
            _ => {}
        }
        Some((at, byte, before))
    })
}

/// The items of a list, without those of lists within it.
pub fn operands(list: &str) -> Vec<&str> {
    let commas = outside_quotes(list).filter(|&(_, byte, depth)| byte == b',' && depth == 0);
    let mut start = 0;
    let ends = commas.map(|(at, ..)| at).chain([list.len()]);
    ends.map(|end| list[std::mem::replace(&mut start, end + 1)..end].trim())
        .filter(|item| !item.is_empty())
        .collect()
}

/// What lies within the bracket that `text` begins with, and what follows it.
pub fn enclosed(text: &str) -> Option<(&str, &str)> {
    let closes = |&(_, byte, depth): &(usize, u8, usize)| depth == 1 && b")]}>".contains(&byte);
    let (end, ..) = outside_quotes(text).find(closes)?;
    let is_opened = text.starts_with(['(', '[', '{', '<']);
    is_opened.then(|| (&text[1..end], &text[end + 1..]))
}

/// The type that a text such as `i32 (i8*)* noundef %0` or `[2 x i8] c"a\00"` begins with.
pub fn leading_type(text: &str) -> &str {
    // A space within a type is followed by a function's parameters.
    let ends = |&(at, byte, depth): &(usize, u8, usize)| {
        depth == 0 && (byte == b',' || byte == b' ' && !text[at + 1..].starts_with('('))
    };
    outside_quotes(text)
        .find(ends)
        .map_or(text, |(at, ..)| &text[..at])
}

/// The global symbols that a line names, each with its position after the `@`.
pub fn symbols(line: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_part = |letter: char| letter.is_ascii_alphanumeric() || "_.$-".contains(letter);
    outside_quotes(line)
        .filter(|&(_, byte, _)| byte == b'@')
        .map(move |(at, ..)| {
            let rest = &line[at + 1..];
            (at + 1, rest.split(|it| !is_part(it)).next().unwrap_or(rest))
        })
}

pub(super) fn replace_symbol(line: &mut String, old: &str, new: &str) {
    if !line.contains(old) {
        return;
    }
    // The address of a label belongs to the function that has the label.
    let uses =
        symbols(line).filter(|&(at, name)| name == old && !line[..at].ends_with("blockaddress(@"));
    let positions: Vec<_> = uses.map(|(at, _)| at).collect();
    for at in positions.into_iter().rev() {
        line.replace_range(at..at + old.len(), new);
    }
}

/// The word that hides a definition from other modules, with the space after it.
pub(super) fn local_linkage(definition: &str) -> Option<Range<usize>> {
    let start = match definition.strip_prefix("define ") {
        Some(_) => "define ".len(),
        None => definition.find(" = ")? + " = ".len(),
    };
    let mut words = ["internal ", "private "].into_iter();
    let word = words.find(|word| definition[start..].starts_with(word))?;
    Some(start..start + word.len())
}

/// An instruction's `!dbg !12`.
pub fn attachment(instruction: &str) -> Option<&str> {
    let start = instruction.rfind("!dbg !")?;
    instruction[start..].split([',', ' ']).nth(1)
}

/// A call of a function by its name.
pub struct Call<'a> {
    pub callee: &'a str,
    /// Each with its type.
    pub arguments: Vec<&'a str>,
}

impl<'a> Call<'a> {
    pub fn of(instruction: &'a str) -> Option<Self> {
        if !instruction.contains("call ") && !instruction.contains("invoke ") {
            return None;
        }
        symbols(instruction).find_map(|(at, callee)| {
            let rest = &instruction[at + callee.len()..];
            let (arguments, _) = enclosed(rest).filter(|_| rest.starts_with('('))?;
            let arguments = operands(arguments);
            Some(Self { callee, arguments })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_symbol_is_replaced_only_where_it_is_used() {
        let mut line =
            r#"@t = constant { c"@f (", @f, @f.1, @ff, blockaddress(@f, %2), @f }"#.into();
        replace_symbol(&mut line, "f", "model");
        assert_eq!(
            line,
            r#"@t = constant { c"@f (", @model, @f.1, @ff, blockaddress(@f, %2), @model }"#
        );
    }

    #[test]
    fn a_calls_arguments_may_hold_lists_of_their_own() {
        let line = "  %3 = call i32 (i8*, ...) @printf(i8* getelementptr ([2 x i8], [2 x i8]* @s, \
                    i64 0), i32 %2) #4, !dbg !17, !tbaa !2";
        let call = Call::of(line).unwrap();
        assert_eq!((call.callee, call.arguments.len()), ("printf", 2));
        assert_eq!(
            (call.arguments[1], attachment(line)),
            ("i32 %2", Some("!17"))
        );
    }
}
