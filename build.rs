//! Rebuilds the crate when a file is added to, or changed in, a plugin folder that the binary embeds.

fn main() {
    for folder in ["agents", "hooks", "skills"] {
        println!("cargo::rerun-if-changed=plugin/{folder}");
    }
}
