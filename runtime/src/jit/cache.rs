//! Compiled images and the results of tuning, on disk. Whatever goes wrong here costs one more compilation, and no more.
//!
//! An entry is a checksum and its bytes. The driver is given no length, so nothing reaches it unless the checksum holds.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use tempfile::NamedTempFile;

const SIZE_LIMIT: u64 = 256 << 20;
/// Of entries and of unfinished ones. No other file is ever removed.
const EXTENSION: &str = "limbfuse";

pub(crate) struct Cache {
    pub folder: PathBuf,
    size_limit: u64,
}

impl Cache {
    pub fn of_user() -> Option<Cache> {
        let chosen = std::env::var_os("LIMBFUSE_CACHE_DIR").filter(|folder| !folder.is_empty());
        let folder = chosen.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("limbfuse")))?;
        Some(Cache { folder, size_limit: SIZE_LIMIT })
    }

    fn path(&self, key: blake3::Hash) -> PathBuf {
        self.folder.join(format!("{key}.{EXTENSION}"))
    }

    pub fn has(&self, key: blake3::Hash) -> bool {
        self.path(key).exists()
    }

    pub fn read(&self, key: blake3::Hash) -> Option<Vec<u8>> {
        let entry = fs::read(self.path(key)).ok()?;
        let intact = |(sum, body): &(&[u8; 32], &[u8])| blake3::keyed_hash(key.as_bytes(), body) == **sum;
        let Some((_, body)) = entry.split_first_chunk().filter(intact) else {
            tracing::warn!(path = %self.path(key).display(), "ignored a damaged cache entry");
            return None;
        };
        // Eviction goes by this time. In a read-only folder it cannot be set, and nothing is evicted.
        File::open(self.path(key)).and_then(|file| file.set_modified(SystemTime::now())).ok();
        Some(body.to_vec())
    }

    /// It goes away unless it is kept.
    pub fn new_file(&self) -> io::Result<NamedTempFile> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.folder)?;
        tempfile::Builder::new().suffix(&format!(".{EXTENSION}")).tempfile_in(&self.folder)
    }

    pub fn write(&self, key: blake3::Hash, body: &[u8]) -> io::Result<()> {
        let mut file: NamedTempFile = self.new_file()?;
        file.write_all(blake3::keyed_hash(key.as_bytes(), body).as_bytes())?;
        file.write_all(body)?;
        file.persist(self.path(key))?;
        self.evict()
    }

    /// Each one's last use, size and path.
    pub fn files(&self) -> io::Result<Vec<(SystemTime, u64, PathBuf)>> {
        let paths = fs::read_dir(&self.folder)?.filter_map(|entry| Some(entry.ok()?.path()));
        Ok(paths
            .filter(|path| path.extension().is_some_and(|extension| extension == EXTENSION))
            .filter_map(|path| path.metadata().and_then(|about| Ok((about.modified()?, about.len(), path))).ok())
            .collect())
    }

    /// Removes the least recently used files until the rest fit.
    fn evict(&self) -> io::Result<()> {
        let mut files: Vec<(SystemTime, u64, PathBuf)> = self.files()?;
        files.sort();
        let mut kept = 0;
        for (_, size, path) in files.into_iter().rev() {
            kept += size;
            if kept > self.size_limit {
                // Another process may have removed it first.
                fs::remove_file(path).ok();
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn image(fill: u8) -> Vec<u8> {
        vec![fill; 1000]
    }

    #[test]
    fn no_truncated_flipped_or_misplaced_entry_is_read() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { folder: folder.path().into(), size_limit: SIZE_LIMIT };
        let (key, other) = (blake3::hash(b"a"), blake3::hash(b"b"));
        cache.write(key, &image(0)).unwrap();
        assert_eq!(cache.read(key), Some(image(0)));
        let whole = fs::read(cache.path(key)).unwrap();
        for at in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[at] ^= 1;
            for damaged in [&whole[..at], &flipped] {
                fs::write(cache.path(key), damaged).unwrap();
                assert_eq!(cache.read(key), None);
            }
        }
        fs::write(cache.path(other), whole).unwrap();
        assert_eq!(cache.read(other), None);
    }

    #[test]
    fn eviction_takes_the_least_recently_used_and_no_foreign_file() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { folder: folder.path().into(), size_limit: 3500 };
        fs::write(folder.path().join("notes.txt"), [0; 9000]).unwrap();
        let keys = [0, 1, 2, 3].map(|number| blake3::hash(&[number]));
        for (age, &key) in [30, 20, 10].into_iter().zip(&keys) {
            cache.write(key, &image(1)).unwrap();
            File::open(cache.path(key)).unwrap().set_modified(SystemTime::now() - Duration::from_secs(age)).unwrap();
        }
        cache.read(keys[0]).unwrap();
        cache.write(keys[3], &image(1)).unwrap();
        assert_eq!(keys.map(|key| cache.read(key).is_some()), [true, false, true, true]);
        assert!(folder.path().join("notes.txt").exists());
    }
}
