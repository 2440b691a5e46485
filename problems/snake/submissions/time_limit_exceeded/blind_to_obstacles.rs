//! Iterative deepening guided by a distance that ignores obstacles, so a detour takes for ever.

use std::collections::HashSet;
use std::io;

type Cell = (usize, usize);

fn neighbours((row, column): Cell) -> [Cell; 4] {
    [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)]
}

fn reaches(open: &HashSet<Cell>, body: &[Cell], steps: i32) -> bool {
    let distance = (body[0].0 + body[0].1 - 2) as i32;
    if distance == 0 || distance > steps {
        return distance == 0;
    }
    neighbours(body[0]).iter().any(|head| {
        open.contains(head)
            && !body.contains(head)
            && reaches(open, &[&[*head], &body[..body.len() - 1]].concat(), steps - 1)
    })
}

fn fewest_steps(open: &HashSet<Cell>, body: Vec<Cell>) -> Option<i32> {
    (0..i32::MAX).find(|&steps| reaches(open, &body, steps))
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
