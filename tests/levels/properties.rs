//! The readers' fuzz checks, on seeded bytes.

#[allow(dead_code, reason = "the other checks use the rest")]
#[path = "../checks/dice.rs"]
mod dice;
#[path = "../checks/levels.rs"]
mod levels;

/// `BYTEGRID_CASES=100` runs a hundred times as many.
#[test]
fn any_file_is_refused_or_survives_export() {
    let factor = std::env::var("BYTEGRID_CASES").map_or(1, |factor| factor.parse().unwrap());
    for seed in 0..300 * factor {
        let bytes = dice::Noise(seed).bytes(200);
        levels::Reader::ALL.into_iter().for_each(|reader| levels::check(reader, &bytes));
    }
}
