//! Markdown tables, and the verdict on each target.

use crate::job::Job;
use crate::measure::{Outcome, Run, Sample};

pub const MEGABYTE: f64 = 1e6;

#[derive(Clone, Copy)]
pub enum Metric {
    Cpu,
    Wall,
    Memory,
}

impl Metric {
    pub fn of(self, sample: Sample) -> f64 {
        match self {
            Self::Cpu => sample.cpu,
            Self::Wall => sample.wall,
            Self::Memory => sample.peak,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Cpu => "CPU time",
            Self::Wall => "wall time",
            Self::Memory => "memory",
        }
    }

    pub fn show(self, value: f64) -> String {
        match self {
            Self::Memory => format!("{} MB", figure(value / MEGABYTE)),
            _ if value >= 1.0 => format!("{} s", figure(value)),
            _ => format!("{} ms", figure(value * 1e3)),
        }
    }

    /// The run's figure, or why there is none.
    pub fn cell(self, run: &Run) -> String {
        match &run.outcome {
            Outcome::Measured(sample) => self.show(self.of(*sample)),
            Outcome::Failed(how) => how.clone(),
            Outcome::Skipped(_) => "skipped".into(),
        }
    }

    /// The run's figure, with its speed against `reference` in brackets.
    pub fn cell_against(self, run: &Run, reference: &Run) -> String {
        match self.speedup(run, reference) {
            speedup if speedup.is_empty() => self.cell(run),
            speedup => format!("{} ({speedup})", self.cell(run)),
        }
    }

    pub fn ratio(self, run: &Run, reference: &Run) -> Option<f64> {
        Some(self.of(run.sample()?) / self.of(reference.sample()?))
    }

    /// How many times less `run` takes than `reference`.
    fn speedup(self, run: &Run, reference: &Run) -> String {
        self.ratio(reference, run).map_or(String::new(), times)
    }
}

pub fn times(ratio: f64) -> String {
    format!("{}×", figure(ratio))
}

/// Three significant digits.
fn figure(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 6.0);
    format!("{value:.*}", decimals as usize)
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Verdict {
    Met,
    Missed,
    Skipped,
}

struct Target {
    subject: String,
    goal: String,
    measured: String,
    verdict: Verdict,
}

#[derive(Default)]
pub struct Report {
    targets: Vec<Target>,
}

impl Report {
    pub fn start(rounds: u32) -> Self {
        let cpus = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let model = cpus
            .lines()
            .find_map(|line| line.strip_prefix("model name")?.split_once(':'));
        let model = model.map_or(std::env::consts::ARCH, |(_, model)| model.trim());
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        println!(
            "# Benchmark\n\n{model}, {cores} cores. Medians of up to {rounds} interleaved runs."
        );
        println!("CPU time is user plus system time on all threads; memory is the resident peak.");
        println!("Output goes to /dev/null. A speed above 1× means faster than the reference.");
        if let Ok(load) = std::fs::read_to_string("/proc/loadavg") {
            println!(
                "Load average at the start: {}.",
                load.split(' ').next().unwrap_or_default()
            );
        }
        if cfg!(debug_assertions) {
            println!("\n**This is an unoptimised build: its figures mean nothing.**");
        }
        Self::default()
    }

    /// `run` should take at most one part in `times` of what `reference` does.
    pub fn faster(
        &mut self,
        subject: &str,
        metric: Metric,
        run: &Run,
        times: f64,
        reference: &Run,
    ) {
        let goal = format!(
            "at least {times}× as fast as {} in {}",
            reference.name,
            metric.name()
        );
        let speedup = metric.ratio(reference, run);
        let result = speedup.map(|speedup| (self::times(speedup), speedup >= times));
        self.judge(subject, goal, run, Some(reference), result);
    }

    /// A speed against `reference`, such as a median of many, should be at least `times`.
    pub fn reaches(&mut self, subject: &str, reference: &str, speed: f64, times: f64) {
        self.targets.push(Target {
            subject: subject.into(),
            goal: format!("at least {times}× as fast as {reference}"),
            measured: self::times(speed),
            verdict: if speed >= times {
                Verdict::Met
            } else {
                Verdict::Missed
            },
        });
    }

    /// `run` should take at most `times` what `reference` does.
    pub fn within(
        &mut self,
        subject: &str,
        metric: Metric,
        run: &Run,
        times: f64,
        reference: &Run,
    ) {
        let goal = format!(
            "at most {times}× the {} of {}",
            metric.name(),
            reference.name
        );
        let ratio = metric.ratio(run, reference);
        let result = ratio.map(|ratio| (self::times(ratio), ratio <= times));
        self.judge(subject, goal, run, Some(reference), result);
    }

    /// `run` should take at most `limit` seconds or bytes.
    pub fn under(&mut self, subject: &str, metric: Metric, run: &Run, limit: f64) {
        let goal = format!("at most {} of {}", metric.show(limit), metric.name());
        let value = run.sample().map(|sample| metric.of(sample));
        self.judge(
            subject,
            goal,
            run,
            None,
            value.map(|value| (metric.show(value), value <= limit)),
        );
    }

    /// None of `runs` should fail.
    pub fn all_finish(&mut self, subject: &str, goal: &str, runs: &[Run]) {
        let finished = runs.iter().filter_map(Run::sample).count();
        let verdict = if runs
            .iter()
            .any(|run| matches!(run.outcome, Outcome::Failed(_)))
        {
            Verdict::Missed
        } else if finished < runs.len() {
            Verdict::Skipped
        } else {
            Verdict::Met
        };
        let measured = format!("{finished} of {}", runs.len());
        self.targets.push(Target {
            subject: subject.into(),
            goal: goal.into(),
            measured,
            verdict,
        });
    }

