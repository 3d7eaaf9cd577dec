//! Reading a world as of one moment.

mod blocks;
mod bricks;
mod cells;
mod cursor;
mod data;
pub(crate) mod edges;
mod extent;
mod snapshot;
mod stored;
mod values;
mod window;

use std::fmt;
use std::sync::Arc;

pub(crate) use self::bricks::BrickReader;
pub use self::cursor::Cursor;
pub use self::snapshot::Snapshot;
pub(crate) use self::window::MAX_COPY;
use super::history::ledger::Ledger;
use super::layer::{EdgeLayer, Layer, LayerInfo};
use super::lineage::{Doubt, Lineage, Upstream};
use super::schema::Schema;
use super::tags::Tags;
use super::tree::backing::Backing;
use super::tree::load::Loader;
use super::tree::plane::{Plane, Spec};
use super::tree::walk::Tree;
use super::tree::write::{Meter, TreeMut};
use super::value::{Element, Value};
use crate::catalog::Catalog;
use crate::encoding::cell::Flag;
use crate::encoding::link::BlockId;
use crate::error::{Error, Result};
use crate::geometry::Area;

/// The contents of a world at one moment. A [`Snapshot`], a [`Transaction`](super::Transaction) and
/// a [`World`](super::World) all dereference to it, so a function that reads any of them takes a
/// `&View`.
///
/// Ground that was never written is blank, and so is all outside the [bounds](Self::bounds), which
/// counts and finds leave out. A place past [`Area::ALL`] is an error. Any read of a world in a file can
/// also fail because the disk does, or because the part that it needs is [damaged](Error::Damaged).
pub struct View {
    pub(crate) schema: Arc<Schema>,
    /// The fixed planes, and then those of each layer in the schema's order.
    pub(crate) planes: Vec<Plane>,
    pub(crate) backing: Option<Arc<Backing>>,
    /// The last commit. A transaction's own slots have a higher number.
    pub(crate) commit: u64,
    pub(crate) lineage: Arc<Lineage>,
    /// A replica that numbers its own commits keeps its primary's version here. An edit drops it.
    pub(crate) upstream: Option<Arc<Upstream>>,
    pub(crate) doubt: Doubt,
    pub(crate) tags: Arc<Tags>,
    /// Its history, if it keeps any.
    pub(crate) ledger: Option<Arc<Ledger>>,
}

/// # The table of layers, the bounds and the names
impl View {
    /// How many commits have changed the world. In a transaction, that does not count its own.
    pub fn commit_number(&self) -> u64 {
        self.commit
    }

    /// The area outside which nothing can be written or entered, if there is one.
    pub fn bounds(&self) -> Option<Area> {
        self.schema.bounds
    }

    /// The kinds of the block ids.
    pub fn catalog(&self) -> &Catalog {
        &self.schema.catalog
    }

    /// The id of the kind with this name, to [place](super::Transaction::place_kind) its blocks by.
    pub fn kind(&self, name: &str) -> Result<BlockId> {
        let unknown = || Error::invalid("kind", format!("the catalog has no kind named {name:?}"));
        self.catalog().find(name).ok_or_else(unknown)
    }

    /// What the application calls `flag`, or `""` if it has no name.
    pub fn flag_name(&self, flag: Flag) -> &str {
        &self.schema.flag_names[flag as usize]
    }

    /// The layers and edge layers, oldest first.
    pub fn layers(&self) -> &[LayerInfo] {
        &self.schema.layers
    }

    /// The description of the layer or edge layer with this name.
    pub fn layer_info(&self, name: &str) -> Result<&LayerInfo> {
        self.schema.layer_named(name).ok_or_else(|| {
            if self.layers_left_out().all(|other| other != name) {
                return Error::NoSuchLayer { name: name.into() };
            }
            let cause = format!(
                "history leaves {name:?} out, so it is kept only at tags, and not at commit {}",
                self.commit
            );
            Error::invalid("layer", cause)
        })
    }

    /// A handle to the layer with this name, which must hold `T`.
    pub fn layer<T: Value>(&self, name: &str) -> Result<Layer<T>> {
        let info = self.layer_info(name)?;
        info.expect(T::TYPE, false)?;
        Ok(Layer::new(info.id, self.plane_index(info.id)?))
    }

    /// A handle to the edge layer with this name, which must hold `T`.
    pub fn edge_layer<T: Value>(&self, name: &str) -> Result<EdgeLayer<T>> {
        let info = self.layer_info(name)?;
        info.expect(T::TYPE, true)?;
        Ok(EdgeLayer::new(info.id, self.plane_index(info.id)?))
    }
}

impl View {
    /// A world with nothing in it, at commit 0.
    pub(crate) fn blank(bounds: Option<Area>) -> Self {
        super::parallel::is_on();
        let mut view = Self {
            schema: Arc::default(),
            planes: Vec::new(),
            backing: None,
            commit: 0,
            lineage: Arc::default(),
            upstream: None,
            doubt: Doubt::default(),
            tags: Arc::default(),
            ledger: None,
        };
        view.set_schema(Schema { bounds, ..Schema::default() }, 0);
        view
    }

    /// Returns a copy that shares all tiles. `View` is not `Clone`, because a user could then keep a copy of
    /// a transaction's view, which has the last commit's number but other contents.
    pub(crate) fn duplicate(&self) -> Self {
        Self {
            schema: self.schema.clone(),
            planes: self.planes.clone(),
            backing: self.backing.clone(),
            commit: self.commit,
            lineage: self.lineage.clone(),
            upstream: self.upstream.clone(),
            doubt: self.doubt,
            tags: self.tags.clone(),
            ledger: self.ledger.clone(),
        }
    }

