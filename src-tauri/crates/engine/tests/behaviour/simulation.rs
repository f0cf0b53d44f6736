//! The real engine and store on a virtual clock, against a model service that misbehaves by a seed.
//!
//! Each seed is played twice: with the model as a built-in plugin, and as an installed one.
//! An even seed adds faults of the machine: a clock set back, refused edits and failing deliveries.
//!
//! `PERCH_SEEDS=FROM..TO` picks the seeds, and a failure prints its own.

use std::collections::BTreeSet;
use std::time::Duration;

use chrono::TimeDelta;
use fastrand::Rng;
use perch_connector::http::is_stale_rate_limit;
use perch_connector::{Failure, FailureKind, Item, Priority, Time};
use perch_engine::api::{ListEvents, State};
use perch_ports::Clock;
use serde_json::json;

use crate::rig::{Processes, Rig, item, pass};

struct World {
    rig: Rig,
    /// Set if the model is an installed plugin.
    processes: Option<Processes>,
    dice: Rng,
    outside_dice: Rng,
    published: BTreeSet<String>,
    outages: u32,
    /// How far the clock has been set back in all.
    set_back: TimeDelta,
    /// For each time that it was set back: how many polls had ended, and what it read before.
    peaks: Vec<(usize, Time)>,
}

impl World {
    async fn step(&mut self) {
        let Self { rig, dice, processes, .. } = self;
        match dice.u8(..if processes.is_some() { 13 } else { 12 }) {
            0..=2 => {
                for _ in 0..dice.usize(1..8) {
                    // Some repeat an earlier item.
                    let source = format!("item {}", dice.u32(..120));
                    rig.service.state().items.push(Item { mirrored: true, ..item(&source) });
                    self.published.insert(source);
                }
            }
            3 | 4 => {
                self.outages += 1;
                let reason = format!("Outage {}.", self.outages);
                let until = rig.clock.now() + TimeDelta::seconds(dice.i64(1..400));
                rig.service.state().spare = dice.usize(..3);
                rig.service.fail(match dice.u8(..4) {
                    // An installed plugin cannot tell Perch of a rate limit.
                    0 if processes.is_none() => Failure::rate_limited(until, reason),
                    1 => Failure::auth("token", reason),
                    _ => Failure::remote(reason),
                });
            }
            5 => rig.service.heal(),
            6 => {
                // A slow reply is lost if a restart, an edit or a wake comes first.
                let mut state = rig.service.state();
                (state.page, state.overlap, state.reversed) =
                    (dice.usize(..5), dice.usize(..9), dice.bool());
                state.delay = Duration::from_millis(if dice.bool() { 0 } else { dice.u64(..9000) });
            }
            7 => rig.clock.jump(TimeDelta::minutes(dice.i64(-3..600))),
            8 => rig.set(json!({"interval": dice.u32(20..200)})).await,
            9 => rig.restart().await,
            12 => processes.iter().for_each(Processes::crash),
            _ => {
                let engine = rig.engine.clone();
                tokio::spawn(
                    async move { engine.call(perch_engine::api::SyncNow::default()).await },
                );
            }
        }
        pass([0, 1, 5, 40, 200][dice.usize(..5)]).await;
    }

    async fn machine_fault(&mut self) {
        let Self { rig, dice, .. } = self;
        match dice.u8(..10) {
            0 => {
                let back = TimeDelta::minutes(dice.i64(1..600));
                self.peaks.push((rig.service.state().endings.len(), rig.clock.now()));
                rig.clock.jump(-back);
                self.set_back += back;
            }
            1 => {
                let (call, params) = [
                    (
                        "updateConnector",
                        json!({"name": "work", "settings": {"interval": 9}, "secrets": {}}),
                    ),
                    ("removeConnector", json!({"name": "work", "undoable": false})),
                    ("pauseConnector", json!({"name": "work", "paused": true})),
                ][dice.usize(..3)]
                .clone();
                rig.refuse_edits(true);
                assert!(rig.engine.dispatch(call, params).await.is_err());
                pass(0).await;
                rig.refuse_edits(false);
            }
            // The service is to be told of each read mark, and fails as it does for polls.
            2 if self.processes.is_none() => {
                let everything = json!({"selection": {"matching": {}}, "change": "read"});
                rig.ask("changeMessages", everything).await;
            }
            _ => {}
        }
    }

