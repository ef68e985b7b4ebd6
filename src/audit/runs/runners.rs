//! Which commands test, build, lint, deploy or publish, and what part of a project each covers.

use super::Task::{self, Build, Deploy, Lint, Publish, Test};

/// Family, task, and the commands for it. One run can stand in for another only within a family.
#[rustfmt::skip]
const RUNNERS: &[(&str, Task, &[&str])] = &[
    ("rust", Test, &["cargo test", "cargo t", "cargo nextest run", "cargo llvm-cov"]),
    ("rust", Build, &["cargo build", "cargo b", "cargo check"]),
    ("rust", Lint, &["cargo clippy"]),
    ("rust", Publish, &["cargo publish"]),
    ("js", Test, &["jest", "vitest", "mocha", "ava", "node --test", "tsx --test", "deno test", "ng test",
        "react-scripts test", "karma start", "jasmine"]),
    ("js:e2e", Test, &["playwright test", "cypress run"]),
    ("js", Build, &["tsc", "vite build", "next build", "nuxt build", "astro build", "ng build", "webpack", "tsup"]),
    ("js", Lint, &["eslint", "biome check", "biome lint", "biome ci", "oxlint", "next lint", "deno lint"]),
    ("js", Publish, &["changeset publish", "vsce publish", "lerna publish", "jsr publish", "semantic-release",
        "yarn npm publish"]),
    ("python", Test, &["pytest", "py.test", "unittest", "tox", "nox", "manage.py test", "hatch test"]),
    ("python", Build, &["build", "uv build", "poetry build", "hatch build", "maturin build"]),
    ("python", Lint, &["ruff check"]),
    ("flake8", Lint, &["flake8"]),
    ("pylint", Lint, &["pylint"]),
    ("python", Publish, &["twine upload", "uv publish", "poetry publish", "hatch publish", "flit publish",
        "maturin publish", "pdm publish"]),
    ("go", Test, &["go test", "gotestsum"]),
    ("go", Build, &["go build"]),
    ("go", Lint, &["go vet"]),
    ("golangci", Lint, &["golangci-lint run"]),
    ("staticcheck", Lint, &["staticcheck"]),
    ("java", Build, &["javac"]),
    ("dotnet", Test, &["dotnet test"]),
    ("dotnet", Build, &["dotnet build"]),
    ("dotnet", Publish, &["dotnet nuget push"]),
    ("ruby", Test, &["rspec", "rails test"]),
    ("ruby", Lint, &["rubocop"]),
    ("ruby", Publish, &["gem push"]),
    (ANY, Test, &["ctest", "bats", "phpunit", "swift test", "mix test", "flutter test", "bazel test"]),
    (ANY, Build, &["cmake --build", "ninja", "swift build", "bazel build"]),
    (ANY, Lint, &["pre-commit run", "shellcheck"]),
    (IMAGE, Build, &["docker build", "docker buildx build", "docker compose build", "podman build"]),
    (IMAGE, Publish, &["docker push", "podman push"]),
    ("release", Publish, &["gh release create", "goreleaser release"]),
    (ANY, Deploy, &["vercel deploy", "vercel --prod", "netlify deploy", "fly deploy", "flyctl deploy", "wrangler deploy",
        "wrangler pages deploy", "firebase deploy", "serverless deploy", "sls deploy", "cdk deploy", "sam deploy",
        "gcloud run deploy", "gcloud app deploy", "gcloud functions deploy", "aws cloudformation deploy", "railway up",
        "kubectl apply", "helm upgrade", "helm install", "terraform apply", "tofu apply", "pulumi up", "kamal deploy",
        "ansible-playbook", "docker stack deploy", "git push heroku", "git push dokku", "eb deploy", "az webapp deploy",
        "az webapp up", "aws ecs update-service", "aws lambda update-function-code", "kubectl set image", "sst deploy",
        "wrangler publish", "supabase functions deploy", "mkdocs gh-deploy", "gh-pages", "skaffold run", "helmfile apply",
        "kubectl rollout status"]),
    (TYPES, Lint, &["mypy", "pyright", "vue-tsc", "ty check"]),
    (FORMAT, Lint, &["cargo fmt", "prettier", "black", "ruff format"]),
];

