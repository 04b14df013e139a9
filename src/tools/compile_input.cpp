#include "tools/compile_input.h"

#include "compiler/ir/text.h"
#include "compiler/ir/text/lexer.h"
#include "compiler/spirv/translate.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>

namespace tepui::tools {

namespace {

constexpr size_t kLargestFile = size_t{64} << 20;
// The front end names the versions that it knows.
constexpr unsigned kAnyVersion = 999;
constexpr std::string_view kExtensions[ir::kStageCount] = {"vert", "tesc", "tese", "geom", "frag", "comp"};

std::string read_file(const std::string& path) {
    const std::unique_ptr<FILE, int (*)(FILE*)> file(path == "-" ? stdin : std::fopen(path.c_str(), "rb"),
                                                     std::fclose);
    if (!file)
        fail(path, std::strerror(errno));
    std::string contents;
    char piece[BUFSIZ];
    while (const size_t count = std::fread(piece, 1, sizeof(piece), file.get())) {
        if (contents.append(piece, count).size() > kLargestFile)
            fail(path, "the file is larger than the limit of 64 MiB");
    }
    if (std::ferror(file.get()))
        fail(path, std::strerror(errno));
    return contents;
}

bool is_ir_text(std::string_view contents) {
    ir::text::Lexer lexer(contents);
    lexer.skip_blank_lines();
    return lexer.peek() == "shader";
}

// "blur.frag" and "blur.frag.glsl" both name their stage.
std::optional<ir::Stage> stage_from_path(std::filesystem::path path) {
    for (; path.has_extension(); path = path.stem()) {
        if (const std::optional<ir::Stage> stage = find_stage(path.extension().string().substr(1)))
            return stage;
    }
    return std::nullopt;
}

// Puts the path in place of the number of the source string, which starts each line.
std::string name_file(std::string_view log, const std::string& path) {
    std::string named;
    while (!log.empty()) {
        const std::string_view line = log.substr(0, log.find('\n'));
        named +=
            path + (line.starts_with("0:") ? std::string(line.substr(1)) : ": " + std::string(line)) + "\n";
        log.remove_prefix(std::min(line.size() + 1, log.size()));
    }
    return named;
}

glsl::Unit compile_glsl(const std::string& path, std::string_view source, const InputOptions& options) {
    const std::optional<ir::Stage> stage = options.stage ? options.stage : stage_from_path(path);
    if (!stage)
        fail(path,
             "cannot tell the stage of this GLSL: give --stage, or end the name in .vert, .frag or .comp");
    glsl::Unit unit =
        glsl::compile({&source, 1}, *stage,
                      {.es_context = options.es, .desktop_version = kAnyVersion, .es_version = kAnyVersion});
    if (!unit.shader)
        throw CompileError{name_file(unit.log, path)};
    std::fputs(name_file(unit.log, path).c_str(), stderr);
    return unit;
}

} // namespace

void fail(const std::string& subject, const std::string& cause) {
    throw CompileError{subject + ": error: " + cause + "\n"};
}

std::optional<ir::Stage> find_stage(std::string_view name) {
    const auto is_named = [&](std::string_view lower) {
        return std::ranges::equal(name, lower, {}, [](unsigned char letter) { return std::tolower(letter); });
    };
    for (unsigned index = 0; index < ir::kStageCount; ++index) {
        if (const auto stage = static_cast<ir::Stage>(index);
            is_named(kExtensions[index]) || is_named(ir::stage_name(stage)))
            return stage;
    }
    return std::nullopt;
}

Input read_input(const std::string& path, const InputOptions& options) {
    const std::string contents = read_file(path);
    const std::span bytes(reinterpret_cast<const uint8_t*>(contents.data()), contents.size());
    Input input = {path};
    std::string error;
    if (spirv::has_magic(bytes)) {
        input.unit.shader =
            spirv::translate(bytes, {.stage = options.stage, .entry_point = options.entry_point}, error);
        if (!input.unit.shader)
            fail(path, error);
    } else if (is_ir_text(contents)) {
        input.unit.shader = ir::parse(contents, error);
        if (!input.unit.shader)
            throw CompileError{path + ":" + error.insert(error.find(' '), " error:") + "\n"};
    } else {
        input.is_glsl = true;
        input.unit = compile_glsl(path, contents, options);
    }
    return input;
}

} // namespace tepui::tools
