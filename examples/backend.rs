//! A back end of your own, which keeps a world in a folder. It syncs that folder, which needs Unix.
//! Run it with `cargo run --example backend [FOLDER]`.

use std::path::PathBuf;
use std::sync::Arc;
use std::{fs, io};

use bytegrid::backend::{Backend, File, PromoteError};
use bytegrid::{Terrain, WorldOptions};

struct Folder {
    path: PathBuf,
    /// The open folder. Its lock keeps other writers out, and syncing it makes a rename durable.
    handle: fs::File,
}

impl Backend for Folder {
    fn open(&mut self) -> io::Result<Option<Arc<dyn File>>> {
        self.handle.try_lock()?;
        // The folder may be new, and the last writer may have been killed just after a rename.
        fs::File::open(self.path.join(".."))?.sync_all()?;
        self.handle.sync_all()?;
        match fs::File::options().read(true).write(true).open(self.path.join("live")) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            opened => Ok(Some(Arc::new(opened?))),
        }
    }

    fn stage(&mut self) -> io::Result<Arc<dyn File>> {
        self.discard();
        Ok(Arc::new(fs::File::create_new(self.path.join("staged"))?))
    }

    /// A rename is atomic, and old snapshots go on reading the file that it replaces.
    fn promote(&mut self) -> Result<(), PromoteError> {
        fs::rename(self.path.join("staged"), self.path.join("live"))?;
        Ok(self.handle.sync_all()?)
    }

    fn discard(&mut self) {
        let _ = fs::remove_file(self.path.join("staged"));
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = PathBuf::from(std::env::args_os().nth(1).unwrap_or("visits.bworld.d".into()));
    fs::create_dir_all(&path)?;
    let mut world = WorldOptions::new().open_on(Folder { handle: fs::File::open(&path)?, path })?;

    let mut tx = world.begin()?;
    tx.set_terrain((tx.commit_number().try_into()?, 0), Terrain::Rock)?;
    println!("visit {} is durable", tx.commit()?);
    world.compact()?;
    Ok(world.close()?)
}
