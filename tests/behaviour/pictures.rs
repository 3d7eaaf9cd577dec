//! What drawings show.

use bytegrid::formats::Format;
use bytegrid::render::Drawing;
use bytegrid::{Grid, Kind, Pos, Rect, Shape, Side, Terrain};

fn scene() -> Grid {
    let mut grid = Grid::new((4, 2)).unwrap();
    let tee = grid.declare_kind(Kind::new("tee", Shape::T).with_colour([10, 20, 250]), 1).unwrap();
    grid.place_kind((0, 0), tee)
        .and(grid.set_terrain((3, 0), Terrain::Lava))
        .and(grid.set_wall((3, 1), Side::Right, true))
        .unwrap();
    grid
}

#[test]
fn text_outlines_blocks_and_colours_them_by_kind() {
    let expected = "\
┌───────────┐
│1░░░░░░░░░░│^^^
└───┐░░░┌───┘   ╻
    │░░░│     o ┃
    └───┘       ╹
";
    assert_eq!(Drawing::new(&scene()).route(&[Pos::new(3, 1)]).to_text().unwrap(), expected);
    assert!(Drawing::new(&scene()).colour(true).to_text().unwrap().contains("48;2;10;20;250m"));
    assert_eq!(Drawing::new(&scene()).fit(9, 3).bounds(), Rect::new((0, 0), (2, 1)));
}

#[test]
fn a_minefield_is_stars_and_digits() {
    assert_eq!(
        Drawing::new(&Format::Mines.read(b"*..\n...").unwrap()).to_text().unwrap(),
        "* 1 0\n1 1 0\n"
    );
}

#[cfg(feature = "png")]
fn pixels(drawing: Drawing<'_>) -> (Vec<[u8; 3]>, u32) {
    let mut file = Vec::new();
    drawing.write_png(&mut file).unwrap();
    let mut reader = png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let width = reader.next_frame(&mut bytes).unwrap().width;
    (bytes.as_chunks().0.to_vec(), width)
}

#[cfg(feature = "png")]
#[test]
fn a_picture_has_the_chosen_scale_and_the_colours_of_kinds() {
    let (picture, width) = pixels(Drawing::new(&scene()).scale(10));
    assert_eq!((width, picture.len(), picture[5 * 40 + 15]), (40, 800, [10, 20, 250]));
    assert!(picture[15 * 40 + 39].iter().all(|&part| part < 50), "the wall is dark");
    for scale in 1..9 {
        assert_eq!(
            pixels(Drawing::new(&scene()).within(Rect::new((3, 1), (1, 1))).scale(scale)).1,
            scale
        );
    }
    crate::assert_refused(
        Drawing::new(&scene()).scale(u32::MAX).write_png(Vec::new()),
        "2^28 pixels",
    );
}

#[cfg(all(feature = "png", unix, target_pointer_width = "64"))]
#[test]
fn one_cell_shows_in_the_overview_of_a_huge_file() {
    let (_dir, path) = crate::scratch();
    let mut file = crate::create(&path, crate::HUGE);
    let mut tx = file.begin().unwrap();
    tx.set_terrain((5 << 10, 7 << 10), Terrain::Lava).unwrap();
    let (picture, width) = pixels(Drawing::new(&tx));
    assert!(
        width == 1024
            && (0..picture.len()).filter(|&index| picture[index] != picture[0]).eq([7 * 1024 + 5])
    );
}
