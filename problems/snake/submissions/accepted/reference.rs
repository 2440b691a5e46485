//! Snake by breadth-first search over (head, shape).
//!
//! A shape lists the direction from each segment to the next, two bits each with the head's lowest,
//! so there are at most 400 × 4⁷ states. Whether a step hits the body depends on the shape alone,
//! and is worked out once per shape. Prints -1 if the goal cannot be reached.

use std::io;

/// Cells are numbered `row * STRIDE + column`, which leaves a ring of wall round any grid.
const STRIDE: usize = 22;
const CELLS: usize = STRIDE * STRIDE;
const GOAL: usize = STRIDE + 1;

/// The change of cell in each direction. Direction `d ^ 1` is the opposite of `d`.
const OFFSETS: [isize; 4] = [-1, 1, -(STRIDE as isize), STRIDE as isize];

struct Puzzle {
    open: [bool; CELLS],
    head: usize,
    shape: usize,
    links: usize,
}

impl Puzzle {
    fn parse(input: &str) -> Option<Self> {
        let mut words = input.split_ascii_whitespace();
        let mut number = || words.next()?.parse::<usize>().ok();
        let (rows, columns, length) = (number()?, number()?, number()?);
        let body: Vec<usize> =
            (0..length).map(|_| Some(number()? * STRIDE + number()?)).collect::<Option<_>>()?;
        let mut shape = 0;
        for link in body.windows(2).rev() {
            let offset = link[1] as isize - link[0] as isize;
            shape = shape << 2 | OFFSETS.iter().position(|&known| known == offset)?;
        }
        let mut open = [false; CELLS];
        for row in 1..=rows {
            open[row * STRIDE + 1..][..columns].fill(true);
        }
        for _ in 0..number()? {
            open[number()? * STRIDE + number()?] = false;
        }
        Some(Puzzle { open, head: body[0], shape, links: length - 1 })
    }

    /// Whether a step in each direction misses every segment of `shape`, the tail included.
    fn clear_directions(&self, shape: usize) -> [bool; 4] {
        let mut clear = [true; 4];
        let mut segment = 0;
        for link in 0..self.links {
            segment += OFFSETS[shape >> (2 * link) & 3];
            for (clear, offset) in clear.iter_mut().zip(OFFSETS) {
                *clear &= segment != offset;
            }
        }
        clear
    }

    fn fewest_steps(&self) -> Option<usize> {
        let shapes = 1 << (2 * self.links);
        let mut clear = vec![None; shapes];
        let mut seen = vec![0u64; (CELLS * shapes).div_ceil(64)];
        let mut layer = vec![(self.head, self.shape)];
        let mut next_layer = Vec::new();
        let mut steps = 0;
        while !layer.is_empty() {
            for (head, shape) in layer.drain(..) {
                if head == GOAL {
                    return Some(steps);
                }
                let clear = clear[shape].get_or_insert_with(|| self.clear_directions(shape));
                for (direction, &offset) in OFFSETS.iter().enumerate() {
                    let head = head.wrapping_add_signed(offset);
                    let shape = (shape << 2 | direction ^ 1) & (shapes - 1);
                    let state = shape * CELLS + head;
                    let (word, bit) = (state / 64, 1 << (state % 64));
                    if clear[direction] && self.open[head] && seen[word] & bit == 0 {
                        seen[word] |= bit;
                        next_layer.push((head, shape));
                    }
                }
            }
            std::mem::swap(&mut layer, &mut next_layer);
            steps += 1;
        }
        None
    }
}

fn main() -> io::Result<()> {
    let input = io::read_to_string(io::stdin())?;
    let puzzle = Puzzle::parse(&input).ok_or(io::ErrorKind::InvalidData)?;
    match puzzle.fewest_steps() {
        Some(steps) => println!("{steps}"),
        None => println!("-1"),
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn solve(input: &str) -> Option<usize> {
        Puzzle::parse(input).unwrap().fewest_steps()
    }

    #[test]
    fn solves_the_sample() {
        assert_eq!(solve("5 6 4  4 1 4 2 3 2 3 1  3  2 3 3 3 3 4"), Some(9));
    }

    #[test]
    fn a_head_at_the_goal_needs_no_step() {
        assert_eq!(solve("2 2 4  1 1 1 2 2 2 2 1  0"), Some(0));
    }

    #[test]
    fn the_cell_of_the_tail_is_not_empty() {
        assert_eq!(solve("2 2 2  1 2 1 1  0"), Some(3));
        assert_eq!(solve("2 2 4  1 2 2 2 2 1 1 1  0"), None);
    }
}
