//! What a command's words say it is for. This is the last resort, for tools that succeed in silence: output comes first.

use super::Task::{self, Build, Deploy, Format, Lint, Publish, Test, Types};
use crate::audit::lexicon::Lexicon;
use crate::text::among;

/// Tools whose words do not name their task, by family: a language, and after a colon a suite or tool of its own.
#[rustfmt::skip]
const TOOLS: &[((Task, &str), &str)] = &[
    ((Test, "rust"), "cargo t|nextest|cargo llvm-cov"),
    ((Test, "js"), "jest|vitest|mocha|ava|jasmine|node --test|tsx --test|npm t"),
    ((Test, "js:e2e"), "playwright test|cypress run"),
    ((Test, "python"), "pytest|unittest|tox|nox"),
    ((Test, "ruby"), "rspec|minitest"),
    ((Test, "php"), "phpunit|pest"),
    ((Test, "go"), "gotestsum"),
    ((Test, ""), "ctest|bats|make check"),
    ((Build, "rust"), "cargo check|cargo b|rustc"),
    ((Build, "go"), "go install"),
    ((Build, "js"), "webpack|tsup|esbuild|rollup"),
    ((Build, "java"), "javac"),
    ((Build, "c"), "gcc|g++|clang|cmake --build|ninja"),
    ((Build, ":image"), "docker build|docker buildx|podman build|docker --build|docker-compose --build"),
    ((Types, "js"), "tsc|vue-tsc|tsgo|svelte-check|deno check|astro check"),
    ((Types, "python"), "mypy|pyright|basedpyright|ty check"),
    ((Types, "php"), "phpstan|psalm"),
    ((Lint, "rust:clippy"), "clippy"),
    ((Lint, "go:vet"), "go vet"),
    ((Lint, "go"), "golangci-lint|staticcheck"),
    ((Lint, "js"), "eslint|oxlint|biome check|biome ci"),
    ((Lint, "python:ruff"), "ruff check"),
    ((Lint, "python:flake8"), "flake8"),
    ((Lint, "python:pylint"), "pylint"),
    ((Lint, "ruby"), "rubocop|standardrb"),
    ((Lint, "shell"), "shellcheck"),
    ((Lint, ""), "pre-commit run|prek run"),
    ((Format, "js"), "prettier"),
    ((Format, "go"), "gofmt|gofumpt|goimports"),
    ((Format, "python"), "black|isort"),
    ((Format, "rust"), "rustfmt"),
    ((Deploy, ""), "kubectl apply|kubectl rollout|helm upgrade|helm install|terraform apply|tofu apply|\
        pulumi up|railway up|vercel --prod|ansible-playbook|git heroku"),
    ((Publish, ":image"), "docker push|podman push"),
    ((Publish, "python"), "twine upload"),
    ((Publish, "ruby"), "gem push"),
    ((Publish, ""), "gh release create|semantic-release|goreleaser"),
];

static BY_NAME: Lexicon<(Task, &str), 256> = Lexicon::new(TOOLS, b'|');

/// Words by which a subcommand, a target or a script names its task.
const TARGETS: [(Task, &str); 7] = [
    (Types, "typecheck typechecks types tsc"),
    (Test, "test tests spec specs e2e unittest"),
    (Lint, "lint"),
    (Format, "fmt format"),
    (Build, "build compile assemble"),
    (Deploy, "deploy redeploy"),
    (Publish, "publish"),
];

/// The programs that tell a language.
#[rustfmt::skip]
const LANGUAGES: [(&str, &str); 8] = [
    ("rust", "cargo"), ("go", "go"), ("js", "npm npx pnpm yarn bun bunx deno node turbo nx next vite biome tsx"),
    ("python", "python python3 uv poetry pdm hatch ruff"), ("java", "mvn mvnw gradle gradlew"), ("dotnet", "dotnet"),
    ("ruby", "bundle rake rails ruby"), ("php", "composer php"),
];

/// Programs that show, move or fetch things, and never check a project.
const BYSTANDERS: &str = ": [ [[ ag awk base64 basename bat cat cd chmod chown cmp column command cp curl cut date df \
    diff dig dirname du echo exit export false fd file find gh git grep head hostname id jq kill killall less ln ls \
    lsof md5sum mkdir mktemp more mv nl od open perl pgrep ping pkill popd printenv printf ps pushd pwd read readlink \
    realpath return rg rm rmdir sed seq set sha256sum shasum sleep sort source . ss stat strings tail tar tee test \
    touch tr tree true type uname uniq unset unzip wait wc wget which whoami xargs xxd yq zip";

