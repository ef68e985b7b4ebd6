//! Two machines and two windows make random saves, loads, drops, syncs and erasures, held against what the user was told.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::{holders, peek, slot};
use crate::support::agent::Window;
use crate::support::remote::{Remote, id, sync};
use crate::support::{Sandbox, run};

const STEPS: usize = 60;

#[derive(Default)]
struct Model {
    /// The title and body of each save, by id.
    saved: BTreeMap<String, (String, String)>,
    /// The save that took the place of each.
    replaced_by: Vec<(String, String)>,
    erased: BTreeSet<String>,
    /// On each machine, the handover that each pass-phrase was last given for.
    told: [BTreeMap<String, String>; 2],
}

impl Model {
    /// Whether `actual` is `meant`, or a correction of it.
    fn is_same(&self, meant: &str, actual: &str) -> bool {
        meant == actual || self.replaced_by.iter().any(|(old, new)| old == meant && self.is_same(new, actual))
    }

    fn save(&mut self, at: usize, machine: &Sandbox, window: &Window, step: usize, mode: &str) {
        let (title, before) = (format!("Note {step}"), statuses(machine));
        let body = format!("# {title}\n## Decisions\n- Choose option {step}.");
        let saved = window.save(&body, &["--mode", mode]);
        for (old, status) in statuses(machine) {
            if status == "replaced" && before[&old] != "replaced" {
                self.replaced_by.push((old, id(&saved).into()));
            }
        }
        self.told[at].insert(slot(&saved).into(), id(&saved).into());
        self.saved.insert(id(&saved).into(), (title, body));
    }

    /// Takes in the new pass-phrases that a sync has announced.
    fn hear(&mut self, at: usize, said: &str) {
        for (id, (title, _)) in &self.saved {
            if let Some((_, news)) = said.split_once(&format!("so \"{title}\" ")) {
                self.told[at].retain(|_, told| told != id);
                let slot = news.lines().next().unwrap().strip_prefix("is now: continue ");
                self.told[at].extend(slot.map(|slot| (slot.into(), id.clone())));
            }
        }
    }

    /// Runs `verb` on a pass-phrase. It must act on the handover that the phrase was given for, or on none.
    fn act(&mut self, machine: &Sandbox, window: &Window, verb: &str, (slot, meant): (String, String)) -> bool {
        let before = statuses(machine);
        let ran = run(window.command().args(verb.split(' ')).args([&slot, "--json"]), "");
        if ran.code != Some(0) {
            assert!(ran.err.contains("ambiguous") || ran.out.contains("ambiguous"), "{verb} {slot}: {ran:?}");
            assert_eq!(statuses(machine), before);
            return false;
        }
        let done = ran.json();
        assert!(self.is_same(&meant, id(&done)), "{verb} {slot} was for {:?}: {done}", self.saved[&meant].0);
        if verb.ends_with("--forever") {
            let after = statuses(machine);
            let gone: BTreeSet<_> = before.into_keys().filter(|id| !after.contains_key(id)).collect();
            assert!(gone.iter().all(|gone| self.is_same(gone, id(&done))), "{gone:?} went with {done}");
            self.erased.extend(gone);
        }
        true
    }
}

fn statuses(machine: &Sandbox) -> BTreeMap<String, Value> {
    let rows = machine.cli(&["list", "--all", "--json"]).json();
    rows.as_array().unwrap().iter().map(|row| (id(row).to_owned(), row["status"].clone())).collect()
}

/// Returns how many pass-phrases were acted on, and how many refused.
fn holds(seed: u64) -> [usize; 2] {
    let remote = Remote::new();
    let machines = [(); 2].map(|()| remote.joined_by_hand());
    let mut windows = machines.each_ref().map(|machine| [machine.window(), machine.window()]);
    windows.iter_mut().flatten().for_each(|window| drop(window.start("startup")));
    let (mut random, mut model, mut counts) = (fastrand::Rng::with_seed(seed), Model::default(), [0; 2]);
    for step in 0..STEPS {
        let at = random.usize(..2);
        let (machine, window) = (&machines[at], &mut windows[at][random.usize(..2)]);
        let verb = match random.usize(..20) {
            dice @ 0..6 => {
                model.save(at, machine, window, step, if dice < 3 { "clear" } else { "passphrase" });
                continue;
            }
            6..8 => {
                window.start("clear");
                window.prompt("go on");
                window.stop();
                continue;
            }
            8..12 => {
                sync(machine);
                continue;
            }
            12 => {
                model.hear(at, &machine.cli(&["sync"]).ok());
                continue;
            }
            13..16 => "load",
            16..18 => "drop",
            _ => "drop --forever",
        };
        // Once a handover has been used, its slot loads whichever has held it last.
        let known = statuses(machine);
        let is_current = |id: &String| known.get(id).is_some_and(|status| verb != "load" || status == "waiting");
        let phrases: Vec<_> = model.told[at].clone().into_iter().filter(|(_, id)| is_current(id)).collect();
        if let Some(phrase) = random.choice(phrases) {
            counts[usize::from(!model.act(machine, window, verb, phrase))] += 1;
        }
    }

    for machine in machines.iter().cycle().take(5) {
        sync(machine);
    }
    assert_eq!(statuses(&machines[0]), statuses(&machines[1]));
    for machine in &machines {
        for (id, (_, body)) in &model.saved {
            match model.erased.contains(id) {
                true => assert_eq!(holders(machine, body.rsplit("- ").next().unwrap()).first(), None, "{body}"),
                false => assert_eq!(peek(machine, id)["body"], **body),
            }
        }
    }
    counts
}

/// `SYNC_SEEDS=100` runs more.
#[test]
fn nothing_is_lost_unless_erased_and_no_phrase_acts_on_another_handover() {
    let seeds = 0..std::env::var("SYNC_SEEDS").map_or(3, |seeds| seeds.parse().unwrap());
    let counts: Vec<_> = seeds.inspect(|seed| println!("seed {seed}")).map(holds).collect();
    assert!([0, 1].iter().all(|&at| counts.iter().any(|counts| counts[at] > 0)), "{counts:?}");
}
