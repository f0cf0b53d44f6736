//! The table of figures, printed row by row.

use std::process::ExitCode;

#[derive(Clone, Copy)]
pub enum Target {
    AtMost(f64),
    AtLeast(f64),
    /// For comparison only.
    None,
}

#[derive(Default)]
pub struct Report {
    rows: usize,
    misses: usize,
}

impl Report {
    pub fn add(&mut self, measure: &str, value: f64, unit: &str, target: Target) {
        if self.rows == 0 {
            println!("| Measure | Result | Target |\n|---|---|---|");
        }
        let (goal, is_met) = match target {
            Target::AtMost(most) => (format!("at most {}", rounded(most)), value <= most),
            Target::AtLeast(least) => (format!("at least {}", rounded(least)), value >= least),
            Target::None => (String::new(), true),
        };
        println!(
            "| {measure} | {} {unit} | {goal}{} |",
            rounded(value),
            if is_met { "" } else { ": MISSED" }
        );
        self.rows += 1;
        self.misses += usize::from(!is_met);
    }

    pub fn finish(self) -> ExitCode {
        if self.rows == 0 {
            eprintln!("There is no such part.");
        }
        if self.rows > 0 && self.misses == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}

fn rounded(value: f64) -> String {
    let decimals = if value.fract() == 0.0 || value.abs() >= 100.0 {
        0
    } else if value.abs() >= 10.0 {
        1
    } else {
        2
    };
    format!("{value:.decimals$}")
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
