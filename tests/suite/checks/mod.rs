//! `dzx check`: every code, the baseline, edits, and the command's output.

mod baseline;
pub mod codes;
mod collision;
mod command;
mod edits;
pub mod game;
mod own_rules;
mod reach;
mod skyward_sword;
mod twilight_princess;
mod wind_waker;
