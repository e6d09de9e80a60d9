//! Choosing a collector: `--gc NAME[:KEY=VALUE,...]`.

use std::str::FromStr;
use std::sync::Arc;
use std::{fmt, io};

use super::{COLLECTORS, Collector, GcContext, Settings, SpecError};

/// Makes a collector whose settings have been read. It fails if the heap cannot be reserved.
pub type Factory = Box<dyn FnOnce(Arc<GcContext>) -> io::Result<Arc<dyn Collector>>>;

/// A line of [`COLLECTORS`].
#[derive(Clone, Copy, Debug)]
pub struct CollectorEntry {
    pub name: &'static str,
    /// Reads the settings and does nothing else, so that `--gc` can be checked without a heap.
    pub configure: fn(&mut Settings) -> Result<Factory, SpecError>,
    /// The settings with which `mini explain` makes it collect after so many bytes, which are 1,024 or more.
    pub tiny: fn(usize) -> String,
    /// What it stands for, for the reader of a report. It completes "`name` is ...".
    pub about: &'static str,
}

/// A collector and its settings, known to be valid. It prints as it was written.
#[derive(Clone, Debug)]
pub struct CollectorSpec {
    entry: CollectorEntry,
    given: String,
    in_force: Vec<(&'static str, String)>,
}

impl CollectorSpec {
    pub fn name(&self) -> &'static str {
        self.entry.name
    }

    /// Every setting of the collector with its value, defaults included.
    pub fn settings(&self) -> &[(&'static str, String)] {
        &self.in_force
    }

    pub fn about(&self) -> &'static str {
        self.entry.about
    }

    /// The value in force, if the collector has this setting.
    pub fn setting(&self, key: &str) -> Option<&str> {
        self.in_force.iter().find(|(known, _)| *known == key).map(|(_, value)| value.as_str())
    }

    /// With one setting changed, if the collector has it and takes this value.
    pub fn with(&self, key: &str, value: &str) -> Option<CollectorSpec> {
        let is_kept = |given: &&str| !given.is_empty() && given.split('=').next().map(str::trim) != Some(key);
        let changed = format!("{key}={value}");
        let settings: Vec<_> = self.given.split(',').filter(is_kept).chain([&*changed]).collect();
        format!("{}:{}", self.name(), settings.join(",")).parse().ok()
    }

    /// With the collector's [`CollectorEntry::tiny`] settings, apart from those that were given.
    pub fn on_tiny_heap(&self, bytes: usize) -> CollectorSpec {
        let key = |setting: &str| setting.split('=').next().map(|key| key.trim().to_owned());
        let is_open = |tiny: &&str| self.given.split(',').all(|given| key(given) != key(tiny));
        let tiny = (self.entry.tiny)(bytes);
        let settings = tiny.split(',').filter(is_open).chain([&*self.given]);
        let settings: Vec<_> = settings.filter(|setting| !setting.is_empty()).collect();
        format!("{}:{}", self.name(), settings.join(",")).parse().expect("both sets of settings are valid")
    }

    pub(super) fn factory(&self) -> Factory {
        let factory = Settings::parse(self.entry.name, &self.given)
            .and_then(|mut settings| (self.entry.configure)(&mut settings));
        factory.expect("these settings were accepted when the spec was made")
    }
}

impl FromStr for CollectorSpec {
    type Err = SpecError;

    fn from_str(text: &str) -> Result<CollectorSpec, SpecError> {
        let (name, given) = text.split_once(':').unwrap_or((text, ""));
        let Some(&entry) = COLLECTORS.iter().find(|entry| entry.name == name) else {
            let names: Vec<&str> = COLLECTORS.iter().map(|entry| entry.name).collect();
            return Err(SpecError(format!(
                "there is no collector `{name}`; the collectors are {}",
                names.join(", ")
            )));
        };
        let mut settings = Settings::parse(entry.name, given)?;
        drop((entry.configure)(&mut settings)?);
        Ok(CollectorSpec { entry, given: given.into(), in_force: settings.finish()? })
    }
}

impl fmt::Display for CollectorSpec {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let separator = if self.given.is_empty() { "" } else { ":" };
        write!(formatter, "{}{separator}{}", self.entry.name, self.given)
    }
}
