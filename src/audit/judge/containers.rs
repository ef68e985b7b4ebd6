//! Claims about images and containers, held against the local engine.

use super::{Ruling, some_of};
use crate::audit::claim::ContainerState;
use crate::audit::evidence::{Answer, Engine};

fn is_id(name: &str, id: &str) -> bool {
    name.len() >= 7 && id.trim_start_matches("sha256:").starts_with(name.trim_start_matches("sha256:"))
}

/// A name without the prefixes that Docker leaves out and Podman lists.
fn short(name: &str) -> &str {
    name.trim_start_matches("localhost/").trim_start_matches("docker.io/").trim_start_matches("library/")
}

pub fn image(name: &str, present: bool, engine: &dyn Engine) -> Answer<Ruling> {
    let plain = short(name);
    let plain = plain.split('@').next().unwrap_or(plain);
    let tagged = plain.rsplit_once(':').filter(|(_, tag)| !tag.contains('/'));
    let (repository, tag) = tagged.map_or((plain, None), |(repository, tag)| (repository, Some(tag)));
    let images = engine.images()?;
    let siblings: Vec<_> = images.iter().filter(|image| short(&image.repository) == repository).collect();
    let found = siblings.iter().any(|image| tag.is_none_or(|tag| image.tag == tag));
    Ok(if found || images.iter().any(|image| is_id(name, &image.id)) {
        Ruling::of(present, "the local engine has it".into())
    } else if !siblings.is_empty() {
        Ruling::of(
            !present,
            format!("no such tag; the local engine has {}", some_of(siblings.iter().map(|image| &image.tag))),
        )
    } else if present && repository.split_once('/').is_some_and(|(host, _)| host.contains(['.', ':'])) {
        Ruling::Unseen("not in the local engine; it may be in its registry".into())
    } else {
        Ruling::of(!present, "the local engine has no such image".into())
    })
}

pub fn container(name: &str, said: ContainerState, engine: &dyn Engine) -> Answer<Ruling> {
    let containers = engine.containers()?;
    // Compose names the containers of a service `project-service-1`.
    let is_service = |full: &str| {
        let unnumbered = full.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix(['-', '_']);
        unnumbered.and_then(|rest| rest.strip_suffix(name)).is_some_and(|project| project.ends_with(['-', '_']))
    };
    let exact = containers.iter().find(|container| container.name == name || is_id(name, &container.id));
    let services = containers.iter().filter(|container| is_service(&container.name));
    let Some(found) = exact.or_else(|| services.min_by_key(|container| container.state != "running")) else {
        let holds = matches!(said, ContainerState::Absent | ContainerState::Stopped);
        return Ok(Ruling::of(holds, "the local engine has no such container".into()));
    };
    let holds = match said {
        ContainerState::Running => found.state == "running",
        ContainerState::Stopped => found.state != "running",
        ContainerState::Absent => false,
    };
    Ok(Ruling::of(holds, format!("{} is {}", found.name, found.state)))
}
