//! Making KLEE fork wherever gcov counts a branch.
//!
//! Clang compiles a choice between two constants to a `select`, which KLEE runs as one path. To gcov
//! it is two branches, of which a test would take the second only by chance. And even without
//! `--optimize`, KLEE runs LLVM's `simplifycfg`, which merges nested conditions into one.

/// The attribute of a function whose conditional branches `simplifycfg` does not merge.
const KEEP_BRANCHES: &str = "optforfuzzing";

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

/// A module in LLVM's text format, with its branches kept and a fork on the condition of each `select`.
pub(super) fn with_forks(module: &str) -> String {
    let mut forking = String::with_capacity(module.len());
    for line in module.lines() {
        forking.extend(fork_before(line));
        match line
            .rsplit_once(" #")
            .filter(|_| line.starts_with("define "))
        {
            Some((head, group)) => forking.extend([head, " ", KEEP_BRANCHES, " #", group, "\n"]),
            None => forking.extend([line, "\n"]),
        }
    }
    forking + DEFINITIONS
}

fn fork_before(instruction: &str) -> Option<String> {
    let (_, operands) = instruction
        .strip_prefix("  %")?
        .split_once(" = select i1 %")?;
    let (condition, rest) = operands.split_once(',')?;
    let location = rest.split(", ").find(|part| part.starts_with("!dbg "));
    let location = location.map(|it| format!(", {it}")).unwrap_or_default();
    Some(format!(
        "  call void @__kleetune_fork(i1 %{condition}){location}\n"
    ))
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
