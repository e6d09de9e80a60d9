//! Whose allocations a program has: the choice that `--like` makes.

use serde::{Deserialize, Serialize};

/// A C# compiler together with its class library. They differ in what they allocate, and not in what they accept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Like {
    #[default]
    Dotnet,
    Unity,
}

impl Like {
    /// As `--like` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Like::Dotnet => "dotnet",
            Like::Unity => "unity",
        }
    }

    /// For a report.
    pub fn description(self) -> &'static str {
        match self {
            Like::Dotnet => "dotnet (.NET 10)",
            Like::Unity => "unity (Mono's library and C# 9)",
        }
    }
}
