//! Real headers: CCCL's and the runtime's, and any others in the folder `PTX_HEADERS`.

use super::errors;
use ptx_isa_table::Target;
use ptx_testing::nvcc;
use ptx_tree_check::inline;
use ptx_tree_hosts::{Assembly, Language, Obstacle};
use ptx_tree_records::{Locator, Parser, Span};
use regex::Regex;
use std::path::PathBuf;

fn headers(folder: PathBuf) -> Vec<(PathBuf, String)> {
    let entries = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter();
    let paths = entries
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.is_file());
    let texts = paths.map(|path| (path.clone(), ptx_testing::read(path)));
    texts.filter(|(_, text)| text.contains("asm")).collect()
}

fn toolkit() -> Vec<(PathBuf, String)> {
    headers(ptx_testing::outside("PTX_CUDA").join("include"))
}

#[test]
#[ignore = "needs the toolkit's headers: set PTX_CUDA"]
fn the_toolkit_is_read_and_has_no_error() {
    let (mut read, mut unread) = (0, 0);
    for (path, text) in toolkit() {
        let assembly = Assembly::find(&text, Language::Cpp);
        assert_eq!(errors(&assembly, None), [], "{}", path.display());
        read += assembly.statements.len();
        unread += assembly
            .unread
            .iter()
            .filter(|it| it.obstacle != Obstacle::InMacro)
            .count();
    }
    assert!(
        read > 4000 && unread * 20 < read,
        "{read} read, {unread} unread"
    );
}

/// Each kind of mistake: a pattern whose first group is replaced, and by what.
const MISTAKES: [(&str, &[&str]); 13] = [
    (r#""\s*\{?\s*[a-z]+([a-z])\."#, &["", "q"]),
    (r"\.[a-z_]{2,}([a-z])\b", &["", "x"]),
    (r"[a-z0-9](\.[a-z]\w*)", &[""]),
    (r"\.[bsuf](16|32|64)\b", &["8", "16", "32", "64"]),
    (r"\.([bsuf])(?:16|32|64)\b", &["b", "s", "u", "f"]),
    (r#""[=+]?([hrlfdn])"\s*\("#, &["h", "r", "l", "f", "d"]),
    (r"%(\d+)", &["999"]),
    (r"(,\s*%\d+)", &[""]),
    (r"%\d+[\]}]?(,)", &[" "]),
    (r"%\d+[\]}]?(;)", &["", ", 1;"]),
    (r"(\[%\d+\])", &["%0"]),
    (r"%\d+([\]}])", &[""]),
    (r"[ ,@!{]([a-z_]\w*)[,;]", &["undeclared"]),
];

/// The statement alone in a kernel, with a value of the right type for each operand.
fn in_kernel(statement: &str, constant: i32) -> String {
    let operand = Regex::new(r#""[=+]?([hrlqfdn])"\s*\("#).unwrap();
    let (mut code, mut rest) = (String::new(), statement);
    while let Some(found) = operand.captures(rest) {
        let (before, value) = rest.split_at(found.get_match().end());
        let mut depth = 1;
        let length = value.find(|c| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            depth == 0
        });
        let (value, after) = value.split_at(length.unwrap_or(0));
        code += before;
        code += &match &found[1] {
            "n" => value.trim().parse().unwrap_or(constant).to_string(),
            letter => format!("{letter}[{}]", code.len()),
        };
        rest = after;
    }
    let parameters = "short *h, int *r, long *l, __int128 *q, float *f, double *d";
    format!("__global__ void k({parameters}) {{ {code}{rest}; }}\n")
}

/// One mistake in a statement that nvcc takes as it is and refuses so: its offset, and the file.
fn spoil(
    text: &str,
    statement: Span,
    target: Target,
    random: &mut fastrand::Rng,
) -> Option<(u32, String)> {
    let original = &text[statement.range()];
    let (pattern, replacements) = random.choice(MISTAKES)?;
    let places = Regex::new(pattern)
        .unwrap()
        .captures_iter(original)
        .filter_map(|it| it.get(1))
        .collect::<Vec<_>>();
    let place = random.choice(places)?.range();
    let mut spoilt = original.to_owned();
    spoilt.replace_range(place.clone(), random.choice(replacements)?);
    // Operands' values are replaced, so a mistake in one would go unjudged.
    if in_kernel(&spoilt, 1) == in_kernel(original, 1) {
        return None;
    }
    let compiles =
        |code: &str, constant| nvcc::refusal(&in_kernel(code, constant), target).is_none();
    let constant = [1, 16]
        .into_iter()
        .find(|&constant| compiles(original, constant))?;
    let file = [
        &text[..statement.start as usize],
        &spoilt,
        &text[statement.end as usize..],
    ]
    .concat();
    (!compiles(&spoilt, constant)).then(|| (statement.start + place.start as u32, file))
}

/// `PTX_SEED` and `PTX_MISTAKES` choose the round. A file is drawn first and then a statement, so
/// that generated files do not crowd out the rest.
#[test]
#[ignore = "needs nvcc: set PTX_CUDA"]
fn seeded_mistakes_are_caught_on_their_lines() {
    let setting = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let (mut random, wanted) = (
        fastrand::Rng::with_seed(setting("PTX_SEED", 1)),
        setting("PTX_MISTAKES", 20),
    );
    let mut files = toolkit();
    files.extend(
        std::env::var_os("PTX_HEADERS")
            .into_iter()
            .flat_map(|it| headers(it.into())),
    );
    let mut statements = vec![None; files.len()];
    let (mut made, mut caught, mut on_line, mut at_constraint) = (0, 0, 0, 0);
    while made < wanted {
        let index = random.usize(..files.len());
        let (path, text) = &files[index];
        let unspoilt = statements[index].get_or_insert_with(|| {
            inline::requirements(&Assembly::find(text, Language::Cpp), &mut Parser::new()).0
        });
        let Some(chosen) = random.choice(0..unspoilt.len()) else {
            continue;
        };
        let inline::StatementRequirements {
            span, requirements, ..
        } = &unspoilt[chosen];
        let target = requirements
            .requirement
            .targets()
            .find(|it| it.number() >= 80);
        let Some((offset, spoilt)) =
            target.and_then(|target| spoil(text, *span, target, &mut random))
        else {
            continue;
        };
        let (start, end) = (
            span.start,
            span.end + spoilt.len() as u32 - text.len() as u32,
        );
        unspoilt.swap_remove(chosen);
        let mut found = errors(&Assembly::find(&spoilt, Language::Cpp), None);
        found.retain(|finding| (start..end).contains(&finding.span.start));
        let line = |offset| Locator::new(&spoilt).position(offset).line;
        let is_on_line = found.iter().any(|it| line(it.span.start) == line(offset));
        let is_at_constraint = found
            .iter()
            .flat_map(|it| &it.related)
            .any(|it| it.span.contains(offset));
        if !is_on_line && !is_at_constraint {
            let statement = &spoilt[start as usize..end as usize];
            println!(
                "{}:{}: {statement}\n{found:?}\n",
                path.display(),
                line(offset)
            );
        }
        made += 1;
        caught += u64::from(!found.is_empty());
        on_line += u64::from(is_on_line);
        at_constraint += u64::from(!is_on_line && is_at_constraint);
    }
    println!(
        "{made} mistakes: {caught} caught, {on_line} on their line, {at_constraint} more by their constraint"
    );
    assert!((on_line + at_constraint) * 100 >= made * 95);
}
