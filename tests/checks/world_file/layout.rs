//! A second reader of the file's structure, written from `docs/world-format.md`. It finds every
//! checksum, so that a test can change bytes and then make the checksums right again.

use std::ops::Range;

const PAGE: usize = 4096;
const HEAD: usize = 48;
const RECEIPT: u8 = 2;

/// Bytes that a checksum covers.
#[derive(Clone, Debug)]
pub struct Part {
    pub kind: Kind,
    pub bytes: Range<usize>,
    checksum_at: usize,
    /// The offset of a second copy of the bytes.
    pub twin: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Leaf,
    Node,
    Root,
    /// A sheet or a blob.
    History,
    Header,
    RecordBody,
    RecordHead,
}

/// The parts of a sound file. Each comes before the one that holds its checksum.
pub fn parts(file: &[u8]) -> Vec<Part> {
    let mut walk = Walk { file, at: 0, parts: Vec::new() };
    let (root, len) = (walk.number(32, 8), walk.number(72, 4));
    walk.at = root;
    walk.root();
    if walk.at < root + len {
        walk.history();
    }
    assert_eq!(walk.at, root + len);
    for page in [0, PAGE] {
        walk.add(Kind::Root, root..root + len, page + 76);
        walk.add_twin(walk.number(page + 84, 8));
        walk.add(Kind::Header, page..page + PAGE - 4, page + PAGE - 4);
    }
    let (salt, mut at) = (&file[40..48], walk.number(48, 8));
    let next_record = |at: usize| {
        let is_record = |&at: &usize| file[at..].starts_with(salt) && file[at + 24] != RECEIPT;
        [at, at.next_multiple_of(PAGE)].into_iter().find(is_record)
    };
    while salt != [0; 8]
        && let Some(start) = next_record(at)
    {
        at = start;
        let end = at + HEAD + walk.number(at + 32, 4);
        walk.add(Kind::RecordBody, at + HEAD..end, at + 36);
        walk.add(Kind::RecordHead, at..at + 44, at + 44);
        let is_link = walk.number(at + 24, 8) == 1;
        at = if is_link { walk.number(at + HEAD, 8) } else { end.next_multiple_of(8) };
    }
    walk.parts
}

/// Gives each part the checksum of what it now holds, and its twin the same bytes.
pub fn reseal(file: &mut [u8], parts: &[Part]) {
    let mut previous: Option<[u8; 4]> = None;
    for part in parts {
        if let (Kind::RecordHead, Some(previous)) = (part.kind, previous) {
            file[part.bytes.end - 4..part.bytes.end].copy_from_slice(&previous);
        }
        part.twin.into_iter().for_each(|twin| file.copy_within(part.bytes.clone(), twin));
        let checksum = crc32fast::hash(&file[part.bytes.clone()]).to_le_bytes();
        file[part.checksum_at..][..4].copy_from_slice(&checksum);
        if part.kind == Kind::RecordHead {
            previous = Some(checksum);
        }
    }
}

struct Walk<'a> {
    file: &'a [u8],
    at: usize,
    parts: Vec<Part>,
}

