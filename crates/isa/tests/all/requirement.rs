//! Versions, targets and their families.

use ptx_isa_table::{Requirement, Target, Version, explain};

fn target(name: &str) -> Target {
    name.parse().unwrap()
}

fn requirement(mnemonic: &str) -> Requirement {
    explain(mnemonic).unwrap().forms.remove(0).requirement
}

#[test]
fn targets_provide_by_number_family_or_architecture() {
    let providers = |name| {
        let providers = Target::all().filter(|it| it.provides(target(name)));
        providers
            .map(|it| it.to_string())
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(providers("sm_90a"), "sm_90a");
    assert_eq!(providers("sm_103f"), "sm_103a sm_103f sm_107a sm_107f");
    assert_eq!(providers("sm_110f"), "sm_101a sm_101f sm_110a sm_110f");
    assert_eq!(providers("sm_121"), "sm_121 sm_121a sm_121f");
}

#[test]
fn only_real_targets_and_versions_are_known() {
    assert_eq!(target("compute_90a"), target("sm_90a"));
    assert_eq!(target("sm_100f").lowest_version(), Version::new(8, 8));
    for name in ["sm_80a", "sm_", "sm_73", "90", "sm_90af"] {
        assert!(name.parse::<Target>().is_err(), "{name}");
    }
    assert_eq!(Version::all().last(), Some(Version::LATEST));
    assert!(!"7.9".parse::<Version>().unwrap().exists());
}

#[test]
fn requirements_read_well() {
    for (mnemonic, text) in [
        ("add.s32", "PTX 1.0 and any target"),
        (
            "redux.sync.min.f32",
            "PTX 8.6 and sm_100a; or PTX 8.8 and the sm_100f family",
        ),
        (
            "ld.global.nc.f32",
            "PTX 3.1 and sm_35 or later; or PTX 4.0 and sm_32 or later",
        ),
        ("tex.1d.v4.f32.f32", "PTX 3.1 and sm_20 or later"),
        (
            "cvt.rn.f16x2.e4m3x2",
            "PTX 7.8 and sm_90 or later; or PTX 8.1 and sm_89 or later",
        ),
        (
            "shfl.up.b32",
            "PTX 3.0 and sm_30 or later; removed in PTX 6.4 for sm_70 or later",
        ),
    ] {
        assert_eq!(requirement(mnemonic).to_string(), text);
    }
}

#[test]
fn requirements_combine() {
    let both = requirement("elect.sync").and(&requirement("redux.sync.min.f32"));
    assert_eq!(
        (both.version(), both.lowest_targets()),
        (Version::new(8, 6), vec![target("sm_100f")])
    );
    assert!(both.allows(Version::LATEST, target("sm_103a")));
    assert!(!both.allows(Version::LATEST, target("sm_103")));
    let never = requirement("elect.sync").and(&requirement("shfl.up.b32"));
    assert_eq!(never.targets().count(), 0);
}
