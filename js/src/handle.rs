//! The object behind each snapshot, world and transaction.

use std::cell::{RefCell, RefMut};
use std::rc::Rc;

use bytegrid::search::WorldSearcher;
use bytegrid::world::{Editor, Reader, Transaction, View, Zooms};
use bytegrid::{Snapshot, World};
use wasm_bindgen::prelude::*;

use crate::errors::{Result, failure};
use crate::records::ToJs;

/// The classes in `package/` each offer only the methods that suit their kind of handle.
#[wasm_bindgen]
pub struct Handle {
    role: Role,
    /// The last search's, with what it prepared.
    pub(crate) searcher: RefCell<Option<WorldSearcher>>,
    pub(crate) zooms: RefCell<Zooms>,
}

enum Role {
    Snapshot(Snapshot),
    /// A world reads its last commit, also while a transaction is open.
    World(Reader, Writer),
    Transaction(Writer),
}

/// It holds `None` once the world is closed.
type Writer = Rc<RefCell<Option<Editor>>>;

impl From<Snapshot> for Handle {
    fn from(snapshot: Snapshot) -> Self {
        Self::with_role(Role::Snapshot(snapshot))
    }
}

impl From<World> for Handle {
    fn from(world: World) -> Self {
        let reader = world.reader();
        Self::with_role(Role::World(reader, Rc::new(Some(Editor::new(world)).into())))
    }
}

impl Handle {
    fn with_role(role: Role) -> Self {
        Self { role, searcher: RefCell::default(), zooms: RefCell::default() }
    }

    /// Opens a transaction on this world, and returns its handle.
    pub fn open_transaction(&self) -> Result<Self> {
        self.editor()?.begin()?;
        Ok(Self::with_role(Role::Transaction(self.writer()?.clone())))
    }

    /// The last commit of a snapshot or a world.
    pub fn committed(&self) -> Result<Snapshot> {
        match &self.role {
            Role::Snapshot(snapshot) => Ok(snapshot.clone()),
            Role::World(reader, _) => Ok(reader.latest()?),
            Role::Transaction(_) => Err(failure("invalid", "give a snapshot or a world")),
        }
    }

    /// Runs `read` on one unchanging state of the world.
    pub fn with_view<T>(&self, read: impl FnOnce(&View) -> Result<T>) -> Result<T> {
        // Passing one closure to the part that is not generic keeps the module small.
        let (mut read, mut result) = (Some(read), None);
        self.lend_view(&mut |view| result = read.take().map(|read| read(view)))?;
        result.expect("the view was lent")
    }

    fn lend_view(&self, read: &mut dyn FnMut(&View)) -> Result {
        match &self.role {
            Role::Transaction(_) => Ok(self.editor()?.edit(|tx| read(tx))?),
            _ => self.committed().map(|snapshot| read(&snapshot)),
        }
    }

    /// Like [`with_view`](Self::with_view), and converts the result.
    pub fn reading<T: ToJs>(&self, read: impl FnOnce(&View) -> Result<T>) -> Result<JsValue> {
        self.with_view(read).map(|found| found.to_js())
    }

    pub fn editing<T>(&self, edit: impl FnOnce(&mut Transaction<'_>) -> Result<T>) -> Result<T> {
        let (mut edit, mut result) = (Some(edit), None);
        let edit: &mut dyn FnMut(&mut Transaction<'_>) =
            &mut |tx| result = edit.take().map(|edit| edit(tx));
        self.editor()?.edit(edit)?;
        result.expect("the transaction was lent")
    }

    /// Runs `call` on the world. No transaction may be open.
    pub fn idle<T>(&self, call: impl FnOnce(&mut World) -> bytegrid::Result<T>) -> Result<T> {
        Ok(call(self.editor()?.world_mut()?)?)
    }

    pub fn editor(&self) -> Result<RefMut<'_, Editor>> {
        RefMut::filter_map(self.slot()?, Option::as_mut)
            .map_err(|_| failure("state", "the world is closed"))
    }

    /// A callback that reads a file, or a getter of an option, could call back into the world.
    pub fn slot(&self) -> Result<RefMut<'_, Option<Editor>>> {
        let cause = "the world is in the middle of another call";
        self.writer()?.try_borrow_mut().map_err(|_| failure("state", cause))
    }

    fn writer(&self) -> Result<&Writer> {
        match &self.role {
            Role::World(_, writer) | Role::Transaction(writer) => Ok(writer),
            Role::Snapshot(_) => Err(failure("state", "a snapshot cannot be changed")),
        }
    }
}
