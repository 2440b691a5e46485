//! Keeps only the 200 largest regions after each step. That is nearly always enough.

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

fn fewest_steps(colours: &[Cells], start: Cells) -> usize {
    let mut layer = vec![start];
    let mut steps = 0;
    while colours_left(colours, layer[0]) > 0 {
        layer =
            layer.iter().flat_map(|&from| colours.iter().map(move |&c| grow(from, c))).collect();
        layer.sort_unstable_by_key(|&region| (region.count_zeros(), region));
        layer.dedup();
        layer.truncate(200);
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
