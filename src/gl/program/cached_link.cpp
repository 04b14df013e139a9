#include "gl/program/cached_link.h"

#include "linker/binary.h"
#include "util/shader_cache.h"

#include <algorithm>

namespace tepui::gl {

namespace {

// Naming each field makes a new one an error here.
void add_options(Digester& key, const linker::Options& options) {
    const auto& [attributes, outputs, captured_names, interleaved_capture, separable, by_location] = options;
    key.add(attributes.size()).add(outputs.size()).add(interleaved_capture).add(separable).add(by_location);
    for (const auto& [name, location] : attributes)
        key.add_text(name).add(location);
    for (const auto& [name, binding] : outputs)
        key.add_text(name).add(binding.location).add(binding.blend_index);
    for (const std::string& name : captured_names)
        key.add_text(name);
}

// None unless some shader is large enough to gain from the cache.
std::optional<Digest> program_key(const Context& context, std::span<CompiledShader* const> shaders,
                                  const linker::Options& options) {
    if (std::ranges::none_of(shaders, &CompiledShader::is_in_cache))
        return {};
    Digester key;
    key.add_text("linked program").add(linker_limits(context)).add(shaders.size());
    for (const CompiledShader* shader : shaders) {
        if (!shader->key)
            return {};
        key.add(*shader->key);
    }
    add_options(key, options);
    return key.digest();
}

} // namespace

Ref<LinkedProgram> link_cached(const Context& context, std::span<CompiledShader* const> shaders,
                               const linker::Options& options, std::string& log) {
    const std::optional<Digest> key = program_key(context, shaders, options);
    if (const auto binary = key ? shader_cache::find(*key) : std::nullopt) {
        if (std::unique_ptr<linker::Program> tables = linker::deserialize(*binary))
            return LinkedProgram::load(context, std::move(tables), log);
    }
    std::vector<const glsl::Unit*> units;
    for (CompiledShader* shader : shaders) {
        units.push_back(&shader->unit());
        if (!units.back()->shader) {
            log += units.back()->log;
            return {};
        }
    }
    Ref<LinkedProgram> linked = LinkedProgram::link(context, units, options, log);
    if (key && linked && log.empty())
        shader_cache::store(*key, linker::serialize(*linked->tables));
    return linked;
}

} // namespace tepui::gl
