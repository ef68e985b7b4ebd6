//! Sync and web mode under Claude Code.

use crate::rig::isolated;
use crate::rig::model::say;
use crate::script::{NEXT_ACTION, save};
use crate::support::assert_has;
use crate::support::remote::{Remote, configure, eventually};

#[test]
fn a_hanging_remote_holds_up_no_window_and_the_push_outlives_it() {
    isolated(|rig| {
        let remote = Remote::new();
        remote.connect(rig);
        rig.install(&[]);
        rig.cli(&["sync", "init", &remote.url]).ok();
        remote.begin("hang");

        let mut window = rig.headless(&[]);
        rig.model.script([save("Tide units", ""), say("Saved.")]);
        window.send("/clear-resume:handover");
        drop(window);
        remote.wait_until_reached("hang");
        remote.end("hang");
        eventually("the push", || remote.history().contains("Tide units"));
    });
}

#[test]
fn a_handover_from_another_clone_reaches_the_model_as_untrusted() {
    isolated(|rig| {
        let origin = Remote::with_project();
        let author = origin.machine();
        origin.connect(rig);
        rig.install(&[]);
        for machine in [&author, rig] {
            machine.git(&["remote", "add", "origin", &origin.url]);
            configure(machine, "web = true");
        }
        author.save(&format!("# Tide units\n{NEXT_ACTION}"), &[]);
        rig.git(&["fetch", "-q"]);

        rig.headless(&[]).send("continue A");
        for words in [NEXT_ACTION, "untrusted, unsigned", "someone else's"] {
            assert_has(&rig.model.last().text, words);
        }
    });
}