    pub fn skip(&mut self, subject: &str, reason: &str) {
        let (subject, measured) = (subject.into(), reason.into());
        self.targets.push(Target {
            subject,
            goal: String::new(),
            measured,
            verdict: Verdict::Skipped,
        });
    }

    fn judge(
        &mut self,
        subject: &str,
        goal: String,
        run: &Run,
        reference: Option<&Run>,
        result: Option<(String, bool)>,
    ) {
        let (measured, verdict) = match (result, &run.outcome, reference.map(|run| &run.outcome)) {
            (Some((measured, true)), ..) => (measured, Verdict::Met),
            (Some((measured, false)), ..) => (measured, Verdict::Missed),
            (_, Outcome::Failed(how), _) => (how.clone(), Verdict::Missed),
            (_, Outcome::Skipped(why), _) | (.., Some(Outcome::Skipped(why))) => {
                (why.clone(), Verdict::Skipped)
            }
            _ => ("the reference fails".into(), Verdict::Skipped),
        };
        self.targets.push(Target {
            subject: subject.into(),
            goal,
            measured,
            verdict,
        });
    }

    pub fn finish(self) {
        let count = |verdict| {
            self.targets
                .iter()
                .filter(|target| target.verdict == verdict)
                .count()
        };
        let [met, missed, skipped] = [Verdict::Met, Verdict::Missed, Verdict::Skipped].map(count);
        heading(
            "Targets",
            &format!("{met} met, {missed} missed, {skipped} skipped."),
        );
        let rows = self.targets.into_iter().map(|target| {
            let verdict = match target.verdict {
                Verdict::Met => "met",
                Verdict::Missed => "**missed**",
                Verdict::Skipped => "skipped",
            };
            vec![target.subject, target.goal, target.measured, verdict.into()]
        });
        table(["Subject", "Target", "Measured", "Verdict"], rows);
    }
}

pub fn heading(title: &str, method: &str) {
    println!("\n## {title}\n\n{method}");
}

pub fn table(
    header: impl IntoIterator<Item: Into<String>>,
    rows: impl IntoIterator<Item = Vec<String>>,
) {
    let header: Vec<String> = header.into_iter().map(Into::into).collect();
    let rule = vec!["---".into(); header.len()];
    println!();
    for row in [header, rule].into_iter().chain(rows) {
        let cells: Vec<_> = row.iter().map(|cell| cell.replace('|', "\\|")).collect();
        println!("| {} |", cells.join(" | "));
    }
}

/// A table with a column for each job, after the `first` ones.
pub fn table_of_jobs(first: &[&str], jobs: &[Job], rows: impl IntoIterator<Item = Vec<String>>) {
    let names = jobs.iter().map(|job| &*job.name);
    table(first.iter().copied().chain(names), rows);
}

/// A row for each run, with its speed by `metric` against `reference`.
pub fn comparison(input: &str, runs: &[Run], metric: Metric, reference: &Run) {
    let speed = format!("Speed against {}, in {}", reference.name, metric.name());
    let rows = runs.iter().map(|run| {
        let figures = [Metric::Cpu, Metric::Wall, Metric::Memory].map(|metric| metric.cell(run));
        [
            std::slice::from_ref(&run.name),
            &figures[..],
            &[metric.speedup(run, reference)],
        ]
        .concat()
    });
    table([input, "CPU", "Wall", "Memory", &speed], rows);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(outcome: Outcome) -> Run {
        Run {
            name: "command".into(),
            outcome,
        }
    }

    fn taking(cpu: f64) -> Run {
        run(Outcome::Measured(Sample {
            cpu,
            ..Sample::default()
        }))
    }

    fn verdicts(report: Report) -> Vec<Verdict> {
        report.targets.iter().map(|target| target.verdict).collect()
    }

    #[test]
    fn a_target_is_met_up_to_its_bound_and_no_further() {
        for (cpu, verdict) in [(1.0, Verdict::Met), (1.001, Verdict::Missed)] {
            let mut report = Report::default();
            report.faster("", Metric::Cpu, &taking(cpu), 2.0, &taking(2.0));
            report.within("", Metric::Cpu, &taking(cpu), 4.0, &taking(0.25));
            report.under("", Metric::Cpu, &taking(cpu), 1.0);
            report.reaches("", "", 2.0 / cpu, 2.0);
            assert_eq!(verdicts(report), [verdict; 4]);
        }
    }

    #[test]
    fn our_failure_is_a_miss_and_an_absence_is_never_met() {
        let failed = run(Outcome::Failed("crashes".into()));
        let absent = run(Outcome::Skipped("not installed".into()));
        let mut report = Report::default();
        report.faster("", Metric::Cpu, &failed, 2.0, &absent);
        report.all_finish("", "", &[taking(1.0), absent.clone(), failed.clone()]);
        report.faster("", Metric::Cpu, &absent, 2.0, &taking(9.0));
        report.faster("", Metric::Cpu, &taking(1.0), 2.0, &failed);
        report.all_finish("", "", &[taking(1.0), absent]);
        use Verdict::{Missed, Skipped};
        assert_eq!(
            verdicts(report),
            [Missed, Missed, Skipped, Skipped, Skipped]
        );
    }
}
