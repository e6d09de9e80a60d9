//! Finding the method that `--frame` names.

use crate::check::model::{DefinitionId, KnownType, MethodId, MethodKind, MethodRef, Symbols};

/// How many methods an error lists.
const MOST_LISTED: usize = 8;
/// How like a misspelt name a method's must be to be suggested, from 0 to 1.
const SIMILAR: f64 = 0.8;

/// Why a program cannot have the frames that were asked for.
#[derive(Debug, thiserror::Error)]
pub enum FrameError {
    #[error("the program has no frames; name the method that runs one, as in `--frame Game.Tick`")]
    NoFrames,
    #[error("--frame: the program has no method `{name}`{}", listed("; did you mean", " or ", .similar))]
    NoSuchMethod { name: String, similar: Vec<String> },
    #[error("--frame: `{name}` could be several methods{}", listed("; write one of", ", ", .candidates))]
    Ambiguous { name: String, candidates: Vec<String> },
    #[error("--frame: `{0}` has no body; name the method that calls it, or one that implements it")]
    NoBody(String),
    #[error(
        "--frame: `{0}` has `yield`, so a call only makes its iterator; name the method that advances it"
    )]
    Iterator(String),
    #[error("--frame: nothing in the program calls `{0}`")]
    NeverCalled(String),
}

fn listed(opening: &str, separator: &str, names: &[String]) -> String {
    let mut quoted: Vec<_> = names.iter().take(MOST_LISTED).map(|name| format!("`{name}`")).collect();
    if names.len() > MOST_LISTED {
        quoted.push(format!("{} more", names.len() - MOST_LISTED));
    }
    if quoted.is_empty() { String::new() } else { format!("{opening} {}", quoted.join(separator)) }
}

/// `name` is the end of a method's full name, such as `Tick` or `Game.Tick`, with or without its parameters' types.
pub fn find(symbols: &Symbols, name: &str) -> Result<MethodId, FrameError> {
    let is_the_users = |&id: &MethodId| {
        let method = &symbols[id];
        !symbols[method.owner].is_library && matches!(method.kind, MethodKind::Ordinary | MethodKind::Local)
    };
    let methods: Vec<_> =
        symbols.methods.keys().filter(is_the_users).map(|id| Named::new(symbols, id)).collect();
    let wanted = name.replace(' ', "");
    let mut matches: Vec<_> = methods.iter().filter(|method| method.ends_with(&wanted)).collect();
    if matches.iter().any(|method| method.is_exactly(&wanted)) {
        matches.retain(|method| method.is_exactly(&wanted));
    }
    let signatures = |methods: Vec<&Named>| methods.iter().map(|method| method.signature()).collect();
    let name = name.to_owned();
    match matches[..] {
        [only] if symbols[only.id].is_abstract => Err(FrameError::NoBody(name)),
        [only] if is_iterator(symbols, only.id) => Err(FrameError::Iterator(name)),
        [only] => Ok(only.id),
        [] => {
            let short = wanted.split('(').next().and_then(|path| path.rsplit('.').next()).unwrap_or_default();
            let is_similar =
                |method: &&Named| strsim::jaro_winkler(short, &symbols[method.id].name) >= SIMILAR;
            Err(FrameError::NoSuchMethod {
                name,
                similar: signatures(methods.iter().filter(is_similar).collect()),
            })
        }
        _ => Err(FrameError::Ambiguous { name, candidates: signatures(matches) }),
    }
}

struct Named {
    id: MethodId,
    /// `Arena.Game.Tick`. A local function is named as if it were a method of its type.
    path: String,
    /// `(int, float)`.
    parameters: String,
}

impl Named {
    fn new(symbols: &Symbols, id: MethodId) -> Named {
        let method = &symbols[id];
        let signature = symbols.display_signature(&MethodRef {
            type_arguments: method.type_parameters.clone(),
            ..MethodRef::new(id, symbols.own_type(method.owner))
        });
        let parameters = signature[signature.find('(').unwrap_or(signature.len())..].to_owned();
        Named { id, path: format!("{}.{}", path_of(symbols, method.owner), method.name), parameters }
    }

    fn signature(&self) -> String {
        format!("{}{}", self.path, self.parameters)
    }

    /// With no spaces.
    fn spellings(&self) -> [String; 2] {
        [self.path.clone(), self.signature().replace(' ', "")]
    }

    fn is_exactly(&self, name: &str) -> bool {
        self.spellings().iter().any(|spelling| spelling == name)
    }

    fn ends_with(&self, name: &str) -> bool {
        self.is_exactly(name)
            || self.spellings().iter().any(|spelling| spelling.ends_with(&format!(".{name}")))
    }
}

fn path_of(symbols: &Symbols, id: DefinitionId) -> String {
    let definition = &symbols[id];
    match definition.outer {
        Some(outer) => format!("{}.{}", path_of(symbols, outer), definition.name),
        None if definition.namespace.is_empty() => definition.name.to_string(),
        None => format!("{}.{}", definition.namespace, definition.name),
    }
}

fn is_iterator(symbols: &Symbols, id: MethodId) -> bool {
    use KnownType::*;
    let returns = |known| symbols.is_known(symbols[id].result, known);
    let is_its_step = |kind| matches!(kind, MethodKind::Nested { method, .. } if method == id);
    [Enumerator, UntypedEnumerator, Sequence, UntypedSequence].into_iter().any(returns)
        && symbols.methods.values().any(|method| is_its_step(method.kind))
}
