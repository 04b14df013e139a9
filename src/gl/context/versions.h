#pragma once

#include "gl/context_desc.h"
#include "gl/dispatch/profile.h"
#include "tepui/hal.h"

namespace tepui::gl {

using Features = Flags<hal::Feature, uint64_t>;

// A request as the user's settings change it.
ContextDesc with_overrides(ContextDesc desc);

// The highest version of an API, with every extension that the device can support.
Profile make_profile(const hal::Device& device, Api api);
Profile::Extensions choose_extensions(const hal::Device& device, Flavor flavor, unsigned version);

std::string make_extension_string(const Profile& profile);
std::string make_version_string(const Profile& profile);
std::string make_language_string(const Profile& profile);

// These are for glGetStringi, and give null past the last.
const char* extension_at(const Profile& profile, unsigned index);
const char* language_at(const Profile& profile, unsigned index);
const char* spirv_extension_at(const Profile& profile, unsigned index);
unsigned count_strings(const Profile& profile, const char* (*string_at)(const Profile&, unsigned));

} // namespace tepui::gl
