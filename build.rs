//! Rebuilds the binary when a file is added to, or removed from, the plugin folders that it embeds.

fn main() {
    for folder in ["agents", "hooks", "skills"] {
        println!("cargo::rerun-if-changed=plugin/{folder}");
    }
}
