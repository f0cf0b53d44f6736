//! How the messages of a connector or a group are handled.

use chrono::{Datelike, NaiveDateTime};

use crate::ApiError;
use crate::views::{Handling, QuietTimes, Weekday};

impl Handling {
    /// With what it leaves open taken from `above`.
    #[must_use]
    pub fn or(self, above: &Self) -> Self {
        Self {
            noise: self.noise.or(above.noise),
            quiet: self.quiet.or_else(|| above.quiet.clone()),
            classification: self.classification.or(above.classification),
        }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn check(&self) -> Result<(), ApiError> {
        let hours = self.quiet.as_ref().and_then(|quiet| quiet.hours.as_ref());
        hours.map_or(Ok(()), |hours| hours.check().map_err(|error| error.on("quiet")))
    }
}

impl QuietTimes {
    pub fn covers(&self, local: NaiveDateTime) -> bool {
        let is_today = |day: &Weekday| *day as u32 == local.weekday().num_days_from_monday();
        self.days.iter().any(is_today)
            || self.hours.as_ref().is_some_and(|hours| hours.covers(local.time()))
    }
}
