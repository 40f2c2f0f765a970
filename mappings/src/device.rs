//! How a program asks about its device, and what it asks for.

/// NVIDIA's compute capabilities since Pascal.
pub const CAPABILITIES: [(i64, i64); 11] =
    [(6, 0), (6, 1), (7, 0), (7, 5), (8, 0), (8, 6), (8, 9), (9, 0), (10, 0), (11, 0), (12, 0)];

/// Whether a number is a compute capability, as `86` or `860`, that is seldom anything else.
pub fn is_telling_capability(number: u64) -> bool {
    let telling = CAPABILITIES.into_iter().filter(|(major, _)| (7..=9).contains(major));
    let mut short = telling.map(|(major, minor)| (major * 10 + minor).unsigned_abs());
    short.any(|short| number == short || number == short * 10)
}

/// The structure with a device's properties, as CUDA spells it.
pub const PROPERTIES: &str = "cudaDeviceProp";

/// The attributes that give the first number of the compute capability.
pub const MAJOR_ATTRIBUTES: [&str; 3] = [
    "cudaDevAttrComputeCapabilityMajor",
    "hipDeviceAttributeComputeCapabilityMajor",
    "CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR",
];

pub const MINOR_ATTRIBUTES: [&str; 3] = [
    "cudaDevAttrComputeCapabilityMinor",
    "hipDeviceAttributeComputeCapabilityMinor",
    "CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR",
];

/// The attributes by which a kernel opts in to more shared memory.
pub const SHARED_MEMORY_OPT_INS: [&str; 4] = [
    "cudaFuncAttributeMaxDynamicSharedMemorySize",
    "hipFuncAttributeMaxDynamicSharedMemorySize",
    "CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES",
    "HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES",
];

/// The properties and attributes that give the device's limit on shared memory.
pub const SHARED_MEMORY_QUERIES: [&str; 14] = [
    "sharedMemPerBlock",
    "sharedMemPerBlockOptin",
    "sharedMemPerMultiprocessor",
    "maxSharedMemoryPerMultiProcessor",
    "cudaDevAttrMaxSharedMemoryPerBlock",
    "cudaDevAttrMaxSharedMemoryPerBlockOptin",
    "cudaDevAttrMaxSharedMemoryPerMultiprocessor",
    "hipDeviceAttributeMaxSharedMemoryPerBlock",
    "hipDeviceAttributeSharedMemPerBlockOptin",
    "hipDeviceAttributeSharedMemPerMultiprocessor",
    "hipDeviceAttributeMaxSharedMemoryPerMultiprocessor",
    "CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK",
    "CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN",
    "CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR",
];

/// Whether a function reads or writes a texture or a surface.
pub fn is_image_function(name: &str) -> bool {
    let shape = name.strip_prefix("tex").or_else(|| name.strip_prefix("surf"));
    shape.is_some_and(|shape| shape.starts_with(['1', '2', '3', 'C']))
        && crate::names::cuda(name).is_some_and(|known| known.kind == crate::names::Kind::Function)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::names;

    #[test]
    fn every_attribute_is_a_vendors() {
        let all = [
            &MAJOR_ATTRIBUTES[..],
            &MINOR_ATTRIBUTES,
            &SHARED_MEMORY_OPT_INS,
            &SHARED_MEMORY_QUERIES[4..],
        ];
        for name in all.concat() {
            assert!(
                names::cuda(name).is_some() || names::declared_by_hip(name).is_some(),
                "{name}"
            );
        }
    }
}
