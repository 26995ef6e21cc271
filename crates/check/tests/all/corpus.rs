//! Real modules.

use super::errors;
use ptx_testing::outside;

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
