#pragma once

#include "drivers/intel/compiler/emitter.h"
#include "util/function_ref.h"

#include <map>
#include <tuple>

namespace tepui::intel {

// Thrown where an operation has no form for 16 lanes.
struct TooWide {};

// What lower_fragment_coordinates leaves a shader to read, as an input.
constexpr uint32_t kHeightLocation = ~0u;

// What a `resource` names, and what an access to memory does.
Binding binding_of(ir::Value resource, Binding::Source source = Binding::Resource);
Binding buffer_of(const ir::Intrinsic& access);

// Turns a lowered shader into operations. A class for each stage adds its payload, inputs and outputs.
// Every value takes 32 bits in a lane: narrower ones are extended with zeros, and true is all ones.
class Translator {
public:
    // It adds what it finds to `stage`, which the translations for each number of lanes share.
    Translator(const ir::Shader& shader, unsigned lanes, CompiledStage& stage);
    virtual ~Translator() = default;

    Code translate();
    unsigned first_register() const { return first_register_; }

protected:
    using Components = std::array<Operand, ir::kMaxComponents>;

    virtual Operand input(const ir::Intrinsic& load);
    virtual Operand system_value(ir::Builtin builtin, unsigned component) = 0;
    virtual void stage_operation(const ir::Intrinsic& operation);
    virtual void end_thread() = 0;

    // The constants start there. Returns the register after them.
    unsigned place_constants(unsigned first);
    uint32_t binding_index(const Binding& binding) {
        return index_in(stage_.bindings, binding, kMostBindings);
    }
    // Nothing if that word is not in the registers.
    std::optional<Operand> pushed_word(const Binding& buffer, uint32_t offset) const;
    // With the modifiers of a float. For any other type they are applied first.
    Operand read(ir::Value value, Type type, unsigned component = 0);
    // Sets f0.0 to it, or to its opposite, and returns true for the opposite.
    bool test(ir::Value condition);
    Operand read_words(uint32_t surface, const Operand& offset, unsigned count);
    // Of a load that gives one result wherever it is visible.
    Operand cached(const std::tuple<uint32_t, uint32_t, uint32_t>& key, FunctionRef<Operand()> load);
    [[noreturn]] static void refuse(const ir::Instr& instr);

    const ir::Shader& shader_;
    const compiler::ShaderUsage usage_;
    CompiledStage& stage_;
    Emitter e_;
    // By location, component and blend index.
    std::map<std::tuple<uint32_t, unsigned, unsigned>, Operand> outputs_;
    std::vector<Components> values_;
    ir::Value tested_ = nullptr; // what f0.0 holds
    bool has_live_flag_ = false, has_running_flag_ = false;

private:
    static uint32_t index_in(std::vector<Binding>& table, const Binding& binding, unsigned limit);

    void translate(const ir::Region& region);
    void translate(ir::Instr& instr);
    void translate_if(ir::Construct& construct);
    void translate_loop(ir::Construct& construct);
    void translate_jump(const ir::Jump& jump);
    void copy_to_phis(std::span<ir::Phi* const> phis, const ir::Instr& giver);
    void declare(std::span<ir::Phi* const> phis);

    // In arithmetic.cpp.
    Operand arithmetic(ir::Instr& instr);
    Operand float_arithmetic(ir::Instr& instr);
    Operand integer_arithmetic(ir::Instr& instr);
    Operand conversion(ir::Instr& instr);
    Operand function(MathFunction which, std::initializer_list<Operand> sources);
    Operand select(Condition condition, const Operand& first, const Operand& second);
    Operand high_product(ir::Instr& instr, Type type, Type wide_type);
    Operand derivative(const ir::Intrinsic& instr);
    Operand masked(const Operand& condition, uint32_t bits);
    Operand choose(ir::Instr& instr);
    // Sets f0.0 too. Returns false if the value is not made of comparisons alone.
    bool compare(ir::Value condition, const Operand& target);

    // In memory.cpp.
    void load_memory(const ir::Intrinsic& load);
    void store_memory(const ir::Intrinsic& store);
    void access_scratch(const ir::Intrinsic& access);
    uint32_t memory_surface(const ir::Intrinsic& access);
    Operand atomic(ir::AtomicOp operation, uint32_t surface, bool is_typed, std::vector<Piece> address,
                   ir::Value value, ir::Value compared);
    void barrier(const ir::Immediates& scopes);
    void only_for_live_pixels(Operation& operation) const;

    // In images.cpp.
    void image_operation(const ir::ImageOp& operation);
    std::vector<Piece> coordinates(const ir::ImageOp& operation, bool are_texels);
    Operand look_up(uint32_t surface, uint32_t sampler, Lookup lookup, std::vector<Piece> parameters,
                    SamplerOptions options = {});
    Operand filter(const ir::ImageOp& operation);
    Operand fetch(const ir::ImageOp& operation);
    Operand access_image(const ir::ImageOp& operation);

    const bool writes_images_;
    unsigned first_register_ = 0;
    std::map<std::tuple<uint32_t, uint32_t, uint32_t>, Operand> cache_;
};

std::unique_ptr<Translator> vertex_translator(const ir::Shader& shader, CompiledStage& stage,
                                              const VertexMap& outputs);
std::unique_ptr<Translator> geometry_translator(const ir::Shader& shader, CompiledStage& stage,
                                                const VertexMap& inputs, const VertexMap& outputs);
std::unique_ptr<Translator> fragment_translator(const ir::Shader& shader, unsigned lanes,
                                                CompiledStage& stage, const VertexMap& inputs,
                                                const FragmentKey& key);
std::unique_ptr<Translator> compute_translator(const ir::Shader& shader, unsigned lanes,
                                               CompiledStage& stage);

std::vector<PushedRange> choose_pushed_ranges(const ir::Shader& shader, unsigned most_registers);

bool writes_images(const ir::Shader& shader);
// The sampler knows every format, and typed loads only some. But it has a cache of its own.
bool loads_by_sampler(const ir::ImageOp& load, bool writes_images);
// Leaves only the lookups and accesses that are one message.
bool lower_images(ir::Shader& shader);
// Rewrites what depends on the framebuffer's orientation and samples.
bool lower_fragment_coordinates(ir::Shader& shader, const FragmentKey& key);

} // namespace tepui::intel
