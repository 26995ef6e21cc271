//! Interleaved, repeated runs and their medians.

use anyhow::Result;

use crate::job::Job;

/// A job stops repeating once it has taken this long in all.
const BUDGET_SECONDS: f64 = 5.0;

/// Seconds and bytes.
#[derive(Clone, Copy, Default)]
pub struct Sample {
    pub cpu: f64,
    pub wall: f64,
    pub peak: f64,
    pub count: Option<u64>,
}

impl Sample {
    pub fn median(samples: &[Self]) -> Option<Self> {
        let count = samples.first()?.count;
        let median = |figure: fn(&Self) -> f64| median(samples.iter().map(figure).collect());
        Some(Self {
            cpu: median(|s| s.cpu)?,
            wall: median(|s| s.wall)?,
            peak: median(|s| s.peak)?,
            count,
        })
    }
}

pub fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    let upper = *values.get(values.len() / 2)?;
    Some(f64::midpoint(values[(values.len() - 1) / 2], upper))
}

#[derive(Clone)]
pub enum Outcome {
    Measured(Sample),
    /// The command rejected its input, crashed or ran out of time.
    Failed(String),
    Skipped(String),
}

/// A job's name and how it went.
#[derive(Clone)]
pub struct Run {
    pub name: String,
    pub outcome: Outcome,
}

impl Run {
    pub fn sample(&self) -> Option<Sample> {
        match self.outcome {
            Outcome::Measured(sample) => Some(sample),
            _ => None,
        }
    }
}

/// Runs the jobs in turn, `rounds` times over, so that a noisy moment falls on all alike.
pub fn interleave(jobs: &[Job], rounds: u32) -> Result<Vec<Run>> {
    let mut progress: Vec<Result<Vec<Sample>, Outcome>> = vec![Ok(Vec::new()); jobs.len()];
    for _ in 0..rounds {
        for (job, progress) in jobs.iter().zip(&mut progress) {
            let Ok(samples) = progress else { continue };
            if samples.iter().map(|sample| sample.wall).sum::<f64>() < BUDGET_SECONDS {
                match job.run()? {
                    Outcome::Measured(sample) => samples.push(sample),
                    other => *progress = Err(other),
                }
            }
        }
    }
    let runs = jobs.iter().zip(progress).map(|(job, progress)| {
        let outcome = match progress {
            Ok(samples) => Outcome::Measured(Sample::median(&samples).unwrap_or_default()),
            Err(outcome) => outcome,
        };
        Run {
            name: job.name.clone(),
            outcome,
        }
    });
    Ok(runs.collect())
}

/// The run with the least CPU time among those that accepted their input.
pub fn fastest(runs: &[Run]) -> Run {
    let timed = runs.iter().filter_map(|run| Some((run.sample()?.cpu, run)));
    timed.min_by(|a, b| a.0.total_cmp(&b.0)).map_or_else(
        || Run {
            name: "the fastest peer".into(),
            outcome: Outcome::Skipped("none ran".into()),
        },
        |(_, run)| run.clone(),
    )
}
