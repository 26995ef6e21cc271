//! Real modules.

use super::errors;
use ptx_testing::outside;
use ptx_tree::container;

#[test]
#[ignore = "needs the corpus: set PTX_SHARED"]
fn verdicts_on_the_corpus_are_those_of_ptxas() {
    let corpus = outside("PTX_SHARED").join("corpus");
    let manifest = std::fs::read_to_string(corpus.join("MANIFEST.tsv")).unwrap();
    assert!(manifest.lines().count() > 100);
    for row in manifest.lines().skip(1) {
        let cells: Vec<_> = row.split('\t').collect();
        let found = errors(std::fs::read(corpus.join(cells[0])).unwrap());
        assert_eq!(
            found.is_empty(),
            cells[5] == "ok",
            "{row}: {:?}",
            found.first()
        );
    }
}

#[test]
#[ignore = "needs cuRAND: set PTX_CUDA"]
fn curand_is_clean() {
    let library = std::fs::read(outside("PTX_CUDA").join("lib/libcurand.so.10")).unwrap();
    let members = container::members(&library).unwrap().unwrap();
    assert!(!members.is_empty());
    for member in members {
        assert_eq!(errors(member.contents().unwrap()), [], "{}", member.name());
    }
}
