//! Which findings count: `ptxq.toml`, the levels of codes, and the baseline.

use crate::input::{Input, Inputs};
use crate::output::Output;
use crate::{Global, Purpose};
use anyhow::{Context, anyhow, ensure};
use ptx_tree::check::Finding;
use ptx_tree::lint::{Baseline, Config, Level};
use ptx_tree::{Module, Parser, Source};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct PolicyArgs {
    /// Make these codes errors; `warnings` and `all` stand for many
    #[arg(short = 'D', long, value_name = "CODE", value_delimiter = ',')]
    deny: Vec<String>,
    /// Make these codes warnings, which turns on those that are off by default
    #[arg(short = 'W', long, value_name = "CODE", value_delimiter = ',')]
    warn: Vec<String>,
    /// Turn these codes off
    #[arg(short = 'A', long, value_name = "CODE", value_delimiter = ',')]
    allow: Vec<String>,
    /// The rules and levels to use [default: the nearest ptxq.toml, from the working folder up]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Report only the findings that this earlier build, a file or a folder, lacks
    #[arg(long, value_name = "OLD")]
    baseline: Option<PathBuf>,
}

/// The findings of one input, and the functions that were judged.
pub struct Judged {
    pub findings: Vec<Finding>,
    pub functions: Vec<String>,
}

impl Judged {
    pub fn of(module: &Module<'_>, findings: Vec<Finding>) -> Self {
        let defined = module.functions().filter(|it| it.body().is_some());
        let functions = defined.map(|it| it.name().to_owned()).collect();
        Self {
            findings,
            functions,
        }
    }
}

impl PolicyArgs {
    pub fn config(&self) -> anyhow::Result<Config> {
        let mut config = read_config(self.config.as_deref())?;
        let lists = [&self.allow, &self.warn, &self.deny];
        for (codes, level) in lists
            .into_iter()
            .zip([Level::Allow, Level::Warn, Level::Deny])
        {
            (codes.iter()).try_for_each(|code| config.set_level(code, level))?;
        }
        Ok(config)
    }

    /// What `judge` finds in the earlier build, which is read as `inputs` are.
    pub fn baseline(
        &self,
        inputs: &Inputs,
        global: &Global,
        judge: impl Fn(&mut Parser, &Input<'_>, &mut Output<'_>) -> Judged + Sync,
    ) -> anyhow::Result<Known> {
        let Some(path) = &self.baseline else {
            return Ok(Known(None));
        };
        let old = Inputs {
            paths: vec![path.clone()],
            narrowing: inputs.narrowing.clone(),
            ..*inputs
        };
        let run = old.for_each_as(Purpose::Gate, global, Parser::new, |parser, input, out| {
            let (judged, mut baseline) = (judge(parser, input, out), Baseline::default());
            let functions = Vec::from_iter(judged.functions.iter().map(String::as_str));
            baseline.add(
                &name(input),
                input.shown_text(),
                &functions,
                &judged.findings,
            );
            Ok(baseline)
        });
        let run = run.context("--baseline")?;
        ensure!(!run.gaps.trouble, "the baseline could not be read");
        let mut all = Baseline::default();
        run.results.into_iter().for_each(|one| all.merge(one));
        Ok(Known(Some(all)))
    }
}

/// The findings of `--baseline`, if it is given.
pub struct Known(Option<Baseline>);

impl Known {
    pub fn remove_from(&self, findings: &mut Vec<Finding>, input: &Input<'_>) {
        if let Some(baseline) = &self.0 {
            baseline.retain_new(&name(input), input.shown_text(), findings);
        }
    }
}

/// A member's number changes from build to build; its architecture does not.
fn name(input: &Input<'_>) -> String {
    let arch = input.origin.arch.as_deref().unwrap_or_default();
    format!("{} {arch}", input.origin.path)
}

/// The file given, or else the nearest one from the working folder up, or else the defaults.
pub fn read_config(given: Option<&Path>) -> anyhow::Result<Config> {
    let here = std::env::current_dir().unwrap_or_default();
    let nearest = || {
        let mut candidates = here.ancestors().map(|it| it.join(Config::FILE_NAME));
        candidates.find(|path| path.symlink_metadata().is_ok())
    };
    let Some(path) = given.map(Path::to_owned).or_else(nearest) else {
        return Ok(Config::default());
    };
    let name = super::sources::from_working_folder(&path);
    let bytes = std::fs::read(&path).with_context(|| name.clone())?;
    Config::parse(&Source::decode(&bytes).text).map_err(|error| anyhow!("{name}:{error}"))
}
