//! Checks the commands, campaign files and links that the README, `docs/` and `--help` show.

use std::fs;
use std::path::{Path, PathBuf};

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};
use itertools::Itertools;

use super::Cli;
use crate::settings::{CampaignFile, StudyFile};
use crate::tuner::read_tuner;

struct Page {
    path: PathBuf,
    text: String,
}

impl Page {
    fn read(path: PathBuf) -> Self {
        let text = fs::read_to_string(&path).unwrap();
        Self { path, text }
    }

    fn all() -> Vec<Self> {
        let paths = files_in("docs", "md").chain([root().join("README.md")]);
        paths.map(Self::read).collect()
    }

    fn blocks(&self, language: &str) -> impl Iterator<Item = &str> {
        let fenced = self.text.split("```").skip(1).step_by(2);
        fenced.filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
    }

    fn prose(&self) -> String {
        self.text.split("```").step_by(2).collect()
    }

    /// The anchors that its headings get on GitHub.
    fn has_anchor(&self, anchor: &str) -> bool {
        let prose = self.prose().to_lowercase();
        let mut headings = prose.lines().filter(|line| line.starts_with('#'));
        headings.any(|heading| {
            let words = heading.trim_start_matches('#').trim().replace(' ', "-");
            words.replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "") == anchor
        })
    }
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn files_in(folder: &str, extension: &'static str) -> impl Iterator<Item = PathBuf> {
    let paths = fs::read_dir(root().join(folder)).unwrap();
    paths
        .map(|entry| entry.unwrap().path())
        .filter(move |path| path.extension().is_some_and(|it| it == extension))
}

/// Absent for a line that does not run kleetune.
fn parse(line: &str) -> Option<Result<Cli, clap::Error>> {
    let prefixes = ["kleetune ", "cargo run --release -- "];
    let rest = prefixes
        .iter()
        .find_map(|it| line.trim().strip_prefix(it))?;
    let words = shlex::split(rest).unwrap().into_iter();
    let words = words.take_while(|word| !["|", ">", "&", "…"].contains(&word.as_str()));
    Some(Cli::try_parse_from(
        ["kleetune".to_owned()].into_iter().chain(words),
    ))
}

#[test]
fn every_command_in_a_block_or_in_the_help_is_accepted() {
    let (pages, cli) = (Page::all(), Cli::command());
    let blocks = pages.iter().flat_map(|page| page.blocks("sh"));
    let blocks = blocks.map(|block| block.replace("\\\n", "")).join("");
    let verbs = cli.get_subcommands().chain([&cli]);
    let help = verbs.filter_map(clap::Command::get_after_help).join("\n");
    // In the help, two spaces part an example from its comment.
    let examples = help.lines().filter_map(|it| it.trim().split("  ").next());

    let parsed = blocks
        .lines()
        .chain(examples)
        .filter_map(|line| Some((line, parse(line)?)));
    let (accepted, refused): (Vec<_>, Vec<_>) = parsed
        .map(|(line, parsed)| parsed.map_err(|error| format!("{line}: {error}")))
        .partition_result();

    assert_eq!(refused, [""; 0]);
    assert!(accepted.len() > 40);
}

#[test]
fn every_verb_and_option_named_in_the_text_exists() {
    for page in Page::all() {
        for span in page.prose().split('`').skip(1).step_by(2) {
            let unknown = [ErrorKind::InvalidSubcommand, ErrorKind::UnknownArgument];
            if let Some(Err(error)) = parse(span) {
                assert!(!unknown.contains(&error.kind()), "{:?}: {error}", page.path);
            }
        }
    }
}

#[test]
fn every_campaign_file_and_every_part_of_one_loads() {
    let pages = Page::all();
    let blocks = pages.iter().flat_map(|page| page.blocks("toml"));
    let examples = files_in("configs/campaigns", "toml")
        .chain(files_in("benches/study", "toml"))
        .map(|path| Page::read(path).text);
    let texts = blocks.map(str::to_owned).chain(examples).collect_vec();
    assert!(texts.len() > 5);

    for text in texts {
        let folder = tempfile::tempdir().unwrap();
        let mut campaign: toml::Table = text.parse().unwrap();
        if campaign.contains_key("parameters") {
            fs::write(folder.path().join("space.toml"), &text).unwrap();
            campaign = toml::toml! { space.file = "space.toml" };
        }
        let mut whole = toml::toml! { name = "c" target = { bitcode = "c.bc", binary = "c" } };
        whole.extend(campaign);
        let is_study = whole.contains_key("arms");
        if is_study && let Some(target) = whole.remove("target") {
            let programs = toml::Table::from_iter([("p".to_owned(), target)]);
            whole.entry("programs").or_insert(programs.into());
        }
        let programs = whole.get("programs").and_then(toml::Value::as_table);
        for target in programs
            .into_iter()
            .flat_map(toml::Table::values)
            .chain(whole.get("target"))
        {
            for form in ["bitcode", "binary"] {
                let path = folder.path().join(target[form].as_str().unwrap());
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                fs::write(path, "").unwrap();
            }
        }
        fs::write(folder.path().join("model.pt"), "").unwrap();
        let file = folder.path().join("campaign.toml");
        fs::write(&file, whole.to_string()).unwrap();

        let loaded = match is_study {
            true => StudyFile::load(&file).and_then(|study| {
                let load = |slot| study.campaign(&slot, &study.budget, read_tuner).map(drop);
                study.slots().into_iter().try_for_each(load)
            }),
            false => CampaignFile::load(&file, read_tuner).map(drop),
        };
        if let Err(error) = loaded {
            panic!("{error}\n{text}");
        }
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    for page in Page::all() {
        let prose = page.prose();
        let links = prose
            .split("](")
            .skip(1)
            .filter_map(|it| it.split(')').next());
        for link in links.filter(|link| !link.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => page.path.clone(),
                file => page.path.with_file_name(file),
            };
            let leads =
                target.exists() && (anchor.is_empty() || Page::read(target).has_anchor(anchor));
            assert!(leads, "{:?}: {link}", page.path);
        }
    }
}
