//! Which methods a listing shows: `--method` and `--library`.

use super::Error;

/// How many names an error offers.
const MOST_SUGGESTIONS: usize = 30;

#[derive(Clone, Default)]
pub struct Selection {
    /// A whole name such as `List<int>.Add`, or its end, with or without the type arguments. The name
    /// of a property stands for its accessors.
    pub method: Option<String>,
    pub library: bool,
}

/// Something that can be listed.
pub struct Candidate<T> {
    pub item: T,
    pub name: String,
    pub is_library: bool,
}

impl Selection {
    /// A name is looked for in the library only if the program itself has no such method.
    pub(super) fn choose<T>(&self, candidates: Vec<Candidate<T>>) -> Result<Vec<T>, Error> {
        let (named, others): (Vec<_>, Vec<_>) = candidates.into_iter().partition(|it| self.names(&it.name));
        if let (Some(method), []) = (&self.method, &named[..]) {
            return Err(no_such_method(method, &others));
        }
        let library = self.library || (self.method.is_some() && named.iter().all(|it| it.is_library));
        Ok(named.into_iter().filter(|it| library || !it.is_library).map(|it| it.item).collect())
    }

    /// Whether `--method` lets this name through.
    pub(super) fn names(&self, name: &str) -> bool {
        let Some(wanted) = &self.method else { return true };
        let ends =
            |name: &str| name.strip_suffix(wanted).is_some_and(|it| it.is_empty() || it.ends_with('.'));
        let or_as_property =
            |name: &str| ends(name) || ends(&name.replace(".get_", ".").replace(".set_", "."));
        or_as_property(name) || or_as_property(&without_type_arguments(name))
    }
}

fn no_such_method<T>(method: &str, candidates: &[Candidate<T>]) -> Error {
    let mut names: Vec<&str> = candidates.iter().filter(|it| !it.is_library).map(|it| &*it.name).collect();
    names.dedup();
    let more = if names.len() > MOST_SUGGESTIONS { " and more" } else { "" };
    names.truncate(MOST_SUGGESTIONS);
    Error::Usage(format!("this stage has no method `{method}`; it has {}{more}", names.join(", ")))
}

fn without_type_arguments(name: &str) -> String {
    let mut depth = 0;
    let is_outside = |&letter: &char| {
        depth += i32::from(letter == '<');
        let was_outside = depth == 0;
        depth -= i32::from(letter == '>' && depth > 0);
        was_outside
    };
    name.chars().filter(is_outside).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(method: Option<&str>, library: bool) -> Result<Vec<&'static str>, String> {
        let all =
            [("Bag.Add", false), ("Bag.ReAdd", false), ("List<List<int>>.Add", true), ("Math.Max", true)];
        let candidates = all.map(|(item, is_library)| Candidate { item, name: item.into(), is_library });
        let selection = Selection { method: method.map(String::from), library };
        selection.choose(candidates.into()).map_err(|error| error.to_string())
    }

    #[test]
    fn the_library_is_hidden_unless_it_is_asked_for() {
        assert_eq!(chosen(None, false).unwrap(), ["Bag.Add", "Bag.ReAdd"]);
        assert_eq!(chosen(Some("Add"), false).unwrap(), ["Bag.Add"]);
        assert_eq!(chosen(Some("Add"), true).unwrap(), ["Bag.Add", "List<List<int>>.Add"]);
        assert_eq!(chosen(Some("List.Add"), false).unwrap(), ["List<List<int>>.Add"]);
        assert_eq!(chosen(Some("Max"), false).unwrap(), ["Math.Max"]);
    }

    #[test]
    fn an_unknown_name_gets_the_programs_own() {
        assert_eq!(
            chosen(Some("dd"), false).unwrap_err(),
            "this stage has no method `dd`; it has Bag.Add, Bag.ReAdd"
        );
    }
}
