//! What the builder refuses, and what it says.

use crate::module;
use ptx_isa_table::directive::Keyword;
use ptx_isa_table::{StateSpace, Type};
use ptx_tree_build::{Error, Operand, Result, Variable};
use ptx_tree_records::Module;

#[test]
fn an_instruction_that_fits_no_form_says_why_and_adds_nothing() -> Result<()> {
    let mut module = module();
    let mut k = module.kernel("k")?;
    let (r, rd, p) = (
        k.register(Type::U32),
        k.register(Type::U64),
        k.register(Type::Pred),
    );
    for (outcome, reason) in [
        (
            k.instruction("ld.gobal.u32", (r, rd.at(0))),
            "did you mean `.global`?",
        ),
        (
            k.instruction("add.u32", (r, r)),
            "`add.u32 %u32_0, %u32_0;`: `add.u32` takes 3 operands, not 2",
        ),
        (
            k.instruction("add.u32", (r, r, rd)),
            "operand `b` of `add.u32`",
        ),
        (
            k.instruction("add.u32", (r, r, 1.5)),
            "operand `b` of `add.u32`",
        ),
        (
            k.instruction("ld.global.v2.u32", (Operand::vector([r; 3]), rd.at(0))),
            "operand `d`",
        ),
        (
            k.instruction("elect.sync", (Operand::pair(r, p), -1)),
            "not available on sm_80",
        ),
        (
            k.instruction("mov.u32", (r, "%clusterid.x")),
            "not available on sm_80",
        ),
        (
            k.guarded(r, "ret", ()),
            "a guard must be a `.pred` register",
        ),
        (
            k.guarded(-p, "ret", ()),
            "a guard must be a `.pred` register",
        ),
        (k.directive(Keyword::Maxntid, &[]), "cannot take 0 values"),
        (
            k.directive(Keyword::Loc, &[1]),
            "is not for a function's header",
        ),
        (
            k.block(|k| k.instruction("ret", ()).and(k.instruction("ret", [r]))),
            "takes no operands",
        ),
    ] {
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains(reason), "{message}");
    }
    let text = module.finish()?;
    assert!(text.ends_with("%u64_<1>;\n}\n"), "{text}");
    Ok(())
}

#[test]
fn finishing_finds_what_no_single_step_can() -> Result<()> {
    let mut module = module();
    let mut k = module.kernel("k")?;
    let never_placed = k.label();
    k.instruction("bra", [never_placed])?;
    let error = module.finish().unwrap_err();
    assert!(matches!(&error, Error::Refused { findings, .. } if findings.len() == 1));
    assert!(
        error.to_string().starts_with("line 7: ") && error.to_string().contains("$L_0"),
        "{error}"
    );
    Ok(())
}

#[test]
fn names_strings_and_comments_never_become_code() -> Result<()> {
    let texts = [
        "a; exit",
        "a, b",
        "a\n",
        "a\"; exit; \"",
        "a[4]",
        "a<2>",
        "a//",
        "é",
        "\0",
        "%\0u32_0",
        "a.x;",
        "",
        "_",
        "4",
        "%1",
        "WARP_SZ",
    ];
    let mut module = module();
    for text in texts {
        let is_name = |error: Option<Error>| matches!(error, Some(Error::Name(_)));
        assert!(is_name(module.kernel(text).err()), "{text:?}");
        let variable = |name| Variable::new(StateSpace::Global, Type::U64, name);
        assert!(is_name(module.declare(variable(text)).err()), "{text:?}");
        assert!(
            is_name(
                module
                    .declare(variable("v").array(1).elements([text]))
                    .err()
            ),
            "{text:?}"
        );
    }
    assert_eq!(
        module.file("a\" .file 2 \"b"),
        Err(Error::String("a\" .file 2 \"b".into()))
    );
    let mut k = module.kernel("k")?;
    let r = k.register(Type::U32);
    for text in texts {
        assert!(
            k.place_named(text).is_err() && k.rename(text).is_err(),
            "{text:?}"
        );
        assert!(k.instruction("mov.u32", (r, text)).is_err(), "{text:?}");
        assert!(
            k.instruction("ld.u32", (r, Operand::from(text).at(4)))
                .is_err(),
            "{text:?}"
        );
        assert!(
            k.instruction("mov.u32", (r, Operand::from("v").select(text)))
                .is_err(),
            "{text:?}"
        );
        assert!(k.guarded(text, "ret", ()).is_err(), "{text:?}");
        k.comment(&format!("{text}\nexit;\rexit; */ exit;"));
    }
    for mnemonic in [
        "ret;exit",
        "ret exit",
        "ret.uni\n",
        "@p ret",
        "ret//",
        "ret.uni;exit",
    ] {
        assert!(k.instruction(mnemonic, ()).is_err(), "{mnemonic:?}");
    }
    assert!(matches!(
        k.pragma("nounroll\"; exit; //"),
        Err(Error::String(_))
    ));
    assert!(matches!(k.pragma("a\nb"), Err(Error::String(_))));
    k.pragma("exit; // text")?;
    let text = module.finish()?;
    assert!(text.is_ascii() && text.contains("// \\u{e9}\n"), "{text}");
    assert_eq!(Module::parse(text).instructions().count(), 0);
    Ok(())
}
