//! C++ for the statements that are one PTX instruction.

use hiplint_mappings::ptx;
use hiplint_project::Build;
use hiplint_semantic::assembly::Assembly;
use hiplint_semantic::constants;
use hiplint_syntax::{Tokens, literal};

use crate::{Edit, File, FixLevel, Route, edits};

const HALF_WAVE_LANE: &str = "__lane_id() % 32";

pub(super) struct Rewrite {
    pub(super) level: FixLevel,
    /// What the title calls it.
    name: String,
    code: String,
    builds_with_nvcc: bool,
}

impl Rewrite {
    fn portable(level: FixLevel, name: impl Into<String>, code: String) -> Self {
        Self { level, name: name.into(), code, builds_with_nvcc: true }
    }

    fn for_hip(level: FixLevel, name: impl Into<String>, code: String) -> Self {
        Self { builds_with_nvcc: false, ..Self::portable(level, name, code) }
    }

    pub(super) fn title(&self) -> String {
        format!("Use {}", self.name)
    }

    pub(super) fn edits<'p>(&self, file: File<'p>, assembly: &Assembly<'p>) -> Option<Vec<Edit>> {
        let tokens = assembly.tokens;
        let is_hip_only = file.route() == Route::Hip || !file.presence(tokens).on_nvidia();
        if self.builds_with_nvcc || is_hip_only {
            return Some(vec![edits::replace(tokens, &self.code)]);
        }
        let keyword = tokens.first().filter(|keyword| keyword.directive().is_none())?;
        let statement = keyword.through(tokens.last()?.next().filter(|next| next.is(";"))?);
        let indentation = edits::indentation(statement);
        let before = format!("#ifdef __HIP_PLATFORM_AMD__\n{indentation}{};\n#else\n", self.code);
        Some(edits::surround_with_lines(statement, &before, "#endif\n").into())
    }
}

/// The special register that a lone `mov` reads. Without operands its `%` is not doubled.
pub(super) fn special_register<'a>(assembly: &'a Assembly<'_>) -> Option<&'a str> {
    let words = assembly.instructions().next()?;
    let source = words.get(2).filter(|_| words[0].starts_with("mov."))?;
    let register = source.strip_prefix('%').filter(|rest| rest.starts_with('%')).unwrap_or(source);
    register.strip_prefix('%')?.starts_with(char::is_alphabetic).then_some(register)
}

/// The ways to write a statement in C++, best first.
pub(super) fn rewrites<'p>(
    file: File<'p>,
    assembly: &Assembly<'p>,
    has_lane_masks: bool,
) -> Vec<Rewrite> {
    let Some(instruction) = Instruction::only_one_of(file, assembly) else { return Vec::new() };
    let rewrites = match special_register(assembly) {
        Some("%laneid") => instruction.lane_id(has_lane_masks),
        Some(register) => instruction.lane_mask(register).map(|rewrite| vec![rewrite]),
        None => instruction.operation().map(|rewrite| vec![rewrite]),
    };
    rewrites.unwrap_or_default()
}

struct Instruction<'a, 'p> {
    file: File<'p>,
    assembly: &'a Assembly<'p>,
    words: Vec<&'a str>,
}

impl<'a, 'p> Instruction<'a, 'p> {
    fn only_one_of(file: File<'p>, assembly: &'a Assembly<'p>) -> Option<Self> {
        let mut instructions = assembly.instructions();
        let words = instructions.next().filter(|_| instructions.next().is_none())?;
        let uses = |at: usize| words.iter().filter(|word| **word == format!("%{at}")).count();
        // Otherwise an operand's side effect would be lost or repeated.
        let is_plain = (0..assembly.operands.len()).all(|at| uses(at) == 1)
            && !assembly.has_gaps
            && (!assembly.clobbers_memory || assembly.operands.is_empty())
            && !assembly.tokens.text().lines().any(|line| line.trim_start().starts_with('#'));
        is_plain.then_some(Self { file, assembly, words })
    }

