//! A trial that keeps most of its seed concrete: its files before KLEE runs, and its tests afterwards.

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::Path;

use crate::klee::{KleeSpec, window};
use crate::model::ktest::{KTest, drop_unused_stdin};
use crate::model::{InputFileKind, WindowedInput};
use crate::replay::{PATCHED_SEED, read_ktest, tests_in};
use crate::sandbox::remove_folder;

pub(super) struct WindowedTrial {
    seed: KTest,
    input: WindowedInput,
}

impl WindowedTrial {
    pub fn of(spec: &KleeSpec) -> io::Result<Option<Self>> {
        let Some(plan) = &spec.arguments.window else {
            return Ok(None);
        };
        let file = spec.seed.as_ref().map(fs::read).transpose()?;
        let seed = file.and_then(|file| KTest::parse(&file).ok());
        Ok(Some(Self {
            input: WindowedInput::of_seed(seed.as_ref(), plan),
            seed: seed.unwrap_or_default(),
        }))
    }

    /// Writes the input, and those of its files that KLEE's runtime does not hold.
    pub fn furnish(&self, klee: &KleeSpec, working: &Path) -> io::Result<()> {
        fs::create_dir_all(working)?;
        for (name, file) in self.input.real_files() {
            let path = working.join(name);
            fs::create_dir_all(path.parent().unwrap_or(working))?;
            match file.kind {
                InputFileKind::Directory => fs::create_dir_all(path)?,
                _ => fs::write(path, &file.contents)?,
            }
        }
        fs::write(
            working.join(window::SEED_PATH),
            self.input.to_seed(klee.marks_tests()).to_bytes(),
        )?;
        fs::write(
            working.join(window::INPUT_PATH),
            window::input_file(&self.input),
        )
    }

    /// KLEE's tests hold only the windows. Each becomes a whole input, as a patch on the seed.
    pub fn complete_tests(&self, folder: &Path) -> io::Result<()> {
        let seed = folder.join(PATCHED_SEED);
        // The target may have left a link there.
        remove_folder(&seed)?;
        fs::write(seed, self.seed.to_bytes())?;
        for path in tests_in(folder)? {
            // One that a kill cut short stays, and is counted as unreadable.
            if let Some(test) = self.completed(&path) {
                fs::remove_file(&path)?;
                fs::write(path, test.to_bytes())?;
            }
        }
        Ok(())
    }

    fn completed(&self, path: &Path) -> Option<KTest> {
        let test = KTest::parse(&read_ktest(path).ok()?).ok();
        let mut input = self
            .input
            .filled_with(test.filter(KTest::is_klees_own)?.objects);
        drop_unused_stdin(&mut input);
        Some(KTest::encode(&input).ok()?.into_patch_on(&self.seed))
    }
}

/// Makes `program` the bitcode with the entry that reads a windowed input.
pub(super) fn write_program(bitcode: &Path, program: &Path) -> io::Result<()> {
    fs::create_dir_all(program.with_file_name(""))?;
    window::write_with_entry(
        File::open(bitcode)?,
        BufWriter::new(File::create_new(program)?),
    )
}
