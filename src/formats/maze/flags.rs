//! What a maze's flags mean.

use crate::encoding::cell::Flag;

pub(crate) const START: Flag = Flag::F0;
pub(crate) const GOAL: Flag = Flag::F1;
pub(crate) const RIGHT_UNKNOWN: Flag = Flag::F2;
pub(crate) const DOWN_UNKNOWN: Flag = Flag::F3;

pub(crate) const NAMES: [(Flag, &str); 4] = [
    (START, "start"),
    (GOAL, "goal"),
    (RIGHT_UNKNOWN, "right unknown"),
    (DOWN_UNKNOWN, "below unknown"),
];
