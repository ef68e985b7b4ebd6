//! Watches the plugin folders that the binary embeds, and trims what the binary loads at each start.

fn main() {
    for folder in ["agents", "hooks", "skills"] {
        println!("cargo::rerun-if-changed=plugin/{folder}");
    }
    // With its own copy of the unwinder, the binary does not load libgcc_s, which is a tenth of an idle hook's time.
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
}
