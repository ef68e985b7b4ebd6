//! Edits to JSON with comments that leave the rest of the text as it is.

use anyhow::{Context, Result};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

use crate::frontend::setup::{PROGRAM, SERVER};

/// JSON plus comments and trailing commas. Anything looser is a mistake that the client would reject.
const DIALECT: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// The value of a document; null if it is empty.
pub fn read(text: &str) -> Result<Value> {
    Ok(parse(text)?.to_serde_value().unwrap_or_default())
}

/// Sets each value that `wanted` holds, at any depth.
pub fn merge(text: &str, wanted: &Value) -> Result<String> {
    edit(text, |top| merge_into(top, wanted))
}

pub fn remove_server(text: &str, table: &str, original: &Value) -> Result<String> {
    edit(text, |top| {
        if let Some(server) = top.object_value(table).and_then(|servers| servers.get(SERVER)) {
            server.remove();
        }
        prune(top, table, original);
        Ok(())
    })
}

/// Removes `key` if it holds nothing, not even a comment, and `original` did not have it.
pub fn prune(object: &CstObject, key: &str, original: &Value) {
    let text = object.get(key).and_then(|property| property.value()).map(|value| value.to_string());
    let is_empty = text.is_some_and(|text| matches!(String::from_iter(text.split_whitespace()).as_str(), "{}" | "[]"));
    if let Some(property) = object.get(key).filter(|_| is_empty && original.get(key).is_none()) {
        property.remove();
    }
}

/// The command of the first hook of ours. `program` is this binary as a shell word, here and below.
pub fn hook_command(text: &str, program: &str) -> Result<Option<String>> {
    let root = parse(text)?;
    let events = root.object_value().and_then(|top| top.object_value("hooks")).map(|hooks| hooks.properties());
    let mut handlers =
        events.iter().flatten().filter_map(|event| event.array_value()).flat_map(|list| ours(&list, program));
    Ok(handlers.find_map(|handler| command_of(&handler)))
}

/// Adds the hooks of `template`, run by `program`. One of ours that is there already keeps its timeout.
pub fn add_hooks(text: &str, template: &str, program: &str) -> Result<String> {
    let wanted = read(template)?;
    let command = hook_command(template, PROGRAM)?.context("a hook file has no hook")?.replacen(PROGRAM, program, 1);
    edit(text, |top| {
        for (key, value) in fields(&wanted).filter(|(key, _)| *key != "hooks" && top.get(key).is_none()) {
            top.append(key, input(value));
        }
        let hooks = top.object_value_or_create("hooks").context("hooks is not an object")?;
        for (event, definitions) in fields(&wanted["hooks"]) {
            let list = hooks.array_value_or_create(event).with_context(|| format!("{event} is not a list"))?;
            if ours(&list, program).is_empty() {
                list.append(input(&definitions[0]));
            }
            let mut wanted = definitions[0]["hooks"].get(0).unwrap_or(&definitions[0]).clone();
            wanted["command"] = command.as_str().into();
            wanted.as_object_mut().map(|handler| handler.remove("timeout"));
            ours(&list, program).iter().try_for_each(|handler| merge_into(handler, &wanted))?;
        }
        Ok(())
    })
}

pub fn remove_hooks(text: &str, template: &str, program: &str, original: &Value) -> Result<String> {
    let added = read(template)?;
    edit(text, |top| {
        let Some(hooks) = top.object_value("hooks") else { return Ok(()) };
        for event in hooks.properties() {
            if let (Some(name), Some(list)) = (event.decoded_name(), event.array_value())
                && remove_ours(&list, program)
            {
                prune(&hooks, &name, &original["hooks"]);
            }
        }
        prune(top, "hooks", original);
        // A key such as `version` stays if the user has added hooks, which may need it.
        if top.get("hooks").is_none_or(|left| left.to_serde_value().as_ref() == original.get("hooks")) {
            let unneeded = fields(&added).filter(|(key, _)| original.get(key).is_none());
            unneeded.filter_map(|(key, _)| top.get(key)).for_each(|property| property.remove());
        }
        Ok(())
    })
}

/// Applies `change` to the document's top-level object, which is made if the text is empty.
pub fn edit(text: &str, change: impl FnOnce(&CstObject) -> Result<()>) -> Result<String> {
    let root = parse(text)?;
    change(&root.object_value_or_create().context("it is not a JSON object")?)?;
    Ok(root.to_string())
}

fn parse(text: &str) -> Result<CstRootNode> {
    CstRootNode::parse(text, &DIALECT).context("it is not valid JSON")
}

fn merge_into(object: &CstObject, wanted: &Value) -> Result<()> {
    for (key, value) in fields(wanted) {
        match object.get(key) {
            None => drop(object.append(key, input(value))),
            Some(old) if value.is_object() => {
                merge_into(&old.object_value().with_context(|| format!("{key} is not an object"))?, value)?;
            }
            // The user's own arguments, after ours, stay.
            Some(old) if old.to_serde_value().is_some_and(|old| extends(&old, value)) => {}
            Some(old) => old.set_value(input(value)),
        }
    }
    Ok(())
}

fn extends(old: &Value, wanted: &Value) -> bool {
    old.as_array().zip(wanted.as_array()).map_or(old == wanted, |(old, wanted)| old.starts_with(wanted))
}

/// Our handlers in an event's list, whether they stand in it directly or in a group.
fn ours(list: &CstArray, program: &str) -> Vec<CstObject> {
    let objects = list.elements().into_iter().filter_map(|element| element.as_object());
    let handlers =
        objects.flat_map(|object| object.array_value("hooks").map_or(vec![object], |group| ours(&group, program)));
    handlers.filter(|handler| is_our_handler(handler, program)).collect()
}

/// Removes our handlers, and each group that this empties. Returns whether there were any.
fn remove_ours(list: &CstArray, program: &str) -> bool {
    let had_any = !ours(list, program).is_empty();
    for object in list.elements().iter().filter_map(CstNode::as_object) {
        let empties = |group: CstArray| remove_ours(&group, program) && group.elements().is_empty();
        if is_our_handler(&object, program) || object.array_value("hooks").is_some_and(empties) {
            object.remove();
        }
    }
    had_any
}

fn is_our_handler(handler: &CstObject, program: &str) -> bool {
    let command = command_of(handler).unwrap_or_default();
    // By its arguments alone, another tool's hook could pass for ours.
    command.split_once(" hook --client ").is_some_and(|(runs, _)| runs.contains(PROGRAM) || runs == program)
}

fn command_of(handler: &CstObject) -> Option<String> {
    handler.get("command")?.value()?.as_string_lit()?.decoded_value().ok()
}

/// An object's fields, in the order in which people write a server or a hook.
fn fields(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let mut fields: Vec<_> = object.as_object().into_iter().flatten().collect();
    fields.sort_by_key(|(key, _)| (*key != "type", *key != "command"));
    fields.into_iter()
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(_) => {
            CstInputValue::Object(fields(value).map(|(key, item)| (key.clone(), input(item))).collect())
        }
    }
}
