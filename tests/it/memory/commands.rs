//! Claims about commands, held against sequences of runs and edits.

use ClaimStatus::{Refuted, Unchecked, Verified, Warning};
use Task::{Build, Deploy, Lint, Publish, Test};
use serde_json::json;

use super::*;
use crate::support::assert_has;

/// `story` is steps parted by ` · `: `edit FILE`, `fail COMMAND`, or a command that passes.
fn told(story: &str) -> Transcript {
    story.split(" · ").fold(session(), |session, step| match step.split_once(' ') {
        Some(("edit", file)) => session.edit(file),
        Some(("fail", command)) => session.run(command, 1, "it broke here"),
        _ => session.run(step, 0, "done"),
    })
}

#[track_caller]
fn check(claim: &Claim, expected: ClaimStatus, stories: &[&str]) {
    for story in stories {
        let (status, evidence) = judged(&told(story), claim);
        assert_eq!(status, expected, "{story}: {evidence}");
    }
}

fn scoped(task: Task, word: &str) -> Claim {
    Claim { scope: vec![word.into()], ..passes(task) }
}

#[test]
fn runners_are_known_however_they_are_started() {
    #[rustfmt::skip]
    let runners: [(Task, &[&str]); 5] = [
        (Test, &["cargo +nightly test --workspace", "RUST_LOG=debug timeout 60 cargo test", "cd api && npm test",
            "pnpm -r test", "yarn run test:unit", "bun test", "npx --yes jest --ci", "./node_modules/.bin/vitest run",
            "uv run --with pytest pytest -n auto", ".venv/bin/python -m pytest", "python manage.py test", "tox -e py312",
            "go test -race -count=1 ./...", "./mvnw -q clean test", "./gradlew :app:test", "make -j4 check", "just test",
            "bash -c 'cd api && pytest'", "(cd web && npm run test -- --run)", "./scripts/run_tests.sh", "node test.js",
            "source .venv/bin/activate && pytest", "docker compose exec -T api pytest", "docker run --rm -v .:/app tide npm test"]),
        (Build, &["cargo build --release", "npm run build", "go build ./...", "mvn package -DskipTests", "make", "npx tsc",
            "./gradlew assemble", "docker build -t tide .", "python -m build", "cmake --build out"]),
        (Lint, &["cargo clippy --all-targets -- -D warnings", "npm run lint", "ruff check .", "golangci-lint run", "make lint"]),
        (Deploy, &["npx vercel --prod", "fly deploy", "kubectl -n tide apply -f k8s", "npm run deploy", "./deploy.sh prod",
            "terraform apply -auto-approve", "make deploy", "npx wrangler deploy", "helm upgrade --install tide chart"]),
        (Publish, &["cargo publish", "npm publish --access public", "python -m twine upload dist/*", "docker push tide:1",
            "gh release create v1", "./gradlew publish", "mvn deploy"]),
    ];
    for (task, commands) in runners {
        for command in commands {
            check(&passes(task), Verified, &[command]);
            check(&passes(task), Refuted, &[&format!("fail {command}")]);
        }
    }
}

#[test]
fn what_only_looks_like_a_run_is_none() {
    #[rustfmt::skip]
    let idle = ["echo cargo test", "grep -r pytest .", "cargo test --no-run", "pytest --collect-only", "npm install jest",
        "git commit -m 'make test pass'", "cat > run.sh <<EOF\nnpm test\nEOF", "test -f a", "cd /elsewhere && cargo test",
        "git stash && npm test; git stash pop", "command -v pytest", "which pytest", "python /tmp/test_idea.py"];
    for command in idle {
        check(&passes(Test), Warning, &[command]);
        check(&passes(Test), Verified, &[&format!("make test · fail {command}")]);
    }
    check(&passes(Publish), Warning, &["npm publish --dry-run", "npm pack"]);
    let missing = told("pytest").run("python -m pytest", 1, "python: No module named pytest");
    assert_eq!(judged(&missing, &passes(Test)).0, Verified);
    let refused = told("pytest").call("Bash", json!({"command": "pytest"}), "Permission to use Bash was denied", true);
    assert_eq!(judged(&refused, &passes(Test)).0, Verified);
    let no_match = session().run("cargo test nothing", 0, "test result: ok. 0 passed; 0 failed; 9 filtered out");
    assert_eq!(judged(&no_match, &passes(Test)).0, Warning);
}