/// The family of make and of scripts, which may run anything.
pub(super) const ANY: &str = "any";
/// The families of type checkers and formatters. Not everyone calls these lint.
pub(super) const TYPES: &str = "types";
pub(super) const FORMAT: &str = "format";
/// The families of container images, and of scripts such as `test_one_idea.py`. Neither is the project's own build or suite.
pub(super) const IMAGE: &str = "image";
pub(super) const SCRIPT: &str = "script";
/// The family of targets such as `make ci`, which are known to run tests only by their output.
pub(super) const CHECKS: &str = "checks";
const CHECK_NAMES: [&str; 5] = ["ci", "check", "verify", "validate", "precommit"];

/// Programs that run named targets, and their families.
#[rustfmt::skip]
const TARGET_RUNNERS: &[(&str, &[&str])] = &[
    ("js", &["npm", "pnpm", "yarn", "bun", "turbo", "nx"]),
    ("java", &["mvn", "mvnw", "gradle", "gradlew", "sbt"]),
    (ANY, &["make", "gmake", "just", "task", "rake"]),
];

/// Words that give a target or a script its task.
#[rustfmt::skip]
const TARGETS: &[(Task, &[&str])] = &[
    (Test, &["test", "tests", "e2e", "spec"]),
    (Build, &["build", "compile", "assemble", "package"]),
    (Lint, &["lint", "clippy", "vet", "checkstyle", "typecheck"]),
    (Deploy, &["deploy"]),
    (Publish, &["publish", "release"]),
];

/// Words that only start another command.
#[rustfmt::skip]
const WRAPPERS: &[&str] = &["env", "time", "timeout", "sudo", "nice", "nohup", "exec", "stdbuf", "xvfb-run", "cross-env",
    "if", "then", "else", "do", "npx", "bunx", "uvx", "pnpm exec", "pnpm dlx", "npm exec", "yarn dlx", "uv run",
    "poetry run", "pipenv run", "pdm run", "hatch run", "pipx run", "bundle exec", "coverage run", "c8", "nyc",
    "conda run", "pixi run", "devbox run"];

/// Those whose command follows `--` or `-c`.
const LAUNCHERS: &[&str] = &["mise exec", "mise x", "dotenv", "doppler run", "op run", "nix develop", "nix shell"];

/// Commands that run another in a container.
const CONTAINERS: &[&str] = &[
    "docker run",
    "docker exec",
    "docker compose run",
    "docker compose exec",
    "docker-compose run",
    "docker-compose exec",
];

const INTERPRETERS: &[&str] = &["python", "python3", "py", "node", "tsx", "bash", "sh", "zsh", "ruby"];

/// With one of these, a runner does not do its task.
#[rustfmt::skip]
const IDLE_FLAGS: &[&str] = &["--help", "-h", "--version", "--dry-run", "--dryrun", "--no-run", "--list", "-list",
    "--listTests", "--collect-only", "--co", "--init", "--showConfig", "--print-config", "--watch", "--just-print"];

/// Flags that choose a part; their value names it.
#[rustfmt::skip]
const SELECTORS: &[&str] = &["-p", "--package", "--test", "--bin", "-k", "-m", "-t", "-run", "--tests", "--filter", "-F",
    "-g", "--grep", "--testNamePattern", "--testPathPattern", "--project", "-pl", "-Dtest", "-E", "-w", "--env", "--stage",
    "--exclude", "--ignore", "--deselect", "--skip", "--test-name-pattern", "--testPathPatterns", "--example"];
#[rustfmt::skip]
const BARE_SELECTORS: &[&str] = &["--lib", "--doc", "--bins", "--ignored", "--lf", "--last-failed", "--onlyChanged",
    "--changed", "-short", "--prod"];
/// Parts of the names of make's variables that choose a part.
const SELECTING_VARIABLES: &[&str] = &["TEST", "ARGS", "PKG", "FILTER", "FILE", "ENV", "STAGE"];
const FOLDER_FLAGS: &[&str] = &["-C", "--prefix", "--dir", "--cwd", "--directory", "--manifest-path"];

