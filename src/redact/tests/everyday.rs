//! Everyday secrets and look-alikes, in notes, prompts and commands.

use super::{MASK, redact};

/// Each case of `file`, with its random parts drawn from `seed`, so that no scanner takes the file for a leak.
fn cases(file: &str, seed: u64) -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut draw = |recipe: &str| -> String {
        let letter = |_| match &recipe[..1] {
            "a" => random.alphanumeric(),
            "b" if random.u8(..32) == 0 => random.choice(['+', '/']).unwrap(),
            "b" => random.alphanumeric(),
            "h" => random.digit(16),
            "u" => random.alphanumeric().to_ascii_uppercase(),
            _ => random.digit(10),
        };
        (0..recipe[1..].parse().unwrap()).map(letter).collect()
    };
    let lines = file.lines().filter(|line| !line.is_empty() && !line.starts_with("# "));
    let fill = |line: &str| {
        let parts = line.split(['‹', '›']).enumerate();
        parts.map(|(n, part)| if n % 2 == 1 { draw(part) } else { part.replace('⏎', "\n") }).collect()
    };
    lines.map(fill).collect()
}

/// What came of each case of `file` that did not come out as it is marked, and how many cases there were.
fn faults(file: &str) -> (Vec<String>, usize) {
    let cases: Vec<_> = (0..20).flat_map(|seed| cases(file, seed)).collect();
    let fault = |case: &String| {
        let parts = case.split(['«', '»']).enumerate();
        let expected: String = parts.map(|(n, part)| if n % 2 == 1 { MASK } else { part }).collect();
        Some(redact(&case.replace(['«', '»'], "")).text).filter(|got| *got != expected)
    };
    assert!(cases.len() >= 20 * 60);
    (cases.iter().filter_map(fault).collect(), cases.len())
}

#[test]
fn nearly_every_secret_is_masked() {
    let (missed, all) = faults(include_str!("secrets.txt"));
    assert!(missed.len() * 100 <= all, "{} of {all}: {missed:#?}", missed.len());
}

#[test]
fn no_look_alike_is_touched() {
    let (touched, all) = faults(include_str!("look_alikes.txt"));
    assert!(touched.is_empty(), "{} of {all}: {touched:#?}", touched.len());
}
