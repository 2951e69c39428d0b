//! A [`Layout`] as a [`Member`].

use super::{Member, MemberKind, Outgoing, ReadOptions, binary, text};
use crate::{
    Layout,
    diagnostic::{Cause, Diagnostics, Remedy},
    model::schema::{Reach, Target},
};

impl Member for Layout {
    const KIND: MemberKind = MemberKind::Layout;

    fn read(bytes: &[u8], options: &ReadOptions) -> Result<Self, Cause> {
        binary::read(bytes, options).map_err(|error| {
            let is_misnamed = matches!(error, binary::Error::OtherGame { .. });
            Cause::Format(error.into(), is_misnamed.then_some(Remedy::NameGame))
        })
    }

    fn outgoing(&self) -> Vec<Outgoing<'_>> {
        let referrals = self.entries().flat_map(|(_, _, entry)| entry.references());
        let outgoing = referrals.filter_map(|referral| {
            let role = referral.reference.role;
            let (Target::Index { file, .. } | Target::Id { file, .. }) = role.target else {
                return None;
            };
            Some(Outgoing {
                role: &role.name,
                number: referral.number,
                in_stage: file == Reach::Stage,
            })
        });
        outgoing.collect()
    }

    fn write(&self) -> Result<Vec<u8>, Cause> {
        binary::write(self).map_err(|error| Cause::Format(error.into(), None))
    }

    fn from_text(
        file: &str,
        text: &str,
        options: &ReadOptions,
    ) -> Result<(Self, Diagnostics), Cause> {
        let packed = text::pack(file, text, options.schemas)?;
        let found = packed.layout.game();
        match options.game.filter(|&named| named != found) {
            Some(named) => Err(Cause::needs(
                format!("it is a {found} layout, but the game was given as {named}"),
                Remedy::NameGame,
            )),
            None => Ok((packed.layout, packed.warnings)),
        }
    }

    fn to_text(&self, options: &text::Options) -> Result<String, Cause> {
        Ok(text::write(self, options))
    }
}
