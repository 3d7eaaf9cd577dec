//! The labels region: four flag names, then the application's metadata.

use core::ops::Range;

use super::cell::Flag;
use super::reader::Reader;
use crate::error::{Error, Result, check_len};

/// Each name has a length byte and room for 63 more.
const NAME_SLOT: usize = 64;
/// Where the metadata's `u32` length is.
pub(crate) const METADATA_LEN: usize = 4 * NAME_SLOT;
/// Where the metadata starts, and so the least that the region holds.
pub(crate) const METADATA: usize = METADATA_LEN + 4;
pub(crate) const MAX_METADATA: usize = 16 << 20;

pub(crate) fn name_range(flag: Flag) -> Range<usize> {
    flag as usize * NAME_SLOT..(flag as usize + 1) * NAME_SLOT
}

pub(crate) fn encode_name(name: &str) -> Result<[u8; NAME_SLOT]> {
    check_len("the flag name", name.len(), NAME_SLOT - 1)?;
    let mut slot = [0; NAME_SLOT];
    slot[0] = name.len() as u8;
    slot[1..=name.len()].copy_from_slice(name.as_bytes());
    Ok(slot)
}

pub(crate) fn name(labels: &[u8], flag: Flag) -> Option<&str> {
    let mut slot = Reader(labels.get(name_range(flag))?);
    slot.text().filter(|_| slot.rest_is_zero())
}

pub(crate) fn metadata(labels: &[u8]) -> Option<&[u8]> {
    let mut rest = Reader(labels.get(METADATA_LEN..)?);
    let len = rest.u32()?;
    rest.bytes(len as usize)
}

/// Refuses bytes that are not the one encoding of some names and metadata.
pub(crate) fn check(labels: &[u8]) -> Result<()> {
    if Flag::ALL.iter().any(|&flag| name(labels, flag).is_none()) {
        return Err(Error::invalid(
            "flag name",
            "it is not UTF-8 of up to 63 bytes, padded with zeroes",
        ));
    }
    match metadata(labels) {
        Some(data)
            if data.len() <= MAX_METADATA
                && Reader(&labels[METADATA + data.len()..]).rest_is_zero() =>
        {
            Ok(())
        }
        _ => Err(Error::invalid("metadata", "its stored length is wrong")),
    }
}
