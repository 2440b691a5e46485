//! Prints a valid Flood-It input: `generate FAMILY SEED SIZE`, with SIZE from 1 (tiny) to 100.
//!
//! Any output may become a test, and plain iterative deepening must pass every test with time to
//! spare. So the generator counts the positions that method would visit, and keeps within a budget.

use std::env;
use std::process::ExitCode;

/// Rows of colours.
type Board = Vec<Vec<usize>>;

/// Draws a board of the given side.
type Draw = fn(&mut Random, usize) -> Board;

/// How boards are drawn, and the most that an input holds.
type Family = (Draw, usize);

const FAMILIES: [(&str, Family); 5] = [
    ("random", (random_cells, 6)),
    ("patches", (patches, 12)),
    ("stripes", (stripes, 6)),
    ("islands", (islands, 12)),
    ("batch", (any_kind, 20)),
];

const COLOURS: usize = 6;

/// The positions that plain iterative deepening may visit over a whole input.
const BUDGET: usize = 150_000;

/// The SplitMix64 generator, which is sound for every seed.
struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % limit as u64) as usize
    }

    fn between(&mut self, low: usize, high: usize) -> usize {
        low + self.below(high - low + 1)
    }

    fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in 1..items.len() {
            items.swap(last, self.below(last + 1));
        }
    }
}

fn paint(side: usize, mut colour: impl FnMut(usize, usize) -> usize) -> Board {
    (0..side).map(|row| (0..side).map(|column| colour(row, column)).collect()).collect()
}

fn random_cells(random: &mut Random, side: usize) -> Board {
    let colours = random.between(2, 10).min(COLOURS);
    paint(side, |_, _| random.below(colours))
}

/// Brush strokes that wander over random cells.
fn patches(random: &mut Random, side: usize) -> Board {
    let mut board = random_cells(random, side);
    for _ in 0..random.between(1, 2 * side) {
        let colour = random.below(COLOURS);
        let mut at = [random.below(side), random.below(side)];
        for _ in 0..random.between(2, 3 * side) {
            board[at[0]][at[1]] = colour;
            let axis = random.below(2);
            at[axis] = (at[axis] + 2 * random.below(2)).clamp(1, side) - 1;
        }
    }
    board
}

/// Diagonal stripes force a step each, and leave a far corner where no neighbours match.
fn stripes(random: &mut Random, side: usize) -> Board {
    let period = random.between(2, COLOURS);
    let striped = random.between(side - 1, side + side / 2);
    let mut board = paint(side, |row, column| (row + column) % period);
    for row in 1..side {
        for column in (1..side).filter(|column| row + column > striped) {
            let taken = [board[row - 1][column], board[row][column - 1]];
            let free: Vec<_> = (0..COLOURS).filter(|colour| !taken.contains(colour)).collect();
            board[row][column] = free[random.below(free.len())];
        }
    }
    board
}

fn islands(random: &mut Random, side: usize) -> Board {
    let density = random.below(70);
    paint(side, |_, _| if random.chance(density) { random.between(1, COLOURS - 1) } else { 0 })
}

fn any_kind(random: &mut Random, side: usize) -> Board {
    let kinds: [Draw; 4] = [random_cells, patches, stripes, islands];
    let side = if random.chance(25) { side } else { random.between(1, side) };
    kinds[random.below(kinds.len())](random, side)
}

/// Iterative deepening, cut off by the colours left, on sets with bit `8 * row + column` per cell.
struct PlainSearch {
    colours: [u64; COLOURS],
    visits_left: usize,
}

impl PlainSearch {
    /// The positions visited in solving `board`, unless there are more than `limit`.
    fn cost(board: &Board, limit: usize) -> Option<usize> {
        let mut search = PlainSearch { colours: [0; COLOURS], visits_left: limit };
        for (row, colours) in board.iter().enumerate() {
            for (column, &colour) in colours.iter().enumerate() {
                search.colours[colour] |= 1 << (8 * row + column);
            }
        }
        let start = Self::grow(1, search.colours[board[0][0]]);
        let mut depth = 0;
        while !search.solves(start, depth)? {
            depth += 1;
        }
        Some(limit - search.visits_left)
    }

