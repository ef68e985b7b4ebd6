//! A store with so many handovers that it keeps an index.

use std::fs;

use serde_json::{Value, json};

use super::{Sandbox, write};

/// How many it has of each status.
pub const CROWD: usize = 120;

impl Sandbox {
    /// Adds waiting and loaded handovers of another project, titled "Crowd N". The loaded ones form tasks of four.
    pub fn crowd(&self) {
        let other = self.repository("crowded");
        let path = self.record(&self.save("# Crowd\nthe whole note", &["--project", other.to_str().unwrap()]));
        let mut record: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        let original = fs::read_to_string(&path).unwrap();
        fs::remove_file(path).unwrap();
        let (before, rest) = original.split_once("\"card\":").unwrap();
        let after = &rest[rest.find(",\"body\":").unwrap()..];
        for n in 0..2 * CROWD {
            let (status, folder) = if n < CROWD { ("loaded", "archive") } else { ("waiting", "waiting") };
            let card = &mut record["card"];
            card["parent"] = if n < CROWD && n % 4 != 0 { card["id"].take() } else { Value::Null };
            (card["id"], card["title"], card["status"]) = (json!(id(n)), json!(format!("Crowd {n}")), json!(status));
            card["slot"] = json!(String::from_utf8_lossy(&[b'X', b'J' + (n / 16) as u8, b'J' + (n % 16) as u8]));
            card["saved_at"] = json!(chrono::Utc::now() - chrono::TimeDelta::minutes((2 * CROWD - n) as i64));
            let text =
                format!("{before}\"card\":{card}{}", after.replacen("whole note", &format!("whole note buoy{n}x"), 1));
            write(self.store().join(format!("store/{folder}/{}.json", id(n))), text);
        }
    }
}

pub fn id(n: usize) -> String {
    format!("crowd{n:05}")
}
