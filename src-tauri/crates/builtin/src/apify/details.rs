//! Looks up what the list of runs leaves out: the actor's name, and why a run failed. A run is
//! reported without them if they cannot be had.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use chrono::TimeDelta;
use perch_connector::http::Method;
use perch_connector::{Context, Time, locked};
use serde_json::Value;

use super::{Api, data};
use crate::service::{text, time};

/// The field that [`Details::fill_in`] adds to a run.
pub const ACTOR_NAME: &str = "actorName";
/// For all the lookups of one page.
const TIME_LIMIT: Duration = Duration::from_secs(10);
/// After a lookup has failed or taken too long, none is made for this long.
const PAUSE: TimeDelta = TimeDelta::seconds(50);
const MAX_KNOWN: usize = 2000;

#[derive(Default)]
pub struct Details {
    /// By an actor's id, or by a run's id and its end.
    known: Mutex<HashMap<String, Option<String>>>,
    paused_at: Mutex<Option<Time>>,
}

impl Details {
    pub async fn fill_in(&self, cx: &Context, api: &Api, runs: &mut [Value]) {
        let is_paused = locked(&self.paused_at).is_some_and(|at| (cx.now() - at).abs() < PAUSE);
        let mut wanted: Vec<_> = runs.iter_mut().filter(|run| is_reported(cx, run)).collect();
        if !is_paused {
            // Set first, since the step may be dropped during a lookup.
            *locked(&self.paused_at) = Some(cx.now());
            if let Ok(Some(())) =
                tokio::time::timeout(TIME_LIMIT, self.look_up(cx, api, &wanted)).await
            {
                *locked(&self.paused_at) = None;
            }
        }
        let known = locked(&self.known);
        for run in &mut wanted {
            run[ACTOR_NAME] = text(&run["actId"]).and_then(|id| known.get(id)?.clone()).into();
            if let Some(Some(reason)) = known.get(&ending(run)) {
                run["statusMessage"] = reason.as_str().into();
            }
        }
    }

    /// Stops with `None` at the first failure.
    async fn look_up(&self, cx: &Context, api: &Api, runs: &[&mut Value]) -> Option<()> {
        if locked(&self.known).len() > MAX_KNOWN {
            locked(&self.known).clear();
        }
        for id in runs.iter().filter_map(|run| text(&run["actId"])) {
            let name = |actor: &Value| {
                Some(format!("{}/{}", text(&actor["username"])?, text(&actor["name"])?))
            };
            self.learn(cx, api, id, ["actors", id], name).await?;
        }
        for run in runs
            .iter()
            .filter(|run| run["status"] != "SUCCEEDED" && run.get("statusMessage").is_none())
        {
            let Some(id) = text(&run["id"]) else { continue };
            let reason = |run: &Value| text(&run["statusMessage"]).map(str::to_owned);
            self.learn(cx, api, &ending(run), ["actor-runs", id], reason).await?;
        }
        Some(())
    }

    async fn learn(
        &self,
        cx: &Context,
        api: &Api,
        key: &str,
        path: [&str; 2],
        read: fn(&Value) -> Option<String>,
    ) -> Option<()> {
        if locked(&self.known).contains_key(key) {
            return Some(());
        }
        let reply = api.request(cx, Method::GET, &path).send().await.ok()?;
        let found = match reply.status.as_u16() {
            403 | 404 => None,
            _ => read(&data(reply).ok()?.1),
        };
        locked(&self.known).insert(key.to_owned(), found);
        Some(())
    }
}

/// The margin is for the difference between the two clocks.
fn is_reported(cx: &Context, run: &Value) -> bool {
    time(&run["finishedAt"]).is_some_and(|end| end >= cx.since - TimeDelta::hours(1))
}

fn ending(run: &Value) -> String {
    format!("{} {}", run["id"], run["finishedAt"])
}
