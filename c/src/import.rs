//! Reading levels in other formats.

use std::ffi::{c_char, c_void};

use bytegrid::formats::{self, ImportOptions, Source, WorldFormat};

use crate::args::{self, Growable, optional_text, text};
use crate::geometry::{bytegrid_area, bytegrid_point};
use crate::outputs::{bytegrid_bytes, give_if_wanted};
use crate::status::{Result, bytegrid_status};
use crate::transaction::{bytegrid_transaction, editing};

/// How a level is imported. Zero or NULL gives each field its default.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct bytegrid_import_options {
    /// The sizeof this struct.
    pub size: usize,
    /// Where the level's cell (0, 0) goes.
    pub at: bytegrid_point,
    /// The format's name, as the command's --format takes it. By default the content tells.
    pub format: *const c_char,
    /// The layer that a CSV or PNG file fills: "values" by default.
    pub layer: *const c_char,
    /// Which level of an LDtk project or an LBreakout set, counting from 1.
    pub level: u32,
    /// Whether a world that has no bounds gets those of the level.
    pub set_bounds: bool,
}

unsafe impl Growable for bytegrid_import_options {}

/// Reads a level into the world: a Tiled map, an LDtk project, CSV, PNG or any other format that the
/// command imports.
///
/// The last three arguments are optional. `area` gets the area round the level. `notes` gets a line of text
/// for each thing that was left out, and must be freed with bytegrid_bytes_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_import_file(
    transaction: *mut bytegrid_transaction,
    path: *const c_char,
    options: *const bytegrid_import_options,
    area: *mut bytegrid_area,
    notes: *mut bytegrid_bytes,
) -> bytegrid_status {
    import(transaction, || Ok(Source::file(text(path, "path")?)?), options, area, notes)
}

/// Like bytegrid_import_file, for a level that an engine has in memory. It cannot name other files.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bytegrid_import_bytes(
    transaction: *mut bytegrid_transaction,
    bytes: *const c_void,
    size: usize,
    options: *const bytegrid_import_options,
    area: *mut bytegrid_area,
    notes: *mut bytegrid_bytes,
) -> bytegrid_status {
    import(
        transaction,
        || args::bytes(bytes, size, "bytes").map(Source::bytes),
        options,
        area,
        notes,
    )
}

unsafe fn import<'a>(
    transaction: *mut bytegrid_transaction,
    source: impl FnOnce() -> Result<Source<'a>>,
    options: *const bytegrid_import_options,
    area: *mut bytegrid_area,
    notes: *mut bytegrid_bytes,
) -> bytegrid_status {
    give_if_wanted(notes, bytegrid_bytes::empty());
    editing(transaction, |tx| {
        let given = args::options(options, "options")?;
        let format = optional_text(given.format, "options->format")?.map(str::parse::<WorldFormat>);
        let options = ImportOptions::new()
            .at(given.at)
            .format(format.transpose()?)
            .layer(optional_text(given.layer, "options->layer")?)
            .level((given.level > 0).then_some(given.level))
            .set_bounds(given.set_bounds);
        let report = formats::import(tx, &source()?, &options)?;
        give_if_wanted(area, report.area.into());
        if !notes.is_null() {
            let lines: String = report.notes.iter().flat_map(|note| [note, "\n"]).collect();
            notes.write(bytegrid_bytes::new(lines.into()));
        }
        Ok(())
    })
}