/// Other flags that take a value.
#[rustfmt::skip]
const VALUE_FLAGS: &[&str] = &["--features", "--target", "--profile", "--color", "--reporter", "--config", "-c", "--tb",
    "--cov", "--cov-report", "--format", "-o", "-D", "-W", "-A", "-tags", "-timeout", "--with", "--extra", "--group",
    "--python", "--ext", "--message-format", "-n", "-f", "--test-reporter", "--reporters", "--maxWorkers", "--pool",
    "--junitxml", "--select", "--output-format", "--log-level", "--access", "--console", "-coverprofile", "--mode",
    "-covermode", "--environment", "--log-cli-level", "--dist", "--configuration", "--logger"];

/// Arguments that mean the whole project.
const WHOLE: &[&str] = &["", ".", "...", "test", "tests", "spec", "src", "run", "discover", "all"];

/// A command that does a task.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Runner {
    pub task: Task,
    pub family: String,
    /// The arguments that narrow it; none for the whole project.
    pub part: Vec<String>,
    /// The folder that a flag sends it to.
    pub folder: Option<String>,
}

/// Whether a word of `script` could name a runner. It errs towards yes, and is quick.
pub fn may_be_evidence(script: &str) -> bool {
    use std::collections::HashSet;
    use std::sync::LazyLock;
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
        let runners = RUNNERS.iter().flat_map(|row| row.2).filter_map(|command| pieces(command).next());
        let others = TARGET_RUNNERS.iter().flat_map(|row| row.1).chain(TARGETS.iter().flat_map(|row| row.1));
        runners.filter(|word| *word != "git").chain(others.copied()).chain(CHECK_NAMES).chain(["heroku"]).collect()
    });
    pieces(script).any(|word| WORDS.contains(word))
}

fn pieces(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|piece| !piece.is_empty())
}

/// A program's name, without its folder, version or Windows extension.
fn program(word: &str) -> &str {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    let name = name.split('@').next().unwrap_or(name);
    let name = name.strip_suffix(".exe").or(name.strip_suffix(".cmd")).unwrap_or(name);
    if name.starts_with("python3.") { "python3" } else { name }
}

/// What follows `command` in `words`, if they start with it. Options may come between its words.
fn after<'a>(words: &'a [String], command: &str) -> Option<&'a [String]> {
    let (first, mut rest) = words.split_first()?;
    let more = command.strip_prefix(program(first)).filter(|more| more.is_empty() || more.starts_with(' '))?;
    for wanted in more.split_whitespace() {
        let is_option = |at: usize| rest[at].starts_with(['-', '+']) || at > 0 && takes_value(&rest[at - 1]);
        let at = (0..rest.len()).find(|at| rest[*at] == wanted || !is_option(*at))?;
        rest = (rest[at] == wanted).then_some(&rest[at + 1..])?;
    }
    Some(rest)
}

fn takes_value(flag: &str) -> bool {
    [SELECTORS, FOLDER_FLAGS, VALUE_FLAGS].iter().any(|flags| flags.contains(&flag))
}

/// `words` without the assignments and wrappers in front.
pub(super) fn unwrapped(mut words: &[String]) -> &[String] {
    loop {
        let Some(first) = words.first() else { return words };
        let launched = LAUNCHERS.iter().find_map(|launcher| after(words, launcher));
        let mark = launched.and_then(|_| words.iter().position(|word| ["--", "-c", "--command"].contains(&&**word)));
        let skipped = match first.as_str() {
            _ if mark.is_some() => mark.unwrap_or(0) + 1,
            "-m" => 1,
            flag if takes_value(flag) => 2,
            word => usize::from(word.contains('=') || word.starts_with(|c: char| c == '-' || c.is_ascii_digit())),
        };
        words = match WRAPPERS.iter().find_map(|wrapper| after(words, wrapper)) {
            _ if skipped > 0 => words.get(skipped..).unwrap_or_default(),
            Some(rest) => rest,
            None => return words,
        };
    }
}

