//! Has a function tell `harness.c` of each pointer that it loads, compares or turns into a number.

use std::collections::BTreeMap;
use std::ops::Range;

use super::flow::opcode;
use crate::program::text::{ModuleText, leading_type, operands};

pub(super) const DECLARATIONS: &str = "declare void @__kleetune_touch(i8**)
declare void @__kleetune_relate(i64, i64, i32)";

/// `body` is the function's lines.
pub(super) fn report(module: &mut ModuleText, body: Range<usize>) {
    // The addresses that have become numbers and were not subtracted, each with the line after it.
    let mut numbers = BTreeMap::new();
    for line in body {
        let instruction = module.line(line).to_owned();
        let Some((result, operation)) = instruction.trim_start().split_once(" = ") else {
            continue;
        };
        let list = operands(operation.split_once(' ').map_or("", |(_, list)| list));
        match (opcode(&instruction), &list[..]) {
            ("load", [kind, address, ..]) if is_pointer(kind) => {
                let slot = module.new_value();
                module.insert_before(line, &format!("{slot} = bitcast {address} to i8**"));
                module.insert_before(line, &format!("call void @__kleetune_touch(i8** {slot})"));
            }
            ("icmp", [first, second, ..]) if *second != "null" => {
                let (predicate, first) = first.split_once(' ').unwrap_or_default();
                let kind = leading_type(first);
                if is_pointer(kind) {
                    let [one, other] =
                        [first.to_owned(), format!("{kind} {second}")].map(|pointer| {
                            let number = module.new_value();
                            module.insert_before(
                                line,
                                &format!("{number} = ptrtoint {pointer} to i64"),
                            );
                            number
                        });
                    relate(
                        module,
                        line,
                        [&one, &other],
                        matches!(predicate, "eq" | "ne"),
                    );
                }
            }
            ("ptrtoint", [cast, ..]) if cast.ends_with(" to i64") => {
                _ = numbers.insert(result.to_owned(), line + 1);
            }
            ("sub", [first, second, ..]) => {
                let first = first.rsplit(' ').next().unwrap_or_default();
                if numbers.contains_key(first) && numbers.remove(*second).is_some() {
                    numbers.remove(first);
                    relate(module, line, [first, second], false);
                }
            }
            _ => {}
        }
    }
    // No object lies at the address 1.
    for (number, line) in numbers {
        relate(module, line, [&number, "1"], false);
    }
}

fn is_pointer(kind: &str) -> bool {
    kind.ends_with('*') || kind.ends_with("ptr")
}

fn relate(module: &mut ModuleText, line: usize, [one, other]: [&str; 2], is_equality: bool) {
    let is_equality = u8::from(is_equality);
    module.insert_before(
        line,
        &format!("call void @__kleetune_relate(i64 {one}, i64 {other}, i32 {is_equality})"),
    );
}
