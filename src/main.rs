fn main() -> std::process::ExitCode {
    clear_resume::frontend::cli::main()
}
