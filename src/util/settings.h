#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// What the user has chosen for this program, in the environment or else in a configuration file. The files
// are read once and the environment at each call, so keep these out of per-draw paths. A bad value is
// reported once, and counts as not set.
namespace tepui {

enum class Flag : uint8_t {
#define FLAG(enumerator, ...) enumerator,
#include "util/settings.def"
};

enum class Number : uint8_t {
#define NUMBER(enumerator, ...) enumerator,
#include "util/settings.def"
};

enum class Text : uint8_t {
#define TEXT(enumerator, ...) enumerator,
#include "util/settings.def"
};

// False if it is not set.
bool setting(Flag which);
std::optional<unsigned> setting(Number which);
// Empty if it is not set. A NUL follows it.
std::string_view setting(Text which);

} // namespace tepui
