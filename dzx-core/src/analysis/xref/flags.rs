//! The uses of flags in some files, by role and number.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
};

use crate::{
    Layout,
    analysis::{
        entry_ref::Place,
        flags::{Free, Home, Inventory, Rules, Survey, Use},
    },
    model::schema::GameSchema,
    project::{Document, Location},
};

pub(super) struct FlagUses {
    pub survey: Survey<'static>,
    /// The files that a use's [`User::layout`](crate::flags::User::layout) indexes.
    pub documents: Vec<Arc<Document>>,
    by_flag: HashMap<(&'static str, i64), Vec<Use>>,
    free: Mutex<HashMap<(&'static str, Home), Arc<FreeFlags>>>,
}

/// The flags that nothing is known to use at one home.
pub(super) struct FreeFlags {
    pub runs: Vec<Free<'static>>,
    /// The lowest that is saved and surely free, or why there is none.
    pub first: Result<i64, String>,
}

/// The flags of a game. They are parsed once and then last as long as its schema does.
pub(super) fn rules(schema: &'static GameSchema) -> Option<&'static Rules> {
    type Loaded = (&'static GameSchema, Option<&'static Rules>);
    static LOADED: Mutex<Vec<Loaded>> = Mutex::new(Vec::new());
    let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, rules)) = loaded.iter().find(|it| std::ptr::eq(it.0, schema)) {
        return *rules;
    }
    let rules = Rules::load(schema).ok().map(|rules| &*Box::leak(Box::new(rules)));
    loaded.push((schema, rules));
    rules
}

impl FlagUses {
    /// Those of a whole project.
    pub fn of_game(rules: &'static Rules, mut inventory: Inventory, like: &Layout) -> Self {
        inventory.documents.retain(|it| it.layout.game() == like.game());
        Self::new(inventory.survey(rules), inventory.documents)
    }

    pub fn of_documents(rules: &'static Rules, documents: &[Arc<Document>]) -> Self {
        let layouts = documents.iter().map(|it| (&it.layout, Place::of(&it.layout, &it.location)));
        Self::new(Survey::new(rules, layouts), documents.to_vec())
    }

    /// Those of one layout, which has no document.
    pub fn of_layout(rules: &'static Rules, location: &Location, layout: &Layout) -> Self {
        Self::new(Survey::new(rules, [(layout, Place::of(layout, location))]), Vec::new())
    }

    fn new(survey: Survey<'static>, documents: Vec<Arc<Document>>) -> Self {
        let mut by_flag = HashMap::<_, Vec<_>>::new();
        for found in survey.uses() {
            by_flag.entry((found.role, found.flag)).or_default().push(found.clone());
        }
        Self { survey, documents, by_flag, free: Mutex::default() }
    }

    pub fn of_flag(&self, role: &'static str, flag: i64) -> &[Use] {
        self.by_flag.get(&(role, flag)).map_or(&[], Vec::as_slice)
    }

    pub fn free(&self, role: &'static str, home: &Home) -> Arc<FreeFlags> {
        let mut known = self.free.lock().unwrap_or_else(PoisonError::into_inner);
        let find = || {
            let first = self.survey.first_free(role, home, 1, |_, _| true);
            let first = first.map(|(flag, _)| flag).map_err(|why| why.to_string());
            Arc::new(FreeFlags { runs: self.survey.free(role, home), first })
        };
        known.entry((role, home.clone())).or_insert_with(find).clone()
    }
}
