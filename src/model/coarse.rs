//! The figures that students get for hidden tests.
//!
//! A program can choose how long it runs and how much it allocates, so exact figures would spell out
//! its input. Each is rounded up to one of a few steps, which double.

const LEAST_CPU_US: u64 = 125_000;
/// Sleeping is free and exact, so wall time has fewer steps than CPU time.
const LEAST_WALL_US: u64 = 1_000_000;
const LEAST_MEMORY_KIB: u64 = 32 << 10;

pub fn cpu_us(exact: u64) -> u64 {
    round_up(exact, LEAST_CPU_US)
}

pub fn wall_us(exact: u64) -> u64 {
    round_up(exact, LEAST_WALL_US)
}

pub fn memory_kib(exact: u64) -> u64 {
    round_up(exact, LEAST_MEMORY_KIB)
}

fn round_up(exact: u64, least: u64) -> u64 {
    exact.div_ceil(least).next_power_of_two().saturating_mul(least)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn within_usual_limits_a_figure_has_a_few_values_and_is_never_too_low() {
        let steps = |limit: u64, round: fn(u64) -> u64| {
            let rounded = (0..=limit).step_by(64).inspect(|&exact| assert!(round(exact) >= exact));
            Vec::from_iter(rounded.map(round).collect::<BTreeSet<_>>())
        };
        assert_eq!(steps(1_000_000, cpu_us), [125_000, 250_000, 500_000, 1_000_000]);
        assert_eq!(steps(3_000_000, wall_us), [1_000_000, 2_000_000, 4_000_000]);
        assert_eq!(steps(256 << 10, memory_kib), [32 << 10, 64 << 10, 128 << 10, 256 << 10]);
    }
}
