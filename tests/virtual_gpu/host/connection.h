#pragma once

#include "virtual_gpu/host/kernel.h"

namespace tepui::virtual_gpu {

struct Session {
    const Gpu* gpu = nullptr;
    std::string record_path;           // if given, the features that were used are appended to it
    std::optional<FeatureSet> allowed; // if given, any other feature is a fault
};

// Serves one open node until the program closes it. Returns false after a fault.
bool serve(const Session& session, int socket);

} // namespace tepui::virtual_gpu
