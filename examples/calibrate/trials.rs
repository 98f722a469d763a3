//! Runs seeded trials through the library, on every core.

use std::error::Error;

use datasemver::{Options, Severity, analyze};
use fastrand::Rng;
use rayon::prelude::*;

pub type Failure = Box<dyn Error + Send + Sync>;

pub struct Trials {
    pub count: u64,
    seeds: Rng,
}

impl Trials {
    pub fn new(count: u64, seed: u64) -> Self {
        Self { count, seeds: Rng::with_seed(seed) }
    }

    /// In how many of the trials the bump is major. `draw` makes the old and the new CSV text.
    pub fn count_majors(
        &mut self,
        draw: impl Fn(&mut Rng) -> Result<[String; 2], Failure> + Sync,
    ) -> Result<usize, Failure> {
        let folder = tempfile::tempdir()?;
        let options = Options::default();
        let trial = |seed: u64| {
            let paths = ["old", "new"].map(|side| folder.path().join(format!("{side}-{seed}.csv")));
            for (path, text) in paths.iter().zip(draw(&mut Rng::with_seed(seed))?) {
                std::fs::write(path, text)?;
            }
            let bump = analyze(&paths[0], &paths[1], &options)?.bump();
            paths.iter().try_for_each(std::fs::remove_file)?;
            Ok(usize::from(bump == Some(Severity::Major)))
        };
        let seeds: Vec<u64> = (0..self.count).map(|_| self.seeds.u64(..)).collect();
        seeds.into_par_iter().map(trial).sum()
    }
}

/// A standard normal value, by the Box-Muller transform.
pub fn normal(random: &mut Rng) -> f64 {
    (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (std::f64::consts::TAU * random.f64()).cos()
}
