//! A test's input as a person would type it into a shell. All of the text is printable ASCII.

use std::fmt::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::model::{InputFile, InputFileKind, ReplayedTarget, SymbolicObject, TestInput};
use crate::toolchain::shell_word;

/// What a shell gives the files that it creates.
const USUAL_MODE: u32 = 0o644;
/// More zero bytes than this at the end of a file are given as its size.
const MOST_ZEROS_TYPED: usize = 8;
/// Nobody reads or pastes more of one file.
const MOST_BYTES_TYPED: usize = 64 << 10;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct TypedInput {
    /// Lines for bash that make the test's files and then run the target.
    pub script: String,
    /// Each as one word for bash, without the program's name.
    pub arguments: Vec<String>,
    pub files: Vec<TypedFile>,
    /// Null if standard input is empty.
    #[schema(required)]
    pub stdin: Option<TypedFile>,
    /// What a harness gets from `klee_make_symbolic`, in order.
    pub objects: Vec<TypedObject>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct TypedFile {
    pub name: String,
    /// `regular`, `link`, `directory`, `terminal` or `pipe`.
    pub kind: String,
    pub size: usize,
    /// As the quoted format of `printf`. Of a larger file, the first 64 KiB.
    pub contents: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct TypedObject {
    pub name: String,
    pub size: usize,
    /// As the quoted format of `printf`.
    pub contents: String,
    /// The bytes as a signed integer in decimal, if they have the size of one.
    #[schema(required)]
    pub integer: Option<String>,
}

impl TypedInput {
    /// `ktest` is the file from which a harness would read its objects.
    pub fn of(input: &TestInput, target: &ReplayedTarget, ktest: &str) -> Self {
        let arguments = input.arguments.iter().map(|it| bash_word(it.as_bytes()));
        let files = input.files.iter();
        let mut typed = Self {
            script: String::new(),
            arguments: arguments.collect(),
            files: files
                .map(|(name, file)| TypedFile::of(name.as_bytes(), file))
                .collect(),
            stdin: input.stdin.as_ref().map(|it| TypedFile::of(b"stdin", it)),
            objects: input.objects.iter().map(TypedObject::of).collect(),
        };
        typed.script = typed.lines(input, typed.command(target, ktest)).join("\n");
        typed
    }

    fn lines(&self, input: &TestInput, mut command: String) -> Vec<String> {
        use InputFileKind::{Directory, Link, Pipe, Regular, Terminal};
        let mut lines = self.objects.iter().map(TypedObject::comment).collect_vec();
        let folders = input.files.keys().filter_map(|it| Path::new(it).parent());
        let folders = folders.map(|it| it.as_os_str().as_bytes());
        for folder in folders.filter(|it| !it.is_empty()).unique() {
            lines.push(format!("mkdir -p {}", path_word(folder)));
        }
        for (name, file) in &input.files {
            lines.extend(making(name.as_bytes(), file));
        }
        match input.stdin.as_ref().map(|file| (file.kind, file)) {
            Some((Regular | Link, file)) => {
                let name = free_name("stdin", input);
                // A stream is opened before its mode can matter.
                lines.push(filling(&name, file));
                command += &format!(" < {name}");
            }
            Some((Pipe, file)) => {
                command = format!("printf {} | {command}", format(&file.contents));
            }
            Some((Terminal, file)) => {
                lines.push(format!(
                    "# At the terminal, type {}",
                    format(&file.contents)
                ));
            }
            Some((Directory, _)) | None => command += " < /dev/null",
        }
        let to_file = format!(" > {}", free_name("stdout", input));
        command += match input.stdout.as_ref().map(|file| file.kind) {
            Some(Regular | Link) => &to_file,
            // A replay gives it the end of the pipe that cannot be written.
            Some(Pipe) => " 1< /dev/null",
            Some(Terminal | Directory) | None => "",
        };
        lines.push(command);
        lines
    }

    fn command(&self, target: &ReplayedTarget, ktest: &str) -> String {
        let ktest = (!self.objects.is_empty()).then_some(("KTEST_FILE", ktest));
        let variables = target.world.variables.iter();
        let variables = variables
            .map(|(name, value)| (name.as_str(), value.as_str()))
            .chain(ktest)
            .map(|(name, value)| (bash_word(name.as_bytes()), bash_word(value.as_bytes())))
            .collect_vec();
        let is_identifier = |name: &str| {
            name.starts_with(|first: char| !first.is_ascii_digit())
                && name
                    .chars()
                    .all(|it| it.is_ascii_alphanumeric() || it == '_')
        };
        let needs_env = !variables.iter().all(|(name, _)| is_identifier(name));
        // Never a bare name: pasted, that would run the machine's own `rm` on generated input.
        let program = bash_word(format!("./{}", target.name()).as_bytes());
        needs_env
            .then(|| "env".to_owned())
            .into_iter()
            .chain(
                variables
                    .iter()
                    .map(|(name, value)| format!("{name}={value}")),
            )
            .chain([program])
            .chain(self.arguments.iter().cloned())
            .join(" ")
    }
}

impl TypedFile {
    fn of(name: &[u8], file: &InputFile) -> Self {
        Self {
            name: bash_word(name),
            kind: kind_name(file.kind).to_owned(),
            size: file.contents.len(),
            contents: format(&file.contents[..file.contents.len().min(MOST_BYTES_TYPED)]),
        }
    }
}

impl TypedObject {
    fn of(SymbolicObject { name, bytes }: &SymbolicObject) -> Self {
        let integer = match bytes[..] {
            [a] => Some(i64::from(a.cast_signed())),
            [a, b] => Some(i16::from_ne_bytes([a, b]).into()),
            [a, b, c, d] => Some(i32::from_ne_bytes([a, b, c, d]).into()),
            _ => bytes[..].try_into().ok().map(i64::from_ne_bytes),
        };
        Self {
            name: bash_word(name),
            size: bytes.len(),
            contents: format(bytes),
            integer: integer.map(|it| it.to_string()),
        }
    }

    fn comment(&self) -> String {
        let Self { name, contents, .. } = self;
        match &self.integer {
            Some(integer) => format!("# {name} = {integer}, or as bytes {contents}"),
            None => format!("# {name} = {contents}"),
        }
    }
}

pub(super) fn kind_name(kind: InputFileKind) -> &'static str {
    match kind {
        InputFileKind::Regular => "regular",
        InputFileKind::Link => "link",
        InputFileKind::Directory => "directory",
        InputFileKind::Terminal => "terminal",
        InputFileKind::Pipe => "pipe",
    }
}

/// The lines that make a named file as a replay does.
fn making(name: &[u8], file: &InputFile) -> Vec<String> {
    let with_ending = |ending: &str| path_word(&[name, ending.as_bytes()].concat());
    let (name, link_end, second_link) =
        (path_word(name), with_ending(".lnk"), with_ending(".link2"));
    let mut lines = match file.kind {
        InputFileKind::Regular => writing(&name, file),
        InputFileKind::Link => [
            writing(&link_end, file),
            vec![format!("ln -s {link_end} {name}")],
        ]
        .concat(),
        InputFileKind::Directory => {
            return vec![format!("mkdir -m {:03o} {name}", file.permissions)];
        }
        InputFileKind::Terminal => {
            let typed = format(&file.contents);
            return vec![format!("ln -s /dev/tty {name}  # and type {typed}")];
        }
        // It has no name in a replay.
        InputFileKind::Pipe => return Vec::new(),
    };
    lines.extend(
        file.has_second_link
            .then(|| format!("ln {name} {second_link}")),
    );
    lines
}

fn writing(name: &str, file: &InputFile) -> Vec<String> {
    let mut lines = vec![filling(name, file)];
    if file.permissions != USUAL_MODE {
        lines.push(format!("chmod {:03o} {name}", file.permissions));
    }
    lines
}

fn filling(name: &str, file: &InputFile) -> String {
    let size = file.contents.len();
    let zeros = file
        .contents
        .iter()
        .rev()
        .take_while(|it| **it == 0)
        .count();
    if size - zeros > MOST_BYTES_TYPED {
        format!("# First put {name} here. Its {size} bytes are too many to type.")
    } else if zeros > MOST_ZEROS_TYPED {
        let start = format(&file.contents[..size - zeros]);
        format!("printf {start} > {name}; truncate -s {size} {name}")
    } else {
        format!("printf {} > {name}", format(&file.contents))
    }
}

/// A name for a stream's file that none of the test's own files has.
fn free_name(stream: &str, input: &TestInput) -> String {
    let mut name = stream.to_owned();
    while input
        .files
        .keys()
        .any(|it| Path::new(it).starts_with(&name))
    {
        name.push('_');
    }
    name
}

/// A file's path as a word that no command takes for an option.
fn path_word(path: &[u8]) -> String {
    match path {
        [b'-', ..] => bash_word(&[b"./", path].concat()),
        _ => bash_word(path),
    }
}

/// One word for bash, which may hold any byte but zero.
pub(super) fn bash_word(bytes: &[u8]) -> String {
    let is_printable = |text: &&str| text.bytes().all(|byte| matches!(byte, b' '..=b'~'));
    match str::from_utf8(bytes).ok().filter(is_printable) {
        Some(text) => shell_word(text),
        None => format!("$'{}'", escaped(bytes, b'\'')),
    }
}

/// The quoted format with which `printf` prints `bytes`.
fn format(bytes: &[u8]) -> String {
    let text = escaped(bytes, b'\'').replace('%', "%%");
    match text.strip_prefix('-') {
        // It would pass for an option.
        Some(rest) => format!("'\\055{rest}'"),
        None => format!("'{text}'"),
    }
}

/// `bytes` with the escapes that C, `printf` and bash share, to go between two of `quote`.
pub(super) fn escaped(bytes: &[u8], quote: u8) -> String {
    let mut text = String::new();
    for (position, &byte) in bytes.iter().enumerate() {
        let is_before_digit = bytes.get(position + 1).is_some_and(u8::is_ascii_digit);
        match byte {
            b'\n' => text += "\\n",
            b'\t' => text += "\\t",
            b'\\' => text += "\\\\",
            0 if !is_before_digit => text += "\\0",
            b' '..=b'~' if byte != quote => text.push(byte.into()),
            _ => _ = write!(text, "\\{byte:03o}"),
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use std::ffi::OsString;
    use std::fs;
    use std::os::unix::ffi::OsStringExt;
    use std::os::unix::fs::PermissionsExt;
    use std::process::Command;

    use super::*;

    fn file(kind: InputFileKind, contents: &[u8]) -> InputFile {
        InputFile {
            contents: contents.to_vec(),
            kind,
            permissions: 0o644,
            has_second_link: false,
            accessed: 0,
            modified: 0,
        }
    }

    fn typed(input: &TestInput) -> TypedInput {
        let mut target = ReplayedTarget {
            binary: "/build/prog".into(),
            world: Default::default(),
            timeout: Default::default(),
        };
        target.world.variables.insert("MODE".into(), "a b".into());
        TypedInput::of(input, &target, "t.ktest")
    }

    #[test]
    fn a_plain_test_reads_like_a_command() {
        let input = TestInput {
            arguments: ["-n", "s/a b/c/", "A"].map(Into::into).into(),
            files: [("A".into(), file(InputFileKind::Regular, b"one\n"))].into(),
            stdin: Some(file(InputFileKind::Pipe, b"50%")),
            objects: vec![SymbolicObject {
                name: b"n".into(),
                bytes: (-77_i32).to_ne_bytes().into(),
            }],
            ..TestInput::default()
        };

        assert_eq!(
            typed(&input).script,
            "# n = -77, or as bytes '\\263\\377\\377\\377'\n\
             printf 'one\\n' > A\n\
             printf '50%%' | MODE='a b' KTEST_FILE=t.ktest ./prog -n 's/a b/c/' A"
        );
    }

    #[test]
    fn a_users_files_keep_their_folders_and_are_not_overwritten_by_a_stream() {
        let input = TestInput {
            files: [
                ("-in/a".into(), InputFile::regular("")),
                ("large".into(), InputFile::regular([1; 70_000])),
                ("stdin".into(), InputFile::regular("named")),
            ]
            .into(),
            stdin: Some(InputFile::regular("typed")),
            ..TestInput::default()
        };

        assert_eq!(
            typed(&input).script,
            "mkdir -p ./-in\n\
             printf '' > ./-in/a\n\
             # First put large here. Its 70000 bytes are too many to type.\n\
             printf 'named' > stdin\n\
             printf 'typed' > stdin_\n\
             MODE='a b' ./prog < stdin_"
        );
    }

    #[test]
    fn bash_gives_the_program_every_byte_as_it_was() {
        let every_byte = (1..=u8::MAX).collect_vec();
        let hostile: [&[u8]; 7] = [b"", b"$(touch x)", b"'\"`!", b"~", b"*", b"a\n", b"\x017"];
        let arguments = hostile.into_iter().chain([&every_byte[..]]);
        let contents = [b"-%s\x007", &every_byte[..], &[0; 20]].concat();
        let input = TestInput {
            arguments: arguments
                .clone()
                .map(|it| OsString::from_vec(it.into()))
                .collect(),
            files: [("A".into(), file(InputFileKind::Link, &contents))].into(),
            stdin: Some(file(InputFileKind::Regular, &contents)),
            ..TestInput::default()
        };
        let folder = tempfile::tempdir().unwrap();
        let program = folder.path().join("prog");
        fs::write(
            &program,
            "#!/bin/sh\nprintf '%s\\0' \"$MODE\" \"$@\"; cat A -",
        )
        .unwrap();
        fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();

        let script = typed(&input).script;

        assert!(script.bytes().all(|it| matches!(it, b' '..=b'~' | b'\n')));
        let mut bash = Command::new("bash");
        let output = bash.args(["-c", &script]).current_dir(&folder).output();
        let words = [&b"a b"[..]].into_iter().chain(arguments);
        let words = words.flat_map(|word| [word, b"\0"]).collect_vec().concat();
        assert_eq!(
            output.unwrap().stdout,
            [words, contents.clone(), contents].concat()
        );
    }
}
