//! Importing and exporting, whose code is loaded on demand.
//!
//! After linking, `bindgen/` moves all that only [`fill`] can reach into `formats.wasm`, which shares the
//! main module's memory. It finds that function, and the call of it, by the names that they have here.
//! The call traps until `package/formats.ts` has loaded that module.
#![allow(unsafe_code, reason = "naming a symbol is unsafe")]

mod export;
mod import;

use wasm_bindgen::prelude::*;

use crate::errors::Result;
use crate::handle::Handle;

type Converter = fn(&Handle, &JsValue, &JsValue) -> Result<JsValue>;

struct Converters {
    import: Converter,
    export: Converter,
}

#[unsafe(export_name = "__wasm_split_00formats00_export_00000000000000000000000000000000")]
extern "C" fn fill(converters: &mut Option<Converters>) {
    *converters = Some(Converters { import: import::import, export: export::export });
}

#[link(wasm_import_module = "__wasm_split_placeholder__")]
#[allow(improper_ctypes, reason = "both sides are this Rust")]
unsafe extern "C" {
    #[link_name = "__wasm_split_00formats00_import_00000000000000000000000000000000"]
    safe fn call_fill(converters: &mut Option<Converters>);
}

fn converters() -> Converters {
    let mut converters = None;
    call_fill(&mut converters);
    converters.expect("they were filled in")
}

#[wasm_bindgen]
impl Handle {
    pub fn import_file(&self, bytes: &JsValue, options: &JsValue) -> Result<JsValue> {
        (converters().import)(self, bytes, options)
    }

    pub fn export_as(&self, format: &JsValue, options: &JsValue) -> Result<JsValue> {
        (converters().export)(self, format, options)
    }
}
