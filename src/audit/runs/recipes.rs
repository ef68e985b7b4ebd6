//! What a project's own `package.json`, Makefile, justfile or `mise.toml` says that a task does.

use super::tools::program;
use crate::text::among;

/// The script of the task that `words` run. `read` gives the text of a file in the command's folder.
pub(super) fn recipe(words: &[String], read: impl Fn(&str) -> Option<String>) -> Option<String> {
    let mut named = words.iter().skip(1).filter(|word| !among("run run-script task -s --silent", word));
    // A flag may send it to another folder, and `bun test` is Bun's own.
    let name = named.next().filter(|name| !name.starts_with('-') && words[..2] != ["bun", "test"])?;
    let is_alone = named.all(|word| word.contains('=') || word.starts_with("-j"));
    match program(&words[0]) {
        "npm" | "pnpm" | "yarn" | "bun"
            if !words.iter().any(|word| among("-w --workspace --workspaces --filter --prefix", word)) =>
        {
            let manifest: serde_json::Value = serde_json::from_str(&read("package.json")?).ok()?;
            Some(manifest["scripts"][name].as_str()?.to_owned())
        }
        "make" if is_alone => rule(&read("Makefile")?, name, "make"),
        "just" if is_alone => rule(&read("justfile").or_else(|| read("Justfile"))?, name, "just"),
        "mise" => {
            let file: toml_edit::DocumentMut = read("mise.toml").or_else(|| read(".mise.toml"))?.parse().ok()?;
            let task = file.get("tasks")?.get(name)?;
            let listed =
                |key| task.get(key).and_then(|it| it.as_array()).into_iter().flatten().filter_map(|it| it.as_str());
            let own = task.as_str().or_else(|| task.get("run")?.as_str()).into_iter().chain(listed("run"));
            Some(joined(listed("depends").map(|name| format!("mise run {name}")).chain(own.map(str::to_owned))))
        }
        _ => None,
    }
}

/// The rule `name` of a Makefile or a justfile, after those that it depends on.
fn rule(file: &str, name: &str, runner: &str) -> Option<String> {
    let mut lines = file.lines();
    let needs =
        lines.find_map(|line| line.strip_prefix(name)?.strip_prefix(':').filter(|rest| !rest.starts_with('=')))?;
    let needs = needs.split('#').next()?.split_whitespace().map(|name| format!("{runner} {name}"));
    let body = lines
        .take_while(|line| line.starts_with(char::is_whitespace))
        .collect::<Vec<_>>()
        .join("\n")
        .replace("\\\n", " ");
    let steps = body.lines().map(|line| line.trim().trim_start_matches('@')).filter(|line| !line.starts_with('#'));
    Some(joined(needs.chain(steps.map(str::to_owned))))
}

/// Steps of which each must succeed.
fn joined(steps: impl Iterator<Item = String>) -> String {
    steps.filter(|step| !step.is_empty()).map(|step| format!("({step})")).collect::<Vec<_>>().join(" && ")
}