    /// Has its own dice, so that the other steps of a seed stay as they are.
    fn change_the_world_outside(&mut self) {
        let Self { rig, outside_dice: dice, .. } = self;
        match dice.u8(..6) {
            0 => rig.service.report(
                &["shop", "blog", "api"].into_iter().filter(|_| dice.bool()).collect::<Vec<_>>(),
            ),
            1 => {
                let source = format!("fire {}", dice.u32(..));
                let mut fire = Item { mirrored: true, ..item(&source) };
                fire.message.priority = Some(Priority::Urgent);
                rig.service.state().items.push(fire);
                self.published.insert(source);
            }
            _ => {}
        }
    }

    async fn check_incidents(&self) {
        let rig = &self.rig;
        let events =
            rig.engine.call(ListEvents { after: 0, limit: u32::MAX, wait: false }).await.unwrap();
        let reported = rig.service.state().reported.clone();
        for key in ["shop", "blog", "api"] {
            let mut states: Vec<_> =
                reported.iter().map(|keys| keys.iter().any(|one| one == key)).collect();
            states.dedup();
            let change = |is_down| if is_down { "incident.opened" } else { "incident.resolved" };
            let expected: Vec<_> =
                states.into_iter().skip_while(|is_down| !is_down).map(change).collect();
            let own =
                events.iter().map(|(_, event)| event).filter(|event| event.payload["key"] == key);
            let told: Vec<_> = own.map(|event| &*event.kind).collect();
            assert_eq!(told, expected, "an incident of {key} did not open once and end once");
        }

        let shown = rig.desktop.shown();
        let messages = rig.messages().await;
        for urgent in messages.iter().filter(|message| message.priority == Priority::Urgent) {
            let own = shown
                .iter()
                .filter(|one| one.tag == format!("message:{}", urgent.id) && one.urgent);
            // One that was read or resolved before its turn needs none.
            let is_moot = urgent.read
                || messages
                    .iter()
                    .any(|one| one.priority == Priority::High && one.thread_id == urgent.thread_id);
            assert!(
                (usize::from(!is_moot)..=1).contains(&own.count()),
                "{} was not told once",
                urgent.title
            );
            let is_folded =
                shown.iter().any(|one| one.body.lines().any(|line| line == urgent.title));
            assert!(!is_folded, "{} was folded into a summary", urgent.title);
        }
    }

    /// One snapshot, so that it is what a kill at this instant would leave.
    fn check_cursor(&self, db: &rusqlite::Connection) {
        let sql = "SELECT coalesce((SELECT cursor FROM cursors), (SELECT value FROM kept), '0'), (SELECT json_group_array(source) FROM messages)";
        let read =
            |row: &rusqlite::Row<'_>| Ok((row.get::<_, String>(0)?, row.get::<_, String>(1)?));
        let (cursor, stored) = db.prepare_cached(sql).unwrap().query_row([], read).unwrap();
        let stored: BTreeSet<String> = serde_json::from_str(&stored).unwrap();
        let state = self.rig.service.state();
        let passed = &state.items[..cursor.parse().unwrap()];
        assert!(
            passed.iter().all(|item| stored.contains(&item.message.source)),
            "the cursor is ahead of its data"
        );
    }

    async fn check_end(&self) {
        let rig = &self.rig;
        assert_eq!(rig.status().await.state, State::Connected, "it did not recover");
        let mut stored = rig.sources().await;
        stored.retain(|source| !source.starts_with("perch:incident:"));
        stored.sort();
        assert!(stored.iter().eq(&self.published), "an item was lost or repeated");
        assert_eq!(
            rig.events("model.item_updated").await.len(),
            stored.len(),
            "an event was lost or repeated"
        );

        let read_here = rig
            .messages()
            .await
            .into_iter()
            .filter(|message| message.read && message.channel != "incidents");
        let read_there: BTreeSet<_> = rig.service.state().read.iter().cloned().collect();
        assert_eq!(
            read_here.map(|message| message.source).collect::<BTreeSet<_>>(),
            read_there,
            "a read mark was not delivered"
        );

        let (mut in_a_row, mut incidents, mut held_until) = (0, Vec::new(), None::<Time>);
        for (poll, (began, ending)) in rig.service.state().endings.iter().enumerate() {
            // By its rule, Perch drops a limit that a clock set back has put over a day away.
            let until = held_until.take().filter(|until| !is_stale_rate_limit(*until, *began));
            // A limit is also over if the clock reached its end before it was set back.
            let peaks = self.peaks.iter().filter(|(ended, _)| *ended == poll);
            let until = until.filter(|until| peaks.clone().all(|(_, peak)| peak < until));
            assert!(
                until.is_none_or(|until| *began >= until),
                "a rate limit until {until:?} was broken at {began}"
            );
            match ending {
                Ok(()) => in_a_row = 0,
                Err(failure) if failure.kind == FailureKind::RateLimited => {
                    held_until = failure.retry_at.filter(|until| until > began)
                }
                Err(failure) => {
                    in_a_row += 1;
                    if in_a_row == 3 {
                        incidents.push(format!("work: Failed to sync after 3 attempts: {failure}"));
                    }
                }
            }
        }
        let alerts = rig.desktop.shown().into_iter().filter(|shown| shown.title == "Sync Error");
        assert_eq!(
            alerts.map(|alert| alert.body).collect::<Vec<_>>(),
            incidents,
            "an incident did not alert exactly once"
        );
    }
}

