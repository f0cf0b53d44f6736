//! The daily check of a list for a mistake that its service does not report.

use std::time::Duration;

use chrono::TimeDelta;
use perch_connector::{Context, Time, Warning};
use serde::{Deserialize, Serialize};

use super::{List, Page};

const INTERVAL: TimeDelta = TimeDelta::days(1);
/// The list's items must not wait long for a check.
const TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Check {
    at: Option<Time>,
    is_empty: bool,
    pub warning: Option<Warning>,
}

impl Check {
    /// New settings may have mended what it warns of.
    pub fn repeat_if_warning(&mut self) {
        self.at.take_if(|_| self.warning.is_some());
    }

    /// Takes a list's first page. A check that fails leaves the warning as it was.
    pub async fn run_if_due(&mut self, cx: &Context, list: &impl List, page: &Page) {
        let was_empty = self.is_empty;
        if !page.reply.unchanged() {
            self.is_empty = page.rows.is_empty();
        }
        let may_be_mended = self.warning.is_some() && (cx.forced || was_empty != self.is_empty);
        if !may_be_mended && self.at.is_some_and(|at| (cx.now() - at).abs() < INTERVAL) {
            return;
        }
        self.at = Some(cx.now());
        if let Ok(Ok(warning)) = tokio::time::timeout(TIMEOUT, list.check(cx, self.is_empty)).await
        {
            self.warning = warning;
        }
    }
}
