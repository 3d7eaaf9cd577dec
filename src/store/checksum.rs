//! Page checksums, and the digest of them all.

use crate::kernel::random::mix;

/// The CRC-32 of 4,096 zeroes.
const ZERO_PAGE: u32 = 0xC71C_0011;

/// A page's CRC-32, shifted so that a page of zeroes has checksum 0. A hole in the body then needs
/// only a hole in the table.
pub(crate) fn of_page(page: &[u8]) -> u32 {
    crc32fast::hash(page) ^ ZERO_PAGE
}

/// What one page adds to the digest: the wrapping sum that catches a page lost with its checksum.
pub(crate) fn digest_term(page: usize, checksum: u32) -> u64 {
    if checksum == 0 { 0 } else { mix((page as u64) << 32 | u64::from(checksum)) }
}

/// Puts the CRC-32 of all the other bytes in the last four, and returns it.
pub(crate) fn seal(bytes: &mut [u8]) -> u32 {
    let (rest, last) = bytes.split_at_mut(bytes.len() - 4);
    let crc = crc32fast::hash(rest);
    last.copy_from_slice(&crc.to_le_bytes());
    crc
}

/// The CRC-32 that `seal` put in the last four bytes, if it is right.
pub(crate) fn unseal(bytes: &[u8]) -> Option<u32> {
    let (rest, &last) = bytes.split_last_chunk()?;
    Some(u32::from_le_bytes(last)).filter(|&crc| crc == crc32fast::hash(rest))
}
