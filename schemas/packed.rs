//! The form in which built-in schemas are embedded. Each record, class and enum is encoded
//! on its own, so that a run decodes only those it meets.

use std::marker::PhantomData;

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::definition::{About, ChunkDef, ClassDef, EnumDef, PerformerDef, RecordDef, Role, Stage};

/// All the schema files of one game.
#[derive(Serialize, Deserialize)]
pub struct Packed<'a> {
    /// What holds for all its files.
    pub about: About,
    /// What fields can refer to.
    pub roles: Vec<Role>,
    /// Its chunks.
    pub chunks: Vec<ChunkDef>,
    /// Its records, by name.
    #[serde(borrow)]
    pub records: Vec<(&'a str, Encoded<'a, RecordDef>)>,
    /// Its enums, by name.
    pub enums: Vec<(&'a str, Encoded<'a, EnumDef>)>,
    /// Its classes, by name.
    pub classes: Vec<(&'a str, Encoded<'a, ClassDef>)>,
    /// Its performers, by name.
    pub performers: Vec<(&'a str, Encoded<'a, PerformerDef>)>,
    /// Each other name of a performer, and its place in `performers`.
    pub aliases: Vec<(&'a str, u32)>,
    /// Each actor's [`actor_key`], and its place in `classes` and in that class; sorted.
    pub actors: Vec<(u64, u32, u32)>,
    /// Its stages.
    pub stages: Encoded<'a, Vec<Stage>>,
}

/// A `T` that has not been decoded yet.
#[derive(Serialize, Deserialize)]
pub struct Encoded<'a, T>(pub(crate) &'a [u8], pub(crate) PhantomData<T>);

impl<T: DeserializeOwned> Encoded<'_, T> {
    /// Decodes it.
    pub fn decode(&self) -> T {
        postcard::from_bytes(self.0).expect("the build script encoded this type")
    }
}

/// The number by which an actor is looked up: its id, or else the first eight bytes of its name.
#[inline]
pub fn actor_key(name: &[u8], id: Option<u16>) -> u64 {
    let letters = name.iter().take(8).take_while(|&&byte| byte != 0);
    id.map_or_else(|| letters.fold(0, |key, &byte| key << 8 | u64::from(byte)), u64::from)
}
