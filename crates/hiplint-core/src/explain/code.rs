//! The explanation of an error code.

use hiplint_mappings::errors::{Api, ErrorCode};
use hiplint_mappings::names::{self, CudaName};

use super::name;

pub(super) fn describe(code: ErrorCode) -> Vec<String> {
    let prose = code.explanation().unwrap_or_default();
    let twins: Vec<ErrorCode> = Api::ALL.into_iter().filter_map(|api| code.in_api(api)).collect();
    let cuda = [code].iter().chain(&twins).find_map(|twin| names::cuda(twin.name));
    let fatal = "On CUDA, every later call fails too, until the process ends.";
    let on_amd = sentences([
        code.on_hip().is_none().then(|| cuda?.advice().map(str::to_owned)).flatten(),
        renumbering(&twins),
        prose.on_hip.map(str::to_owned),
    ]);
    let on_torch = cuda.and_then(torch_gap).unwrap_or_default();

    let mut blocks =
        vec![sentences([Some(prose.meaning.into()), prose.is_fatal.then(|| fatal.into())])];
    blocks.push(table(&twins));
    blocks.extend(messages(&twins));
    let sections = [
        ("Usual causes", prose.causes),
        ("What to try", prose.remedy),
        ("On AMD GPUs", &on_amd),
        ("In a PyTorch extension", &on_torch),
    ];
    let filled = sections.into_iter().filter(|(_, text)| !text.is_empty());
    blocks.extend(filled.map(|(label, text)| format!("**{label}:** {text}")));
    blocks
}

fn sentences(parts: impl IntoIterator<Item = Option<String>>) -> String {
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn table(twins: &[ErrorCode]) -> String {
    let mut table = String::from("| API | Name | Number |\n|---|---|---|");
    for code in twins.iter().flat_map(|&twin| [twin].into_iter().chain(twin.aliases())) {
        let since = names::declared_by_hip(code.name).and_then(|hip| name::recent(hip.since));
        let since = since.map(|first| format!(", from {first}")).unwrap_or_default();
        table += &format!("\n| {} | `{}`{since} | {} |", code.api.title(), code.name, code.number);
    }
    if twins.iter().all(|twin| twin.api != Api::Hip) {
        table += "\n| HIP | none | |";
    }
    table
}

/// One line if all APIs print the same text, else a list.
fn messages(twins: &[ErrorCode]) -> Option<String> {
    let printed: Vec<_> = twins.iter().filter_map(|twin| Some((twin.api, twin.message?))).collect();
    let &(_, first) = printed.first()?;
    if printed.iter().all(|&(_, message)| message == first) {
        let is_unread_on_hip =
            twins.iter().any(|twin| twin.api == Api::Hip && twin.message.is_none());
        let label = if is_unread_on_hip { "CUDA's message" } else { "Message" };
        return Some(format!("**{label}:** `{first}`"));
    }
    let lines = printed.iter().map(|(api, message)| format!("\n- {}: `{message}`", api.title()));
    Some(format!("**The messages differ:**\n{}", lines.collect::<String>()))
}

fn renumbering(twins: &[ErrorCode]) -> Option<String> {
    let (cuda, hip) = (twins.first()?, twins.last()?);
    (cuda.number != hip.number)
        .then(|| format!("The number is {} there, not {}.", hip.number, cuda.number))
}

/// Said only where PyTorch's translator fails a code that HIP has.
fn torch_gap(cuda: CudaName) -> Option<String> {
    let resolution = name::TorchFate::of(cuda.name);
    let is_gap = cuda.hip_name().is_some() && !resolution.is_translated_throughout();
    is_gap.then(|| format!("`{}` {resolution}.", cuda.name))
}
