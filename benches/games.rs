//! Laying mines, revealing and sweeping a ball, each beside the usual way to write it.

mod common;

use std::cell::LazyCell;
use std::collections::VecDeque;
use std::hint::black_box;

use bytegrid::collide::{Collider, Vec2};
use bytegrid::mines::{self, MINE, Placement, REVEALED};
use bytegrid::{BlockId, Grid, Rect, Shape};
use criterion::{BatchSize, Criterion, criterion_group, criterion_main};

use self::common::{Random, bench, group};

const SIDE: u32 = 4096;

fn place(criterion: &mut Criterion) {
    for percent in [1, 20, 99] {
        let count = SIDE * SIDE / 100 * percent;
        let mut group = group(criterion, &format!("place/{percent}%"));
        let (mut grid, mut cells) =
            (Grid::new((SIDE, SIDE)).unwrap(), vec![false; (SIDE * SIDE) as usize]);
        group.bench_function("bytegrid", |bencher| {
            let all = grid.bounds();
            bencher.iter(|| mines::place(&mut grid, all, Placement::new(count.into(), 1)).unwrap());
            assert_eq!(grid.count(all, MINE).unwrap(), u64::from(count));
        });
        group.bench_function("draw_again", |bencher| {
            bencher.iter(|| {
                let (mut random, mut laid) = (Random::new(1), 0);
                cells.fill(false);
                while laid < count {
                    laid += u32::from(!std::mem::replace(
                        &mut cells[random.below(SIDE * SIDE) as usize],
                        true,
                    ));
                }
            });
            assert_eq!(cells.iter().filter(|&&mine| mine).count(), count as usize);
        });
    }
}

/// A queue of cells, over the same bytes.
fn reveal_by_queue(cells: &mut [u8], start: (u32, u32)) -> u64 {
    let (mine, revealed, index) =
        (0x10 << MINE as u8, 0x10 << REVEALED as u8, |x: u32, y: u32| (y * SIDE + x) as usize);
    let (mut queue, mut count) = (VecDeque::from([start]), 1);
    cells[index(start.0, start.1)] |= revealed;
    while let Some((x, y)) = queue.pop_front() {
        let (columns, rows) =
            (x.saturating_sub(1)..(x + 2).min(SIDE), y.saturating_sub(1)..(y + 2).min(SIDE));
        if rows.clone().all(|y| columns.clone().all(|x| cells[index(x, y)] & mine == 0)) {
            for y in rows {
                for x in columns.clone() {
                    if cells[index(x, y)] & revealed == 0 {
                        cells[index(x, y)] |= revealed;
                        count += 1;
                        queue.push_back((x, y));
                    }
                }
            }
        }
    }
    count
}

fn reveal(criterion: &mut Criterion) {
    for percent in [0, 5] {
        let click = (SIDE / 2, SIDE / 2);
        let board = LazyCell::new(|| {
            let mut board = Grid::new((SIDE, SIDE)).unwrap();
            let all = board.bounds();
            mines::place(
                &mut board,
                all,
                Placement::new(all.area() * percent / 100, 1).clear_around(click),
            )
            .unwrap();
            let count = mines::reveal(&mut board.clone(), click).unwrap().count;
            assert!(
                count > all.area() / 2
                    && count == reveal_by_queue(&mut board.cell_bytes().to_vec(), click)
            );
            board
        });
        let mut group = group(criterion, &format!("reveal/{percent}%"));
        group.bench_function("bytegrid", |bencher| {
            bencher.iter_batched_ref(
                || board.clone(),
                |board| mines::reveal(board, click),
                BatchSize::PerIteration,
            )
        });
        group.bench_function("queue", |bencher| {
            bencher.iter_batched_ref(
                || board.cell_bytes().to_vec(),
                |cells| reveal_by_queue(cells, click),
                BatchSize::PerIteration,
            );
        });
    }
}

const RADIUS: f64 = 0.4;

