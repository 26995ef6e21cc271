//! What is found in each host, and where it is said to be.

mod cpp;
mod damage;
mod others;
mod work;

use ptx_tree_hosts::{Assembly, Language};

/// The text of each variant of each statement.
fn templates(source: &str, language: Language) -> Vec<String> {
    let statements = Assembly::find(source, language).statements;
    let variants = statements.into_iter().flat_map(|it| it.variants);
    variants.map(|it| it.ptx.text().to_owned()).collect()
}

/// The source text that the first `word` of the gathered PTX maps to.
fn written<'a>(source: &'a str, language: Language, word: &str) -> &'a str {
    let ptx = Assembly::find(source, language).gather();
    let start = ptx.text().find(word).expect(word);
    &source[ptx.host_span((start..start + word.len()).into()).range()]
}
