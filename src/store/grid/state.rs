//! Reading the two copies of the header, to find the newer one and whether the file was closed.

use super::header::{Header, HeaderPage, MAGIC};
use super::layout::{BODY, PAGE};
use crate::error::{Error, Result};
use crate::kernel::scan::{self, Test};
use crate::store::WORLD_MAGIC;
use crate::store::fs::Contents;

#[derive(Debug)]
pub(crate) struct FileState {
    /// The newer of the copies that pass their checksums.
    pub(crate) header: Header,
    /// The page of the other copy, which is the one to overwrite first.
    pub(crate) spare_page: usize,
    pub(crate) len: u64,
    /// Whether a writer stopped without closing the file.
    pub(crate) has_log: bool,
    /// Damage that does not keep the grid from being read.
    pub(crate) flaw: Option<String>,
}

impl FileState {
    pub(crate) fn read(file: &impl Contents) -> Result<Self> {
        let len = file.len()?;
        let mut bytes = vec![0; BODY];
        file.read(0, &mut bytes[..len.min(BODY as u64) as usize])?;
        let mut sound = Vec::new();
        for (copy, page) in bytes.chunks(PAGE).enumerate() {
            match HeaderPage::decode(page) {
                HeaderPage::Valid(header) => sound.push((copy, header)),
                HeaderPage::TooNew { version, features } => {
                    return Err(Error::TooNew { path: file.path().into(), version, features });
                }
                HeaderPage::Unusable(error) => return Err(error),
                HeaderPage::Bad => {}
            }
        }
        let Some((copy, header)) = sound.iter().max_by_key(|(_, header)| header.sequence).cloned()
        else {
            return Err(unreadable(file, &bytes, len));
        };

        let end = header.layout.end as u64;
        let in_use = sound.iter().any(|(_, header)| header.salt != 0);
        if len < end + if in_use { PAGE as u64 } else { 0 } {
            let log = if in_use { " and a log" } else { "" };
            return Err(
                file.damaged(format!("it is truncated: it has {len} bytes, but needs {end}{log}"))
            );
        }
        // A writer lengthens the file before its headers name a log, and shortens it only after they
        // stop naming one. So a crash can leave an empty log that no header names.
        let has_log = in_use || (len > end && len % PAGE as u64 == 0 && is_blank_page(file, end)?);
        let flaw = match &sound[..] {
            _ if has_log => None,
            _ if len != end => Some(format!("it has {len} bytes, but should have {end}")),
            [_] => Some(format!("header page {} fails its checksum", 1 - copy)),
            [(_, first), (_, second)] if first != second => {
                Some("its two header pages differ".into())
            }
            _ => None,
        };
        Ok(Self { header, spare_page: 1 - copy, len, has_log, flaw })
    }
}

fn is_blank_page(file: &impl Contents, offset: u64) -> Result<bool> {
    let mut page = [0; PAGE];
    file.read(offset, &mut page).map(|()| !scan::any(&page, Test::NON_ZERO))
}

fn unreadable(file: &impl Contents, headers: &[u8], len: u64) -> Error {
    let foreign = |cause| Error::NotAGridFile { path: file.path().into(), cause };
    match headers.chunks(PAGE).any(|copy| copy.starts_with(&MAGIC)) {
        true if len < BODY as u64 => {
            file.damaged(format!("it is truncated: {len} bytes do not hold the header"))
        }
        true => file.damaged("neither header page is sound"),
        false if len == 0 => foreign("it is empty"),
        false if headers[1..].starts_with(&MAGIC[1..6]) => {
            file.damaged("its line endings were converted, as if it were text")
        }
        false if headers.starts_with(&WORLD_MAGIC) => {
            foreign("it holds a world, which `World` opens and can copy a grid out of")
        }
        false => foreign("it does not start with the magic number (text maps must be imported)"),
    }
}
