//! Follows lists of sources from variable to variable, to the builds that use them.

use rustc_hash::FxHashMap;

use super::Gate;

const MAX_STEPS: u32 = 16;
/// Stands for the HIP compiler where a list goes into a variable.
pub(super) const HIP_COMPILER: &str = "";

#[derive(Debug, Default)]
pub(super) struct Lists {
    /// Where each variable is read, and the variable that it goes into there.
    reads: FxHashMap<String, Vec<(Gate, Option<String>)>>,
}

impl Lists {
    pub(super) fn note_read(&mut self, variable: &str, gate: Gate, into: Option<&str>) {
        let read = (gate, into.map(str::to_owned));
        let reads = self.reads.entry(variable.to_owned()).or_default();
        if into != Some(variable) && !reads.contains(&read) {
            reads.push(read);
        }
    }

    pub(super) fn reads(&self, variable: &str) -> bool {
        self.reads.contains_key(variable)
    }

    pub(super) fn goes_to_hip(&self, variable: &str) -> bool {
        let mut found = vec![variable];
        for step in 0..MAX_STEPS as usize {
            let reads =
                found.get(step).and_then(|&list| self.reads.get(list)).into_iter().flatten();
            for (_, into) in reads.filter(|(gate, _)| gate.admits_amd()) {
                let into = into.as_deref().filter(|into| !found.contains(into));
                found.extend(into);
            }
        }
        found.contains(&HIP_COMPILER)
    }

    /// The builds that make use of a variable. One that is not read here may be read anywhere.
    pub(super) fn users(&self, variable: &str, is_read_elsewhere: &dyn Fn(&str) -> bool) -> Gate {
        self.follow(variable, is_read_elsewhere, &mut { MAX_STEPS })
    }

    fn follow(
        &self,
        variable: &str,
        is_read_elsewhere: &dyn Fn(&str) -> bool,
        fuel: &mut u32,
    ) -> Gate {
        let reads = self.reads.get(variable).filter(|_| *fuel > 0 && !is_read_elsewhere(variable));
        *fuel = fuel.saturating_sub(1);
        let gates = reads.into_iter().flatten().map(|(gate, into)| match into {
            Some(into) if gate.only().is_none() => {
                gate.and(self.follow(into, is_read_elsewhere, fuel))
            }
            _ => *gate,
        });
        gates.reduce(Gate::or).unwrap_or(Gate::OPEN)
    }
}
