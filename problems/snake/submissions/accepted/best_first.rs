//! Snake by A* over whole bodies, guided by each cell's distance to the goal round the obstacles.
//!
//! This checks the reference, so it keeps bodies as plain lists of cells and shares none of its
//! encoding. Prints -1 if the goal cannot be reached.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet, VecDeque};
use std::io;

/// A row and a column, counted from 1.
type Cell = (u8, u8);

const GOAL: Cell = (1, 1);

fn neighbours((row, column): Cell) -> [Cell; 4] {
    [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)]
}

struct Puzzle {
    open: HashSet<Cell>,
    body: Vec<Cell>,
}

impl Puzzle {
    fn parse(input: &str) -> Option<Self> {
        let words: Vec<&str> = input.split_ascii_whitespace().collect();
        let cell =
            |at: usize| Some((words.get(at)?.parse().ok()?, words.get(at + 1)?.parse().ok()?));
        let (rows, columns): Cell = cell(0)?;
        let length: usize = words.get(2)?.parse().ok()?;
        let body = (0..length).map(|index| cell(3 + 2 * index)).collect::<Option<_>>()?;
        let mut open: HashSet<Cell> =
            (1..=rows).flat_map(|row| (1..=columns).map(move |column| (row, column))).collect();
        for at in (4 + 2 * length..words.len()).step_by(2) {
            open.remove(&cell(at)?);
        }
        Some(Puzzle { open, body })
    }

    /// The distance to the goal of each open cell that connects to it, ignoring the snake.
    fn distances(&self) -> HashMap<Cell, usize> {
        let mut distances = HashMap::new();
        let mut queue = VecDeque::from([(GOAL, 0)]);
        while let Some((cell, distance)) = queue.pop_front() {
            if self.open.contains(&cell) && !distances.contains_key(&cell) {
                distances.insert(cell, distance);
                queue.extend(neighbours(cell).map(|next| (next, distance + 1)));
            }
        }
        distances
    }

    fn fewest_steps(&self) -> Option<usize> {
        let distances = self.distances();
        let mut expanded = HashSet::new();
        // The lowest estimate comes first, and among equals the body that has come furthest.
        let start = (Reverse(*distances.get(&self.body[0])?), 0, self.body.clone());
        let mut queue = BinaryHeap::from([start]);
        while let Some((_, steps, body)) = queue.pop() {
            if body[0] == GOAL {
                return Some(steps);
            }
            if !expanded.insert(body.clone()) {
                continue;
            }
            for head in neighbours(body[0]).iter().filter(|head| !body.contains(head)) {
                if let Some(distance) = distances.get(head) {
                    let moved = [&[*head], &body[..body.len() - 1]].concat();
                    queue.push((Reverse(steps + 1 + distance), steps + 1, moved));
                }
            }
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
