//! No single item stops a source. Every plugin with a list must pass this.

use chrono::TimeDelta;
use perch_standins::Fault;

use crate::conformance_cases::{Case, cases};

impl Case {
    /// A page is one text, and no list of items.
    fn has_list(&self) -> bool {
        self.publish.is_some() && self.name != "page"
    }

    /// Publishes an item before and one after `spoil`, and gives the plugin a few tries. Returns how
    /// many items arrived, and whether it warned.
    async fn deliver_around(&mut self, spoil: impl Fn(&Self)) -> (usize, bool) {
        self.publish.iter().for_each(|publish| publish());
        spoil(self);
        self.publish.iter().for_each(|publish| publish());
        let mut arrived = 0;
        let mut has_warned = false;
        for _ in 0..10 {
            arrived += self.connector.try_sync().await.map_or(0, |items| items.len());
            has_warned |= self.connector.warning.is_some();
            self.connector.pass(TimeDelta::minutes(10));
        }
        (arrived + self.connector.stored.len(), has_warned)
    }
}

#[tokio::test]
async fn the_items_around_an_odd_one_arrive_and_the_user_learns_of_it() {
    let mut failed = Vec::new();
    for mut case in cases().await.into_iter().filter(Case::has_list) {
        let spoil = |case: &Case| match &case.publish_odd {
            Some(publish) => publish(),
            None => case.server.fail(Fault::OddRow),
        };
        // The odd one arrives too, if only as a placeholder, or a warning tells of it.
        let outcome = case.deliver_around(spoil).await;
        failed.extend((!matches!(outcome, (3, _) | (2, true))).then_some((case.name, outcome)));
    }
    assert_eq!(failed, []);
}

#[tokio::test]
async fn text_that_is_cut_within_a_character_costs_no_item() {
    let mut failed = Vec::new();
    let is_json = |case: &Case| case.has_list() && case.publish_odd.is_none();
    for mut case in cases().await.into_iter().filter(is_json) {
        let (arrived, _) = case.deliver_around(|case| case.server.fail(Fault::CutText)).await;
        failed.extend((arrived != 2).then_some((case.name, arrived)));
    }
    assert_eq!(failed, []);
}
