//! The most working memory that laying or revealing mines may use.

use crate::error::{Error, Result};

const MEMORY_LIMIT: usize = 1 << 30;

/// Refuses a job that needs more than the limit.
#[inline]
pub(super) fn check_memory(bytes: u64) -> Result<()> {
    if bytes > MEMORY_LIMIT as u64 {
        Err(Error::MemoryLimit { limit: MEMORY_LIMIT })
    } else {
        Ok(())
    }
}
