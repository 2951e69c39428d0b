//! The `dzx` command.

fn main() {}
