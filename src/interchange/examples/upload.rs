//! Examples with their bytes, as a client sends them, and the tests that they stand for.

use std::collections::HashSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sha2::{Digest, Sha256};
use utoipa::ToSchema;

use super::error::{
    ExampleError, MOST_EXAMPLE_BYTES, MOST_EXAMPLES_AT_ONCE, MOST_FILES_OF_AN_EXAMPLE,
    MOST_UPLOAD_BYTES,
};
use crate::interchange::typed::bash_word;
use crate::model::ktest::KTest;
use crate::model::{InputFile, TestInput, World};
use crate::replay::input_of;
use crate::settings::EACH_FILE;

const LONGEST_COMMAND: usize = 200;
/// For a sample whose own name will not do.
const SAMPLE_NAME: &str = "sample";

/// One example, or one for each of some files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ExampleUpload {
    /// The target's arguments. They follow the `args` of its campaign file.
    pub args: Vec<String>,
    /// Further arguments, split as a shell would split them. Nothing is expanded.
    pub args_line: Option<String>,
    /// What the working folder holds.
    pub files: Vec<UploadedFile>,
    pub stdin: Option<UploadedFile>,
    /// Each makes an example: as the argument `@@`, or else as standard input. A `.ktest` file among
    /// them is taken as the test that it is.
    pub each: Vec<UploadedFile>,
    /// Tests that KLEE wrote. They go with nothing else.
    pub ktests: Vec<UploadedFile>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct UploadedFile {
    /// Under `files`, its path from the working folder.
    pub name: String,
    /// In Base64.
    #[serde(serialize_with = "to_base64", deserialize_with = "from_base64")]
    #[schema(value_type = String)]
    pub contents: Vec<u8>,
}

fn to_base64<S: Serializer>(bytes: &[u8], to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(&BASE64_STANDARD.encode(bytes))
}

fn from_base64<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<u8>, D::Error> {
    let decoded = BASE64_STANDARD.decode(String::deserialize(from)?);
    decoded.map_err(|cause| serde::de::Error::custom(format!("it is not Base64: {cause}")))
}

/// An example that has yet to be measured.
#[derive(Clone, Debug, PartialEq)]
pub struct NewExample {
    /// The file that it came from, or else its command.
    pub name: String,
    pub ktest: Vec<u8>,
    pub hash: String,
    pub command: String,
    pub files: Vec<String>,
    pub size: usize,
}

impl ExampleUpload {
    /// Of several examples, one that is unfit is left out with a notice, unless all are.
    pub fn into_examples(
        mut self,
        target_args: &[String],
        notices: &mut Vec<String>,
    ) -> Result<Vec<NewExample>, ExampleError> {
        if let Some(line) = self.args_line.take() {
            self.args.extend(split(&line)?);
        }
        self.check()?;
        if !self.args.starts_with(target_args) {
            self.args.splice(..0, target_args.iter().cloned());
        }
        let (ktests, each) = (
            std::mem::take(&mut self.ktests),
            std::mem::take(&mut self.each),
        );
        if ktests.is_empty() && each.is_empty() {
            return Ok(vec![self.example_with(None)?]);
        }
        let of_samples = each.into_iter().map(|file| match is_ktest(&file.contents) {
            true => NewExample::of_ktest(file),
            false => self.example_with(Some(file)),
        });
        let (mut examples, mut refusals, mut bytes) = (Vec::new(), Vec::new(), 0);
        for example in ktests
            .into_iter()
            .map(NewExample::of_ktest)
            .chain(of_samples)
        {
            match example {
                Ok(example) => bytes += examples.push_mut(example).size,
                Err(refusal) => refusals.push(refusal),
            }
            if bytes > MOST_UPLOAD_BYTES {
                return Err(ExampleError::TooMuchAtOnce);
            }
        }
        leave_out(refusals, examples.is_empty(), notices)?;
        Ok(examples)
    }

    fn check(&self) -> Result<(), ExampleError> {
        let has_more = !(self.args.is_empty() && self.files.is_empty() && self.each.is_empty());
        if self.each.len() + self.ktests.len() > MOST_EXAMPLES_AT_ONCE {
            Err(ExampleError::TooMuchAtOnce)
        } else if !self.ktests.is_empty() && (has_more || self.stdin.is_some()) {
            Err(ExampleError::KTestWithMore)
        } else if self.each.is_empty() && self.args.iter().any(|it| it == EACH_FILE) {
            Err(ExampleError::PlaceholderWithoutFolder)
        } else if !self.each.is_empty() && !self.has_placeholder() && self.stdin.is_some() {
            Err(ExampleError::StdinTwice)
        } else {
            let mut twice = self.files.iter().map(|file| &file.name).duplicates();
            let name = twice.next().cloned();
            name.map_or(Ok(()), |name| Err(ExampleError::NamedTwice(name)))
        }
    }

    fn has_placeholder(&self) -> bool {
        self.args.iter().any(|word| word.contains(EACH_FILE))
    }

