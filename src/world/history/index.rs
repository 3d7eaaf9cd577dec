//! The index: for each plane, a tree of the same shape whose squares lead to their chains.

use std::sync::Arc;

use super::sheet::{Kind, Link, Sheet, Sheets};
use crate::encoding::reader::Reader;
use crate::error::Result;
use crate::geometry::Point;
use crate::world::tile::Width;
use crate::world::tile::codec::Form;
use crate::world::tree::plane::{FIXED, MAX_METADATA, Spec};
use crate::world::tree::square::{FANOUT, MAX_SHIFT, STEP, Square};
use crate::world::wire::Put;

/// The old schemas are kept as the strings of one cell, in a plane that only history has.
pub(super) const SCHEMAS: Spec =
    Spec { id: FIXED.len() as u64, form: Form::Strings(MAX_METADATA), blank: 0 };

/// Among the links of a branch, the square's own chain comes after its children.
pub(super) const CHAIN: usize = FANOUT;

/// The history of one plane.
#[derive(Clone, Debug)]
pub(super) struct PlaneIndex {
    pub(super) spec: Spec,
    /// The root is `1 << shift` cells a side.
    pub(super) shift: u8,
    /// The last commit that changed the plane while it was left out. It is unknown before that.
    pub(super) known_from: u64,
    pub(super) root: Option<Link>,
}

impl PlaneIndex {
    pub(super) fn new(spec: Spec) -> Self {
        Self { spec, shift: spec.leaf_shift(), known_from: 0, root: None }
    }

    /// Adds levels above the root until it has at least this shift.
    pub(super) fn grow(&mut self, shift: u8) {
        while self.shift < shift {
            self.shift += STEP;
            let position = Square::child_index(Point::default(), self.shift);
            self.root = self.root.take().map(|child| {
                let extent = (child.first, child.last);
                Link::in_memory(Branch::sheet(vec![(position, child)], 0), extent)
            });
        }
    }

    /// Returns the sheet that lists these planes.
    pub(super) fn directory(planes: &[Self]) -> Sheet {
        let mut body = Vec::new();
        body.list(planes.iter(), |out, plane| {
            encode_plane(plane.spec, plane.shift, out);
            out.varint(plane.known_from);
            out.push(plane.root.is_some().into());
        });
        let links = planes.iter().filter_map(|plane| plane.root.clone()).collect();
        Sheet::new(Kind::Directory, links, Vec::new(), &body)
    }

    pub(super) fn from_directory(sheet: Arc<Sheet>) -> Option<Vec<Self>> {
        let mut links = sheet.links.iter();
        let plane = |input: &mut Reader<'_>| {
            let ((spec, shift), known_from) = (decode_plane(input)?, input.varint()?);
            let root = if input.flag()? { Some(links.next()?.clone()) } else { None };
            Some(Self { spec, shift, known_from, root })
        };
        Reader(&sheet.body).list(usize::MAX, plane).filter(|_| sheet.kind == Kind::Directory)
    }
}

/// Appends what a plane holds, and the shift of a root.
pub(super) fn encode_plane(spec: Spec, shift: u8, out: &mut Vec<u8>) {
    out.varint(spec.id);
    if spec.id > SCHEMAS.id {
        out.push(spec.width().bits());
        out.varint(spec.blank);
    }
    out.push(shift);
}

pub(super) fn decode_plane(input: &mut Reader<'_>) -> Option<(Spec, u8)> {
    let id = input.varint()?;
    let spec = match usize::try_from(id).ok().and_then(|id| FIXED.get(id)) {
        Some(&form) => Spec { id, form, blank: 0 },
        None if id == SCHEMAS.id => SCHEMAS,
        None => {
            let width =
                Width::of_bits(input.u8().filter(|bits| [1, 8, 16, 32, 64].contains(bits))?);
            let blank = input.varint().filter(|&blank| width.holds(blank))?;
            Spec { id, form: Form::Tiles(width), blank }
        }
    };
    Some((spec, input.u8().filter(|&shift| spec.has_shift(shift, MAX_SHIFT))?))
}

/// A square in the index. It has a link for each child that has changed, and perhaps a chain of its own.
pub(super) struct Branch {
    sheet: Arc<Sheet>,
    /// Bit i is set if there is a link for child i, or at [`CHAIN`] for the chain.
    present: u32,
    /// How many rows of single cells the chain has had since the last that gave the whole tile.
    pub(super) since_whole: u64,
}

impl Branch {
    /// Returns the sheet of a branch that has these links, each with its position, in order.
    pub(super) fn sheet(links: Vec<(usize, Link)>, since_whole: u64) -> Sheet {
        let mut body = Vec::new();
        body.varint(links.iter().map(|(position, _)| 1 << position).sum());
        body.varint(since_whole);
        Sheet::new(
            Kind::Branch,
            links.into_iter().map(|(_, link)| link).collect(),
            Vec::new(),
            &body,
        )
    }

    pub(super) fn new(sheet: Arc<Sheet>) -> Option<Self> {
        let mut input = Reader(&sheet.body);
        let (present, since_whole): (u32, u32) = (input.varint()?, input.varint()?);
        let is_sound =
            sheet.kind == Kind::Branch && present.count_ones() as usize == sheet.links.len();
        is_sound.then(|| Self { sheet, present, since_whole: since_whole.into() })
    }

    pub(super) fn open(sheets: Sheets<'_>, link: &Link) -> Result<Self> {
        Self::new(sheets.open(link)?).ok_or_else(|| sheets.damaged(link))
    }

    /// The link of a child, or of the [`CHAIN`].
    pub(super) fn link(&self, position: usize) -> Option<&Link> {
        let earlier = (self.present & ((1 << position) - 1)).count_ones() as usize;
        (self.present >> position & 1 == 1).then(|| &self.sheet.links[earlier])
    }
}
