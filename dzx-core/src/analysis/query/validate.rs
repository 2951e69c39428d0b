//! Names that no schema has, and values that no field of that name can hold.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::{
    clause::Clause,
    column::{Column, ColumnKind, FieldOwner},
    fact::{FACTS, Fact},
    field_test::{Literal, Operand, Operator},
};
use crate::{
    Kind, Value,
    diagnostic::{Diagnostic, suggest},
    model::schema::{Category, Field, Framing, GameSchema, Magic, Record, ValueError},
};

type Games<'a> = &'a [&'static GameSchema];

pub(super) fn clause(clause: &Clause, games: Games) -> Option<Diagnostic> {
    let Clause { column, operator, literals, .. } = clause;
    if let Some(error) = games.iter().find_map(|schema| column.rules(schema)?.as_ref().err()) {
        let help = "`dzx flags` shows the mistake".to_owned();
        return Some(Diagnostic::error(column.span.clone(), error.to_string()).help(help));
    } else if games.iter().any(|schema| clause.is_validated(schema.game())) {
        return None;
    }
    if let Some(mistake) = self::column(column, games) {
        return Some(mistake);
    }
    literals.iter().find_map(|literal| {
        let error = match column.kind {
            ColumnKind::Fact(fact) => fact_error(fact, column, *operator, literal, games),
            _ => field_error(column, *operator, literal, games),
        }?;
        Some(Diagnostic::error(literal.span.clone(), error.problem).help(error.help))
    })
}

pub(super) fn column(column: &Column, games: Games) -> Option<Diagnostic> {
    let (name, span) = (column.written(), column.span.clone());
    if let ColumnKind::Fact(_) = column.kind {
        return column.mask.map(|_| Diagnostic::error(span, format!("`{name}` takes no mask")));
    }
    if fields(column, games).next().is_some() {
        return None;
    }
    let titles: Vec<_> = games.iter().map(|schema| &*schema.about().title).collect();
    let message = format!("nothing in {} is named `{name}`", titles.join(" or "));
    let nearest = |kind| {
        suggest::nearest(&column.name, names(kind, games).into_iter().sorted_unstable().dedup())
    };
    let help = nearest(column.kind)
        .or_else(|| (column.kind == ColumnKind::Plain).then(|| nearest(ColumnKind::Property))?)
        .map(|nearest| {
            format!("did you mean `{}{nearest}`?", &name[..name.len() - column.name.len()])
        })
        .unwrap_or_else(|| "`dzx explain NAME` lists the fields of a chunk or an actor".to_owned());
    Some(Diagnostic::error(span, message).help(help))
}

pub(super) fn warnings(clause: &Clause, games: Games) -> Vec<Diagnostic> {
    let stages = || games.iter().flat_map(|schema| schema.stages());
    let warning = |Literal { value, letters, span }: &Literal| {
        let (noun, nearest) = match (clause.column.kind, &*clause.column.name) {
            _ if clause.operator != Operator::Equal || letters.is_empty() => return None,
            (ColumnKind::Fact(Fact::Stage), _) => {
                let mut names = stages().flat_map(|stage| [&*stage.name, &*stage.title]);
                if names.clone().any(|name| name.eq_ignore_ascii_case(letters)) {
                    return None;
                }
                ("stage", suggest::nearest(letters, &mut names))
            }
            (ColumnKind::Plain, "name") if matches!(value, Value::Int(_)) => return None,
            (ColumnKind::Plain, "name")
                if games.iter().all(|schema| schema.actor(letters).is_none()) =>
            {
                ("actor", games.iter().find_map(|schema| schema.nearest_actor(letters)))
            }
            (ColumnKind::Plain, "actor")
                if games.iter().all(|it| {
                    it.performer(letters.split('#').next().unwrap_or_default()).is_none()
                }) =>
            {
                let names = games.iter().flat_map(|schema| schema.performers());
                ("event with the actor", suggest::nearest(letters, names.map(|it| &*it.about.name)))
            }
            _ => return None,
        };
        let message = format!("the retail game has no {noun} {letters:?}");
        let help = nearest.map(|nearest| format!("did you mean {nearest:?}?"));
        Some(Diagnostic::warning(span.clone(), message).help(help))
    };
    clause.literals.iter().filter_map(warning).collect()
}

/// A warning for a column that `query` spells as only a property of events is spelt.
pub(super) fn property(column: &Column, query: &str, games: Games) -> Option<Diagnostic> {
    let written = query.get(column.span.clone()).filter(|_| column.kind == ColumnKind::Plain)?;
    let name = written.split(['.', ' ', '&']).next()?;
    let mut known = games.iter().flat_map(|it| it.performers()).map(|it| &it.about);
    let is_property = known.any(|about| {
        let own = about.actions.iter().flat_map(|action| &action.properties);
        about.properties.iter().chain(own).any(|it| it.name == name)
    });
    (is_property && !names(ColumnKind::Plain, games).contains(&name)).then(|| {
        Diagnostic::warning(column.span.clone(), format!("`{name}` is a property of events"))
            .help(format!("to search the event lists, write `properties.{written}`"))
    })
}

/// Every field that the column can mean. Classes come last and one by one, since a search that
/// ends early need not decode them.
fn fields<'a>(column: &'a Column, games: Games<'a>) -> impl Iterator<Item = &'static Field> {
    let among = move |fields, owner, schema| {
        let named = column.field_among(fields, owner, schema);
        named.into_iter().chain(column.referrers_among(fields))
    };
    games.iter().flat_map(move |&schema| {
        let own =
            schema.records().flat_map(move |it| among(it.fields(), FieldOwner::Record, schema));
        let classes = schema.classes().filter(move |class| {
            class.params.iter().any(|param| {
                param.name == column.name || param.refers.iter().any(|it| it.role == column.name)
            })
        });
        own.chain(classes.flat_map(move |class| {
            let records = schema.records().filter(|record| record.places_actors());
            records.flat_map(move |it| among(it.params_of(&class.name), FieldOwner::Class, schema))
        }))
        .chain(
            known_properties(schema)
                .flat_map(move |it| among(it.fields(), FieldOwner::Properties, schema)),
        )
    })
}

/// A record for each performer's properties, and for each action that has some of its own.
fn known_properties(schema: &'static GameSchema) -> impl Iterator<Item = &'static Record> {
    schema.performers().map(|it| &it.about).flat_map(move |about| {
        let actions = about.actions.iter().filter(|it| !it.properties.is_empty());
        let names = actions.map(|it| &*it.name).chain([""]);
        names.map(move |action| Record::of_known_properties(schema, &about.name, action))
    })
}

fn names(kind: ColumnKind, games: Games) -> Vec<&'static str> {
    let mut names = Vec::new();
    for &schema in games {
        if kind == ColumnKind::Property {
            names.extend(known_properties(schema).flat_map(Record::fields).map(Field::name));
            continue;
        }
        if kind != ColumnKind::Param {
            names.extend(schema.roles().iter().map(|role| &*role.name));
        }
        if kind != ColumnKind::Role {
            names.extend(schema.classes().flat_map(|class| &class.params).map(|it| &*it.name));
        }
        if kind == ColumnKind::Plain {
            let fields = schema.records().flat_map(|record| record.fields());
            names.extend(fields.flat_map(|it| it.parts().iter().chain([it])).map(Field::name));
            names.extend(FACTS.map(|fact| fact.0));
        }
    }
    names
}

/// Why no field takes the value. Of the errors, the first that suggests a name; else that of the widest field.
fn field_error(
    column: &Column,
    operator: Operator,
    literal: &Literal,
    games: Games,
) -> Option<ValueError> {
    let mut best: Option<(_, &Field, Box<ValueError>)> = None;
    for field in fields(column, games) {
        let error = Operand::new(field, column.mask, operator, literal).err()?;
        let suggests = error.help.as_ref().is_some_and(|help| help.starts_with("did you mean"));
        let rank = (suggests, field.values().is_some(), field.bits.size);
        if best.as_ref().is_none_or(|best| rank > best.0) {
            best = Some((rank, field, error));
        }
    }
    let (_, field, error) = best?;
    let [theirs, ours] = [field.name(), column.written()].map(|name| format!("`{name}`"));
    Some(ValueError { problem: error.problem.replacen(&theirs, &ours, 1), ..*error })
}

fn fact_error(
    fact: Fact,
    column: &Column,
    operator: Operator,
    literal: &Literal,
    games: Games,
) -> Option<ValueError> {
    let (name, letters) = (&column.name, &literal.letters);
    let has_letters = !fact.is_number() && fact != Fact::TestStage;
    let misuse =
        |problem: &str| Some(ValueError { problem: format!("`{name}` {problem}"), help: None });
    if operator == Operator::Like {
        return if has_letters { None } else { misuse("holds no text for `~` to match") };
    } else if operator.is_ordering() && !fact.is_number() {
        return misuse("is not a number, so it has no order");
    }
    let unless_among = |names: &mut dyn Iterator<Item = String>| {
        let names: BTreeSet<_> = names.collect();
        let is_known = names.iter().any(|name| name.eq_ignore_ascii_case(letters));
        (!is_known).then(|| suggest::hint(letters, names))
    };
    let unless_below = |bound: i64, or: &str| {
        let fits = match literal.value {
            Value::Int(number) => operator.is_ordering() || (0..bound).contains(&number),
            Value::None => !or.is_empty() && !operator.is_ordering(),
            _ => false,
        };
        let range = match bound {
            i64::MAX => "a number from 0".into(),
            _ => format!("0 to {}", bound - 1),
        };
        (!fits).then(|| Some(format!("it takes {range}{or}")))
    };
    let classes = || games.iter().flat_map(|schema| schema.classes());
    let help = match fact {
        Fact::Stage => None,
        Fact::Room => unless_below(256, ", or None for the stage file"),
        Fact::Layer => {
            let layers = games.iter().map(|schema| schema.about().layers).max().unwrap_or(0);
            unless_below(layers.into(), ", or None for what always loads")
        }
        Fact::Index | Fact::ListIndex => unless_below(i64::MAX, ""),
        Fact::Segment(_) if games.iter().all(|it| it.about().framing != Framing::Scene) => {
            return misuse("is known only for Ocarina of Time");
        }
        Fact::Segment(_) => unless_below(16, ""),
        Fact::TestStage => (!matches!(literal.value, Value::Bool(_)))
            .then(|| Some("it takes true or false".into())),
        Fact::Chunk => {
            let mut magics = games.iter().flat_map(|schema| schema.magics());
            let is_known = magics.any(|magic| Some(magic) == Magic::new(letters));
            (!is_known).then(|| games.iter().find_map(|schema| schema.magic_hint(letters)))
        }
        Fact::Class if games.iter().any(|schema| schema.class(letters).is_some()) => None,
        Fact::Class => unless_among(&mut classes().map(|class| class.name.clone())).map(|help| {
            let actor = games.iter().find_map(|schema| schema.actor(letters));
            actor
                .map(|(class, _)| format!("that is an actor, of the class `{}`", class.name))
                .or(help)
        }),
        Fact::Category => {
            let categories: BTreeSet<Category> = classes().map(|class| class.category).collect();
            unless_among(&mut categories.iter().map(|category| format!("{category:?}")))
        }
        Fact::FileKind => unless_among(&mut Kind::ALL.iter().map(Kind::to_string)),
        Fact::List => {
            let lists = games.iter().flat_map(|schema| schema.records()).flat_map(|it| it.lists());
            unless_among(&mut lists.map(|list| list.name().to_owned()))
        }
    }?;
    Some(ValueError { problem: format!("`{name}` cannot be {}", literal.value), help })
}
