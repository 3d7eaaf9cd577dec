//! Changes and replicas have exactly their selection, and an update betrays nothing else.

use std::collections::HashMap;

use bytegrid::world::{Changes, Part, Publisher, Selection, Transaction, Update, Version};
use bytegrid::{Area, BlockId, Error, Shape, Side, Snapshot, Terrain, World};

use super::super::dice::Dice;
use super::listing::assert_lists_all;
use super::model::{Map, Model, ModelBlock};
use super::story::Story;

const PARTS: [Part; 6] =
    [Part::Cells, Part::Blocks, Part::BlockData, Part::Data, Part::Layers, Part::Metadata];
const NAMES: [&str; 3] = ["heat", "doors", "owner"];
/// No story uses this name, and every choice leaves it out.
const SECRET: &str = "secret";

/// A selection, in a form that a model can follow.
#[derive(Clone)]
pub struct Choice {
    area: Option<Area>,
    parts: Vec<Part>,
    /// Layers and metadata of these names are selected if their part is not, and the reverse.
    exceptions: Vec<&'static str>,
}

impl Choice {
    pub fn new(dice: &mut Dice<'_>, story: &Story) -> Self {
        let parts = PARTS.into_iter().filter(|_| !dice.one_in(5)).collect();
        let mut choice = Self {
            area: None,
            parts,
            exceptions: NAMES.into_iter().filter(|_| dice.one_in(4)).collect(),
        };
        choice.move_area(dice, story);
        choice
    }

    fn move_area(&mut self, dice: &mut Dice<'_>, story: &Story) {
        let area = story.stage.area(dice, Area::ALL).grown(dice.pick(&[0, 0, 2, 5, 70, 300]));
        self.area = Some(area.intersection(Area::ALL)).filter(|_| !dice.one_in(6));
    }

    pub fn has(&self, part: Part, name: &str) -> bool {
        self.parts.contains(&part) != self.exceptions.contains(&name)
    }

    pub fn selection(&self) -> Selection {
        let mut selection = self.parts.iter().copied().fold(Selection::none(), Selection::with);
        for name in &self.exceptions {
            selection = if self.has(Part::Layers, name) {
                selection.with_layer(name)
            } else {
                selection.without_layer(name)
            };
            selection = if self.has(Part::Metadata, name) {
                selection.with_metadata(name)
            } else {
                selection.without_metadata(name)
            };
        }
        self.area.into_iter().fold(selection, Selection::within)
    }

    /// Returns what a replica is to hold of `model`.
    pub fn of(&self, model: &Model) -> Model {
        let (mut model, area) = (model.clone(), self.area.unwrap_or(Area::ALL));
        model.retain(|spot| spot.touches(area));
        model.blocks.retain(|block| block.touches(area) && self.has(Part::Blocks, ""));
        model.layers.retain(|layer| self.has(Part::Layers, &layer.name));
        model.metadata.retain(|name, _| self.has(Part::Metadata, name));
        for part in PARTS.into_iter().filter(|part| !self.parts.contains(part)) {
            match part {
                Part::Cells => (model.ground, model.walls, model.flag_names) = Default::default(),
                Part::Blocks => model.catalog = Default::default(),
                Part::BlockData => {
                    model.blocks = model
                        .blocks
                        .into_iter()
                        .map(|block| ModelBlock { data: Vec::new(), ..block })
                        .collect()
                }
                Part::Data => model.data = Map::default(),
                _ => {}
            }
        }
        model
    }
}

pub fn check(bytes: &[u8]) {
    let (mut dice, mut primary, mut replica) = (Dice::new(bytes), World::new(), World::new());
    let mut story = Story::new(&mut dice, &primary);
    let mut publisher = Publisher::new(primary.snapshot()).keeping(dice.pick(&[0, 1, 16, 16]));
    let (mut choice, mut promises, mut sent) =
        (Choice::new(&mut dice, &story), HashMap::new(), Vec::<Update>::new());
    while !dice.is_spent() && sent.len() < 20 {
        if !dice.one_in(3) {
            story.transact(&mut dice, &mut primary);
            publisher.publish(primary.snapshot());
        }
        match dice.below(12) {
            0 => choice = Choice::new(&mut dice, &story),
            1..4 => choice.move_area(&mut dice, &story),
            _ => {}
        }
        // The primary asks, or trusts that the last update arrived.
        let asked = Version::from_bytes(&replica.replica_version().to_bytes()).unwrap();
        let since = sent.last().filter(|_| dice.one_in(3)).map_or(asked, Update::version);
        let update = publisher.update(since, &choice.selection()).unwrap();
        promises.insert(update.version(), choice.of(story.model()));
        sent.push(Update::from_bytes(update.into_bytes()).unwrap());
        for _ in 0..dice.pick(&[1, 1, 1, 0, 2]) {
            let late = dice.pick(&[0, 0, 0, 0, 1, 2, 5]).min(sent.len() - 1);
            let (update, before) = (&sent[sent.len() - 1 - late], replica.version());
            match replica.apply_update(update) {
                Ok(true) => promises[&update.version()].assert_matches(&replica),
                Ok(false) | Err(Error::UpdateGap { .. }) => assert_eq!(replica.version(), before),
                Err(error) => panic!("{error}"),
            }
        }
    }
    replica
        .apply_update(&publisher.update(replica.replica_version(), &choice.selection()).unwrap())
        .unwrap();
    choice.of(story.model()).assert_matches(&replica);
    replica.verify().unwrap();

    let mut dice = Dice::new(bytes);
    for pair in story.past.windows(2) {
        let choice = Choice::new(&mut dice, &story);
        changes_have_their_selection(&choice, [&pair[0], &pair[1]]);
        updates_betray_nothing(&mut dice, &story, &choice, [&pair[0].0, &pair[1].0]);
    }
}

