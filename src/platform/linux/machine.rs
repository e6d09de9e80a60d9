//! What Linux tells of the machine, and of the limits that a container or `ulimit` sets.

use std::fs;
use std::path::Path;

use super::rations::Limit;
use crate::platform::unix::pages;
pub use crate::platform::unix::process::local_offset;

/// Two of the first level, and one each of the next three.
const MOST_CACHES: usize = 5;

/// The processor's make and model, if the system tells.
pub fn processor_name() -> Option<String> {
    processor_name_in(&fs::read_to_string("/proc/cpuinfo").ok()?)
}

fn processor_name_in(cpuinfo: &str) -> Option<String> {
    let field = |name| Some(cpuinfo.lines().find(|line| line.starts_with(name))?.split_once(':')?.1.trim());
    // An Arm processor has only the numbers of its maker and its design.
    let numbered = || Some(format!("Arm part {} by maker {}", field("CPU part")?, field("CPU implementer")?));
    field("model name").map(str::to_owned).or_else(numbered)
}

pub fn largest_cache() -> Option<usize> {
    let size = |index| {
        let text =
            fs::read_to_string(format!("/sys/devices/system/cpu/cpu0/cache/index{index}/size")).ok()?;
        Some(text.trim().strip_suffix('K')?.parse::<usize>().ok()? << 10)
    };
    // They are numbered from the first level to the last.
    (0..MOST_CACHES).rev().find_map(size)
}

pub fn memory_limit() -> usize {
    // SAFETY: `sysconf` only reads a setting.
    let physical = unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) } as usize * pages::size();
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let limits = [control_group_limit(Path::new("/sys/fs/cgroup"), &groups), Limit::Data.bytes()];
    limits.into_iter().flatten().fold(physical, usize::min)
}

/// The share of the machine's memory that is in use just now, by any process.
pub fn memory_load() -> Option<f64> {
    memory_load_in(&fs::read_to_string("/proc/meminfo").ok()?)
}

fn memory_load_in(meminfo: &str) -> Option<f64> {
    let kilobytes = |name| {
        let value = meminfo.lines().find_map(|line| line.strip_prefix(name))?;
        value.trim().strip_suffix(" kB")?.parse::<f64>().ok()
    };
    Some(1.0 - kilobytes("MemAvailable:")? / kilobytes("MemTotal:")?)
}

/// The tightest memory limit on the listed control groups, of version 1 or 2, and on their parents.
fn control_group_limit(mount: &Path, groups: &str) -> Option<usize> {
    let limit_of_line = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        let (root, file) = match controllers {
            "" => (mount.to_path_buf(), "memory.max"),
            "memory" => (mount.join("memory"), "memory.limit_in_bytes"),
            _ => return None,
        };
        let limit =
            |group| fs::read_to_string(root.join(group).join(file)).ok()?.trim().parse::<usize>().ok();
        Path::new(group).ancestors().filter_map(limit).min()
    };
    groups.lines().filter_map(limit_of_line).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_arm_processor_is_named_by_its_numbers() {
        let name = processor_name_in("processor\t: 0\nCPU implementer\t: 0x41\nCPU part\t: 0xd0c\n");
        assert_eq!(name.unwrap(), "Arm part 0xd0c by maker 0x41");
    }

    #[test]
    fn memory_that_the_system_could_reclaim_is_no_load() {
        let meminfo = "MemTotal:    8000 kB\nMemFree:      100 kB\nMemAvailable:    6000 kB\n";
        assert_eq!(memory_load_in(meminfo), Some(0.25));
    }

    #[test]
    fn the_tightest_limit_of_a_group_and_its_parents_wins() {
        let mount = tempfile::tempdir().unwrap();
        let write = |path: &str, text: &str| {
            let path = mount.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        };
        write("pod/app/memory.max", "max\n");
        assert_eq!(control_group_limit(mount.path(), "0::/pod/app\n"), None);
        write("pod/memory.max", "5000\n");
        assert_eq!(control_group_limit(mount.path(), "0::/pod/app\n"), Some(5000));
        write("memory/memory.limit_in_bytes", "700\n");
        assert_eq!(control_group_limit(mount.path(), "3:cpu:/\n2:memory:/hidden/by/container\n"), Some(700));
    }
}