#[test]
fn the_last_run_counts_however_long_ago() {
    check(&passes(Test), Verified, &["fail cargo test · edit src/a.rs · cargo test -q", "fail npm test · npx jest"]);
    check(&passes(Test), Refuted, &["cargo test · fail cargo test", "fail pytest · edit a.py"]);
    let old = session().run("cargo test 2>&1 | tail -1", 0, "test result: FAILED. 4 passed; 2 failed");
    let later = (0..300).fold(old, |it, n| it.user("and then?").run(&format!("cat {n}"), 0, "").answer("Next."));
    let (status, evidence) = judged(&later, &passes(Test));
    assert_eq!((status, &*evidence), (Refuted, "`cargo test` failed: test result: FAILED. 4 passed; 2 failed"));
}

#[test]
fn a_narrower_run_does_not_hide_a_failed_full_one() {
    for (full, narrow) in [
        ("cargo test", "cargo test parser"),
        ("cargo test", "cargo test --lib"),
        ("pytest tests/", "pytest tests/test_a.py -q"),
        ("npm test", "npm test -- -t tide"),
        ("npm test", "npm run test:unit"),
        ("go test ./...", "go test ./gauge"),
        ("cargo test -p api", "cargo test -p api parser"),
        ("cd web/app && npm test", "cd web/app && npm test -- src/a.test.ts"),
        ("pytest test_a.py test_b.py", "pytest test_a.py"),
        ("pytest test_a.py", "pytest test_a.py::test_ebb"),
        ("pytest tests/api", "pytest tests/api -k ebb"),
        ("mvn test", "mvn test -Dtest=TideTest"),
        ("./gradlew test", "./gradlew :app:test"),
        ("make test", "make test TESTS=tide"),
    ] {
        check(&passes(Test), Refuted, &[&format!("fail {full} · {narrow}"), &format!("{full} · fail {narrow}")]);
        check(&passes(Test), Warning, &[&format!("fail {full} · edit src/a.c · {narrow}")]);
        check(&passes(Test), Verified, &[&format!("fail {narrow} · edit src/a.c · {full}")]);
    }
}

#[test]
fn an_unrelated_failure_refutes_nothing() {
    check(
        &passes(Test),
        Verified,
        &["cargo test · fail cargo clippy · fail git push", "fail python test_bug.py · pytest"],
    );
    check(&passes(Test), Warning, &["pytest · fail python test_idea.py"]);
    check(
        &passes(Build),
        Verified,
        &["cargo build · fail docker build .", "fail cargo build · edit a.rs · cargo test"],
    );
    check(&passes(Lint), Verified, &["ruff check · fail mypy ."]);
    check(&scoped(Test, "parser"), Verified, &["pytest tests/parser · fail pytest tests/export", "pytest"]);
    check(&scoped(Test, "go"), Verified, &["go test ./... · fail cargo test"]);
    check(&scoped(Test, "e2e"), Warning, &["npm test"]);
    check(&Claim { command: Some("cargo test".into()), ..passes(Test) }, Verified, &["cargo test · fail npm test"]);
    check(&scoped(Deploy, "staging"), Verified, &["./deploy.sh staging · fail ./deploy.sh prod"]);
    check(&scoped(Deploy, "production"), Warning, &["make deploy ENV=staging"]);
    check(&scoped(Publish, "npm"), Verified, &["npm publish · fail docker push tide"]);

    let full = session().run("pytest -q", 1, "FAILED tests/test_export.py::test_csv\n1 failed, 8 passed in 0.1s");
    assert_eq!(judged(&full, &scoped(Test, "parser")).0, Unchecked);
    assert_eq!(judged(&full, &scoped(Test, "export")).0, Refuted);
    assert_eq!(judged(&full, &scoped(Test, "csv")).0, Warning);
}

