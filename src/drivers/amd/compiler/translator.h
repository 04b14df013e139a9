#pragma once

#include "drivers/amd/compiler/emitter.h"

#include <map>

namespace tepui::amd {

// Turns a lowered shader into LLVM's IR. Values are integers there, or vectors of them. A class for each
// stage adds its arguments, inputs and outputs.
class Translator : protected Emitter {
public:
    Translator(const vulkan_tier::LinkedProgram& linked, ir::Stage stage);
    virtual ~Translator() = default;

    Binary run(bool with_assembly);

protected:
    // Begins the function, and adds all that it does.
    virtual void build() = 0;
    virtual Value load_input(const ir::Immediates& input) = 0;
    virtual Value system_value(ir::Builtin builtin) = 0;
    // What only one stage has; null without a result.
    virtual Value translate_special(const ir::Intrinsic& intrinsic);

    // Adds the stage's shader at the builder's place.
    void translate_stage(ir::Stage stage);
    Value user_data(UserData which) const { return argument(first_user_data + which); }
    Value get(const ir::Instr* value) const { return values_[value->id]; }
    // Null if the shader does not write it.
    Value output(uint32_t location, unsigned component, unsigned blend_index = 0) const;
    Value output(ir::Builtin builtin, unsigned component = 0) const {
        return output(ir::builtin_location(builtin) + component / 4, component % 4);
    }
    void export_words(unsigned target, std::array<Value, 4> words, bool is_last = false,
                      bool sets_valid_lanes = false);
    Value lane_index();
    Value derivative(Value value, bool in_y, bool is_fine);
    Value reciprocal(Value value) { return apply("amdgcn.rcp", {value}); }

    // memory.cpp
    Value declare_shared(uint32_t bytes);
    Value declare_local(Type type);
    Value raw_buffer(Value address, Value size);

    const vulkan_tier::LinkedProgram& program;
    const ir::Shader* shader; // the one that is being translated, or was last
    const compiler::ShaderUsage* usage;
    std::map<std::array<uint32_t, 3>, Value> outputs; // by location, component and blend index
    unsigned first_user_data = 0;                     // among the arguments

private:
    struct Targets {
        LLVMBasicBlockRef header = nullptr, exit = nullptr;
    };
    class ImageAccess;

    void translate(const ir::Region& region);
    void translate(const ir::Construct& construct);
    void jump(LLVMBasicBlockRef target, std::span<ir::Phi* const> phis, const ir::Instr& sources);
    Value translate(const ir::Instr& instr);
    Value translate(const ir::Intrinsic& intrinsic);
    Type type_of(const ir::Instr& value) const { return integers(value.bit_size, value.components); }

    // arithmetic.cpp
    Value arithmetic(const ir::Instr& instr);
    Value float_arithmetic(const ir::Instr& instr, Value a, Value b, Value c);
    Value integer_arithmetic(const ir::Instr& instr, Value a, Value b, Value c);

    // memory.cpp
    Value declare_global(Value contents, unsigned space);
    void declare_memory();
    Value descriptor_address(const ir::Intrinsic& resource);
    Value descriptor_words(const ir::Instr* resource, size_t offset, unsigned count);
    Value access_memory(const ir::Intrinsic& access);
    Value access_buffer(const ir::Intrinsic& access, Value descriptor);
    Value access_pointer(const ir::Intrinsic& access, Value pointer);
    void barrier(const ir::Immediates& imm);

    // images.cpp
    Value access_image(const ir::ImageOp& op);

    std::vector<Value> values_; // by id
    std::map<const ir::Construct*, Targets> targets_;
    Value shared_ = nullptr, scratch_ = nullptr, constant_data_ = nullptr;
};

enum CachePolicy : unsigned { GloballyCoherent = 1, Streaming = 2, DeviceCoherent = 4, Swizzled = 8 };
// The bits of an access that bypass the caches of a compute unit.
unsigned cache_policy(ir::AccessFlags access);
// As the intrinsics of buffers and images name it.
std::string atomic_name(ir::AtomicOp op);

Binary compile_vertex(const vulkan_tier::LinkedProgram& program, const VertexKey& key, bool with_assembly);
Binary compile_geometry(const vulkan_tier::LinkedProgram& program, const AttributeKey& key,
                        bool with_assembly);
Binary compile_pixel(const vulkan_tier::LinkedProgram& program, const PixelKey& key, bool with_assembly);

} // namespace tepui::amd
