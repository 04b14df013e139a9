#pragma once

#include "gl/dispatch/profile.h"
#include "gl/window_api.h"

namespace tepui::gl {

// The highest version of an API, with every extension that the device can support.
Profile make_profile(const hal::Device& device, Api api);

std::string make_extension_string(const Profile& profile);
std::string make_version_string(const Profile& profile);

} // namespace tepui::gl
