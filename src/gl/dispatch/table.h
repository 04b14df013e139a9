#pragma once

#include "gl/dispatch/profile.h"

#include <vector>

namespace tepui::gl {

class Context;

// The functions that the stubs call, by slot.
using Function = void (*)();
using DispatchTable = std::vector<Function>;

// The functions of namespace api that the profile offers.
DispatchTable make_dispatch_table(const Profile& profile);

// For a running function that the present table lacks: draws the primitives that wait, and gives it if that
// has brought it back. Otherwise it throws.
Function find_absent_function(Context& context);

// With its "gl".
const char* function_name(unsigned slot);

} // namespace tepui::gl