async fn simulate(seed: u64, is_installed: bool) {
    // The engine's own jitter.
    fastrand::seed(seed);
    let (rig, processes) = if is_installed {
        let (rig, processes) = Rig::installed().await;
        (rig, Some(processes))
    } else {
        (Rig::new().await, None)
    };
    let mut world = World {
        rig,
        processes,
        dice: Rng::with_seed(seed),
        outside_dice: Rng::with_seed(!seed),
        published: BTreeSet::new(),
        outages: 0,
        set_back: TimeDelta::zero(),
        peaks: Vec::new(),
    };
    let db = world.rig.database();
    for _ in 0..40 {
        world.change_the_world_outside();
        world.step().await;
        if seed.is_multiple_of(2) {
            world.machine_fault().await;
        }
        world.check_cursor(&db);
    }
    world.rig.service.heal();
    world.rig.service.state().delay = Duration::ZERO;
    // Past the longest wait there is: an hour, for rejected credentials.
    pass(30).await;
    world.rig.clock.jump(TimeDelta::hours(2) + world.set_back);
    pass(220).await;
    // A poll may begin in this very instant. With no delay, it ends in it too.
    if world.rig.status().await.state == State::Syncing {
        pass(0).await;
    }
    world.check_end().await;
    world.check_incidents().await;
    world.rig.engine.stop().await;
    if let Some(processes) = world.processes {
        assert_eq!(processes.most_at_once(), 1, "two processes shared one store");
        assert_eq!(processes.running(), 0, "a process outlived the engine");
    }
}

#[test]
fn every_promise_holds_under_every_seed() {
    let seeds = std::env::var("PERCH_SEEDS").unwrap_or("0..60".into());
    let (from, to) = seeds.split_once("..").expect("PERCH_SEEDS=FROM..TO");
    let (from, to): (u64, u64) = (from.parse().unwrap(), to.parse().unwrap());
    let lanes = std::thread::available_parallelism().unwrap().get();
    std::thread::scope(|scope| {
        for lane in 0..lanes {
            scope.spawn(move || (from..to).skip(lane).step_by(lanes).for_each(play));
        }
    });
}

/// A failure is answered in the very instant in which a wake is noticed.
#[test]
fn a_wake_does_not_undo_a_poll_that_has_ended() {
    play(1389);
}

#[test]
fn a_rate_limit_that_has_ended_is_not_revived_by_a_clock_set_back() {
    play(1382);
}

/// A wake tries the mark before the poll has shown that the token works again.
#[test]
fn a_read_mark_does_not_wait_for_a_rejection_that_is_over() {
    play(578);
}

#[test]
fn a_poll_that_begins_as_the_simulation_ends_is_no_failure_to_recover() {
    play(7986);
}

#[test]
fn a_failure_counts_even_if_an_edit_stops_the_loop_in_that_instant() {
    play(13828);
}

fn play(seed: u64) {
    play_as(seed, false);
    play_as(seed, true);
}

fn play_as(seed: u64, is_installed: bool) {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .start_paused(true)
        .build()
        .unwrap();
    let run = std::panic::AssertUnwindSafe(|| runtime.block_on(simulate(seed, is_installed)));
    assert!(
        std::panic::catch_unwind(run).is_ok(),
        "installed: {is_installed}. Repeat it with PERCH_SEEDS={seed}..{}",
        seed + 1
    );
}