/// Subcommands after which a tool's name is only a name, as in `npm install jest`.
const CHORES: &str = "add doc env i info init install list ls mod new outdated remove show uninstall update upgrade \
    version view which why get logs plan ps search";

/// With one of these, a tool does not do its task.
const IDLE: &str = "--help -h --version --dry-run --dryrun --list -list --listTests --collect-only --co --init \
    --showConfig --print-config --just-print";

/// Flags whose value chooses a part, flags that choose one by themselves, and flags that are known to take no value.
const SELECTORS: &str = "-p --package --test --bin -k -m -t -run --run --tests --filter -F -g --grep --project -pl \
    --testNamePattern --testPathPattern --testPathPatterns --test-name-pattern -Dtest -E --workspace -w --ignore \
    --exclude --deselect --skip -skip --example --stage --env";
const NARROWING: &str = "--lib --doc --bins --lf --last-failed --onlyChanged --changed --prod";
const SWITCHES: &str = "-- -q -v -vv -x -s -race -short -cover --quiet --verbose --release --locked --offline --run \
    --nocapture --noEmit --workspace --all --all-features --all-targets --no-fail-fast --check --fix --lib";
const FOLDER_FLAGS: &str = "-C --prefix --dir --cwd --directory --manifest-path";

/// Arguments that mean the whole project.
const WHOLE: &str = ". ... test tests spec src run discover all check clean";

/// A task that a command's words name.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct NamedTask {
    pub task: Task,
    /// The language if it is known, and after a colon a suite that plain runs leave out, as in `js:e2e`.
    pub family: String,
    /// The arguments that narrow it; none for the whole project.
    pub part: Vec<String>,
    /// The folder that a flag sends it to.
    pub folder: Option<String>,
}

/// A program's name, without its folder, version or Windows extension.
pub(super) fn program(word: &str) -> &str {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    let name = name.split('@').next().unwrap_or(name);
    let name = name.strip_suffix(".exe").or(name.strip_suffix(".cmd")).unwrap_or(name);
    if name.starts_with("python3.") { "python3" } else { name }
}

/// Whether a command is known to be no test, build, lint or release.
pub(super) fn is_bystander(words: &[String]) -> bool {
    let Some(first) = words.first().map(|word| program(word)) else { return true };
    let is_idle = |word: &String| among(IDLE, word.split('=').next().unwrap_or(word)) && !word.ends_with("=false");
    let is_inline =
        among("python python3 node bun ruby", first) && words.get(1).is_some_and(|it| among("-c -e -p -", it));
    let is_chore = words.iter().skip(1).take(3).take_while(|word| !among("run exec test", word));
    let is_chore = is_chore.clone().any(|word| among(CHORES, word)) && language(words) != "java";
    let is_errand = among(BYSTANDERS, first) || is_chore || first == "npm" && words.get(1).is_some_and(|it| it == "ci");
    let is_listed = || tool(&words[..words.len().min(4)]).is_some_and(|(at, ..)| at == 0);
    is_inline || words.iter().any(is_idle) || is_errand && !is_listed()
}

/// The tasks that a simple command names, whatever wraps it.
pub(super) fn intents(words: &[String]) -> Vec<NamedTask> {
    if is_bystander(words) {
        return Vec::new();
    }
    let mut found = match tool(words) {
        // In `ruff format` and `npm run lint -- eslint`, the target decides.
        Some((at, task, family, rest)) if targets(&words[..at]).is_empty() => vec![narrowed(task, family, &rest)],
        _ => targets(words),
    };
    if found.iter().any(|it| it.task == Build && it.family == ":image") && words.iter().any(|word| word == "--push") {
        found.push(narrowed(Publish, ":image", &[]));
    }
    let folder = narrowed(Test, "", words).folder;
    let only_compiles = words.iter().any(|word| word == "--no-run" || word == "-c" && language(words) == "go");
    for intent in &mut found {
        intent.folder.clone_from(&folder);
        intent.task = if only_compiles && intent.task == Test { Build } else { intent.task };
    }
    found
}

/// What a tool is for that a note calls by its bare name, such as "ruff".
pub(super) fn named(name: &str) -> Option<NamedTask> {
    let found = match name {
        "vet" => BY_NAME.get("go vet"),
        "black" | "pest" | "ava" => None,
        "ruff" | "biome" | "playwright" | "cypress" | "pre-commit" => commands(name).next().map(|(_, tool)| tool),
        _ => BY_NAME.get(name).filter(|_| !name.contains(' ')),
    };
    found.map(|(task, family)| narrowed(task, family, &[]))
}

