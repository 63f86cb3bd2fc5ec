//! The stack that LLVM's signal handler prints when KLEE crashes.

const FRAMES_KEPT: usize = 5;

/// The functions of the signal handler, which every crash has on top.
const HANDLER: [&str; 3] = ["PrintStackTrace", "SignalHandler", "__restore_rt"];
/// The functions between a failed check and its SIGABRT, without their leading underscores.
/// glibc's debug information gives the end of `assert` the last of these names.
const ABORTING: [&str; 6] = [
    "abort",
    "raise",
    "gsignal",
    "pthread_kill",
    "assert_",
    "nl_load_domain",
];

#[derive(Debug, Default)]
pub struct KleeBacktrace {
    /// Whether there was one. SIGKILL leaves none.
    pub printed: bool,
    /// Whether it passes through `abort`.
    pub aborted: bool,
    /// The top functions that say something about the cause, innermost first.
    pub frames: Vec<String>,
}

impl KleeBacktrace {
    pub fn read(&mut self, line: &str) {
        self.printed |= line.contains("PrintStackTrace");
        if !self.printed || self.frames.len() == FRAMES_KEPT {
            return;
        }
        let Some(function) = function_in(line) else {
            return;
        };
        let bare = function.trim_start_matches("__GI_").trim_start_matches('_');
        if ABORTING.iter().any(|name| bare.starts_with(name)) {
            self.aborted = true;
        } else if !HANDLER.iter().any(|name| function.contains(name)) {
            self.frames.push(function.to_owned());
        }
    }
}

/// The function of a frame, in each of the layouts that LLVM has with and without llvm-symbolizer.
fn function_in(line: &str) -> Option<&str> {
    let described = if line.ends_with(']') && line.contains(")[0x") {
        line.split_once('(')?.1
    } else {
        let (number, rest) = line.trim_start().trim_start_matches('#').split_once(' ')?;
        number.parse::<u32>().ok()?;
        rest.split_once("0x")?.1.split_once(' ')?.1
    };
    let described = described.trim_start_matches("(anonymous namespace)::");
    // What follows the name is its parameters, its offset, or its file.
    let end = ["(", ")", "+", " /", " ./"]
        .iter()
        .filter_map(|mark| described.find(mark))
        .min();
    Some(described[..end.unwrap_or(described.len())].trim()).filter(|name| !name.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> KleeBacktrace {
        let mut backtrace = KleeBacktrace::default();
        text.lines().for_each(|line| backtrace.read(line));
        backtrace
    }

    #[test]
    fn the_handler_and_abort_are_left_off_the_top() {
        let backtrace = read(
            "1 0x10 printed by the target
 #0 0x00007f3f156a5291 llvm::sys::PrintStackTrace(llvm::raw_ostream&, int) (/l/libLLVM.so+0xea5291)
 #1 0x00007f3f156a57c6 (/l/libLLVM.so+0xea57c6)
 #2 0x00007f3f156a57c6 __pthread_kill_implementation ./nptl/pthread_kill.c:44:76
 #3 0x00007f3f156a57c6 abort ./stdlib/abort.c:81:7
 #4 0x00007f3f156a5395 _nl_load_domain ./intl/./intl/loadmsgcat.c:1177:9
 #5 0x00005617a60cf83e klee::Executor::run(klee::ExecutionState&) (/bin/klee+0x6083e)
#10 0x00005617a60ac437 main /src/main.cpp:1:2",
        );
        assert_eq!(backtrace.frames, ["klee::Executor::run", "main"]);
        assert!(backtrace.aborted);
    }

    #[test]
    fn stacks_printed_without_a_symbolizer_are_read() {
        let by_glibc = "/l/libLLVM.so(_ZN4llvm3sys15PrintStackTraceEv+0x31)[0x7f3f]
/lib/libc.so.6(+0x3c050)[0x7f3f]
klee(_ZN4klee8Executor3runEv+0x55)[0x5617]";
        assert_eq!(read(by_glibc).frames, ["_ZN4klee8Executor3runEv"]);
        let by_dladdr = "0  libLLVM.so 0x00007f3f llvm::sys::PrintStackTrace(int) + 49
1  libc.so.6  0x00007f3f
2  klee       0x00005617 main + 85";
        assert_eq!(read(by_dladdr).frames, ["main"]);
    }
}