    fn operand(&self, position: usize) -> Option<&'a (String, Tokens<'p>)> {
        let number: usize = self.words.get(position)?.strip_prefix('%')?.parse().ok()?;
        self.assembly.operands.get(number)
    }

    /// The C++ of an operand or an immediate number.
    fn input(&self, position: usize) -> Option<&'a str> {
        match self.operand(position) {
            Some((_, value)) => Some(value.text()),
            None => {
                self.words.get(position).copied().filter(|word| literal::integer(word).is_some())
            }
        }
    }

    /// An input that can stand beside any operator.
    fn enclosed(&self, position: usize) -> Option<String> {
        let text = self.input(position)?;
        let is_atom = self.operand(position).is_none_or(|(_, value)| {
            value
                .single()
                .is_some_and(|token| token.directive().is_none() || !token.is_identifier())
        });
        Some(if is_atom { text.to_owned() } else { format!("({text})") })
    }

    fn constant(&self, position: usize) -> Option<i64> {
        match self.operand(position) {
            Some((_, value)) => {
                constants::constant(self.file, value.first()?.clause()?.root()?, Build::AmdHost)
            }
            None => literal::integer(self.words.get(position)?)?.value.try_into().ok(),
        }
    }

    fn assigned(&self, value: &str) -> Option<String> {
        let (_, target) = self.operand(1).filter(|(constraint, _)| constraint.starts_with('='))?;
        Some(format!("{} = {value}", target.text()))
    }

    fn operation(&self) -> Option<Rewrite> {
        let call = |name: &str| (format!("`{name}`"), format!("{name}()"));
        match self.words.as_slice() {
            ["trap"] => {
                let (name, code) = call("__builtin_trap");
                Some(Rewrite::for_hip(FixLevel::Safe, name, code))
            }
            ["bar.sync", "0"] => {
                let (name, code) = call("__syncthreads");
                Some(Rewrite::portable(FixLevel::Safe, name, code))
            }
            ["bfe.u32", _, _, _, _] => self.bit_field("unsigned", 32),
            ["bfe.u64", _, _, _, _] => self.bit_field("unsigned long long", 64),
            [opcode, operands @ ..] => {
                let (intrinsic, inputs) = ptx::intrinsic(opcode)?;
                let (name, mut code) = call(intrinsic);
                if inputs > 0 {
                    let positions = (operands.len() == inputs + 1).then_some(2..inputs + 2)?;
                    let arguments: Option<Vec<_>> = positions.map(|at| self.input(at)).collect();
                    code = self.assigned(&format!("{intrinsic}({})", arguments?.join(", ")))?;
                }
                Some(Rewrite::portable(FixLevel::Safe, name, code))
            }
            [] => None,
        }
    }

    fn bit_field(&self, ty: &str, bits: i64) -> Option<Rewrite> {
        let source = format!("static_cast<{ty}>({})", self.input(2)?);
        let (start, length) = (self.enclosed(3)?, self.enclosed(4)?);
        let code = self.assigned(&format!("({source} >> {start}) & ((1ull << {length}) - 1)"))?;
        // PTX defines a field that starts past the top bit or has 64 bits, and C++ does not.
        let level = match (self.constant(3), self.constant(4)) {
            (Some(start), _) if !(0..bits).contains(&start) => return None,
            (_, Some(length)) if !(0..64).contains(&length) => return None,
            (Some(_), Some(_)) => FixLevel::Safe,
            _ => FixLevel::Unsafe,
        };
        Some(Rewrite::portable(level, "a shift and a mask", code))
    }

    fn lane_id(&self, has_lane_masks: bool) -> Option<Vec<Rewrite>> {
        let follows_the_wave =
            !has_lane_masks && ["warpSize", "C10_WARP_SIZE"].iter().any(|n| self.file.mentions(n));
        let mut values = [HALF_WAVE_LANE, "__lane_id()"];
        if follows_the_wave {
            values.reverse();
        }
        let rewrite = |(value, level)| {
            Some(Rewrite::for_hip(level, format!("`{value}`"), self.assigned(value)?))
        };
        values.into_iter().zip([FixLevel::Unsafe, FixLevel::Manual]).map(rewrite).collect()
    }

    /// The register has 32 bits, so it can only stand for the caller's half of a wave. HIP's
    /// `__lanemask_lt()` spans the wave, and leaves out the lanes that are not active.
    fn lane_mask(&self, register: &str) -> Option<Rewrite> {
        let lane = format!("({HALF_WAVE_LANE})");
        let value = match register.strip_prefix("%lanemask_")? {
            "eq" => format!("1u << {lane}"),
            "lt" => format!("(1u << {lane}) - 1"),
            "le" => format!("(2u << {lane}) - 1"),
            "ge" => format!("~0u << {lane}"),
            "gt" => format!("~1u << {lane}"),
            _ => return None,
        };
        let name = "the mask within the caller's 32 lanes";
        Some(Rewrite::for_hip(FixLevel::Unsafe, name, self.assigned(&value)?))
    }
}