/// The listed commands of `program`, each as the words that follow it.
fn commands(program: &str) -> impl Iterator<Item = (&'static str, (Task, &'static str))> {
    BY_NAME.like(program).filter_map(move |(command, tool)| {
        Some((command.strip_prefix(program).filter(|rest| rest.is_empty() || rest.starts_with(' '))?, tool))
    })
}

/// Whether `script` seems to name a test, a build or a lint. It parses nothing, so that a hook can ask.
pub fn names_check(script: &str) -> bool {
    let commands = script.lines().take(5).flat_map(|line| line.split(['|', ';', '&', '('])).take(20);
    let words = commands.map(|command| command.split_whitespace().take(12).map(str::to_owned).collect::<Vec<_>>());
    words.flat_map(|words| intents(&words)).any(|intent| !intent.task.is_release())
}

fn language(words: &[String]) -> &'static str {
    let of = |word: &String| LANGUAGES.iter().find(|(_, programs)| among(programs, program(word)));
    words.iter().take(6).find_map(of).map_or("", |(language, _)| language)
}

/// The first listed tool among `words`: its position, task and family, and its arguments.
fn tool(words: &[String]) -> Option<(usize, Task, &'static str, Vec<String>)> {
    (0..words.len().min(12)).filter(|at| *at == 0 || words[at - 1] != "--with").find_map(|at| {
        commands(program(&words[at])).find_map(|(wanted, (task, family))| {
            let mut rest = words[at + 1..].to_vec();
            for word in wanted.split_whitespace() {
                let near = if word.starts_with('-') { rest.len() } else { 3 };
                rest.remove(rest.iter().take(near).position(|it| it == word)?);
            }
            Some((at, task, family, rest))
        })
    })
}

/// The tasks of the subcommands, targets or scripts in `words`, as in `make lint test` and `./scripts/deploy.sh`.
fn targets(words: &[String]) -> Vec<NamedTask> {
    let (language, first) = (language(words), words.first().map_or("", |word| program(word)));
    let is_value = |at: usize| at > 0 && (among(SELECTORS, &words[at - 1]) || among(FOLDER_FLAGS, &words[at - 1]));
    let is_named = |at: &usize| !words[*at].starts_with('-') && !words[*at].contains('=');
    let is_named = |at: &usize| is_named(at) && (!is_value(*at) || words[at - 1] == "-m");
    let named: Vec<_> = (0..words.len()).filter(is_named).take(8).collect();
    let takes_many = language == "java" || words.iter().any(|word| among("make gmake just turbo task", program(word)));
    let mut found = Vec::new();
    for &at in &named {
        let word = words[at].as_str();
        let is_target = |other: &usize| takes_many && named.contains(other) || *other == at;
        let arguments = (0..words.len()).filter(|other| !is_target(other) && (*other > at || !named.contains(other)));
        let mut arguments: Vec<_> = arguments.map(|other| words[other].clone()).collect();
        // Gradle's `:app:test` is one module's.
        arguments.extend(word.strip_prefix(':').and_then(|path| Some(path.rsplit_once(':')?.0.replace(':', "/"))));
        let skips_tests = words.iter().any(|it| it == "-x" || it.contains("skipTests") || it.contains("test.skip"));
        let names: &[&str] = match (language, word.rsplit(':').next().unwrap_or(word)) {
            ("java", "build" | "package" | "verify" | "install" | "check") if !skips_tests => &["build", "test"],
            ("java", "package" | "verify" | "install" | "classes" | "jar") => &["build"],
            ("java", "test") if skips_tests => &[],
            ("java", "deploy") => &["publish"],
            ("java", goal) => &[goal.split(char::is_uppercase).next().unwrap_or(goal)],
            _ => &[word],
        };
        found.extend(names.iter().filter_map(|name| target(language, name, &arguments)));
        if !found.is_empty() && !takes_many {
            break;
        }
    }
    if first.ends_with("make") && named.iter().skip(1).all(|at| words[*at] == "all" || words[*at].parse::<u8>().is_ok())
    {
        found.push(narrowed(Build, "", &[]));
    }
    found
}

