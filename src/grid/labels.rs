//! Flag names and the application's metadata.

use super::Grid;
use super::claim::Claim;
use super::storage::{Storage, StorageMut};
use crate::encoding::cell::Flag;
use crate::encoding::labels::{self, MAX_METADATA, METADATA, METADATA_LEN};
use crate::encoding::region::Region;
use crate::error::{Result, check_len};

impl<S: Storage> Grid<S> {
    /// What the application calls `flag`, or `""` if it has no name.
    pub fn flag_name(&self, flag: Flag) -> &str {
        labels::name(self.bytes(Region::Labels), flag).unwrap_or_default()
    }

    /// The application's own bytes, such as a tick count or a score. They are saved, committed
    /// and patched together with the cells.
    pub fn metadata(&self) -> &[u8] {
        labels::metadata(self.bytes(Region::Labels)).unwrap_or_default()
    }

    /// The labels region, less its unused room.
    #[cfg(feature = "std")]
    pub(crate) fn label_bytes(&self) -> &[u8] {
        &self.bytes(Region::Labels)[..METADATA + self.metadata().len()]
    }
}

impl<S: StorageMut> Grid<S> {
    /// Names a flag, in up to 63 bytes.
    pub fn set_flag_name(&mut self, flag: Flag, name: &str) -> Result<()> {
        let (slot, range) = (labels::encode_name(name)?, labels::name_range(flag));
        self.admit(&[Claim::range(Region::Labels, range.clone())])?.write(
            Region::Labels,
            range.start,
            &slot,
        );
        Ok(())
    }

    /// Replaces the [`metadata`](Self::metadata). The limit is 16 MiB, and in a file the
    /// [capacity](crate::FileOptions::metadata_capacity) that it was made with: 4 KiB by default.
    pub fn set_metadata(&mut self, metadata: &[u8]) -> Result<()> {
        check_len("the metadata", metadata.len(), MAX_METADATA)?;
        let end = METADATA + metadata.len().max(self.metadata().len());
        let mut edit = self.admit(&[Claim::range(Region::Labels, METADATA_LEN..end)])?;
        edit.write(Region::Labels, METADATA_LEN, &(metadata.len() as u32).to_le_bytes());
        edit.write(Region::Labels, METADATA, metadata);
        edit.bytes(Region::Labels)[METADATA + metadata.len()..end].fill(0);
        Ok(())
    }
}
