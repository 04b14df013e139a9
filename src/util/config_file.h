#pragma once

#include <string>
#include <vector>

// Configuration files, in driconf's XML.
namespace tepui::config {

struct Option {
    std::string name;
    std::string value;
    unsigned long line = 0;
};

// Those that TEPUI_CONFIG names, or else the system's and then the user's. A later one overrides.
std::vector<std::string> list_files();

// The options that a file has for this program, in order. A broken file is reported, and has none.
std::vector<Option> read_options(const std::string& path);

} // namespace tepui::config
