//! The flags of mazes and maps. The formats give them these names, and drawings look for them.

use super::cell::Flag;

pub(crate) const START: Flag = Flag::F0;
pub(crate) const GOAL: Flag = Flag::F1;
pub(crate) const RIGHT_UNKNOWN: Flag = Flag::F2;
pub(crate) const DOWN_UNKNOWN: Flag = Flag::F3;

pub(crate) const MAZE_FLAGS: [(Flag, &str); 4] = [
    (START, "start"),
    (GOAL, "goal"),
    (RIGHT_UNKNOWN, "right unknown"),
    (DOWN_UNKNOWN, "below unknown"),
];

pub(crate) const SWAMP: Flag = Flag::F0;
pub(crate) const TREE: Flag = Flag::F1;

pub(crate) const MAP_FLAGS: [(Flag, &str); 2] = [(SWAMP, "swamp"), (TREE, "tree")];