fn changes_have_their_selection(
    choice: &Choice,
    [(before, old), (after, new)]: [&(Snapshot, Model); 2],
) {
    let table = |model: &Model| {
        model.layers.iter().map(|layer| (layer.serial, layer.name.clone())).collect::<Vec<_>>()
    };
    // In changes, a block always has its data.
    if choice.has(Part::Blocks, "") == choice.has(Part::BlockData, "") && table(old) == table(new) {
        let (selection, all) = (choice.selection(), Changes::between(before, after).unwrap());
        for changes in
            [Changes::within(before, after, &selection).unwrap(), all.selected(&selection)]
        {
            let changes = Changes::from_bytes(&changes.to_bytes()).unwrap();
            assert_lists_all(&changes, &choice.of(old), &choice.of(new));
        }
    }
}

/// Two worlds make the same two commits, and one of them also edits what is not selected in each.
fn updates_betray_nothing(
    dice: &mut Dice<'_>,
    story: &Story,
    choice: &Choice,
    [before, after]: [&Snapshot; 2],
) {
    let selection = choice.selection().without_layer(SECRET).without_metadata(SECRET);
    let steps = [Changes::default(), Changes::between(before, after).unwrap()];
    let twins = [false, true].map(|has_secrets| {
        let (mut world, mut replica) = (before.fork(), World::new());
        let (mut publisher, mut updates) = (Publisher::new(world.snapshot()), Vec::new());
        for (tick, changes) in steps.iter().enumerate() {
            let mut tx = world.begin().unwrap();
            tx.force(changes).ok()?;
            tx.set_metadata(SECRET, vec![tick as u8; 1 + usize::from(has_secrets)]).unwrap();
            if has_secrets {
                edit_what_is_hidden(dice, story, choice, &mut tx);
            }
            tx.commit().unwrap();
            publisher.publish(world.snapshot());
            let version = replica.replica_version();
            let by_cell = publisher.update(version, &selection).unwrap();
            replica.apply_update(&by_cell).unwrap();
            updates.extend([by_cell, world.update_within(version, &selection).unwrap()]);
        }
        Some(updates.iter().map(without_the_version).collect::<Vec<_>>())
    });
    // The secrets may be in the way of new bounds.
    if let [Some(plain), Some(secretive)] = twins {
        assert_eq!(plain, secretive);
    }
}

fn edit_what_is_hidden(
    dice: &mut Dice<'_>,
    story: &Story,
    choice: &Choice,
    tx: &mut Transaction<'_>,
) {
    let secret = tx.layer_or_add(SECRET, 0_u8).unwrap();
    let bounds = tx.bounds().unwrap_or(Area::ALL);
    for _ in 0..8 {
        let area = story.stage.area(dice, bounds).grown(dice.pick(&[0, 0, 0, 40]));
        let (point, is_outside) = (
            area.top_left(),
            choice.area.is_some_and(|seen| {
                seen.grown(1)
                    .intersection(area.union(Area::new(area.top_left(), (2, 2))))
                    .is_empty()
            }),
        );
        // An edit that is refused changes nothing, and so hides as well as any.
        drop(tx.fill_value(area, secret, dice.byte()));
        if is_outside || !choice.has(Part::Cells, "") {
            drop(tx.fill(area, dice.pick(&Terrain::ALL)).and(tx.set_wall(point, Side::Left, true)));
        }
        if is_outside || !choice.has(Part::Data, "") {
            drop(tx.set_data(point, vec![1; dice.below(2) as usize]));
        }
        if is_outside || !choice.has(Part::Blocks, "") {
            drop(tx.place_block(point, BlockId::new(99).unwrap(), &Shape::O));
        }
    }
}

/// Returns an update's bytes without its checksum, and with zeroes for the id of the primary's opening.
fn without_the_version(update: &Update) -> Vec<u8> {
    let (version, mut bytes) = (update.version().to_bytes(), update.as_bytes().to_vec());
    let opening = &version[10..18];
    let at = bytes.windows(8).position(|window| window == opening).unwrap();
    bytes[at..at + 8].fill(0);
    bytes[..bytes.len() - 4].to_vec()
}
