//! The C library's functions for printing.

/// They only write text, and their result may be 0.
pub(super) const PRINTING: [&str; 20] = [
    "printf",
    "fprintf",
    "vprintf",
    "vfprintf",
    "dprintf",
    "puts",
    "fputs",
    "fputs_unlocked",
    "putc",
    "putc_unlocked",
    "fputc",
    "fputc_unlocked",
    "putchar",
    "putchar_unlocked",
    "perror",
    "fflush",
    "fflush_unlocked",
    "syslog",
    "warn",
    "warnx",
];
