#pragma once

#include "gl/program/compiled_shader.h"
#include "gl/program/executable.h"
#include "gl/program/interface.h"
#include "gl/program/variant_key.h"
#include "linker/link.h"
#include "util/hash.h"

namespace tepui::gl {

// The result of a link. Its constants and samplers start with the values of the application's uniforms; all
// else that it has as an executable is that of its current variant.
class LinkedProgram : public Executable {
public:
    // On failure it returns null, with the cause in `log`.
    static Ref<LinkedProgram> link(const Context& context, std::vector<Ref<CompiledShader>> shaders,
                                   const linker::AttributeBindings& bindings, std::string& log);

    // Makes the variant for the state of the fixed functions current. Returns whether that is a change.
    bool select_variant(const Context& context);

    std::unique_ptr<linker::Program> tables;
    Interface attribute_interface;
    Interface uniform_interface;

private:
    Ref<Executable> link_variant(const Context& context, const VariantKey& key) const;
    void adopt(const VariantKey& key, const Executable& variant);

    std::vector<Ref<CompiledShader>> shaders_;
    linker::AttributeBindings bindings_;
    OwnStages own_;
    std::unordered_map<VariantKey, Ref<Executable>, HashBytes> variants_;
    std::optional<VariantKey> current_key_;
};

} // namespace tepui::gl
