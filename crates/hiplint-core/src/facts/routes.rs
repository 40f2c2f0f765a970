//! How each file reaches the HIP compiler.
//!
//! Branches are judged by their file's route, so a route must not ask which builds see a branch.

use hiplint_mappings::Version;

use crate::{File, Project, Route};

const OLDEST_TORCH: Version = Version::new(2, 7);

impl Project {
    /// A file's route, and the reason for it.
    pub fn route(&self, path: &str) -> Option<(Route, String)> {
        self.file(path).map(|file| file.route_and_reason().clone())
    }

    /// The oldest PyTorch release that the project supports.
    pub fn torch(&self) -> Version {
        self.settings().torch.unwrap_or(OLDEST_TORCH)
    }
}

impl<'p> File<'p> {
    pub fn route(self) -> Route {
        self.route_and_reason().0
    }

    fn route_and_reason(self) -> &'p (Route, String) {
        self.layout().route.get_or_init(|| {
            let (route, reason) = self.detect_route();
            (route, reason.to_owned())
        })
    }

    fn detect_route(self) -> (Route, &'static str) {
        let mut configured = self.settings().routes.iter();
        if let Some(&(_, route)) = configured.rfind(|(pattern, _)| pattern.matches(self.path())) {
            return (route, "the settings say so");
        }
        let is_hip = |include| self.header_name(include).starts_with("hip/");
        if self.has_extension(&["hip"]) {
            (Route::Hip, "it is a .hip file")
        } else if self
            .skim()
            .includes
            .iter()
            .any(|include| !include.is_conditional && is_hip(include))
        {
            (Route::Hip, "it includes HIP's headers")
        } else {
            (Route::Cuda, "nothing builds it with HIP")
        }
    }
}
