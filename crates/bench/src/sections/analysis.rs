//! `lint`, and the analysis under it.

use anyhow::Result;
use std::path::PathBuf;

use crate::generate;
use crate::report::{self, Metric, Report};
use crate::setup::Setup;

pub fn lint(setup: &Setup, report: &mut Report) -> Result<()> {
    report::heading(
        "Lint",
        "Every default lint, on one thread. ptxlint follows no data flow.",
    );
    let job = |file: &PathBuf| {
        setup
            .ptxq(&["lint", "--threads", "1"])
            .exits_with(&[0, 1])
            .arg(file)
    };
    let cub = setup.input("cub.ptx");
    let runs = setup.measure(&[
        job(&cub),
        setup.tool("ptxlint").exits_with(&[0, 1]).arg(&cub),
    ])?;
    report::comparison("cub.ptx", &runs, Metric::Cpu, &runs[1]);
    report.within("lint on cub.ptx", Metric::Cpu, &runs[0], 1.0, &runs[1]);

    let pairs = [
        (
            "cub.ptx",
            setup.cub_text()?,
            generate::multiplied_cub(&setup.cub_text()?, 10),
        ),
        (
            "30,000 instructions",
            tiled_kernel(3_000, false),
            tiled_kernel(30_000, false),
        ),
        (
            "1,000 branches",
            tiled_kernel(1_000, true),
            tiled_kernel(10_000, true),
        ),
    ];
    let mut rows = Vec::new();
    for (name, once, ten_times) in pairs {
        let files = [
            setup.write("once.ptx", once)?,
            setup.write("ten.ptx", ten_times)?,
        ];
        let runs = setup.measure(&[job(&files[0]).named("the same at a tenth"), job(&files[1])])?;
        let mut row = vec![name.to_owned()];
        for metric in [Metric::Cpu, Metric::Memory] {
            row.extend(runs.iter().map(|run| metric.cell(run)));
            report.within(
                &format!("lint on ten times {name}"),
                metric,
                &runs[1],
                11.0,
                &runs[0],
            );
        }
        rows.push(row);
    }
    report::table(
        [
            "Input",
            "CPU, once",
            "Ten times",
            "Memory, once",
            "Ten times",
        ],
        rows,
    );
    Ok(())
}

/// One kernel that passes tiles through swizzled shared memory, in ten instructions each.
fn tiled_kernel(tiles: usize, checks_bounds: bool) -> String {
    let mut text = format!(
        ".version 8.7\n.target sm_80\n.address_size 64\n\
         .entry k(.param .u64 p, .param .u32 n) .reqntid 256 {{\n\
         .reg .pred %p<{tiles}>; .reg .b32 %r<{}>; .reg .b32 t, n0, s; .reg .b64 g;\n\
         .shared .align 16 .b8 tile[1024];\n\
         ld.param.u64 g, [p]; ld.param.u32 n0, [n]; mov.u32 t, %tid.x; mov.u32 s, tile;\n\
         mad.wide.u32 g, t, 4, g;\n",
        4 * tiles
    );
    for tile in 0..tiles {
        let [index, address, loaded, value] = [0, 1, 2, 3].map(|it| format!("%r{}", 4 * tile + it));
        let branch = match checks_bounds {
            true => format!("@%p{tile} bra L{tile};"),
            false => format!("selp.b32 {value}, {value}, 0, %p{tile};"),
        };
        text += &format!(
            "xor.b32 {index}, t, {};\nmad.lo.u32 {address}, {index}, 4, s;\n\
             ld.global.b32 {loaded}, [g+{offset}];\nst.shared.b32 [{address}], {loaded};\n\
             bar.sync 0;\nld.shared.b32 {value}, [tile];\nsetp.ge.u32 %p{tile}, {index}, n0;\n\
             {branch}\nst.global.b32 [g+{offset}], {value};\nL{tile}: bar.sync 0;\n",
            tile % 256,
            offset = 1024 * tile,
        );
    }
    text + "ret;\n}\n"
}
