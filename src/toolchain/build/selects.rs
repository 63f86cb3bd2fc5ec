//! Making KLEE fork wherever gcov counts a branch.
//!
//! Clang compiles a choice between two constants to a `select`, which KLEE runs as one path. To gcov
//! it is two branches, of which a test would take the second only by chance. So it is with
//! the last operand of `return a && b`, which only goes into a `phi`. And even without `--optimize`,
//! KLEE runs LLVM's `simplifycfg`, which merges nested conditions into one.

use crate::klee::major;

/// The attribute of a function whose conditional branches `simplifycfg` does not merge.
const KEEP_BRANCHES: &str = "optforfuzzing";
/// The first LLVM to know it.
const KEEP_BRANCHES_SINCE: u32 = 7;

/// Once it is inlined, each `select` has a branch of its own before it, at its line. The call
/// keeps KLEE's passes from dropping that as empty, which they do in spite of [`KEEP_BRANCHES`].
const DEFINITIONS: &str = "
define internal void @__kleetune_taken() noinline optnone nounwind {
  ret void
}
define internal void @__kleetune_fork(i1 %condition) alwaysinline nounwind {
  br i1 %condition, label %taken, label %done
taken:
  call void @__kleetune_taken()
  br label %done
done:
  ret void
}
";

/// A module in LLVM's text format, with its branches kept and a fork on each `select`'s condition
/// and each boolean `phi`.
pub(super) fn with_forks(module: &str, llvm_version: &str) -> String {
    let can_keep_branches = major(llvm_version) >= Some(KEEP_BRANCHES_SINCE);
    let mut forking = String::with_capacity(module.len());
    // Nothing may stand between a block's phis.
    let mut after_phis = String::new();
    for line in module.lines() {
        if line.contains(" = phi ") {
            after_phis.extend(fork_after(line));
        } else {
            forking.extend(after_phis.drain(..));
        }
        forking.extend(fork_before(line));
        match line
            .rsplit_once(" #")
            .filter(|_| can_keep_branches && line.starts_with("define "))
        {
            Some((head, group)) => forking.extend([head, " ", KEEP_BRANCHES, " #", group, "\n"]),
            None => forking.extend([line, "\n"]),
        }
    }
    forking + DEFINITIONS
}

fn fork_after(phi: &str) -> Option<String> {
    let (result, rest) = phi.strip_prefix("  %")?.split_once(" = phi i1 ")?;
    Some(fork(result, rest))
}

fn fork_before(instruction: &str) -> Option<String> {
    let (_, operands) = instruction
        .strip_prefix("  %")?
        .split_once(" = select i1 %")?;
    let (condition, rest) = operands.split_once(',')?;
    Some(fork(condition, rest))
}

/// At the location that the `rest` of an instruction gives.
fn fork(condition: &str, rest: &str) -> String {
    let location = rest.split(", ").find(|part| part.starts_with("!dbg "));
    let location = location.map(|it| format!(", {it}")).unwrap_or_default();
    format!("  call void @__kleetune_fork(i1 %{condition}){location}\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_select_on_one_variable_condition_gets_a_fork() {
        assert_eq!(
            fork_before("  %9 = select i1 %8, i32 0, i32 -1, !dbg !41, !prof !2").unwrap(),
            "  call void @__kleetune_fork(i1 %8), !dbg !41\n"
        );
        for line in [
            "  %9 = select <4 x i1> %8, <4 x i32> %1, <4 x i32> %2",
            "  %9 = select i1 true, i32 0, i32 1",
            "@.str = constant [25 x i8] c\"  %9 = select i1 %8, i32\\00\"",
        ] {
            assert_eq!(fork_before(line), None, "{line}");
        }
    }
}
