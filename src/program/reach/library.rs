//! What the functions of the C library mean for a claim that every path was followed.

use crate::program::printing::PRINTING;

/// They only write, as those for printing do. Where nothing reads their result both kinds are left
/// out, since KLEE would have to make their arguments concrete.
const WRITING: [&str; 3] = ["fwrite", "fwrite_unlocked", "write"];
/// All that they do follows from their arguments.
const PURE: [&str; 66] = [
    "strlen",
    "strnlen",
    "strcmp",
    "strncmp",
    "strcasecmp",
    "strncasecmp",
    "strcpy",
    "strncpy",
    "stpcpy",
    "strcat",
    "strncat",
    "strchr",
    "strrchr",
    "strstr",
    "strspn",
    "strcspn",
    "strpbrk",
    "strtok_r",
    "strsep",
    "memcpy",
    "memmove",
    "memset",
    "memcmp",
    "memchr",
    "memrchr",
    "bcmp",
    "bzero",
    "atoi",
    "atol",
    "atoll",
    "strtol",
    "strtoul",
    "strtoll",
    "strtoull",
    "abs",
    "labs",
    "llabs",
    "tolower",
    "toupper",
    "isalnum",
    "isalpha",
    "isblank",
    "iscntrl",
    "isdigit",
    "isgraph",
    "islower",
    "isprint",
    "ispunct",
    "isspace",
    "isupper",
    "isxdigit",
    "__ctype_b_loc",
    "__ctype_tolower_loc",
    "__ctype_toupper_loc",
    "sprintf",
    "snprintf",
    "vsnprintf",
    "sscanf",
    "qsort",
    "bsearch",
    "free",
    "exit",
    "_exit",
    "_Exit",
    "abort",
    "__assert_fail",
];
/// They depend on the input too, or on the calls before. Only a run from `main` has all of those.
const READING: [&str; 19] = [
    "read",
    "fread",
    "fread_unlocked",
    "getchar",
    "getchar_unlocked",
    "getc",
    "getc_unlocked",
    "fgetc",
    "fgets",
    "ungetc",
    "feof",
    "scanf",
    "fscanf",
    "getopt",
    "getopt_long",
    "getopt_long_only",
    "strtok",
    "atexit",
    "__errno_location",
];
/// `support.c` has a version of each that can fail.
pub(super) const ALLOCATING: [&str; 5] = ["malloc", "calloc", "realloc", "strdup", "strndup"];
const STREAMS: [&str; 3] = ["stdin", "stdout", "stderr"];
const OPTION_VARIABLES: [&str; 4] = ["optarg", "optind", "opterr", "optopt"];

pub(super) fn only_prints(function: &str) -> bool {
    PRINTING.contains(&function) || WRITING.contains(&function)
}

/// glibc's headers give some functions other names, which KLEE's libc lacks.
pub(super) fn plain_name(function: &str) -> &str {
    let prefixes = ["__isoc99_", "__isoc23_"];
    prefixes
        .iter()
        .find_map(|it| function.strip_prefix(it))
        .unwrap_or(function)
}

/// Whether KLEE tries all that this function or variable of a library can give.
pub(super) fn is_fully_explored(name: &str, is_from_main: bool) -> bool {
    let is_in = |names: &[&str]| names.contains(&plain_name(name));
    let is_intrinsic = name.starts_with("llvm.") || name.starts_with("klee_");
    is_intrinsic
        || is_in(&PURE)
        || is_in(&ALLOCATING)
        || is_in(&STREAMS)
        || is_from_main && (is_in(&READING) || is_in(&OPTION_VARIABLES))
}

/// Whether a call may go on anywhere, and not where it was made.
pub(super) fn jumps(function: &str) -> bool {
    function.contains("longjmp") || matches!(function, "setcontext" | "swapcontext")
}

/// Whether a library may call the target's function of this name in place of its own.
pub(super) fn may_be_overridden(function: &str) -> bool {
    ALLOCATING.contains(&function) || PURE.contains(&function)
}
