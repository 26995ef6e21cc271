//! A real library's modules, from its container through the checker.

use ptx_testing::outside;
use ptx_tree::check::{Options, check};
use ptx_tree::{Module, container};

#[test]
#[ignore = "needs cuRAND: set PTX_CUDA"]
fn every_instruction_has_a_form_and_nothing_is_reported() {
    let library = std::fs::read(outside("PTX_CUDA").join("lib/libcurand.so.10")).unwrap();
    let members = container::members(&library).unwrap().unwrap();
    assert!(members.len() > 50);
    for member in members {
        let contents = member.contents().unwrap();
        let module = Module::parse(String::from_utf8_lossy(&contents));
        assert!(module.instructions().all(|it| it.form().is_some()));
        assert_eq!(check(&module, &Options::default()), [], "{}", member.name());
    }
}
