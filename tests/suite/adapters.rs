//! Adapters that are short of memory or faulty, and what their errors say.

use bytesize::ByteSize;
use semlat::compute::gpu::GpuWork;
use semlat::testing::{Faults, GpuOptions, take_gpu_work};
use semlat::{Engine, Error, Result};

use crate::support::gpu;

/// The work of a GPU engine since the last call.
pub fn take_work(engine: &Engine) -> GpuWork {
    let Engine::Gpu(gpu) = engine else {
        panic!("{engine} is no GPU");
    };
    take_gpu_work(gpu).unwrap()
}

/// For a test that has already found an adapter.
pub fn gpu_with_memory(bytes: u64) -> Engine {
    let options = GpuOptions {
        memory: Some(bytes),
        ..Default::default()
    };
    gpu(options).unwrap()
}

/// The size that a refusal says would do.
pub fn bytes_asked_for(refusal: &Error) -> u64 {
    let Error::GpuMemory(message) = refusal else {
        panic!("{refusal}");
    };
    let message = &message.to_string();
    let (_, rest) = message.split_once("at least ").expect(message);
    let (size, _) = rest.split_once(" on the GPU").expect(message);
    size.parse::<ByteSize>().unwrap().as_u64()
}

/// Dropped dispatches and zeroed read-backs, which spare the probe and this many submissions.
pub fn faults_after(submissions: u64) -> [Faults; 2] {
    let later = Faults {
        after: Some(submissions),
        ..Default::default()
    };
    [
        Faults {
            drop_over: Some(1),
            ..later
        },
        Faults {
            zero_over: Some(64),
            ..later
        },
    ]
}

#[track_caller]
pub fn assert_fails_its_probe<T>(outcome: Result<T>) {
    match outcome {
        Err(Error::Gpu(message)) => {
            assert!(message.to_string().contains("not the CPU's"), "{message}")
        }
        Err(other) => panic!("{other}"),
        Ok(_) => panic!("the fault was not noticed"),
    }
}
