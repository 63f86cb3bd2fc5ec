//! Parses what gcov says of one object: JSON since GCC 9, and else its intermediate text.

use std::io;
use std::path::PathBuf;

use serde::Deserialize;

use crate::coverage::format::Compiler;

/// The fields that versions 1 and 2 (GCC 14) of the JSON share.
#[derive(Debug, Default, Deserialize)]
pub struct GcovReport {
    #[serde(rename = "current_working_directory")]
    pub directory: Option<PathBuf>,
    pub files: Vec<ReportedFile>,
}

#[derive(Debug, Deserialize)]
pub struct ReportedFile {
    #[serde(rename = "file")]
    pub path: PathBuf,
    pub lines: Vec<ReportedLine>,
}

#[derive(Debug, Deserialize)]
pub struct ReportedLine {
    #[serde(rename = "line_number")]
    pub number: u32,
    /// The function around the line, which for inlined code is not the one it was compiled into.
    #[serde(rename = "function_name", default)]
    pub function: String,
    pub branches: Vec<ReportedBranch>,
}

#[derive(Debug, Deserialize)]
pub struct ReportedBranch {
    /// Not an integer, because GCC 9 prints large counts with an exponent.
    count: f64,
}

impl ReportedBranch {
    pub fn is_taken(&self) -> bool {
        self.count > 0.0
    }
}

impl GcovReport {
    pub fn from_json(json: &str) -> serde_json::Result<Self> {
        serde_json::from_str(json)
    }

    pub fn from_text(text: &str, compiler: Compiler) -> io::Result<Self> {
        let mut report = Self::default();
        let mut instances = Instances::default();
        for line in text.lines() {
            report
                .read_line(line, compiler, &mut instances)
                .ok_or_else(|| io::Error::other(format!("it wrote the unknown line {line:?}")))?;
        }
        Ok(report)
    }

    fn read_line<'a>(
        &mut self,
        line: &'a str,
        compiler: Compiler,
        instances: &mut Instances<'a>,
    ) -> Option<()> {
        let (kind, fields) = line.split_once(':')?;
        let number = || fields.split(',').next()?.parse::<u32>().ok();
        let last_field = fields.rsplit(',').next()?;
        match kind {
            "file" => {
                *instances = Instances::default();
                self.files.push(ReportedFile {
                    path: fields.into(),
                    lines: Vec::new(),
                });
            }
            "function" if compiler == (Compiler::Gcc { major: 8 }) => {
                instances.waiting.push((number()?, last_field));
            }
            "lcount" => self.files.last_mut()?.lines.push(ReportedLine {
                number: number()?,
                function: instances.function_at(number()?).to_owned(),
                branches: Vec::new(),
            }),
            "branch" => {
                let count = f64::from(last_field == "taken");
                let line = self.files.last_mut()?.lines.last_mut()?;
                line.branches.push(ReportedBranch { count });
            }
            "version" | "function" => {}
            _ => return None,
        }
        Some(())
    }
}

/// GCC 8 repeats the lines of functions that start on one line, and does not say whose they are.
/// They come in the order in which it has listed the functions.
#[derive(Default)]
struct Instances<'a> {
    /// First lines and names.
    waiting: Vec<(u32, &'a str)>,
    current: &'a str,
    last_line: u32,
}

impl<'a> Instances<'a> {
    fn function_at(&mut self, line: u32) -> &'a str {
        let went_back = line <= std::mem::replace(&mut self.last_line, line);
        let starts_here = |&(first, _): &(u32, &str)| first == line;
        if let Some(position) = self.waiting.iter().position(starts_here) {
            self.current = self.waiting.remove(position).1;
        } else if went_back {
            self.current = "";
        }
        self.current
    }
}