    fn example_with(&self, sample: Option<UploadedFile>) -> Result<NewExample, ExampleError> {
        let of = |file: &UploadedFile| dated(file.contents.clone());
        let mut input = TestInput {
            arguments: self.args.iter().map(Into::into).collect(),
            files: self
                .files
                .iter()
                .map(|it| ((&it.name).into(), of(it)))
                .collect(),
            stdin: self.stdin.as_ref().map(of),
            ..TestInput::default()
        };
        let mut stdin_name = self.stdin.as_ref().map(|file| file.name.clone());
        let sample_name = sample.as_ref().map(|file| file.name.clone());
        match sample {
            Some(UploadedFile { name, contents }) if self.has_placeholder() => {
                let taken = self.files.iter().map(|file| file.name.as_str());
                let name = free_name(&name, &taken.collect());
                let filled = self.args.iter().map(|it| it.replace(EACH_FILE, &name));
                input.arguments = filled.map(Into::into).collect();
                input.files.insert(name.into(), dated(contents));
            }
            Some(UploadedFile { name, contents }) => {
                (input.stdin, stdin_name) = (Some(dated(contents)), Some(name));
            }
            None => {}
        }
        let command = command_of(&input, stdin_name.as_deref());
        let main_file = self.stdin.iter().chain(&self.files).next();
        let name = sample_name.or(main_file.map(|file| file.name.clone()));
        let name = name.unwrap_or_else(|| command.clone());
        let size = checked_size(&input, &name)?;
        match KTest::encode(&input) {
            Ok(test) => Ok(NewExample {
                files: self.files.iter().map(|file| file.name.clone()).collect(),
                ..NewExample::new(name, test.to_bytes(), command, size)
            }),
            Err(cause) => Err(ExampleError::Impossible { name, cause }),
        }
    }
}

impl NewExample {
    fn new(name: String, ktest: Vec<u8>, command: String, size: usize) -> Self {
        let digest = Sha256::digest(&ktest);
        Self {
            hash: digest.iter().map(|byte| format!("{byte:02x}")).collect(),
            name,
            ktest,
            command,
            files: Vec::new(),
            size,
        }
    }

    /// The objects stay as KLEE wrote them, with the sizes that its inputs had there.
    fn of_ktest(UploadedFile { name, contents }: UploadedFile) -> Result<Self, ExampleError> {
        if contents.len() > MOST_EXAMPLE_BYTES {
            return Err(ExampleError::TooLarge(name));
        }
        match input_of(&contents).and_then(|input| Ok((input, KTest::parse(&contents)?))) {
            Ok((input, test)) => {
                let (command, size) = (command_of(&input, None), checked_size(&input, &name)?);
                Ok(Self::new(
                    name,
                    test.into_brought().to_bytes(),
                    command,
                    size,
                ))
            }
            Err(cause) => Err(ExampleError::NotAKTest { name, cause }),
        }
    }
}

/// Says what is left out, or fails with the first reason if nothing is left.
pub fn leave_out(
    mut refusals: Vec<ExampleError>,
    is_all: bool,
    notices: &mut Vec<String>,
) -> Result<(), ExampleError> {
    const MOST_NAMED: usize = 10;
    if is_all && !refusals.is_empty() {
        return Err(refusals.swap_remove(0));
    }
    let named = refusals.iter().take(MOST_NAMED);
    notices.extend(named.map(|refusal| format!("left out: {refusal}")));
    if refusals.len() > MOST_NAMED {
        notices.push(format!("left out: {} more", refusals.len() - MOST_NAMED));
    }
    Ok(())
}

/// To `shlex` a word that starts with `#` opens a comment, and the rest would be lost unseen.
fn split(line: &str) -> Result<Vec<String>, ExampleError> {
    const STAND_IN: &str = "\0";
    let words = shlex::split(&line.replace('#', STAND_IN)).ok_or(ExampleError::OpenQuote)?;
    Ok(words.iter().map(|it| it.replace(STAND_IN, "#")).collect())
}

fn is_ktest(contents: &[u8]) -> bool {
    contents.starts_with(b"KTEST\0")
}

/// Some programs take a file from 1970 for a damaged one.
fn dated(contents: Vec<u8>) -> InputFile {
    InputFile {
        accessed: World::DATE,
        modified: World::DATE,
        ..InputFile::regular(contents)
    }
}

/// The last part of `path`, since its ending may matter, changed until no other file has it.
pub(super) fn free_name(path: &str, taken: &HashSet<&str>) -> String {
    let own = path.rsplit('/').next().unwrap_or_default();
    let mut name = match TestInput::is_file_name(own.as_ref()) {
        true => own.to_owned(),
        false => SAMPLE_NAME.to_owned(),
    };
    // With a dash in front it would pass for an option.
    while name.starts_with('-') || taken.iter().any(|it| it.split('/').next() == Some(&name)) {
        name.insert(0, '_');
    }
    name
}

fn checked_size(input: &TestInput, name: &str) -> Result<usize, ExampleError> {
    let of_files = input.files.values().chain(&input.stdin);
    let of_files = of_files.map(|file| file.contents.len());
    let of_objects = input.objects.iter().map(|object| object.bytes.len());
    let size: usize = of_files.chain(of_objects).sum();
    let of_arguments: usize = input.arguments.iter().map(|word| word.len()).sum();
    if size.max(of_arguments) > MOST_EXAMPLE_BYTES {
        Err(ExampleError::TooLarge(name.to_owned()))
    } else if input.files.len() > MOST_FILES_OF_AN_EXAMPLE {
        Err(ExampleError::TooManyFiles(name.to_owned()))
    } else {
        Ok(size)
    }
}

fn command_of(input: &TestInput, stdin_name: Option<&str>) -> String {
    let words = input.arguments.iter();
    let words = words.map(|word| bash_word(word.as_encoded_bytes()));
    let stdin = input.stdin.as_ref().map(|_| stdin_name.unwrap_or("stdin"));
    let stdin = stdin.map(|name| format!("< {}", bash_word(name.as_bytes())));
    let mut command = words.chain(stdin).join(" ");
    if command.is_empty() {
        command += "(no arguments)";
    } else if command.len() > LONGEST_COMMAND {
        // It is ASCII.
        command.truncate(LONGEST_COMMAND);
        command += "...";
    }
    command
}
