//! Every shader, in every variant, translates for every backend and fits wgpu's default limits.
//! No driver is needed.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{AddressSpace, Module};

use crate::compute::gpu::{Kernel, Lanes, checksum_kernel};
use crate::models::lda::cvb0;
use crate::models::lda::gibbs;
use crate::models::{em, word2vec};
use crate::{analysis, linalg, similarity};

/// Each distinct kernel. Modules size theirs for the least workgroup memory that an adapter has.
fn all_kernels() -> Vec<Kernel> {
    let mut kernels = IndexSet::from([checksum_kernel(), super::selftest::long_loop_kernel()]);
    for (count, groups, subgroups) in [
        (4, 1, true),
        (8, 16, true),
        (32, 4, true),
        (32, 4, false),
        (128, 2, true),
    ] {
        let lanes = Lanes {
            count,
            groups,
            subgroups,
        };
        for variants in [
            gibbs::kernel_variants,
            em::kernel_variants,
            cvb0::kernel_variants,
            word2vec::kernel_variants,
            similarity::kernel_variants,
            linalg::kernel_variants,
            analysis::kernel_variants,
        ] {
            kernels.extend(variants(lanes));
        }
    }
    Vec::from_iter(kernels)
}

/// For tests/browser/test_shaders.py, which gives them to Tint.
#[test]
#[ignore = "writes every variant to the folder that SEMLAT_SHADERS names"]
fn write_all_kernels() {
    let folder = std::path::PathBuf::from(std::env::var_os("SEMLAT_SHADERS").unwrap());
    for (number, kernel) in all_kernels().iter().enumerate() {
        std::fs::write(
            folder.join(format!("{}-{number}.wgsl", kernel.name)),
            &kernel.source,
        )
        .unwrap();
    }
}

fn parse(shader: &Kernel) -> Module {
    naga::front::wgsl::parse_str(&shader.source)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&shader.source)))
}

#[test]
fn every_shader_file_is_covered() {
    let shaders = all_kernels();
    for entry in walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders")) {
        let path = entry.unwrap().into_path();
        if path.is_file() {
            let text = std::fs::read_to_string(&path).unwrap();
            assert!(shaders.iter().any(|s| s.source.contains(&text)), "{path:?}");
        }
    }
}

#[test]
fn every_shader_translates_to_spirv_msl_and_hlsl() {
    for shader in all_kernels() {
        let subgroups = shader.source.contains("@builtin(subgroup_size)");
        let module = parse(&shader);
        let name = shader.name;
        let mut capabilities = Capabilities::empty();
        capabilities.set(Capabilities::SUBGROUP, subgroups);
        let mut validator = Validator::new(ValidationFlags::all(), capabilities);
        let info = validator.validate(&module).expect(name);

        let options = spv::Options {
            lang_version: if subgroups { (1, 3) } else { (1, 0) },
            ..Default::default()
        };
        let words = spv::write_vec(&module, &info, &options, None).expect(name);
        assert_eq!(words[0], 0x0723_0203, "{name}: SPIR-V's magic number");

        let options = msl::Options {
            lang_version: (2, 4),
            ..Default::default()
        };
        let (metal, entries) =
            msl::write_string(&module, &info, &options, &Default::default()).expect(name);
        assert!(
            entries.entry_point_names[0].is_ok() && metal.contains("kernel"),
            "{name}"
        );

        // Without subgroups a shader must suit the model that the FXC compiler takes.
        let options = hlsl::Options {
            shader_model: if subgroups {
                hlsl::ShaderModel::V6_0
            } else {
                hlsl::ShaderModel::V5_1
            },
            ..Default::default()
        };
        let mut direct = String::new();
        let pipeline = Default::default();
        let mut writer = hlsl::Writer::new(&mut direct, &options, &pipeline);
        let entries = writer.write(&module, &info, None).expect(name);
        assert!(
            entries.entry_point_names[0].is_ok() && direct.contains("numthreads"),
            "{name}"
        );
    }
}

#[test]
fn every_shader_fits_the_default_limits() {
    let limits = wgpu::Limits::default();
    for shader in all_kernels() {
        let module = parse(&shader);
        let name = shader.name;
        let globals = || module.global_variables.iter().map(|(_, global)| global);
        let storage = globals().filter(|g| matches!(g.space, AddressSpace::Storage { .. }));
        assert!(
            storage.count() as u32 <= limits.max_storage_buffers_per_shader_stage,
            "{name}"
        );
        let groups: BTreeSet<u32> = globals().filter_map(|g| Some(g.binding?.group)).collect();
        assert_eq!(groups, [0].into(), "{name}");

        let shared = globals().filter(|g| g.space == AddressSpace::WorkGroup);
        let sizes = shared.map(|g| {
            module.types[g.ty]
                .inner
                .size(module.to_ctx())
                .next_multiple_of(16)
        });
        assert!(
            sizes.sum::<u32>() <= limits.max_compute_workgroup_storage_size,
            "{name}"
        );

        let invocations: u32 = module.entry_points[0].workgroup_size.iter().product();
        assert!(
            invocations <= limits.max_compute_invocations_per_workgroup,
            "{name}"
        );
    }
}
