//! docs/queries.md is true.

use crate::support::{ptxq, repository};
use std::collections::{BTreeMap, BTreeSet};

fn read(path: &str) -> String {
    std::fs::read_to_string(repository().join(path)).unwrap()
}

#[test]
fn each_query_finds_what_the_page_says() {
    let page = read("docs/queries.md");
    let blocks = page.split("```scheme").skip(1);
    let queries: Vec<_> = blocks
        .map(|block| block.split_once("```").unwrap().0)
        .collect();
    assert_eq!(queries.len(), 23);
    for query in queries {
        let promised: Vec<_> = query
            .lines()
            .filter_map(|line| line.strip_prefix("; => "))
            .collect();
        let outcome = ptxq(&["--json", query, "examples/tour.ptx"]);
        assert_eq!(outcome.status, 0, "{query}{}", outcome.stderr);
        let matches = outcome.json_lines();
        let found: Vec<_> = (matches.iter())
            .flat_map(|found| found["captures"].as_array().unwrap())
            .filter(|capture| capture["name"] == "hit")
            .map(|capture| capture["text"].as_str().unwrap())
            .collect();
        assert_eq!(found, promised, "{query}");
    }
}

#[test]
fn the_table_lists_every_node_and_field() {
    let quoted = |cell: &str| {
        cell.split('`')
            .skip(1)
            .step_by(2)
            .map(str::to_owned)
            .collect()
    };
    let listed: BTreeMap<String, BTreeSet<String>> = (read("docs/queries.md").lines())
        .filter_map(|row| row.strip_prefix("| `")?.split_once("` |"))
        .map(|(node, cells)| (node.to_owned(), quoted(cells.split('|').next().unwrap())))
        .collect();
    let nodes: Vec<serde_json::Value> = serde_json::from_str(&read("src/node-types.json")).unwrap();
    let actual: BTreeMap<String, BTreeSet<String>> = (nodes.iter())
        .filter(|node| node["named"] == true && node["subtypes"].is_null())
        .map(|node| {
            let fields = node["fields"]
                .as_object()
                .into_iter()
                .flat_map(|all| all.keys());
            (
                node["type"].as_str().unwrap().to_owned(),
                fields.cloned().collect(),
            )
        })
        .collect();
    assert_eq!(listed, actual);
}
