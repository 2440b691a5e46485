//! Frees each cell of the body when the tail has left it, but never lets the head cross its own
//! track, which it must do to turn round in a dead end.

use std::collections::{HashSet, VecDeque};
use std::io;

type Cell = (usize, usize);

fn neighbours((row, column): Cell) -> [Cell; 4] {
    [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)]
}

fn fewest_steps(open: &HashSet<Cell>, body: Vec<Cell>) -> Option<i32> {
    let mut seen = HashSet::from([body[0]]);
    let mut queue = VecDeque::from([(body[0], 0)]);
    while let Some((head, steps)) = queue.pop_front() {
        if head == (1, 1) {
            return Some(steps as i32);
        }
        let still_there = &body[..body.len().saturating_sub(steps)];
        for next in neighbours(head) {
            if open.contains(&next) && !still_there.contains(&next) && seen.insert(next) {
                queue.push_back((next, steps + 1));
            }
        }
    }
    None
}

fn main() {
    let input = io::read_to_string(io::stdin()).unwrap();
    let mut words = input.split_whitespace();
    let mut number = || words.next().unwrap().parse::<usize>().unwrap();
    let (rows, columns, length) = (number(), number(), number());
    let body = (0..length).map(|_| (number(), number())).collect();
    let mut open: HashSet<Cell> =
        (1..=rows).flat_map(|row| (1..=columns).map(move |column| (row, column))).collect();
    for _ in 0..number() {
        open.remove(&(number(), number()));
    }
    println!("{}", fewest_steps(&open, body).unwrap_or(-1));
}
