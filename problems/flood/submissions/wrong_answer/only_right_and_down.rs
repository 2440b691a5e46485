//! Spreads the region to the right and downwards, and forgets that it can also turn back.

use std::io;

/// A set of cells, in which (row, column) is bit `8 * row + column`.
type Cells = u64;

const LEFT_COLUMN: Cells = 0x0101_0101_0101_0101;

fn grow(mut region: Cells, colour: Cells) -> Cells {
    loop {
        let gained = (region << 1 & !LEFT_COLUMN | region << 8) & colour & !region;
        if gained == 0 {
            return region;
        }
        region |= gained;
    }
}

fn colours_left(colours: &[Cells], region: Cells) -> usize {
    colours.iter().filter(|&&colour| colour & !region != 0).count()
}

fn solves(colours: &[Cells], region: Cells, steps: usize) -> bool {
    let left = colours_left(colours, region);
    if left == 0 || left > steps {
        return left == 0;
    }
    let mut choices = colours.iter().map(|&colour| grow(region, colour));
    choices.any(|grown| grown != region && solves(colours, grown, steps - 1))
}

fn fewest_steps(colours: &[Cells], start: Cells) -> usize {
    (0..).find(|&steps| solves(colours, start, steps)).unwrap()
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