impl Walk<'_> {
    fn root(&mut self) {
        self.varint();
        assert_eq!(self.byte(), 3, "a root is in format 2, and has a lineage");
        self.lineage();
        self.varint();
        self.option(|walk| {
            walk.varint();
            walk.at += 8;
            walk.option(Self::area);
            walk.lineage();
        });
        let mut leaf_shifts = vec![6, 6, 0, 0, 0];
        assert_eq!(self.byte(), 1, "a root has a schema");
        self.option(Self::area);
        (0..4).for_each(|_| self.text());
        self.bytes();
        for _ in 0..self.varint() {
            self.at += 8;
            self.text();
            self.at += 1;
            leaf_shifts.extend(vec![6; 1 + self.byte()]);
            self.varint();
        }
        for _ in 0..self.varint() {
            self.text();
            self.varint();
        }
        assert_eq!(self.varint(), 0, "no kind was renamed");
        for leaf_shift in leaf_shifts {
            self.varint();
            let levels = (self.byte() - leaf_shift) / 2;
            self.slot(levels);
        }
    }

    /// Reads a slot that has this many levels of nodes below it.
    fn slot(&mut self, levels: usize) {
        let (tag, _commit, offset) = (self.byte(), self.varint(), self.varint());
        if tag == 0 {
            return;
        } else if tag == 3 {
            // In a pack, that number is the length of what is written in place.
            self.at += offset;
            return;
        }
        let (bytes, checksum_at) = (offset..offset + self.varint(), self.at);
        self.at += 4;
        let mut twin = None;
        if levels > 0 {
            self.varint();
            twin = (tag == 2).then(|| self.varint());
            let next = std::mem::replace(&mut self.at, offset);
            while self.at < bytes.end {
                if self.file[self.at] < 0x80 { self.slot(levels - 1) } else { self.at += 1 }
            }
            self.at = next;
        }
        self.add(if levels > 0 { Kind::Node } else { Kind::Leaf }, bytes, checksum_at);
        twin.into_iter().for_each(|twin| self.add_twin(twin));
    }

    fn history(&mut self) {
        assert_eq!(self.byte(), 0, "the world has no tags");
        self.option(|walk| walk.varints(2));
        self.option(|walk| walk.varints(1));
        (0..self.varint()).for_each(|_| self.text());
        self.varints(10);
        (0..2).for_each(|_| self.option(Self::link));
    }

    fn link(&mut self) {
        self.varints(2);
        match self.byte() {
            0 => {}
            1 => self.sheet(),
            tag => {
                let (bytes, checksum_at) = self.place();
                self.varint();
                let twin = (tag == 3).then(|| self.varint());
                let next = std::mem::replace(&mut self.at, bytes.start);
                self.sheet();
                assert_eq!(std::mem::replace(&mut self.at, next), bytes.end);
                self.add(Kind::History, bytes, checksum_at);
                twin.into_iter().for_each(|twin| self.add_twin(twin));
            }
        }
    }

    fn sheet(&mut self) {
        let kind = self.byte();
        assert!(kind % 64 <= 4 && kind / 64 <= 2);
        (0..self.varint()).for_each(|_| self.link());
        for _ in 0..self.varint() {
            match self.byte() {
                0 => {}
                1 => self.bytes(),
                _ => {
                    let (bytes, checksum_at) = self.place();
                    self.add(Kind::History, bytes, checksum_at);
                }
            }
        }
        self.bytes();
    }

    /// Reads an offset, a length and a checksum. Returns the bytes that they name, and where the checksum is.
    fn place(&mut self) -> (Range<usize>, usize) {
        let (offset, len) = (self.varint(), self.varint());
        self.at += 4;
        (offset..offset + len, self.at - 4)
    }

    fn bytes(&mut self) {
        let len = self.varint();
        self.at += len;
    }

    fn varints(&mut self, count: usize) {
        (0..count).for_each(|_| _ = self.varint());
    }

    /// Gives the last part a twin, which must have the same bytes and share no page with it.
    fn add_twin(&mut self, twin: usize) {
        let part = self.parts.last_mut().unwrap();
        let (first, second) = (part.bytes.clone(), twin..twin + part.bytes.len());
        assert!(self.file[first.clone()] == self.file[second.clone()]);
        assert!(
            first.end.div_ceil(PAGE) <= twin / PAGE
                || second.end.div_ceil(PAGE) <= first.start / PAGE
        );
        part.twin = Some(twin);
    }

    fn add(&mut self, kind: Kind, bytes: Range<usize>, checksum_at: usize) {
        assert_eq!(
            crc32fast::hash(&self.file[bytes.clone()]) as usize,
            self.number(checksum_at, 4)
        );
        self.parts.push(Part { kind, bytes, checksum_at, twin: None });
    }

    fn lineage(&mut self) {
        for _ in 0..self.varint() {
            self.at += 8;
            self.varint();
        }
    }

    fn area(&mut self) {
        self.varints(4);
    }

    fn text(&mut self) {
        let len = self.byte();
        self.at += len;
    }

    fn option(&mut self, read: impl FnOnce(&mut Self)) {
        if self.byte() == 1 {
            read(self);
        }
    }

    fn byte(&mut self) -> usize {
        self.at += 1;
        self.file[self.at - 1].into()
    }

    fn varint(&mut self) -> usize {
        let low = self.byte();
        if low < 0x80 { low } else { low & 0x7F | self.varint() << 7 }
    }

    fn number(&self, at: usize, len: usize) -> usize {
        self.file[at..at + len].iter().rfold(0, |number, &byte| number << 8 | usize::from(byte))
    }
}
