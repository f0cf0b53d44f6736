//! Each update once, whatever happens around it.

use perch_connector::Failure;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::rig::{Rig, pass};

#[derive(Debug, Clone)]
enum Step {
    /// Sources come from a small set, so the service often repeats itself.
    Publish(Vec<u8>),
    Sync,
    /// The sync fails after this many pages.
    FailAfter(usize),
    Restart,
    Shape {
        page: usize,
        overlap: usize,
    },
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        3 => prop::collection::vec(0..40_u8, 1..12).prop_map(Step::Publish),
        2 => Just(Step::Sync),
        2 => (0..3_usize).prop_map(Step::FailAfter),
        1 => Just(Step::Restart),
        1 => (0..5_usize, 0..20_usize).prop_map(|(page, overlap)| Step::Shape { page, overlap }),
    ]
}

async fn play(steps: Vec<Step>) {
    let mut rig = Rig::new().await;
    let mut expected = Vec::new();
    for step in steps {
        match step {
            Step::Publish(ids) => {
                for source in ids.iter().map(|id| format!("model:item:{id}")) {
                    rig.service.publish(&source);
                    expected.extend((!expected.contains(&source)).then_some(source));
                }
            }
            Step::Sync => rig.sync(1).await,
            Step::FailAfter(pages) => {
                rig.service.state().spare = pages;
                rig.service.fail(Failure::network("Cut off."));
                rig.sync(1).await;
                rig.service.heal();
            }
            Step::Restart => rig.restart().await,
            Step::Shape { page, overlap } => {
                let mut state = rig.service.state();
                (state.page, state.overlap) = (page, overlap);
            }
        }
    }
    rig.sync(1).await;
    pass(60).await;

    assert_eq!(rig.sources().await, expected);
    assert_eq!(rig.events("model.item_updated").await, expected);
    assert_eq!(rig.events("message.received").await.len(), expected.len());
    let told = |title: &String| match title.strip_prefix("work: ") {
        Some(burst) => burst.split(' ').next().unwrap().parse().unwrap(),
        None => usize::from(title.starts_with("model:")),
    };
    assert_eq!(rig.desktop.titles().iter().map(told).sum::<usize>(), expected.len());
}

proptest! {
    #![proptest_config(Config { cases: 48, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_item_is_stored_raised_and_told_exactly_once(steps in prop::collection::vec(step(), 1..20)) {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().start_paused(true).build();
        runtime.unwrap().block_on(play(steps));
    }
}

#[tokio::test(start_paused = true)]
async fn a_deleted_message_stays_gone() {
    let mut rig = Rig::new().await;
    rig.service.state().overlap = 10;
    rig.service.publish("a");
    rig.sync(1).await;
    assert_eq!(rig.database().execute("DELETE FROM messages", []), Ok(1));
    rig.restart().await;
    assert_eq!(rig.sources().await, [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn each_connector_has_keys_of_its_own() {
    let rig = Rig::new().await;
    rig.add("other", serde_json::json!({})).await;
    rig.service.publish("a");
    rig.sync(1).await;
    assert_eq!(rig.sources().await, ["a", "a"]);
}

#[tokio::test(start_paused = true)]
async fn a_batch_that_cannot_be_saved_whole_leaves_no_trace() {
    let rig = Rig::new().await;
    let refuse =
        "CREATE TRIGGER refuse BEFORE UPDATE ON cursors BEGIN SELECT RAISE(FAIL, 'no'); END";
    rig.database().execute_batch(refuse).unwrap();
    rig.service.publish("a");
    rig.sync(1).await;
    assert_eq!(
        (rig.status().await.failures, rig.sources().await.len(), rig.desktop.shown().len()),
        (1, 0, 0)
    );
    rig.database().execute_batch("DROP TRIGGER refuse").unwrap();
    pass(10).await;
    assert_eq!(rig.sources().await, ["a"]);
}

#[tokio::test(start_paused = true)]
async fn a_batch_that_is_refused_takes_no_other_with_it() {
    let rig = Rig::new().await;
    for n in 0..30 {
        rig.add(&format!("other {n}"), serde_json::json!({})).await;
    }
    let refuse = "CREATE TRIGGER refuse BEFORE UPDATE ON cursors WHEN new.connector = 15 BEGIN SELECT RAISE(FAIL, 'no'); END";
    rig.database().execute_batch(refuse).unwrap();
    rig.service.publish("a");
    rig.sync(1).await;
    assert_eq!((rig.sources().await.len(), rig.status_of("other 13").await.failures), (30, 1));
}
