//! Results, as JSON or as lines for a person. A file's control characters are escaped in both.

use anyhow::Result;
use bytegrid::world::{AnyLayer, AnyValue, LayerInfo, Number};
use bytegrid::{Area, Point, Pos, Position};
use serde_json::{Value, json};

use crate::streams::print;

/// The keys under which names come from the file, and so are printed as they are.
const NAMED: [&str; 2] = ["layers", "metadata"];

/// Prints an object as JSON, or as a line for each key.
pub fn report(facts: &Value, json: bool) -> Result<()> {
    if json {
        return print_json(facts);
    }
    let line = |(key, value): (&String, &Value)| {
        let text = if NAMED.contains(&key.as_str()) { listed(value) } else { readable(value) };
        format!("{:<19}{text}\n", key.replace('_', " "))
    };
    print(facts.as_object().into_iter().flatten().map(line).collect::<String>())
}

pub fn print_json(value: &Value) -> Result<()> {
    print(json_text(value) + "\n")
}

/// JSON escapes only the first 32 control characters, but a terminal obeys the others too.
pub fn json_text(value: &Value) -> String {
    let mut text = String::new();
    for letter in value.to_string().chars() {
        if letter.is_control() {
            text += &format!("\\u{:04x}", u32::from(letter))
        } else {
            text.push(letter)
        }
    }
    text
}

/// Every item, each on a line of its own.
fn listed(value: &Value) -> String {
    let lines: Vec<_> = match value {
        Value::Array(items) => items.iter().map(readable).collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(name, value)| format!("{}: {}", name.escape_debug(), readable(value)))
            .collect(),
        other => vec![readable(other)],
    };
    if lines.is_empty() { "none".into() } else { lines.join(&format!("\n{:19}", "")) }
}

/// A value as a person reads it.
pub fn readable(value: &Value) -> String {
    let joined = |parts: Vec<String>| parts.join(", ");
    match value {
        Value::Null => "none".into(),
        Value::Bool(on) => if *on { "yes" } else { "no" }.into(),
        Value::Number(number) => number.to_string(),
        Value::String(text) if text.is_empty() => "\"\"".into(),
        Value::String(text) => text.escape_debug().to_string(),
        Value::Array(items) if items.len() > 16 => items.len().to_string(),
        Value::Array(items) => format!("[{}]", joined(items.iter().map(readable).collect())),
        Value::Object(fields) => joined(
            fields
                .iter()
                .map(|(key, value)| format!("{} {}", key.replace('_', " "), readable(value)))
                .collect(),
        ),
    }
}

/// A grid's cell or a world's.
pub trait Coordinates: Position {
    fn pair(self) -> [i64; 2];
}

impl Coordinates for Pos {
    fn pair(self) -> [i64; 2] {
        [self.x.into(), self.y.into()]
    }
}

impl Coordinates for Point {
    fn pair(self) -> [i64; 2] {
        [self.x.into(), self.y.into()]
    }
}

/// `[x, y, width, height]`, or null.
pub fn area(area: Option<Area>) -> Value {
    area.map(|Area { x, y, width, height }| json!([x, y, width, height])).into()
}

/// A layer's name, type and blank value.
pub fn layer(layer: &LayerInfo) -> Value {
    json!({
        "name": layer.name(),
        "type": layer.value_type().name(),
        "edges": layer.on_edges(),
        "blank": value(AnyLayer::from(layer).blank()),
    })
}

/// A layer's value. JSON has no numbers for `NaN`, `inf` and `-inf`, so they are text, like a side.
pub fn value(value: AnyValue) -> Value {
    // Going through text keeps an `f32` as short as it was typed.
    let text = value.to_string();
    let parsed = match value.number() {
        Number::Float(_) => {
            text.parse().ok().and_then(serde_json::Number::from_f64).map(Value::Number)
        }
        Number::Int(_) => serde_json::from_str(&text).ok(),
    };
    parsed.unwrap_or(text.into())
}

/// Adds `data` to an object, as text or null. Bytes that are not UTF-8 come as `data_base64` too.
pub fn add_data(facts: &mut Value, data: Option<&[u8]>) {
    use base64::prelude::{BASE64_STANDARD, Engine};

    facts["data"] = data.map(String::from_utf8_lossy).into();
    if let Some(bytes) = data.filter(|bytes| str::from_utf8(bytes).is_err()) {
        facts["data_base64"] = BASE64_STANDARD.encode(bytes).into();
    }
}
