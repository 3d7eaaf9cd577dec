//! What the tags and the history of a crash test's world must say.

use bytegrid::world::Selection;
use bytegrid::{Error, Result, Snapshot};

use super::contents::Contents;

#[derive(Default)]
pub struct Past {
    /// Each state that the world has been in, without its tags and policy.
    states: Vec<Contents>,
    /// The commits that have an author, and so must each have an entry.
    pub signed: Vec<u64>,
}

impl Past {
    pub fn author_of(commit: u64) -> String {
        format!("author of {commit}")
    }

    pub fn add(&mut self, state: &Contents) {
        self.states.push(state.clone().without_past());
    }

    /// Forgets the commits that a crash has taken back, whose numbers will be used again.
    pub fn reopened_at(&mut self, commit: u64) {
        self.states.retain(|state| state.commit <= commit);
        self.signed.retain(|&signed| signed <= commit);
    }

    /// No commit may be without its entry, and no entry without its commit.
    pub fn check_entries(&self, now: &Snapshot) -> Result<(), String> {
        let (oldest, latest) = (now.oldest_commit().map_err(text)?, now.commit_number());
        let entries =
            now.history(&Selection::all()).and_then(Result::<Vec<_>>::from_iter).map_err(text)?;
        let newest = entries.first().map_or(oldest, |entry| entry.commit());
        let found = entries
            .iter()
            .rev()
            .filter_map(|entry| Some((entry.commit(), entry.author()?.to_owned())));
        let signed = self.signed.iter().filter(|&&commit| oldest < commit && commit <= latest);
        if newest == latest && found.eq(signed.map(|&commit| (commit, Self::author_of(commit)))) {
            return Ok(());
        }
        Err(format!(
            "at commit {latest}, with {:?} signed, the entries are {entries:?}",
            self.signed
        ))
    }

    /// Reads each tag, the oldest commit, and the entry that `choice` picks.
    pub fn check_snapshots(&self, now: &Snapshot, choice: usize) -> Result<(), String> {
        let entries =
            now.history(&Selection::all()).and_then(Result::<Vec<_>>::from_iter).map_err(text)?;
        let chosen = entries.get(choice % entries.len().max(1)).map(|entry| entry.commit());
        let oldest = Some(now.oldest_commit().map_err(text)?).filter(|_| !entries.is_empty());
        for commit in now.tags().map(|(_, commit)| commit).chain(oldest).chain(chosen) {
            let found = now.as_of(commit).and_then(|then| Contents::of(&then)).map_err(text)?;
            if found.commit != commit || !self.states.contains(&found.without_past()) {
                return Err(format!(
                    "commit {commit}, as commit {} has it, is wrong",
                    now.commit_number()
                ));
            }
        }
        Ok(())
    }
}

fn text(error: Error) -> String {
    error.to_string()
}