/// The task of one name, such as `test`, `test:e2e` or `scripts/run_tests.sh`.
fn target(language: &str, name: &str, arguments: &[String]) -> Option<NamedTask> {
    let file = program(name).rsplit_once('.').map(|(stem, _)| stem);
    let stem = file.unwrap_or(program(name)).replace("type-check", "typecheck").replace("type:check", "typecheck");
    let pieces: Vec<_> =
        stem.split([':', '-', '_', '.']).filter(|piece| !among("run all ci check fix", piece)).collect();
    let (task, names) = TARGETS.iter().find(|(_, names)| pieces.iter().any(|piece| among(names, piece)))?;
    let rest: Vec<_> = pieces.iter().filter(|piece| !among(names, piece) || **piece == "e2e").collect();
    let mut intent = narrowed(*task, language, arguments);
    match rest[..] {
        _ if name.starts_with("/tmp/") || name.contains("://") => return None,
        [] | [&("cov" | "coverage")] => {}
        [&"unit"] => intent.part.insert(0, "unit".into()),
        _ if rest.iter().any(|piece| among("watch setup clean notes dry", piece)) => return None,
        // `build_index.py` builds an index, not the project.
        _ if (file.is_some() || !name.contains(':') && !among(names, pieces[0])) && !matches!(task, Test | Deploy) => {
            return None;
        }
        _ if file.is_some() => {
            intent.family = format!("{language}:script");
            intent.part.insert(0, name.trim_start_matches("./").to_owned());
        }
        [suite, ..] => intent.family = format!("{language}:{suite}"),
    }
    Some(intent)
}

fn narrowed(task: Task, family: &str, arguments: &[String]) -> NamedTask {
    let mut intent = NamedTask { task, family: family.to_owned(), part: Vec::new(), folder: None };
    let is_selecting = |name: &str| ["TEST", "ARGS", "PKG", "FILTER", "FILE", "ENV"].iter().any(|it| name.contains(it));
    for (at, word) in arguments.iter().enumerate() {
        let before = at.checked_sub(1).map_or("", |at| &arguments[at]);
        let (flag, value) = match word.split_once('=') {
            Some((flag, value)) if !before.starts_with('-') || flag.starts_with('-') => (flag, value),
            _ if word.starts_with(['-', '+']) => (word.as_str(), ""),
            _ => (if before.starts_with('-') && !before.contains('=') { before } else { "" }, word.as_str()),
        };
        let part = match flag {
            _ if among(FOLDER_FLAGS, flag) && !value.is_empty() => {
                intent.folder = Some(value.trim_end_matches("Cargo.toml").to_owned());
                continue;
            }
            "--ignored" if value.is_empty() => {
                intent.family = format!("{family}:ignored");
                continue;
            }
            _ if value.is_empty() && among(NARROWING, flag) => flag,
            "-tags" | "--tags" if task == Test => {
                intent.family = format!("{family}:{value}");
                continue;
            }
            "" => value,
            _ if among(SELECTORS, flag) && !value.starts_with("no:") || among(SWITCHES, flag) => value,
            _ if is_selecting(flag) && !value.starts_with('-') => value,
            // The value of a flag that is not known, unless it is plainly a path to tests.
            _ if !word.contains('=') && value.contains('/') && (value.contains("test") || value.ends_with("...")) => {
                value
            }
            _ => continue,
        };
        let part = part.trim_start_matches("./").trim_end_matches("/...").trim_end_matches('/');
        if part.len() > 1 && !among(WHOLE, part) && part.parse::<f64>().is_err() {
            intent.part.push(part.to_owned());
        }
    }
    intent
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(command: &str) -> String {
        let words: Vec<_> = command.split(' ').map(str::to_owned).collect();
        let show = |it: &NamedTask| format!("{:?} {} {}", it.task, it.family, it.part.join(" ")).trim().to_owned();
        intents(&words).iter().map(show).collect::<Vec<_>>().join(", ")
    }

    #[test]
    fn a_task_is_named_whatever_wraps_it() {
        for (command, expected) in [
            ("direnv exec . pytest -n auto --cov api", "Test python"),
            ("uv run --with pytest ruff check src", "Lint python:ruff"),
            ("mise run test:ci", "Test"),
            ("cargo xtask test", "Test rust"),
            ("cargo test -q parser -- --test-threads 1", "Test rust parser"),
            ("cargo test --no-run", "Build rust"),
            ("pnpm --filter web test", "Test js web"),
            ("npm run test:e2e", "Test js:e2e"),
            ("npm run tsc:check", "Types js"),
            ("go test -tags=integration -count=1 ./cart/... -run TestTax", "Test go:integration cart TestTax"),
            ("make -j4 lint test", "Lint, Test"),
            ("make -j 4", "Build"),
            ("./gradlew :app:test", "Test java app"),
            ("mvn package -DskipTests", "Build java"),
            ("bash scripts/run_tests.sh", "Test"),
            ("./deploy.sh staging", "Deploy  staging"),
        ] {
            assert_eq!(read(command), expected, "{command}");
        }
    }

    #[test]
    fn a_mention_names_none() {
        for command in [
            "npm install -D jest",
            "grep -r pytest .",
            "pytest --collect-only",
            "npm publish --dry-run",
            "python build_index.py",
            "git commit -m test",
            "test -f a",
        ] {
            assert_eq!(read(command), "", "{command}");
        }
    }
}
