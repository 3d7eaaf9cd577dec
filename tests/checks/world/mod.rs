//! Worlds against a plain map of cells.
//!
//! A [`Story`] makes random transactions on any `World`, in memory or in a file, and keeps a
//! [`Model`](model::Model) of each commit, whose `assert_matches` holds any view to it.

pub mod bytes;
mod changes;
mod compare;
mod edits;
pub mod history;
mod listing;
pub mod merge;
pub mod model;
mod probe;
pub mod replica;
pub mod selection;
pub mod stage;
pub mod story;
pub mod tags;
mod values;

use bytegrid::World;
use bytegrid::world::Changes;

use self::story::Story;
use super::dice::Dice;

/// Every edit and read, and then that old snapshots are as they were, and can be gone back to.
pub fn check(bytes: &[u8]) {
    let (mut dice, mut world) = (Dice::new(bytes), World::new());
    let mut story = Story::new(&mut dice, &world);
    while !dice.is_spent() && story.past.len() < 12 {
        story.transact(&mut dice, &mut world);
    }
    for (snapshot, model) in &story.past {
        model.assert_matches(snapshot);
        let (before, undo) = (world.snapshot(), Changes::between(&world, snapshot).unwrap());
        changes::assert_areas_cover(&undo, story.model(), model);
        listing::assert_lists_all(&undo, story.model(), model);
        assert_eq!(undo.is_empty(), model == story.model());

        let mut fork = before.fork();
        for (changes, expected) in [(&undo, model), (&undo.inverted(), story.model())] {
            let mut tx = fork.begin().unwrap();
            tx.apply(&Changes::from_bytes(&changes.to_bytes()).unwrap()).unwrap();
            tx.commit().unwrap();
            expected.assert_matches(&fork);
        }
        assert!(Changes::between(&fork, &world).unwrap().is_empty());
    }
}
