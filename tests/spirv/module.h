#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>

namespace tepui::test {

// A row of embed_modules.py's output.
struct Module {
    std::string name;
    std::string_view binary;
    std::map<std::string, std::string> notes;

    std::span<const uint8_t> bytes() const {
        return {reinterpret_cast<const uint8_t*>(binary.data()), binary.size()};
    }
    std::string note(const std::string& key) const { return notes.contains(key) ? notes.at(key) : ""; }
};

} // namespace tepui::test
