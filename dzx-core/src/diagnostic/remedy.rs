//! What a caller can do about a failure.

/// Something that the caller can give or allow so that a refused job succeeds.
///
/// Messages name no command-line flag. A front end says how its users do each of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Remedy {
    /// Pick a stage, a room or a member.
    Select,
    /// Take every match, or say which one.
    TakeAll,
    /// Name the game, or name another.
    NameGame,
    /// Give the game under the mod.
    GiveBaseline,
    /// Give the game under the mod, or vouch that nothing else is affected.
    AssumeComplete,
    /// Insert or remove entries with an edit that renumbers, or accept the new indexes.
    AllowShifts,
    /// Give a ROM.
    GiveRom,
    /// Name the source whose layouts the text replaces.
    PackInto,
    /// Name the room or stage that the text is to replace, although it came from another.
    ConfirmTarget,
    /// Write a copy, and leave the source.
    WriteCopy,
    /// Write the changed files to a folder.
    WriteFolder,
    /// Edit the source itself.
    EditInPlace,
    /// Edit the existing output, so that the new edits join those that it holds.
    AddToOutput,
    /// Name another output, or allow this one to be replaced.
    Overwrite,
}
