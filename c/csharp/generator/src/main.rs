//! Writes the C# declarations of the C library to the file that its one argument names.

use std::error::Error;
use std::path::Path;

fn main() -> Result<(), Box<dyn Error>> {
    let destination = std::env::args().nth(1).ok_or("name the C# file to write")?;
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../src");
    let sources = folder.read_dir()?.map(|entry| entry.map(|entry| entry.path()));
    let mut sources = sources.collect::<Result<Vec<_>, _>>()?;
    sources.sort();
    sources
        .iter()
        .fold(csbindgen::Builder::new(), |builder, source| builder.input_extern_file(source))
        .method_filter(|name| !name.starts_with("bytegrid_test_"))
        .csharp_generate_const_filter(|name| name.starts_with("BYTEGRID_"))
        .csharp_dll_name("bytegrid")
        .csharp_namespace("Bytegrid")
        .generate_csharp_file(destination)
}
