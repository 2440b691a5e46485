//! Draws the carpets of an input side by side, as SVG. Each cell shows its number too, so the
//! picture does not depend on telling colours apart.

use std::io;

const CELL: usize = 28;
const GAP: usize = 16;
/// A new row of carpets begins past this width.
const WIDTH: usize = 640;
const COLOURS: [&str; 6] = ["#f2c14e", "#7cc4ee", "#f08f70", "#74cfa9", "#d5a6e0", "#d9d9d0"];

fn draw(input: &str) -> Option<String> {
    let mut words = input.split_ascii_whitespace();
    let mut number = || words.next()?.parse::<usize>().ok();
    let mut cells = String::new();
    let (mut left, mut top, mut width, mut height) = (0, 0, 0, 0);
    while let side @ 1.. = number()? {
        if left + side * CELL > WIDTH {
            (left, top) = (0, height + GAP);
        }
        for cell in 0..side * side {
            let (x, y, colour) = (left + cell % side * CELL, top + cell / side * CELL, number()?);
            let (fill, size) = (COLOURS.get(colour)?, CELL - 1);
            cells += &format!(
                r#"<rect x="{x}" y="{y}" width="{size}" height="{size}" rx="3" fill="{fill}"/>"#
            );
            cells += &format!("<text x=\"{}\" y=\"{}\">{colour}</text>\n", x + 13, y + 18);
        }
        (width, height) = (width.max(left + side * CELL), height.max(top + side * CELL));
        left += side * CELL + GAP;
    }
    Some(format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"
viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="13" text-anchor="middle"
fill="#222">
{cells}</svg>"##
    ))
}

fn main() -> io::Result<()> {
    let input = io::read_to_string(io::stdin())?;
    println!("{}", draw(&input).ok_or(io::ErrorKind::InvalidData)?);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn draws_each_cell_of_each_carpet_in_its_colour() {
        let picture = draw("1 5  2 0 0 0 1  0").unwrap();
        assert_eq!(COLOURS.map(|colour| picture.matches(colour).count()), [3, 1, 0, 0, 0, 1]);
    }
}
