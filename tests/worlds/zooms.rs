//! Zoomed-out reads, against reducing every cell.

use bytegrid::world::{AnyLayer, AnyValue, Number, Reduce, ValueType, View, Zoom, Zooms};
use bytegrid::{Area, Cell, Point, Result, Side, Terrain, World};
use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::{Rng, SeedableRng};

const REDUCTIONS: [Reduce; 4] = [Reduce::Max, Reduce::Min, Reduce::Mean, Reduce::Mode];

/// The plain twin, which reads each cell by itself.
fn reduced(view: &View, layer: AnyLayer, cells: Area, reduce: Reduce) -> f64 {
    let all = cells.positions().map(|at| layer.get(view, at).unwrap().number().to_f64());
    let mut values: Vec<f64> = all.filter(|value| !value.is_nan()).collect();
    values.sort_by(f64::total_cmp);
    let found = match reduce {
        Reduce::Max => values.last().copied(),
        Reduce::Min => values.first().copied(),
        Reduce::Mean => Some(values.iter().sum::<f64>() / values.len() as f64),
        _ => values.chunk_by(|a, b| a == b).rev().max_by_key(|run| run.len()).map(|run| run[0]),
    };
    found.unwrap_or(f64::NAN)
}

#[test]
fn a_zoom_equals_reducing_every_cell_through_edits_rollbacks_and_older_snapshots() -> Result<()> {
    for seed in 0..96 {
        let mut random = Pcg64Mcg::seed_from_u64(seed as u64);
        let mut below = |bound: u32| random.next_u32() % bound;
        let (value_type, reduce) = (ValueType::ALL[seed % 12], REDUCTIONS[seed / 12 % 4]);
        let factor = [1, 2, 8, 64, 128, 1 << 20][below(6) as usize];
        let area = Area::new((-(below(99) as i32), -70), (1 + below(170), 1 + below(140)));
        let side = (below(3) == 0).then(|| Side::ALL[below(4) as usize]);
        let numbers = [0.0, 1.0, 2.0, 3.0, -5.0, 100.0, 0.5, f64::NAN].map(Number::Float);
        let values = Vec::from_iter(numbers.iter().flat_map(|&it| AnyValue::new(value_type, it)));

        let mut world = World::new();
        let mut tx = world.begin()?;
        let blank = values[below(values.len() as u32) as usize];
        let layer = AnyLayer::add(&mut tx, "layer", blank, side.is_some())?.side(side);
        tx.commit()?;
        let (first, mut zoom) = (world.snapshot(), Zoom::new(&world, layer, area, factor, reduce)?);
        let mut check = |view: &View| {
            let (before, changed) = (zoom.clone(), zoom.update(view).unwrap());
            for square in zoom.squares().positions() {
                let corner = Point::new(square.x * factor as i32, square.y * factor as i32);
                let cells = Area::new(corner, (factor, factor)).intersection(area);
                let found = zoom.get(square).unwrap().number().to_f64();
                let expected = reduced(view, layer, cells, reduce);
                assert!(
                    found == expected || found.is_nan() && expected.is_nan(),
                    "seed {seed}: square {square} is {found}, not {expected}"
                );
                let is_listed = changed.iter().any(|squares| squares.contains(square));
                assert!(is_listed || before.get(square) == zoom.get(square));
            }
        };
        for _ in 0..4 {
            let mut tx = world.begin()?;
            for _ in 0..1 + below(8) {
                let most = [1, 9, 300][below(3) as usize];
                let at = (below(300) as i32 - 170, below(250) as i32 - 140);
                let patch = Area::new(at, (1 + below(most), 1 + below(most)));
                layer.fill(&mut tx, patch, values[below(values.len() as u32) as usize])?;
            }
            if below(3) == 0 {
                check(&tx);
            }
            if below(4) == 0 {
                drop(tx)
            } else {
                tx.commit().map(drop)?
            }
            check(if below(6) == 0 { &first } else { &world });
        }
    }
    Ok(())
}

#[test]
fn a_whole_world_is_zoomed_and_an_update_names_only_what_changed() -> Result<()> {
    let mut world = World::new();
    let mut tx = world.begin()?;
    tx.fill(Area::new((0, 0), (50_000, 50_000)), Cell::new(Terrain::Water).with_down_wall(true))?;
    tx.commit()?;
    let mut zoom = Zoom::terrain(&world, Area::ALL, 1 << 29, Reduce::Max)?;
    assert_eq!(zoom.to_vec::<u8>()?, [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0]);
    assert_eq!(zoom.update(&world)?, []);

    let mut tx = world.begin()?;
    tx.set_terrain((-1, -1), Terrain::Lava)?;
    tx.commit()?;
    assert_eq!(zoom.update(&world)?, [Area::new((-1, -1), (1, 1))]);
    assert_eq!(zoom.get((-1, -1)), Some(2_u8.into()));
    Ok(())
}

#[test]
fn extreme_values_are_reduced_exactly() -> Result<()> {
    let (mut world, pair) = (World::new(), Area::new((0, 0), (2, 1)));
    let mut tx = world.begin()?;
    let (ids, _) = (tx.add_layer("ids", u64::MAX)?, tx.add_layer("far", f64::MAX)?);
    tx.set_value((1, 0), ids, u64::MAX - 1)?;
    let zoom = |name, area, reduce| Zoom::new(&tx, AnyLayer::find(&tx, name)?, area, 256, reduce);
    assert_eq!(zoom("ids", pair, Reduce::Min)?.to_vec::<u64>()?, [u64::MAX - 1]);
    let wide = Area::new((0, 0), (256, 256));
    assert!(zoom("far", wide, Reduce::Mean)?.to_vec::<f64>()?[0] >= f64::MAX * 0.999);
    Ok(())
}

#[test]
fn a_zoom_that_cannot_be_made_says_why() {
    let refusal =
        |area, factor| Zoom::terrain(&World::new(), area, factor, Reduce::Max).unwrap_err();
    assert!(refusal(Area::ALL, 0).to_string().contains("power of two"));
    assert!(refusal(Area::ALL, 12).to_string().contains("power of two"));
    assert!(refusal(Area::ALL, 2).to_string().contains("a larger factor"));
}

#[test]
fn kept_zooms_are_told_apart_by_each_argument_and_follow_edits() -> Result<()> {
    let (mut world, mut zooms) = (World::new(), Zooms::default());
    for round in 1..3_u8 {
        let mut tx = world.begin()?;
        let heat = tx.layer_or_add("heat", 0_u8)?;
        tx.set_value((1, 0), heat, 10 * round)?;
        tx.set((2, 0), Cell::from_byte(0xF0 | round)).and(tx.commit())?;
        let heat = AnyLayer::find(&world, "heat")?;
        let cases = [
            (heat, 4, 2, Reduce::Max, vec![10 * round, 0]),
            (heat, 2, 2, Reduce::Max, vec![10 * round]),
            (heat, 4, 4, Reduce::Max, vec![10 * round]),
            (heat, 4, 2, Reduce::Min, vec![0, 0]),
            (AnyLayer::CELLS, 4, 2, Reduce::Max, vec![0, round]),
        ];
        for (layer, width, factor, reduce, expected) in cases {
            let zoom = zooms.get(&world, layer, Area::new((0, 0), (width, 1)), factor, reduce)?;
            assert_eq!(zoom.to_vec::<u8>()?, expected);
        }
    }
    Ok(())
}
