//! Splits `formats.wasm` off the linked module, and then does what `wasm-bindgen --target web` does.
//! This builds much sooner than that command, and the lock file keeps it at the version of the
//! `wasm-bindgen` crate, which it must match exactly.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use wasm_bindgen_cli_support::Bindgen;
use wasm_split_cli_support::{Options, transform};

fn main() -> Result<()> {
    let args: Vec<_> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [input, folder] = args.as_slice() else {
        bail!("usage: bytegrid-bindgen INPUT.wasm FOLDER");
    };
    let (linked, parts) = (fs::read(input)?, input.with_extension("parts"));
    let main = parts.join("main.wasm");
    let mut options = Options::new(&linked);
    (options.output_dir, options.main_out_path) = (&parts, &main);
    transform(options).map_err(|error| anyhow!("cannot split the module: {error:?}"))?;

    Bindgen::new()
        .input_path(&main)
        .out_name("bytegrid")
        .web(true)?
        .typescript(true)
        .omit_default_module_path(false)
        .keep_lld_exports(true)
        .demangle(false)
        .generate(folder)?;
    fs::copy(parts.join("split_formats.wasm"), folder.join("formats.wasm"))?;
    Ok(())
}
