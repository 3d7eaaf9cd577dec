//! What the copied pages of a private mapping cost in memory.

use hashbrown::HashSet;

use super::layout::PAGE;
use super::os;

/// A page's bookkeeping in the writer and in a record.
const BOOKKEEPING: usize = 128;
/// The pages that share a page table, and half a page of checksums.
const STRETCH: usize = 512;

#[derive(Debug)]
pub(crate) struct Ledger {
    groups: [Group; 2],
    pub(crate) total: usize,
}

/// Pages in a row that share a cost, which the first of them to be copied pays.
#[derive(Debug)]
struct Group {
    pages: usize,
    cost: usize,
    paid: HashSet<usize>,
}

impl Default for Ledger {
    fn default() -> Self {
        // The system copies one of its own pages, which may hold several of ours.
        let system_page = os::page_size().max(PAGE);
        let group = |pages, cost| Group { pages, cost, paid: HashSet::new() };
        Self {
            groups: [group(system_page / PAGE, system_page), group(STRETCH, 2 * system_page)],
            total: 0,
        }
    }
}

impl Ledger {
    /// What copying `page` would cost, just after `previous`.
    pub(crate) fn quote(&self, page: usize, previous: Option<usize>) -> usize {
        let is_owed = |group: &&Group| {
            let number = page / group.pages;
            previous.is_none_or(|previous| previous / group.pages != number)
                && !group.paid.contains(&number)
        };
        BOOKKEEPING + self.groups.iter().filter(is_owed).map(|group| group.cost).sum::<usize>()
    }

    /// Notes that `page` is copied, and returns what that costs.
    pub(crate) fn charge(&mut self, page: usize) -> usize {
        let cost = self.quote(page, None);
        for group in &mut self.groups {
            group.paid.insert(page / group.pages);
        }
        self.total += cost;
        cost
    }
}
