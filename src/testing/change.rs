//! A change to a file that is not synced yet, and what a power cut may make of it.

use super::image::{BLOCK, DiskImage};
use crate::kernel::random::Random;

const SECTOR: usize = 512;

#[derive(Clone, Debug)]
pub(super) enum Change {
    Write(usize, Vec<u8>),
    Len(usize),
}

impl Change {
    /// Bytes past the stored length are lost with it.
    pub(super) fn apply(&self, image: &mut DiskImage) {
        match self {
            Self::Len(len) => image.set_len(*len),
            Self::Write(at, bytes) => image.write(*at, bytes),
        }
    }

    /// It survives whole `luck` times in 8. Otherwise it is lost, torn or perhaps garbled.
    pub(super) fn apply_by_chance(
        &self,
        image: &mut DiskImage,
        luck: u64,
        garbles: bool,
        random: &mut Random,
    ) {
        let mut below = |bound: usize| random.below(bound as u64) as usize;
        match (self, below(3 + usize::from(garbles))) {
            _ if below(8) < luck as usize => self.apply(image),
            (_, 0) => {}
            (Self::Len(len), _) => Self::Len(
                len.min(&image.len()) + below(len.abs_diff(image.len()) / BLOCK + 1) * BLOCK,
            )
            .apply(image),
            (Self::Write(at, bytes), 1) => {
                Self::Write(*at, bytes[..below(bytes.len() + 1)].to_vec()).apply(image)
            }
            (Self::Write(at, bytes), 3) => {
                self.apply(image);
                let blocks = at / BLOCK * BLOCK..(at + bytes.len()).next_multiple_of(BLOCK);
                for _ in 0..=below(4) {
                    let sector = blocks.start + below(blocks.len() / SECTOR) * SECTOR;
                    image.write(sector, &[(); SECTOR].map(|()| below(256) as u8));
                }
            }
            (Self::Write(at, bytes), _) => {
                for (at, sector) in
                    (*at..).step_by(SECTOR).zip(bytes.chunks(SECTOR)).filter(|_| below(2) == 0)
                {
                    Self::Write(at, sector.to_vec()).apply(image);
                }
            }
        }
    }
}
