//! The only code that asks the local `docker` command. It lists, so no word of a note reaches its arguments.

use std::cell::OnceCell;
use std::io::ErrorKind;
use std::process::Command;
use std::time::Instant;

use crate::audit::evidence::{Answer, Container, Engine, Image, Unknown};
use crate::system::process;

/// The engine, asked at most once for each list.
pub struct Docker {
    deadline: Instant,
    images: OnceCell<Answer<Vec<Image>>>,
    containers: OnceCell<Answer<Vec<Container>>>,
}

impl Docker {
    pub fn new(deadline: Instant) -> Self {
        Docker { deadline, images: OnceCell::new(), containers: OnceCell::new() }
    }

    /// The rows of a listing command whose `format` has three columns.
    fn list<T>(&self, command: &[&str], format: &str, row: impl Fn([String; 3]) -> T) -> Answer<Vec<T>> {
        let mut docker = Command::new("docker");
        docker.args(command).args(["--no-trunc", "--format", format]);
        let output = process::run(&mut docker, self.deadline).map_err(|error| match error.kind() {
            ErrorKind::TimedOut => Unknown::CutShort("docker did not answer in time".into()),
            _ => Unknown::from("there is no docker command here"),
        })?;
        if !output.status.success() {
            return Err("docker cannot reach an engine".into());
        }
        let columns = |line: &str| line.split('\t').map(str::to_owned).collect::<Vec<_>>().try_into().ok();
        let rows: Option<_> =
            String::from_utf8_lossy(&output.stdout).lines().map(|line| columns(line).map(&row)).collect();
        rows.ok_or("docker's answer was not understood".into())
    }
}

impl Engine for Docker {
    fn images(&self) -> Answer<&[Image]> {
        let row = |[repository, tag, id]: [String; 3]| Image { repository, tag, id };
        let list = || self.list(&["images"], "{{.Repository}}\t{{.Tag}}\t{{.ID}}", row);
        self.images.get_or_init(list).as_deref().map_err(Clone::clone)
    }

    fn containers(&self) -> Answer<&[Container]> {
        let row = |[name, state, id]: [String; 3]| Container { name, state, id };
        let list = || self.list(&["ps", "--all"], "{{.Names}}\t{{.State}}\t{{.ID}}", row);
        self.containers.get_or_init(list).as_deref().map_err(Clone::clone)
    }
}
