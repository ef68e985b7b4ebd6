fn main() -> std::process::ExitCode {
    clear_resume::main()
}
