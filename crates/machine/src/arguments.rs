//! From the words of a command line to the arguments of an entry function.

use altitude_base::{Format, Name, Scalar, Signature, Type, closest, counted};

use crate::{Cause, Stop};

/// The arguments for `params`, from `words` that are positional or `name=value`.
pub fn read_arguments(
    params: &[(Name, Option<Format>)],
    signature: &Signature,
    words: &[String],
) -> Result<Vec<Scalar>, Stop> {
    let wrong = |message: String| Stop::new(Cause::Arguments, message);
    let names = || params.iter().map(|(name, _)| &**name);
    if let Some((name, _)) = params.iter().find(|(_, format)| format.is_none()) {
        let message = format!("cannot run: no argument can give the input `{name}` its value");
        return Err(Stop::new(Cause::Invalid, message));
    }
    if words.len() != params.len() {
        let list = names().collect::<Vec<_>>().join(", ");
        let list = if list.is_empty() { list } else { format!(" ({list})") };
        let takes = counted(params.len(), "argument");
        return Err(wrong(format!("the program takes {takes}{list}, but got {}", words.len())));
    }

    let mut texts = vec![None; params.len()];
    let mut positional = Vec::new();
    for word in words {
        let Some((name, text)) = word.split_once('=').filter(|(name, _)| !name.is_empty()) else {
            positional.push(word.as_str());
            continue;
        };
        let position = names().position(|known| known == name).ok_or_else(|| {
            let hint = closest(name, names()).map(|name| format!("; did you mean `{name}`?"));
            wrong(format!("the program has no input `{name}`{}", hint.unwrap_or_default()))
        })?;
        if texts[position].replace(text).is_some() {
            return Err(wrong(format!("the input `{name}` is given twice")));
        }
    }

    let mut positional = positional.into_iter();
    let texts = texts.into_iter().filter_map(|text| text.or_else(|| positional.next()));
    (params.iter().zip(signature.params()).zip(texts))
        .map(|(((name, format), param), text)| {
            read(format.expect("checked above"), param.ty(), text).map_err(|wanted| {
                wrong(format!("the input `{name}` must be {wanted}, not `{text}`"))
            })
        })
        .collect()
}

/// The value of `text`, or what it should have been.
fn read(format: Format, ty: Type, text: &str) -> Result<Scalar, String> {
    let exactly = |value: i64| Some(Scalar::int(ty, value)).filter(|fit| fit.signed() == value);
    let (value, wanted) = match format {
        Format::Decimal => {
            let wanted = format!("a decimal integer of {} bits", ty.bits());
            (text.parse().ok().and_then(exactly), wanted)
        }
        Format::Bool => (text.parse::<bool>().ok().map(Scalar::from), "true or false".into()),
        Format::Char => {
            let wanted = if ty == Type::I8 { "one ASCII character" } else { "one character" };
            (text.parse::<char>().ok().and_then(|c| exactly(c as i64)), wanted.into())
        }
        _ => (text.parse::<f64>().ok().map(Scalar::from), "a number".into()),
    };
    value.ok_or(wanted)
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;

    #[test]
    fn words_are_matched_to_parameters() {
        let params = [("count".into(), Some(Format::Decimal)), ("c".into(), Some(Format::Char))];
        let signature = Signature::new([Type::I32, Type::I8], None);
        let lines = ["010 =", "c=x -5", "1", "cuont=1 x", "c=x c=y", "3000000000 x", "1 é"];
        let results = lines.map(|line| {
            let words: Vec<_> = line.split(' ').map(String::from).collect();
            match read_arguments(&params, &signature, &words) {
                Ok(values) => format!("{values:?}"),
                Err(stop) => stop.message().into(),
            }
        });
        expect![[r#"
            [10: i32, 61: i8]
            [-5: i32, 120: i8]
            the program takes 2 arguments (count, c), but got 1
            the program has no input `cuont`; did you mean `count`?
            the input `c` is given twice
            the input `count` must be a decimal integer of 32 bits, not `3000000000`
            the input `c` must be one ASCII character, not `é`"#]]
        .assert_eq(&results.join("\n"));
    }
}
