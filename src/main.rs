fn main() -> std::process::ExitCode {
    minigc::main()
}