    fn grow(mut region: u64, colour: u64) -> u64 {
        const LEFT_COLUMN: u64 = 0x0101_0101_0101_0101;
        loop {
            let sideways = region << 1 & !LEFT_COLUMN | (region & !LEFT_COLUMN) >> 1;
            let gained = (sideways | region << 8 | region >> 8) & colour & !region;
            if gained == 0 {
                return region;
            }
            region |= gained;
        }
    }

    fn solves(&mut self, region: u64, steps: usize) -> Option<bool> {
        self.visits_left = self.visits_left.checked_sub(1)?;
        let left = self.colours.iter().filter(|&&colour| colour & !region != 0).count();
        if left == 0 || left > steps {
            return Some(left == 0);
        }
        for colour in self.colours {
            let grown = Self::grow(region, colour);
            if grown != region && self.solves(grown, steps - 1)? {
                return Some(true);
            }
        }
        Some(false)
    }
}

/// Draws a board that costs at most `limit` (1 or more), and returns it with its cost.
fn affordable(draw: Draw, random: &mut Random, side: usize, limit: usize) -> (Board, usize) {
    let mut board = draw(random, side);
    let mut renamed: Vec<usize> = (0..COLOURS).collect();
    random.shuffle(&mut renamed);
    board.iter_mut().flatten().for_each(|colour| *colour = renamed[*colour]);
    // Enlarging the starting region keeps the board's side and ends at a board of one colour.
    let (side, mut cleared) = (board.len(), 0);
    loop {
        if let Some(cost) = PlainSearch::cost(&board, limit) {
            return (board, cost);
        }
        cleared += 3;
        board = paint(side, |r, c| if r + c <= cleared { board[0][0] } else { board[r][c] });
    }
}

fn generate((draw, most_boards): Family, seed: u64, size: usize) -> String {
    let random = &mut Random(seed);
    let side = (2 + size.div_ceil(12)).min(8);
    let most_boards = (most_boards * size).div_ceil(100);
    let boards = random.between(most_boards.div_ceil(2), 2 * most_boards).min(most_boards);
    let mut budget = BUDGET;
    let mut input = String::new();
    for boards_left in (1..=boards).rev() {
        // A board may take up to twice its share of what is left.
        let (board, cost) = affordable(draw, random, side, 2 * budget / (boards_left + 1));
        budget -= cost;
        input += &format!("{}\n", board.len());
        for row in board {
            input += &(row.iter().map(usize::to_string).collect::<Vec<_>>().join(" ") + "\n");
        }
    }
    input + "0\n"
}

fn run(arguments: &[String]) -> Option<String> {
    let [name, seed, size] = arguments else { return None };
    let (_, family) = FAMILIES.iter().find(|(known, _)| known == name)?;
    let size = size.parse().ok().filter(|size| (1..=100).contains(size))?;
    Some(generate(*family, seed.parse().ok()?, size))
}

fn main() -> ExitCode {
    let arguments: Vec<String> =
        env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    let Some(input) = run(&arguments) else {
        let names = FAMILIES.map(|(name, _)| name).join("|");
        eprintln!("usage: generate {names} SEED SIZE (SEED below 2^64, SIZE from 1 to 100)");
        return ExitCode::from(2);
    };
    print!("{input}");
    ExitCode::SUCCESS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_seed_alone_decides_the_input() {
        for (_, family) in FAMILIES {
            assert_eq!(generate(family, u64::MAX, 30), generate(family, u64::MAX, 30));
            assert_ne!(generate(family, 0, 30), generate(family, 1, 30));
        }
    }

    #[test]
    fn a_board_over_its_budget_is_simplified_and_keeps_its_side() {
        let (board, cost) = affordable(stripes, &mut Random(1), 8, 1);
        assert_eq!(cost, 1);
        assert_eq!(board, paint(8, |_, _| board[0][0]));
    }

    #[test]
    fn bad_arguments_are_refused() {
        for arguments in ["random 1", "plaid 1 1", "random -1 1", "random 1 0", "random 1 101"] {
            assert_eq!(run(&arguments.split(' ').map(String::from).collect::<Vec<_>>()), None);
        }
    }
}
