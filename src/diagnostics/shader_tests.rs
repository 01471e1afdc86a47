//! Every shader, in every variant, translates for every backend and fits wgpu's default limits.
//! No driver is needed.

use std::collections::BTreeSet;

use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{AddressSpace, Module};

use crate::compute::gpu::{Commands, Lanes, Shader};
use crate::models::lda::gibbs::gpu::Layout;
use crate::models::topic::{MOST_TOPICS, cvb0};
use crate::models::{em, lsa, word2vec};

/// Each shader, with whether it may use subgroups.
fn all_shaders() -> Vec<(Shader, bool)> {
    let mut shaders = vec![
        (Commands::shader(), false),
        (lsa::product::gpu::shader(), false),
        (super::selftest::long_loop_shader(), false),
    ];
    shaders.extend(em::gpu::sum_shaders().map(|shader| (shader, false)));
    for (count, subgroups) in [
        (4, true),
        (32, true),
        (32, false),
        (128, true),
        (128, false),
    ] {
        let lanes = Lanes { count, subgroups };
        let mut variants = vec![cvb0::gpu::shader(lanes), em::gpu::expect_shader(lanes)];
        for topics in [1, 100, 256, 257, 4096, MOST_TOPICS] {
            let layout = Layout { topics, lanes };
            variants.extend([layout.prepare_terms(), layout.sample()]);
            variants.extend([layout.apply_changes(), layout.build_lists()]);
            variants.extend(layout.can_tally().then(|| layout.tally_documents()));
        }
        shaders.extend(variants.into_iter().map(|shader| (shader, subgroups)));
    }
    for (window, outputs, depth, is_cbow) in [
        (5, 6, 25, true),
        (5, 6, 25, false),
        (250, 101, 1024, false),
        (1, 2, 1, true),
    ] {
        let layout = word2vec::gpu::Layout {
            runs: 3,
            window,
            outputs,
            depth,
            is_cbow,
        };
        shaders.extend(layout.shaders().map(|shader| (shader, false)));
    }
    shaders.extend(
        crate::similarity::gpu::shaders()
            .into_iter()
            .map(|shader| (shader, false)),
    );
    shaders
}

fn parse(shader: &Shader) -> Module {
    naga::front::wgsl::parse_str(&shader.source)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&shader.source)))
}

#[test]
fn every_shader_file_is_covered() {
    let shaders = all_shaders();
    for entry in walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders")) {
        let path = entry.unwrap().into_path();
        if path.is_file() {
            let text = std::fs::read_to_string(&path).unwrap();
            assert!(
                shaders.iter().any(|(s, _)| s.source.contains(&text)),
                "{path:?}"
            );
        }
    }
}

#[test]
fn every_shader_translates_to_spirv_msl_and_hlsl() {
    for (shader, subgroups) in all_shaders() {
        let (module, name) = (parse(&shader), shader.name);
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
        let (mut direct, pipeline) = (String::new(), Default::default());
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
    for (shader, _) in all_shaders() {
        let (module, name) = (parse(&shader), shader.name);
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
