//! Keeping a map's relative paths right when it is written to another folder.

use std::path::{Component, Path, PathBuf};

/// A move from one folder to another. Both are absolute.
pub(super) struct Move {
    from: PathBuf,
    to: PathBuf,
}

impl Move {
    /// `None` if either folder is not there, or they are the same.
    pub(super) fn between(from: &Path, to: &Path) -> Option<Self> {
        let (from, to) = (from.canonicalize().ok()?, to.canonicalize().ok()?);
        (from != to).then_some(Self { from, to })
    }

    /// The path that leads from the new folder to the same file, if it has to change.
    pub(super) fn rebase(&self, path: &str) -> Option<String> {
        // URLs, Qt's resources and Windows' drives all have a colon before any slash.
        let has_scheme = path.split('/').next().is_some_and(|first| first.contains(':'));
        if path.is_empty() || path.starts_with(['/', '\\']) || has_scheme {
            return None;
        }
        // Like Tiled, this follows `..` by the names alone.
        let mut file = self.from.clone();
        for part in Path::new(path).components() {
            match part {
                Component::ParentDir => drop(file.pop()),
                Component::Normal(name) => file.push(name),
                _ => {}
            }
        }
        let shared =
            file.components().zip(self.to.components()).take_while(|(a, b)| a == b).count();
        if shared == 0 {
            // It is on another drive.
            return Some(file.to_string_lossy().trim_start_matches(r"\\?\").replace('\\', "/"));
        }
        let ups = self.to.components().skip(shared).map(|_| "..".into());
        let downs = file.components().skip(shared).map(|part| part.as_os_str().to_string_lossy());
        let parts: Vec<_> = ups.chain(downs).collect();
        Some(if parts.is_empty() { ".".into() } else { parts.join("/") })
    }
}
