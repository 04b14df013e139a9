#include "compiler/glsl/preprocess/includes.h"

#include "compiler/glsl/include_path.h"

namespace tepui::glsl {

std::optional<std::string> resolve_include_path(std::string_view path) {
    if (!path.starts_with('/') || path.find("//") != std::string_view::npos)
        return std::nullopt;
    for (char letter : path) {
        if (letter < ' ' || letter > '~' ||
            std::string_view("\"#$'<>@\\`").find(letter) != std::string_view::npos)
            return std::nullopt;
    }
    std::string resolved;
    while (path.size() > 1) {
        const std::string_view step = path.substr(0, path.find('/', 1));
        path.remove_prefix(step.size());
        if (step == "/..")
            resolved.resize(resolved.empty() ? 0 : resolved.rfind('/'));
        else if (step != "/.")
            resolved += step;
    }
    return resolved;
}

Included find_included(const Options& options, std::string_view quoted, std::string_view includer,
                       Offset offset) {
    quoted.remove_prefix(quoted.starts_with(' '));
    const bool is_local = quoted.starts_with('"');
    if (quoted.size() < 3 ||
        !(is_local ? quoted.ends_with('"') : quoted.starts_with('<') && quoted.ends_with('>')))
        fail(offset, "#include takes a path in quotes or in angle brackets");
    const std::string name(quoted.substr(1, quoted.size() - 2));

    std::vector<std::string> candidates = {name};
    if (!name.starts_with('/')) {
        if (is_local && !includer.empty())
            candidates.push_back(std::string(includer) + "/../" + name);
        for (const std::string& folder : options.include_paths)
            candidates.push_back(folder + (folder.ends_with('/') ? "" : "/") + name);
    }
    for (const std::string& candidate : candidates) {
        const std::optional<std::string> path = resolve_include_path(candidate);
        const std::string* text =
            path && options.find_named_string ? options.find_named_string(options.context, *path) : nullptr;
        if (text)
            return {*path, *text};
    }
    fail(offset, "there is no named string '%.200s'", name.c_str());
}

} // namespace tepui::glsl