/// The tasks that a simple command does.
pub(super) fn recognize(words: &[String]) -> Vec<Runner> {
    let words = unwrapped(words);
    let Some((first, arguments)) = words.split_first() else { return Vec::new() };
    let name = program(first);
    let is_idle =
        |word: &String| IDLE_FLAGS.contains(&word.split('=').next().unwrap_or(word)) && !word.ends_with("=false");
    if arguments.iter().any(is_idle) || name == "make" && arguments.iter().any(|word| word == "-n") {
        return Vec::new();
    }
    if let Some(runner) = listed(words) {
        let pushes = runner.family == IMAGE && arguments.iter().any(|word| word == "--push");
        return pushes.then(|| Runner { task: Publish, ..runner.clone() }).into_iter().chain([runner]).collect();
    }
    if name == "vercel" && arguments.iter().all(|word| word == "--yes" || word == "-y") {
        return vec![narrowed(Deploy, name, &[])];
    }
    if let Some(rest) = CONTAINERS.iter().find_map(|command| after(words, command)) {
        // Which word is the container's name would take all of Docker's options to tell.
        let inside = |at| Some(recognize(&rest[at..])).filter(|found| found.iter().any(|it| it.task == Test));
        let is_nested = rest.iter().any(|word| program(word).starts_with("docker"));
        return (1..rest.len().min(20)).filter(|_| !is_nested).find_map(inside).unwrap_or_default();
    }
    if let Some((family, _)) = TARGET_RUNNERS.iter().find(|(_, programs)| programs.contains(&name)) {
        return targets(family, name, arguments);
    }
    if INTERPRETERS.contains(&name) && !arguments.iter().take(1).any(|flag| ["-c", "-e", "-n", "-"].contains(&&**flag))
    {
        let script = unwrapped(arguments);
        return listed(script).or_else(|| own_script(script)).into_iter().collect();
    }
    first.contains('/').then(|| own_script(words)).flatten().into_iter().collect()
}

fn listed(words: &[String]) -> Option<Runner> {
    RUNNERS.iter().find_map(|&(family, task, commands)| {
        let rest = commands.iter().find_map(|command| after(words, command))?;
        // A formatter checks only when told to.
        let is_idle = family == FORMAT && !rest.iter().any(|word| word == "--check");
        let family = match program(&words[0]) {
            _ if rest.iter().any(|word| word == "--noEmit") => TYPES,
            // One tool's deploy says nothing of another's.
            "flyctl" => "fly",
            tool if task == Deploy => tool,
            _ => family,
        };
        let folder = narrowed(task, family, words).folder;
        (!is_idle).then(|| Runner { folder, ..narrowed(task, family, rest) })
    })
}

/// A script of the project whose name tells its task, such as `scripts/deploy.sh`.
fn own_script(words: &[String]) -> Option<Runner> {
    let (path, arguments) =
        words.split_first().filter(|(path, _)| !path.starts_with("/usr/") && !path.starts_with("/tmp/"))?;
    let name = program(path);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let stem = stem.trim_start_matches("run_").trim_start_matches("run-");
    let mut runner = target(ANY, stem, arguments).or_else(|| target(ANY, pieces(stem).last()?, arguments))?;
    if pieces(stem).count() > 1 {
        runner.family = SCRIPT.into();
        runner.part.push(path.clone());
    }
    // `build_index.py` builds an index, not the project.
    (pieces(stem).count() == 1 || matches!(runner.task, Test | Deploy)).then_some(runner)
}

/// The target `name`, such as `test` or `test:e2e`.
fn target(family: &str, name: &str, arguments: &[String]) -> Option<Runner> {
    let mut words = pieces(name);
    let (first, suite) = (words.next()?, words.next());
    if ["type-check", "check-types", "check:types", "typecheck"].contains(&name) {
        return Some(narrowed(Lint, TYPES, arguments));
    }
    if CHECK_NAMES.contains(&name) {
        return Some(narrowed(Test, CHECKS, arguments));
    }
    let (task, _) = TARGETS.iter().find(|(_, names)| names.contains(&first))?;
    let family = match suite.or((first == "e2e").then_some(first)) {
        Some("watch" | "setup" | "clean" | "notes" | "dry") => return None,
        None | Some("all" | "ci" | "run" | "fix" | "cov" | "coverage") => family.to_owned(),
        Some("unit") => return Some(narrowed(*task, family, &[&["unit".into()], arguments].concat())),
        Some(suite) => format!("{family}:{suite}"),
    };
    Some(narrowed(*task, &family, arguments))
}

