//! Folders, discs and write-back.
