//! Random changes on three stores, held against a model of who knew what when.

use std::collections::{BTreeMap, BTreeSet};
use std::thread;

use serde_json::Value;

use crate::support::Sandbox;
use crate::support::remote::{Remote, id, sync};

const STEPS: usize = 70;

/// A handover was given `status` by a store that knew of the events in `after`.
struct Event {
    id: String,
    status: String,
    after: BTreeSet<usize>,
}

#[derive(Default)]
struct Model {
    bodies: BTreeMap<String, String>,
    events: Vec<Event>,
    /// The events that each store, and the remote, is sure to know of.
    stores: [BTreeSet<usize>; 3],
    remote: BTreeSet<usize>,
}

impl Model {
    fn record(&mut self, store: usize, id: &str, status: &str) {
        self.events.push(Event { id: id.into(), status: status.into(), after: self.stores[store].clone() });
        self.stores[store].insert(self.events.len() - 1);
    }

    /// Stores that sync at the same moment may miss each other's news.
    fn sync(&mut self, stores: &[usize]) {
        let before = self.remote.clone();
        for &store in stores {
            self.remote.extend(&self.stores[store]);
            self.stores[store].extend(&before);
        }
    }

    /// The statuses that no later change has overruled; none for an erased handover.
    fn allowed(&self, id: &str) -> BTreeSet<&str> {
        let events = || self.events.iter().enumerate().filter(|(_, event)| event.id == id);
        if events().any(|(_, event)| event.status == "erased") {
            return BTreeSet::new();
        }
        let stands = |at: &usize| events().all(|(_, later)| !later.after.contains(at));
        events().filter(|(at, _)| stands(at)).map(|(_, event)| event.status.as_str()).collect()
    }
}

fn all(machine: &Sandbox) -> Vec<Value> {
    let ran = machine.cli(&["list", "--all", "--json"]);
    assert_eq!(ran.err, "");
    let mut rows = ran.json().as_array().unwrap().clone();
    // Each machine has its own of these.
    rows.iter_mut().for_each(|row| (row["nearness"], row["loaded_at"]) = Default::default());
    rows.sort_by_key(|row| row["title"].to_string());
    rows
}

fn converges(seed: u64) {
    let remote = Remote::new();
    let machines = [(); 3].map(|()| remote.joined_by_hand());
    let (mut random, mut model) = (fastrand::Rng::with_seed(seed), Model::default());
    for step in 0..STEPS {
        let store = random.usize(..3);
        let machine = &machines[store];
        let target = random.choice(all(machine));
        let mut change = |args: &[&str], target: &Value, status: &str| {
            machine.cli(&[args, &[id(target)]].concat()).ok();
            model.record(store, id(target), status);
        };
        match (random.usize(..20), &target) {
            (0..3, Some(it)) => change(&["load"], it, if it["status"] == "replaced" { "replaced" } else { "loaded" }),
            (3..5, Some(it)) => change(&["drop"], it, "dropped"),
            (5..7, Some(it)) => change(&["restore"], it, "waiting"),
            (7, Some(it)) => {
                let drafts = machine.cli(&["drop", "--forever", "--json", id(it)]).json()["drafts"].take();
                let drafts = drafts.as_array().unwrap().iter().filter_map(Value::as_str);
                drafts.chain([id(it)]).for_each(|id| model.record(store, id, "erased"));
            }
            (8..13, _) => {
                sync(machine);
                model.sync(&[store]);
            }
            (13, _) => {
                thread::scope(|scope| machines.iter().for_each(|machine| drop(scope.spawn(|| sync(machine)))));
                model.sync(&[0, 1, 2]);
            }
            (dice, _) => {
                let old = target.as_ref().filter(|it| dice >= 18 && it["status"] == "waiting").map(id);
                let body = format!("# Note {step}\nSaved on {store}.");
                let saved = machine.save(&body, &old.map_or(Vec::new(), |old| vec!["--replaces", old]));
                old.into_iter().for_each(|old| model.record(store, old, "replaced"));
                model.record(store, id(&saved), "waiting");
                model.bodies.insert(id(&saved).into(), body);
            }
        }
    }

    let is_quiet = |report: Value| report["sent"] == 0 && report["received"] == 0;
    let round = |_| machines.iter().filter(|machine| !is_quiet(sync(machine))).count() == 0;
    assert!((0..4).any(round), "the stores never came to rest");
    let rows = all(&machines[0]);
    for other in machines.iter().chain([&remote.joined_by_hand()]) {
        assert_eq!(all(other), rows);
    }
    let slots: Vec<_> = rows.iter().filter(|row| row["status"] == "waiting").map(|row| row["slot"].as_str()).collect();
    assert_eq!(slots.iter().collect::<BTreeSet<_>>().len(), slots.len(), "a slot is held twice");
    for (saved, body) in &model.bodies {
        let (status, allowed) =
            (rows.iter().find(|row| id(row) == saved).map(|row| &row["status"]), model.allowed(saved));
        let Some(status) = status else {
            assert!(allowed.is_empty(), "{body:?} is lost");
            continue;
        };
        assert!(allowed.contains(status.as_str().unwrap()), "{body:?} is {status}, and not one of {allowed:?}");
        assert_eq!(machines[random.usize(..3)].cli(&["load", saved, "--peek", "--json"]).json()["body"], **body);
    }
}

/// `SYNC_SEEDS=100` runs more.
#[test]
fn three_stores_converge_and_lose_nothing() {
    for seed in 0..std::env::var("SYNC_SEEDS").map_or(3, |seeds| seeds.parse().unwrap()) {
        println!("seed {seed}");
        converges(seed);
    }
}
