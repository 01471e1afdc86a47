use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Arc;

use semlat::compute::SimdLevel;
use semlat::corpus::VocabularyOptions;
use semlat::models::lda::LdaParams;
use semlat::models::topic::TopicModel;
use semlat::testing::{GpuOptions, open_gpu};
use semlat::{Corpus, Engine, Silent, Vocabulary};
use serde_json::Value;

use crate::skip;

pub const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/sample.csv");

pub const FIVE_GROUPS: &str =
    "rec.motorcycles,rec.autos,talk.religion.misc,talk.politics.mideast,comp.sys.ibm.pc.hardware";

pub fn cpu() -> Engine {
    Engine::Cpu(SimdLevel::best())
}

pub fn gpu(options: GpuOptions) -> Option<Engine> {
    skip::without_gpu(open_gpu(0, options)).map(|gpu| Engine::Gpu(Arc::new(gpu)))
}

pub fn has_gpu() -> bool {
    gpu(GpuOptions::default()).is_some()
}

/// A file among the real corpora that SEMLAT_DATA points at.
pub fn real_data(name: &str) -> Option<PathBuf> {
    let Some(folder) = std::env::var_os("SEMLAT_DATA") else {
        skip::announce("SEMLAT_DATA is not set");
        return None;
    };
    Some(std::path::absolute(Path::new(&folder).join(name)).unwrap())
}

pub fn with_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.unwrap().install(work)
}

pub fn whole_vocabulary(corpus: &Corpus) -> Vocabulary {
    let options = VocabularyOptions {
        keep_all: true,
        ..Default::default()
    };
    Vocabulary::build(corpus, &options).unwrap()
}

pub fn params(topics: usize, iterations: u32) -> LdaParams {
    LdaParams {
        topics: Some(topics),
        iterations: Some(iterations),
        ..Default::default()
    }
}

pub fn fit(params: &LdaParams, corpus: &Corpus, engine: &Engine) -> TopicModel {
    let vocabulary = whole_vocabulary(corpus);
    params.fit(corpus, &vocabulary, engine, &Silent).unwrap()
}

pub fn numbers(array: &Value) -> Vec<f64> {
    serde_json::from_value(array.clone()).unwrap()
}

/// A scratch folder in which to run the binary. Commands are split at spaces.
pub struct Desk(tempfile::TempDir);

impl Desk {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With `sample.csv`, and `m.slm` trained on it.
    pub fn with_model() -> Self {
        let desk = Self::new();
        desk.write("sample.csv", std::fs::read(SAMPLE).unwrap());
        desk.run("train lda sample.csv --topics 5 -o m.slm");
        desk
    }

    /// With the files of a folder in `tests/fixtures/cases`.
    pub fn with_case(case: &str) -> Self {
        let desk = Self::new();
        let folder = format!("{}/tests/fixtures/cases/{case}", env!("CARGO_MANIFEST_DIR"));
        let entries = walkdir::WalkDir::new(&folder).into_iter().flatten();
        for file in entries.filter(|entry| entry.file_type().is_file()) {
            let name = file.path().strip_prefix(&folder).unwrap();
            desk.write(name.to_str().unwrap(), std::fs::read(file.path()).unwrap());
        }
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// Puts text of the same length into a stored file's header, and mends the header's checksum.
    pub fn edit_header(&self, name: &str, old: &str, new: &str) {
        let mut bytes = self.read(name);
        let mut windows = bytes.windows(old.len());
        let at = windows.position(|window| window == old.as_bytes()).unwrap();
        bytes[at..at + old.len()].copy_from_slice(new.as_bytes());
        let header_end = 8 + u64::from_le_bytes(bytes[..8].try_into().unwrap()) as usize;
        let checksum = crc32fast::hash(&bytes[..header_end]);
        bytes[header_end..header_end + 4].copy_from_slice(&checksum.to_le_bytes());
        self.write(name, bytes);
    }

    /// For a test that must wire up the process's streams itself.
    pub fn process(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_semlat"));
        command
            .current_dir(self.0.path())
            .args(arguments.split(' '));
        command
    }

    pub fn command(&self, arguments: &str) -> assert_cmd::Command {
        self.process(arguments).into()
    }

    /// Standard output and standard error of a command that must succeed.
    pub fn run(&self, arguments: &str) -> (String, String) {
        expect_status(self.command(arguments).output().unwrap(), 0)
    }

    pub fn json(&self, arguments: &str) -> Vec<Value> {
        let (output, _) = self.run(&format!("{arguments} --json"));
        output
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    /// The message of a command that must fail with this status.
    pub fn error(&self, arguments: &str, status: i32) -> String {
        expect_status(self.command(arguments).output().unwrap(), status).1
    }

    /// The most memory, apart from mapped files, that a command was seen to hold. It must succeed.
    #[cfg(target_os = "linux")]
    pub fn peak_kilobytes(&self, arguments: &str) -> u64 {
        let mut process = self.process(arguments);
        let mut child = process.stdout(std::process::Stdio::null()).spawn().unwrap();
        let mut peak = 0;
        while child.try_wait().unwrap().is_none() {
            let status = std::fs::read_to_string(format!("/proc/{}/status", child.id()));
            let status = status.unwrap_or_default();
            let line = status
                .lines()
                .find_map(|line| line.strip_prefix("RssAnon:"));
            peak = peak.max(line.map_or(0, |line| {
                line.trim_end_matches("kB").trim().parse().unwrap()
            }));
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        assert!(child.wait().unwrap().success(), "{arguments}");
        peak
    }

    /// The words of a model trained with these arguments, sorted.
    pub fn vocabulary(&self, arguments: &str) -> Vec<String> {
        self.run(&format!("train lda {arguments} --iterations 1 -o v.slm"));
        let model = TopicModel::open(self.path("v.slm")).unwrap();
        let mut words: Vec<String> = model
            .vocabulary()
            .words()
            .iter()
            .map(str::to_owned)
            .collect();
        words.sort();
        words
    }
}

pub fn expect_status(output: Output, status: i32) -> (String, String) {
    let [stdout, stderr] = [output.stdout, output.stderr].map(|b| String::from_utf8(b).unwrap());
    assert_eq!(output.status.code(), Some(status), "{stderr}");
    assert!(!stderr.contains("panicked"), "{stderr}");
    (stdout, stderr)
}

#[track_caller]
pub fn assert_mentions(message: &str, parts: &[&str]) {
    for part in parts {
        assert!(message.contains(part), "no `{part}` in: {message}");
    }
}