/// The targets in the `arguments` of a program such as npm, Maven or make.
fn targets(family: &str, name: &str, arguments: &[String]) -> Vec<Runner> {
    let is_value = |at: usize| at > 0 && (takes_value(&arguments[at - 1]) || arguments[at - 1] == "workspace");
    let is_named = |at: &usize| {
        let word = &arguments[*at];
        let is_option = word.starts_with(|c: char| c == '-' || c.is_ascii_digit()) || word.contains('=');
        !is_option && !is_value(*at) && !["run", "run-script", "workspace"].contains(&word.as_str())
    };
    let (named, options): (Vec<_>, Vec<_>) = (0..arguments.len()).partition(is_named);
    let mut options: Vec<_> = options.into_iter().map(|at| arguments[at].clone()).collect();
    if family == "js" && name != "turbo" {
        // `npm ci` installs.
        let Some(&at) = named.first().filter(|_| arguments[0] != "ci") else { return Vec::new() };
        let others = [&arguments[..at], &arguments[at + 1..]].concat();
        let script = if arguments[at] == "t" { "test" } else { &arguments[at] };
        let program = || listed(&arguments[at..]).filter(|_| name != "npm" || arguments[0] == "run");
        return target(family, script, &others).or_else(program).into_iter().collect();
    }
    let skips_tests =
        arguments.iter().any(|word| word == "-x" || word.contains("skipTests") || word.contains("test.skip"));
    let mut names: Vec<&str> = Vec::new();
    for word in named.iter().map(|at| arguments[*at].as_str()) {
        // Gradle's `:app:test` runs one module's.
        options.extend(word.strip_prefix(':').and_then(|path| Some(path.rsplit_once(':')?.0.replace(':', "/"))));
        match (family, word.rsplit(':').next().unwrap_or(word)) {
            ("java", "compileJava" | "compileKotlin" | "classes" | "jar" | "bootJar" | "assembleDebug") => {
                names.push("build")
            }
            ("java", "testDebugUnitTest") => names.push("test"),
            ("java", "build" | "package" | "verify" | "install") => names.extend(["build", "test"]),
            ("java", "deploy") => names.push("publish"),
            ("java", goal) if goal != "check" => names.push(goal),
            (_, "check") if family != "js" => names.push("test"),
            (_, "all") => names.push("build"),
            _ => names.push(word),
        }
    }
    if named.is_empty() && name.ends_with("make") {
        names.push("build");
    }
    names.retain(|name| !(skips_tests && *name == "test"));
    names.iter().filter_map(|name| target(family, name, &options)).collect()
}

fn narrowed(task: Task, family: &str, arguments: &[String]) -> Runner {
    let mut runner = Runner { task, family: family.to_owned(), part: Vec::new(), folder: None };
    let mut arguments = arguments.iter().map(String::as_str);
    let is_selecting = |name: &str| SELECTING_VARIABLES.iter().any(|part| name.contains(part));
    while let Some(word) = arguments.next() {
        let (flag, attached) = word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value)));
        let value = if takes_value(flag) { attached.or_else(|| arguments.next()) } else { None };
        let part = match value {
            Some(folder) if FOLDER_FLAGS.contains(&flag) => {
                runner.folder = Some(folder.trim_end_matches("Cargo.toml").to_owned());
                continue;
            }
            Some(value) if SELECTORS.contains(&flag) && !value.starts_with("no:") => value,
            _ if is_selecting(flag) && attached.is_some_and(|value| !value.starts_with('-')) => &word[flag.len() + 1..],
            _ if BARE_SELECTORS.contains(&word) => word,
            _ if word.starts_with(['-', '+']) || attached.is_some() || word.parse::<f64>().is_ok() => continue,
            _ => word,
        };
        let part = part.trim_start_matches("./").trim_end_matches("/...").trim_end_matches('/');
        if !WHOLE.contains(&part) && part.len() > 1 {
            runner.part.push(part.to_owned());
        }
    }
    runner
}