/// When a ball first touches a rectangle that it starts clear of.
fn time_to((low, high): (Vec2, Vec2), from: Vec2, step: Vec2) -> Option<f64> {
    let slab = |from: f64, step: f64, low: f64, high: f64| {
        let (a, b) = ((low - RADIUS - from) / step, (high + RADIUS - from) / step);
        (a.min(b), a.max(b))
    };
    let (x, y) = (slab(from.x, step.x, low.x, high.x), slab(from.y, step.y, low.y, high.y));
    let time = Some(x.0.max(y.0).max(0.0)).filter(|&time| time <= x.1.min(y.1).min(1.0))?;
    let centre = from + step * time;
    let nearest = Vec2::new(centre.x.clamp(low.x, high.x), centre.y.clamp(low.y, high.y));
    if nearest.x == centre.x || nearest.y == centre.y {
        return Some(time);
    }
    let (offset, speed) = (from - nearest, step.dot(step));
    let root = (offset.dot(step).powi(2) - speed * (offset.dot(offset) - RADIUS * RADIUS)).sqrt();
    Some((-offset.dot(step) - root) / speed).filter(|time| (0.0..=1.0).contains(time))
}

/// Every rectangle gets a cheap test of bounds, and only the near ones an exact one.
fn scan(bricks: &[(Vec2, Vec2)], from: Vec2, step: Vec2) -> Option<f64> {
    let to = from + step;
    let (low, high) = (
        Vec2::new(from.x.min(to.x) - RADIUS, from.y.min(to.y) - RADIUS),
        Vec2::new(from.x.max(to.x) + RADIUS, from.y.max(to.y) + RADIUS),
    );
    let near = bricks.iter().filter(|brick| {
        brick.0.x <= high.x && brick.1.x >= low.x && brick.0.y <= high.y && brick.1.y >= low.y
    });
    near.filter_map(|&brick| time_to(brick, from, step)).min_by(f64::total_cmp)
}

/// 2x1 bricks on a quarter of the cells, and 1,000 balls among them that each move one cell.
fn sweep(criterion: &mut Criterion) {
    for count in [100u32, 10_000, 1_000_000] {
        let collider = Collider::default();
        let level = LazyCell::new(|| {
            let (mut grid, mut random) =
                (Grid::new((4 * count.isqrt(), 2 * count.isqrt())).unwrap(), Random::new(5));
            let (shape, mut bricks) = (Shape::rect((2, 1)).unwrap(), Vec::new());
            while bricks.len() < count as usize {
                let corner = random.pos(grid.size());
                bricks.extend(
                    grid.place_block(corner, BlockId::new(1).unwrap(), &shape)
                        .ok()
                        .map(|_| collider.space().corners(Rect::new(corner, shape.size()))),
                );
            }
            let mut balls = Vec::new();
            while balls.len() < 1000 {
                let (cell, (sin, cos)) =
                    (random.pos(grid.size()), f64::from(1 + random.below(1 << 20)).sin_cos());
                balls.extend(
                    grid.block_at(cell)
                        .unwrap()
                        .is_none()
                        .then(|| (collider.space().centre(cell), Vec2::new(cos, sin))),
                );
            }
            (grid, bricks, balls)
        });
        let total = |time: &dyn Fn(Vec2, Vec2) -> Option<f64>| {
            (level.2.iter().filter_map(|&(from, step)| time(black_box(from), step)).sum::<f64>()
                * 1e4)
                .round()
        };
        let ours = || {
            total(&|from, step| {
                collider
                    .sweep(&level.0, from, from + step, RADIUS)
                    .unwrap()
                    .map(|contact| contact.time)
            })
        };
        let mut group = group(criterion, &format!("sweep/{count}"));
        let scanned = || total(&|from, step| scan(&level.1, from, step));
        bench(&mut group, "bytegrid", scanned, ours);
        // Nobody would scan a larger level, so there the scan only checks the answer.
        if count == 100 {
            bench(&mut group, "scan", ours, scanned);
        }
    }
}

criterion_group!(benches, place, reveal, sweep);
criterion_main!(benches);
