//! The link code, worked out cell by cell from the words of `docs/format.md`.

use std::collections::{BTreeMap, BTreeSet};

use bytegrid::Pos;

fn target(pos: Pos, code: u8) -> Option<Pos> {
    let (dx, dy) = match code {
        121..=124 => [(1, 0), (-1, 1), (0, 1), (1, 1)][usize::from(code - 121)],
        _ => (0..8)
            .map(|up| (16 * up - i32::from(code), -up))
            .find(|(dx, _)| (-8..=7).contains(dx))?,
    };
    pos.offset(dx, dy)
}

/// The brick byte of each cell of a block.
pub fn encode(id: u8, cells: &BTreeSet<Pos>) -> BTreeMap<Pos, u8> {
    // For each cell that has a link so far, its hops and its byte.
    let mut links = BTreeMap::from([(*cells.first().unwrap(), (0, id))]);
    let best = |links: &BTreeMap<Pos, (u32, u8)>, pos, last_code| {
        (1..=last_code)
            .filter_map(|code| Some((links.get(&target(pos, code)?)?.0 + 1, 0x80 + code)))
            .min()
    };
    for &pos in cells.iter().skip(1) {
        links.extend(best(&links, pos, 120).map(|link| (pos, link)));
    }
    let rest: Vec<_> = cells.iter().copied().filter(|pos| !links.contains_key(pos)).collect();
    let mut improving = true;
    while std::mem::take(&mut improving) {
        for &pos in rest.iter().rev().chain(&rest) {
            if let Some(link) = best(&links, pos, 124) {
                improving |= links.insert(pos, link) != Some(link);
            }
        }
    }
    links.into_iter().map(|(pos, (_, byte))| (pos, byte)).collect()
}
