#pragma once

#include "gl/dispatch/profile.h"

#include <vector>

namespace tepui::gl {

// The functions that the stubs call, by slot. A null one is an error to call.
using Function = void (*)();
using DispatchTable = std::vector<Function>;

// The functions of namespace api that the profile offers.
DispatchTable make_dispatch_table(const Profile& profile);

// With its "gl".
const char* function_name(unsigned slot);

} // namespace tepui::gl
