//! The runtime knows a type by .NET's name for it. People are shown the one that the programmer wrote.

const KEYWORDS: [(&str, &str); 14] = [
    ("System.Boolean", "bool"),
    ("System.Char", "char"),
    ("System.SByte", "sbyte"),
    ("System.Byte", "byte"),
    ("System.Int16", "short"),
    ("System.UInt16", "ushort"),
    ("System.Int32", "int"),
    ("System.UInt32", "uint"),
    ("System.Int64", "long"),
    ("System.UInt64", "ulong"),
    ("System.Single", "float"),
    ("System.Double", "double"),
    ("System.String", "string"),
    ("System.Object", "object"),
];

/// `List<int>`, from ``System.Collections.Generic.List`1[System.Int32]``.
pub fn as_in_source(dotnet_name: &str) -> String {
    // Not a type at all, but a description such as "closure of Program.Main".
    if dotnet_name.contains(' ') {
        return dotnet_name.to_owned();
    }
    const PUNCTUATION: [char; 4] = ['[', ']', ',', '+'];
    let short = |piece: &str| {
        let name = piece.trim_end_matches(PUNCTUATION);
        let keyword = KEYWORDS.iter().find(|keyword| keyword.0 == name).map(|keyword| keyword.1);
        let bare = name.rsplit('.').next().and_then(|last| last.split('`').next());
        format!("{}{}", keyword.or(bare).unwrap_or(name), &piece[name.len()..])
    };
    let name: String = dotnet_name.split_inclusive(PUNCTUATION).map(short).collect();
    with_angle_brackets(&name).replace('+', ".")
}

/// .NET puts type arguments in square brackets. Those of an array hold nothing but commas.
fn with_angle_brackets(name: &str) -> String {
    let respell = |(at, letter): (usize, char)| {
        let is_rank = name[..at].trim_end_matches(',').ends_with('[');
        match letter {
            '[' if !name[at + 1..].starts_with([',', ']']) => "<",
            ']' if !is_rank => ">",
            ',' if !is_rank => ", ",
            _ => &name[at..at + letter.len_utf8()],
        }
    };
    name.char_indices().map(respell).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_read_as_in_csharp() {
        for (dotnet, source) in [
            ("System.Byte[][]", "byte[][]"),
            ("System.ValueTuple`2[System.Int32[,,],Cell[][,]]", "ValueTuple<int[,,], Cell[][,]>"),
            ("Game.World+Tile", "World.Tile"),
            ("System.Func`2[System.Int32[],Game.Pool`1[System.String]][]", "Func<int[], Pool<string>>[]"),
            ("closure of Program.Main", "closure of Program.Main"),
        ] {
            assert_eq!(as_in_source(dotnet), source);
        }
    }
}
