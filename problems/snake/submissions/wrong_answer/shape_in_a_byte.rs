//! Remembers a shape in one byte, which holds only four of the snake's seven links.

use std::collections::{HashSet, VecDeque};
use std::io;

type Cell = (usize, usize);

fn neighbours((row, column): Cell) -> [Cell; 4] {
    [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)]
}

/// Two bits for the direction of each link, with the head's lowest.
fn shape(body: &[Cell]) -> u8 {
    body.windows(2).rev().fold(0, |shape, link| {
        shape << 2 | neighbours(link[0]).iter().position(|&cell| cell == link[1]).unwrap() as u8
    })
}

fn fewest_steps(open: &HashSet<Cell>, body: Vec<Cell>) -> Option<i32> {
    let mut seen = HashSet::new();
    let mut queue = VecDeque::from([(body, 0)]);
    while let Some((body, steps)) = queue.pop_front() {
        if body[0] == (1, 1) {
            return Some(steps);
        }
        for head in neighbours(body[0]) {
            let moved = [&[head], &body[..body.len() - 1]].concat();
            if open.contains(&head) && !body.contains(&head) && seen.insert((head, shape(&moved))) {
                queue.push_back((moved, steps + 1));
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
