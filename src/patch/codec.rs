//! A patch as bytes. `docs/format.md` has the layout.

use alloc::format;
use alloc::vec::Vec;

use super::runs::{Patch, Run, WHOLE};
use crate::catalog;
use crate::encoding::labels::{MAX_METADATA, METADATA};
use crate::encoding::reader::Reader;
use crate::encoding::region::Region;
use crate::error::{Error, Result, check_size};
use crate::geometry::Size;
use crate::memory;

const MAGIC: [u8; 4] = *b"\x89BGP";
const VERSION: u8 = 1;

impl Patch {
    /// The patch as versioned, checksummed bytes: about 25, and two more for each changed byte.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.encode(Vec::with_capacity(self.max_encoded_len()))
    }

    /// Like [`to_bytes`](Self::to_bytes), but running out of memory is an error and not an abort.
    pub fn try_to_bytes(&self) -> Result<Vec<u8>> {
        let mut out = Vec::new();
        memory::reserve(&mut out, self.max_encoded_len())?;
        Ok(self.encode(out))
    }

    fn max_encoded_len(&self) -> usize {
        // The magic, the version, the size, the counts of runs, the guards and the checksum.
        const FIXED: usize = 128;
        let number_len = |number: u64| (number | 1).ilog2() as usize / 7 + 1;
        let mut last = None;
        let heads = self.runs.iter().map(|run| {
            let before = last.replace(run).filter(|before| before.region == run.region);
            number_len(run.start - before.map_or(0, Run::end)) + number_len(run.len as u64)
        });
        FIXED + heads.sum::<usize>() + 2 * self.after.len()
    }

    fn encode(&self, mut out: Vec<u8>) -> Vec<u8> {
        out.extend(MAGIC);
        out.push(VERSION);
        put_number(&mut out, self.size.width.into());
        put_number(&mut out, self.size.height.into());
        for region in Region::ALL {
            let mut end = 0;
            put_number(&mut out, self.runs_in(region).len() as u64);
            for run in self.runs_in(region) {
                put_number(&mut out, run.start - end);
                put_number(&mut out, run.len as u64);
                out.extend(run.of(&self.before));
                out.extend(run.of(&self.after));
                end = run.end();
            }
        }
        out.extend(
            self.guards.iter().flatten().flatten().flat_map(|checksum| checksum.to_le_bytes()),
        );
        out.extend(crc32fast::hash(&out).to_le_bytes());
        out
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote. The bytes need not be trusted: memory follows
    /// their length, and never a size that they claim.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let invalid = |cause: &str| Error::invalid("patch", cause);
        if !bytes.starts_with(&MAGIC) {
            return Err(invalid("it does not start with the magic number of one"));
        }
        let sealed = bytes
            .split_last_chunk()
            .filter(|&(rest, &checksum)| crc32fast::hash(rest) == u32::from_le_bytes(checksum));
        let body = sealed.and_then(|(rest, _)| rest.get(MAGIC.len()..));
        let mut reader = Reader(
            body.ok_or_else(|| invalid("it fails its checksum, so it was cut short or changed"))?,
        );
        match reader.u8() {
            Some(version) if version > VERSION => {
                Err(invalid(&format!("it is too new (version {version}): upgrade bytegrid")))
            }
            Some(VERSION) => {
                let mut side = || take_number(&mut reader)?.try_into().ok();
                let size = side().zip(side()).map(Size::from).ok_or_else(malformed)?;
                check_size(size)?;
                decode(size, reader)
            }
            _ => Err(malformed()),
        }
    }
}

fn decode(size: Size, mut reader: Reader<'_>) -> Result<Patch> {
    let mut patch = Patch::new(size);
    for region in Region::ALL {
        let mut end = None;
        for _ in 0..take_number(&mut reader).ok_or_else(malformed)? {
            let (start, before, after) =
                take_run(&mut reader, region, size, end).ok_or_else(malformed)?;
            memory::push(
                &mut patch.runs,
                Run { region, start, len: after.len(), at: patch.after.len() },
            )?;
            memory::extend(&mut patch.before, before)?;
            memory::extend(&mut patch.after, after)?;
            end = Some(start + after.len() as u64);
        }
    }
    for (which, region) in WHOLE.into_iter().chain([Region::Bricks]).enumerate() {
        if !patch.runs_in(region).is_empty() {
            patch.guards[which] =
                Some(reader.u32().zip(reader.u32()).ok_or_else(malformed)?.into());
        }
    }
    if reader.0.is_empty() { Ok(patch) } else { Err(malformed()) }
}

/// A run's start and its bytes before and after, if it is inside its region and clear of the last.
fn take_run<'a>(
    reader: &mut Reader<'a>,
    region: Region,
    size: Size,
    last_end: Option<u64>,
) -> Option<(u64, &'a [u8], &'a [u8])> {
    let gap = take_number(reader).filter(|&gap| gap > 0 || last_end.is_none())?;
    let (start, len) =
        (last_end.unwrap_or(0).checked_add(gap)?, take_number(reader)?.try_into().ok()?);
    let (before, after) = (reader.bytes(len)?, reader.bytes(len)?);
    let most = if region == Region::Labels { METADATA + MAX_METADATA } else { catalog::MAX_BYTES };
    let room = region
        .fixed_len(size)
        .unwrap_or(most as u64)
        .checked_sub(start)?
        .checked_sub(len as u64)?;
    let sets_spare_bits =
        (before.last()? | after.last()?) & region.spare_bits(size) != 0 && room == 0;
    (!sets_spare_bits && before.iter().zip(after).all(|(before, after)| before != after))
        .then_some((start, before, after))
}

fn malformed() -> Error {
    Error::invalid("patch", "its bytes are malformed")
}

/// LEB128: seven bits a byte, lowest first.
fn put_number(out: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

/// Only the shortest form, of up to 56 bits.
fn take_number(reader: &mut Reader<'_>) -> Option<u64> {
    let mut number = 0;
    for shift in (0..56).step_by(7) {
        let byte = reader.u8().filter(|&byte| byte != 0 || shift == 0)?;
        number |= u64::from(byte & 0x7F) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

/// As the bytes of [`Patch::to_bytes`].
#[cfg(feature = "serde")]
impl serde::Serialize for Patch {
    fn serialize<T: serde::Serializer>(&self, serializer: T) -> Result<T::Ok, T::Error> {
        serializer.serialize_bytes(&self.to_bytes())
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Patch {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_bytes(&serde_bytes::ByteBuf::deserialize(deserializer)?)
            .map_err(serde::de::Error::custom)
    }
}