    /// The last commit that is in the history of both views.
    pub(crate) fn common_commit(&self, other: &Self) -> u64 {
        Lineage::common_commit((&self.lineage, self.commit), (&other.lineage, other.commit))
    }

    /// Returns a commit such that two slots in the same place are equal if neither is newer.
    pub(crate) fn trusted_commit(&self, other: &Self) -> u64 {
        let (common, ours, theirs) = (self.common_commit(other), self.doubt, other.doubt);
        if ours.copy == theirs.copy || common > ours.until.max(theirs.until) { common } else { 0 }
    }

    /// Whether its stored slots are in this file.
    pub(crate) fn is_backed_by(&self, file: &Arc<Backing>) -> bool {
        self.backing.as_ref().is_some_and(|own| Arc::ptr_eq(own, file))
    }

    /// Returns the same contents as a world that shares no commit with any other, and follows none.
    pub(crate) fn with_fresh_lineage(&self) -> Self {
        let lineage = Arc::new(Lineage::fresh(self.commit));
        Self { lineage, upstream: None, doubt: Doubt::default(), ..self.duplicate() }
    }

    /// Keeps the planes of the layers that stay, and makes blank ones for those that are new.
    pub(crate) fn set_schema(&mut self, schema: Schema, commit: u64) {
        let mut old: hashbrown::HashMap<_, _> =
            self.planes.drain(..).map(|plane| (plane.spec.id, plane)).collect();
        let plane = |spec: Spec| {
            old.remove(&spec.id)
                .filter(|plane| plane.spec == spec)
                .unwrap_or(Plane::new(spec, commit))
        };
        self.planes = schema.plane_specs().map(plane).collect();
        self.schema = Arc::new(schema);
    }

    #[inline]
    pub(crate) fn tree(&self, index: usize) -> Tree<'_> {
        let plane = &self.planes[index];
        Tree {
            plane,
            loader: Loader {
                spec: plane.spec,
                schema: &self.schema,
                backing: self.backing.as_deref(),
            },
        }
    }

    #[inline]
    pub(crate) fn tree_mut<'a>(&'a mut self, index: usize, meter: &'a mut Meter) -> TreeMut<'a> {
        let plane = &mut self.planes[index];
        let loader =
            Loader { spec: plane.spec, schema: &self.schema, backing: self.backing.as_deref() };
        TreeMut { plane, loader, meter }
    }

    pub(crate) fn trees(&self) -> impl Iterator<Item = Tree<'_>> {
        (0..self.planes.len()).map(|index| self.tree(index))
    }

    /// Returns the plane that has this `spec`, if there is one. `hint` is its likely index.
    pub(crate) fn tree_like(&self, spec: Spec, hint: usize) -> Option<Tree<'_>> {
        self.find_plane(spec.id, hint)
            .map(|index| self.tree(index))
            .filter(|tree| tree.plane.spec == spec)
    }

    /// Returns the index of each of a layer's planes, with the cells there that hold the values of `area`.
    pub(crate) fn planes_in(
        &self,
        layer: &LayerInfo,
        area: Area,
    ) -> Result<impl Iterator<Item = (usize, Area)> + use<>> {
        let owners =
            layer.halves().iter().map(move |half| half.map_or(area, |half| half.owners_in(area)));
        Ok((self.plane_index(layer.id)?..).zip(owners))
    }

    pub(crate) fn plane_index(&self, id: u64) -> Result<usize> {
        self.find_plane(id, 0).ok_or(Error::UnknownLayer)
    }

    #[inline]
    fn find_plane(&self, id: u64, hint: usize) -> Option<usize> {
        match self.planes.get(hint) {
            Some(plane) if plane.spec.id == id => Some(hint),
            _ => self.planes.iter().position(|plane| plane.spec.id == id),
        }
    }

    /// The index of a layer's plane.
    #[inline]
    pub(crate) fn plane_of<T: Element>(&self, layer: Layer<T>) -> Result<usize> {
        match self.find_plane(layer.id, layer.hint) {
            Some(index) if self.planes[index].spec.width() == T::WIDTH => Ok(index),
            _ => Err(Error::UnknownLayer),
        }
    }

    /// The index of the plane of an edge layer's right edges. That of its lower edges is the next.
    #[inline]
    pub(crate) fn planes_of<T: Element>(&self, layer: EdgeLayer<T>) -> Result<usize> {
        Ok(self.plane_of(Layer::<T>::new(layer.id + 1, layer.hint + 1))? - 1)
    }

    /// Returns the bounds, or the whole world if there are none.
    #[inline]
    pub(crate) fn writable(&self) -> Area {
        self.schema.bounds.unwrap_or(Area::ALL)
    }
}

/// Refuses cells outside `bounds`.
#[inline]
pub(crate) fn check_area(area: impl Into<Area>, bounds: Area) -> Result<()> {
    let area = area.into();
    if bounds.covers(area) { Ok(()) } else { Err(Error::OutOfArea { area, bounds }) }
}

/// Refuses a slice that does not have one value for each cell of `area`.
pub(crate) fn check_slice(area: Area, len: usize) -> Result<()> {
    if len as u64 == area.cell_count() {
        return Ok(());
    }
    Err(Error::invalid(
        "buffer",
        format!("it has {len} values, but {} cells need one each", area.size()),
    ))
}

impl fmt::Debug for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let layers: Vec<_> = self.layers().iter().map(LayerInfo::name).collect();
        f.debug_struct("View")
            .field("commit", &self.commit)
            .field("bounds", &self.bounds())
            .field("layers", &layers)
            .finish_non_exhaustive()
    }
}
