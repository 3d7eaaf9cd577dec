//! How a stored node and a pack both shorten a run of equal uniform slots.

use super::slot::{Node, Slot};

/// The tag of a uniform slot.
pub(super) const UNIFORM: u8 = 0;
/// A byte with this bit has a count in the others: that many more of the uniform slot before.
pub(super) const REPEAT: u8 = 0x80;

/// Has `encode` write each of a node's slots, but for repeats of a uniform one. It stops at `None`.
pub(super) fn encode_runs(
    node: &Node,
    out: &mut Vec<u8>,
    encode: impl FnMut(&Slot, &mut Vec<u8>) -> Option<()>,
) -> Option<()> {
    let is_repeat = |a: &Slot, b: &Slot| {
        a.commit == b.commit
            && a.content.uniform().is_some_and(|value| b.content.uniform() == Some(value))
    };
    encode_runs_of(node, is_repeat, out, encode)
}

/// Like `encode_runs`, for slots in any form.
pub(super) fn encode_runs_of<T>(
    slots: &[T],
    is_repeat: impl Fn(&T, &T) -> bool,
    out: &mut Vec<u8>,
    mut encode: impl FnMut(&T, &mut Vec<u8>) -> Option<()>,
) -> Option<()> {
    for run in slots.chunk_by(is_repeat) {
        encode(&run[0], out)?;
        if run.len() > 1 {
            out.push(REPEAT | (run.len() - 1) as u8);
        }
    }
    Some(())
}
