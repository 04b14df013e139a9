#pragma once

#include "compiler/ir/enum_names.h"
#include "compiler/ir/shader.h"

// Runs shaders directly, before or after any pass. It is the measure of what the IR means, and is not quick.
namespace tepui::ir {

using Bits = std::array<uint64_t, kMaxComponents>;

// Inputs or outputs, by location and component. A boolean is 0 or 1, and a 64-bit value takes two components.
class Locations {
public:
    static constexpr uint32_t kCount = builtin_location(static_cast<Builtin>(kEnumNames<Builtin>.size()));

    // Components past the location's last go on into the next.
    uint32_t& at(uint32_t location, uint32_t component = 0) {
        return words_[std::min<uint64_t>(uint64_t{location} * kMaxComponents + component, words_.size() - 1)];
    }
    uint32_t& at(Builtin builtin, uint32_t component = 0) { return at(builtin_location(builtin), component); }

private:
    std::array<uint32_t, kCount * kMaxComponents + 1> words_{}; // the last stands for all that do not exist
};

struct Invocation {
    Locations inputs;                 // with the system values, at their built-ins
    std::array<Locations, 2> outputs; // by blend index
    bool is_helper = false;           // it writes to no buffer or image; set by terminate and demote
};

struct ResourceName {
    uint32_t set = 0;
    uint32_t binding = 0;
    uint32_t element = 0;
};

struct ImageAccess {
    const ImageOp& instr;
    ResourceName image;
    ResourceName sampler; // the image, if that is combined with one
    // By ImageSource. Where the level comes from the quad, Ddx and Ddy hold the coordinates' derivatives.
    std::array<Bits, static_cast<size_t>(ImageSource::Count)> sources{};
};

// What a shader reaches outside itself. Unless a method is overridden, nothing is bound and reads give zero.
class InterpreterHost {
public:
    virtual ~InterpreterHost() = default;

    virtual std::span<uint8_t> buffer(Mode /*mode*/, const ResourceName& /*name*/) { return {}; }
    // From a device address to the end of its allocation.
    virtual std::span<uint8_t> memory_at(uint64_t /*address*/) { return {}; }
    virtual Bits access_image(const ImageAccess& /*access*/) { return {}; }

    std::span<uint8_t> push_constants;
    // Of instructions, counted once for all the invocations that run them together.
    uint64_t step_limit = 10'000'000;
};

// Runs the invocations in step, as one workgroup; each four in a row are a quad. Whatever is undefined in the
// IR reads zero. Returns false, with the cause in `error`, past a limit or at a call to an undefined
// function.
bool interpret(const Shader& shader, InterpreterHost& host, std::span<Invocation> invocations,
               std::string& error);

// The invocations of one workgroup, with their system values.
std::vector<Invocation> make_workgroup(const Shader& shader, std::array<uint32_t, 3> id,
                                       std::array<uint32_t, 3> count);

} // namespace tepui::ir
