//! The shapes and sizes of the built-in types, on 64-bit Linux.

/// `float3` and its kin.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Vector {
    pub component_bytes: usize,
    pub components: usize,
}

/// The vector type of this name. On HIP, the complex types are vectors too.
pub fn vector(name: &str) -> Option<Vector> {
    let name = match name {
        "cuComplex" | "cuFloatComplex" | "hipComplex" | "hipFloatComplex" => "float2",
        "cuDoubleComplex" | "hipDoubleComplex" => "double2",
        _ => name,
    };
    let component = name.strip_suffix(['1', '2', '3', '4'])?;
    let component_bytes = match component {
        "char" | "uchar" => 1,
        "short" | "ushort" => 2,
        "int" | "uint" | "float" => 4,
        "long" | "ulong" | "longlong" | "ulonglong" | "double" => 8,
        _ => return None,
    };
    Some(Vector { component_bytes, components: name[component.len()..].parse().ok()? })
}

/// The size of the type with this one-word name.
pub fn bytes(name: &str) -> Option<usize> {
    Some(match name {
        "bool" | "char" | "int8_t" | "uint8_t" => 1,
        "short" | "int16_t" | "uint16_t" | "half" | "__half" | "nv_bfloat16" | "__nv_bfloat16"
        | "__hip_bfloat16" => 2,
        "int" | "unsigned" | "uint" | "float" | "int32_t" | "uint32_t" | "half2" | "__half2"
        | "nv_bfloat162" | "__nv_bfloat162" | "__hip_bfloat162" => 4,
        "long" | "double" | "size_t" | "int64_t" | "uint64_t" => 8,
        _ => vector(name).map(|vector| vector.component_bytes * vector.components)?,
    })
}
