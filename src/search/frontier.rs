//! The nodes still to be visited, in a radix heap.
//!
//! A search never offers an estimate below the one that it last took. So nodes can wait, unsorted,
//! in a bucket for the highest bit in which their estimate differs from that one.

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::{array, mem};

use crate::error::Result;
use crate::memory;

/// Estimates that differ only in this many last bits of their 64 count as equal. Otherwise rounding
/// would rank routes of equal cost at random, and a search would try them all.
const NOISE: u32 = 12;

/// Which of the nodes with equal estimates comes first.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Ties {
    /// So that a search across open ground follows one route to its end.
    Latest,
    /// So that a route over ground that costs nothing does not wander.
    Earliest,
}

#[derive(Clone, Debug)]
pub(crate) struct Frontier {
    /// The nodes whose estimate is `last`.
    ready: VecDeque<u32>,
    ties: Ties,
    buckets: [Vec<(u64, u32)>; 64],
    /// A bit for each bucket that is not empty.
    filled: u64,
    last: u64,
}

impl Default for Frontier {
    fn default() -> Self {
        Self {
            ready: VecDeque::new(),
            ties: Ties::Latest,
            buckets: array::from_fn(|_| Vec::new()),
            filled: 0,
            last: 0,
        }
    }
}

impl Frontier {
    /// `estimate` is the least that a whole route through the node could cost.
    #[inline(always)]
    pub(crate) fn push(&mut self, estimate: f64, node: u32) -> Result<()> {
        // The bits of floats that are not negative sort as the floats do.
        self.place((estimate.to_bits() + (1 << (NOISE - 1))) >> NOISE, node)
    }

    #[inline(always)]
    fn place(&mut self, key: u64, node: u32) -> Result<()> {
        if key <= self.last {
            self.ready
                .try_reserve(1)
                .map_err(|_| memory::out_of_memory::<u32>(self.ready.len() as u64))?;
            self.ready.push_back(node);
            return Ok(());
        }
        let bucket = (key ^ self.last).ilog2();
        self.filled |= 1 << bucket;
        memory::push(&mut self.buckets[bucket as usize], (key, node))
    }

    /// The node with the best estimate.
    #[inline(always)]
    pub(crate) fn pop(&mut self) -> Result<Option<u32>> {
        if self.ready.is_empty() && self.filled != 0 {
            self.refill()?;
        }
        Ok(match self.ties {
            Ties::Latest => self.ready.pop_back(),
            Ties::Earliest => self.ready.pop_front(),
        })
    }

    fn refill(&mut self) -> Result<()> {
        let first = self.filled.trailing_zeros() as usize;
        self.filled &= self.filled - 1;
        let mut bucket = mem::take(&mut self.buckets[first]);
        self.last = bucket.iter().fold(u64::MAX, |least, &(key, _)| least.min(key));
        for &(key, node) in &bucket {
            self.place(key, node)?;
        }
        bucket.clear();
        self.buckets[first] = bucket;
        Ok(())
    }

    pub(crate) fn bytes(&self) -> usize {
        self.ready.len() * size_of::<u32>()
            + self.buckets.iter().map(|bucket| size_of_val(&bucket[..])).sum::<usize>()
    }

    pub(crate) fn reset(&mut self, ties: Ties) {
        self.ties = ties;
        self.ready.clear();
        crate::kernel::bits::ones(self.filled)
            .for_each(|bucket| self.buckets[bucket as usize].clear());
        (self.filled, self.last) = (0, 0);
    }
}
