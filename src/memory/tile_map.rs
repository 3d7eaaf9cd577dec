//! Working memory that follows the area visited, and not the size of the grid.

use alloc::boxed::Box;
use alloc::vec::Vec;

use hashbrown::HashMap;

use crate::error::Result;
use crate::geometry::Pos;
use crate::memory;

/// A `T` for each square of `SIDE` cells that has been asked for, numbered in that order.
///
/// The tiles in any square of `RECENT` tiles a side can all be made and found without hashing.
#[derive(Clone, Debug)]
pub(crate) struct TileMap<T, const SIDE: u32 = 64, const RECENT: usize = 32> {
    pub(crate) items: Vec<T>,
    /// The top-left cell of each.
    pub(crate) corners: Vec<Pos>,
    /// The tiles that share their place in `recent` with another.
    numbers: HashMap<Pos, u32>,
    /// Guesses, which are checked against `corners`, and so never need clearing.
    recent: Box<[[u32; RECENT]; RECENT]>,
    /// The last tile that those guesses missed. A scan along a row of tiles asks for the one after it.
    last: u32,
}

impl<T, const SIDE: u32, const RECENT: usize> Default for TileMap<T, SIDE, RECENT> {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            corners: Vec::new(),
            numbers: HashMap::new(),
            last: 0,
            recent: Box::new([[0; RECENT]; RECENT]),
        }
    }
}

impl<T, const SIDE: u32, const RECENT: usize> TileMap<T, SIDE, RECENT> {
    /// What one more tile costs.
    pub(crate) const BYTES: usize = size_of::<T>() + 32;

    #[inline]
    pub(crate) fn corner(pos: Pos) -> Pos {
        Pos::new(pos.x / SIDE * SIDE, pos.y / SIDE * SIDE)
    }

    #[inline]
    fn guess_index(pos: Pos) -> usize {
        (pos.y / SIDE) as usize % RECENT * RECENT + (pos.x / SIDE) as usize % RECENT
    }

    #[inline(always)]
    fn guess(&self, pos: Pos) -> Option<usize> {
        Some(self.recent.as_flattened()[Self::guess_index(pos)] as usize)
            .filter(|&guess| self.corners.get(guess) == Some(&Self::corner(pos)))
    }

    /// The number of the tile that holds `pos`.
    #[inline(always)]
    pub(crate) fn find(&self, pos: Pos) -> Option<usize> {
        match self.guess(pos) {
            None => self.look_up(Self::corner(pos)).map(|number| number as usize),
            found => found,
        }
    }

    /// The tile that has the place in `recent` which the tile at `corner` would take.
    #[inline(always)]
    fn rival(&self, corner: Pos) -> Option<(Pos, u32)> {
        let index = Self::guess_index(corner);
        let number = self.recent.as_flattened()[index];
        let rival = *self.corners.get(number as usize)?;
        (Self::guess_index(rival) == index).then_some((rival, number))
    }

    /// Finds a tile that the guess missed.
    #[inline(never)]
    fn look_up(&self, corner: Pos) -> Option<u32> {
        self.rival(corner).and_then(|_| self.numbers.get(&corner).copied())
    }

    /// Like `find`, but if there is no such tile, `make` is given its corner.
    #[inline(always)]
    pub(crate) fn find_or_make(
        &mut self,
        pos: Pos,
        make: impl FnOnce(Pos) -> Result<T>,
    ) -> Result<usize> {
        match self.guess(pos) {
            Some(number) => Ok(number),
            None => self.look_up_or_make(pos, make),
        }
    }

    #[inline(never)]
    fn look_up_or_make(&mut self, pos: Pos, make: impl FnOnce(Pos) -> Result<T>) -> Result<usize> {
        let corner = Self::corner(pos);
        let next =
            Some(self.last + 1).filter(|&next| self.corners.get(next as usize) == Some(&corner));
        let number = match next.or_else(|| self.look_up(corner)) {
            Some(number) => number,
            None => {
                let number = self.items.len() as u32;
                if number == 0 {
                    // Many maps never get a second tile, and a `Vec` would make room for four.
                    self.items.try_reserve_exact(1).map_err(|_| memory::out_of_memory::<T>(1))?;
                }
                memory::reserve(&mut self.items, 1)?;
                memory::reserve(&mut self.corners, 1)?;
                let rival = self.rival(corner);
                self.numbers
                    .try_reserve(if rival.is_some() { 2 } else { 0 })
                    .map_err(|_| memory::out_of_memory::<(Pos, u32)>(number.into()))?;
                self.items.push(make(corner)?);
                self.corners.push(corner);
                if let Some((rival, its_number)) = rival {
                    self.numbers.insert(rival, its_number);
                    self.numbers.insert(corner, number);
                }
                number
            }
        };
        self.recent.as_flattened_mut()[Self::guess_index(pos)] = number;
        self.last = number;
        Ok(number as usize)
    }

    /// Forgets the tiles, and keeps their memory.
    pub(crate) fn clear(&mut self) {
        // Clearing a table takes time by its capacity, which a small job must not inherit from a large one.
        if self.numbers.capacity() > 1024 + 64 * self.numbers.len() {
            self.numbers = HashMap::new();
        }
        self.numbers.clear();
        self.items.clear();
        self.corners.clear();
    }
}