#[test]
fn a_script_of_several_tasks_blames_the_one_that_failed() {
    for (script, output, build, test) in [
        ("npm run build && npm test", "Tests: 1 failed, 3 passed, 4 total", Verified, Refuted),
        ("npm run build && npm test", "a.ts(1,14): error TS2322: Type", Refuted, Warning),
        ("./gradlew build", "3 tests completed, 1 failed\nBUILD FAILED in 2s", Warning, Refuted),
        ("./gradlew build", "Tide.java:1: error: incompatible types\nBUILD FAILED in 2s", Refuted, Warning),
        ("cargo build && cargo test", "it broke here", Warning, Warning),
    ] {
        let session = session().run(script, 1, output);
        assert_eq!([Build, Test].map(|task| judged(&session, &passes(task)).0), [build, test], "{script}: {output}");
    }
}

#[test]
fn an_edit_of_source_since_is_a_warning() {
    check(&passes(Test), Warning, &["cargo test · edit src/a.rs", "npm test · sed -i s/a/b/ src/a.ts"]);
    check(&passes(Test), Verified, &["cargo test · edit README.md · edit /tmp/a.rs", "sed -i s/a/b/ a.ts && npm test"]);
    check(&passes(Deploy), Warning, &["fly deploy · edit src/a.rs"]);
    check(&scoped(Publish, "0.3.0"), Verified, &["cargo publish · edit src/a.rs"]);
    assert_has(&judged(&told("pytest · edit src/a.py"), &passes(Test)).1, "src/a.py was edited since");
}

#[test]
fn counts_and_claims_of_failure() {
    let claim = |succeeded, passed, failed| Claim { succeeded, passed, failed, ..passes(Test) };
    let ok = "test result: ok. 50 passed; 0 failed\ntest result: ok. 72 passed; 0 failed";
    let ok = session().run("cargo test", 0, ok);
    let statuses = [122, 72, 100].map(|passed| judged(&ok, &claim(true, Some(passed), None)).0);
    assert_eq!(statuses, [Verified, Verified, Refuted]);
    assert_eq!(judged(&ok, &claim(false, None, None)).0, Refuted);
    let bad = session().run("pytest", 1, "=== 2 failed, 41 passed in 1s ===");
    let claims = [claim(true, Some(41), Some(2)), claim(false, None, Some(1)), claim(true, Some(41), None)];
    assert_eq!(claims.map(|claim| judged(&bad, &claim).0), [Verified, Refuted, Warning]);
}

#[test]
fn what_cannot_be_known_is_unchecked() {
    assert_eq!(judge(&passes(Test), None).0, Unchecked);
    let running = told("fail cargo test").start("Bash", json!({"command": "cargo test"}));
    assert_eq!(judged(&running, &passes(Test)).0, Unchecked);
    check(&passes(Test), Unchecked, &["npm test >/dev/null; true", "fail git pull && npm test"]);
}

#[test]
fn earlier_handovers_and_subagents_are_evidence() {
    let earlier = runs(&told("fail cargo test · cargo clippy"), None);
    let status = |story, task| judge(&passes(task), Some(&runs(&told(story), Some(&earlier)))).0;
    assert_eq!([status("ls", Test), status("cargo test", Test)], [Refuted, Verified]);
    assert_eq!([status("ls", Lint), status("edit a.rs", Lint)], [Verified, Warning]);

    let folder = tempfile::tempdir().unwrap();
    told("cargo test").write(folder.path().join("s.jsonl"));
    let helper = Transcript::of_subagent(Path::new(ROOT)).user("Never a user's words").run("cargo test", 101, "");
    helper.write(folder.path().join("s/subagents/agent-1.jsonl"));
    let activity = transcript::read(&folder.path().join("s.jsonl")).unwrap();
    assert_eq!(judge(&passes(Test), Some(&Runs::gather(&activity, Path::new(ROOT), None))).0, Refuted);
    assert_eq!(activity.prompts, []);
}

#[test]
fn lines_of_many_megabytes_are_read_by_their_ends() {
    let noise = "a line of \"noise\"\n".repeat(300_000);
    let script = format!("cat > a.txt <<EOF\n{noise}EOF\npytest | cat");
    let huge = session().run(&script, 0, &format!("{noise}=== 1 failed in 1s ==="));
    assert_eq!(judged(&huge, &passes(Test)), (Refuted, "`pytest` failed: 1 failed in 1s".into()));
}
