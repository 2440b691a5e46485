//! Always picks the colour that gains the most cells, though a small gain may open a better way.

use std::io;

/// A set of cells, in which (row, column) is bit `8 * row + column`.
type Cells = u64;

const LEFT_COLUMN: Cells = 0x0101_0101_0101_0101;

fn grow(mut region: Cells, colour: Cells) -> Cells {
    loop {
        let sideways = (region & !LEFT_COLUMN) >> 1 | region << 1 & !LEFT_COLUMN;
        let gained = (sideways | region << 8 | region >> 8) & colour & !region;
        if gained == 0 {
            return region;
        }
        region |= gained;
    }
}

fn colours_left(colours: &[Cells], region: Cells) -> usize {
    colours.iter().filter(|&&colour| colour & !region != 0).count()
}

fn fewest_steps(colours: &[Cells], mut region: Cells) -> usize {
    let mut steps = 0;
    while colours_left(colours, region) > 0 {
        let choices = colours.iter().map(|&colour| grow(region, colour));
        region = choices.max_by_key(|grown| grown.count_ones()).unwrap();
        steps += 1;
    }
    steps
}

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let mut numbers = input.split_whitespace().map(|word| word.parse::<usize>().unwrap());
    while let Some(side @ 1..) = numbers.next() {
        let mut colours = [0; 6];
        for (index, colour) in numbers.by_ref().take(side * side).enumerate() {
            colours[colour] |= 1 << (index / side * 8 + index % side);
        }
        let first = colours.iter().find(|&&colour| colour & 1 != 0).unwrap();
        println!("{}", fewest_steps(&colours, grow(1, *first)));
    }
}
