#pragma once

#include "drivers/cpu/simd/builder.h"
#include "util/ref.h"

#include <string>

namespace tepui::cpu {

// The lanes that routines are generated for: 8 or 16, by the CPU and TEPUI_DEBUG.
unsigned vector_lanes();

// Generated code, which any number of threads may run at once. It expects round-to-nearest with exceptions
// masked, as jobs of the worker pool have it. The code is freed with the object.
class Routine : public RefCounted {
public:
    void run(const void* argument) const { entry_(argument, this); }
    // Its instructions, as text.
    virtual std::string listing() const = 0;

protected:
    void (*entry_)(const void* argument, const Routine* self) = nullptr;
};

// Optimises the builder's function and makes it runnable: as machine code, for 8 or 16 lanes on any
// supported CPU. `name` is for perf and for dumps. Throws std::bad_alloc.
Ref<Routine> compile_routine(simd::Builder& builder, const std::string& name);

// MachineCode is our own emitter's.
enum class Engine : uint8_t { MachineCode, Llvm, Interpreter };
// That which compile_routine uses, by the CPU and TEPUI_DEBUG.
Engine default_engine();
// What the engine needs for this width and cannot have here; empty if nothing.
std::string missing_for(Engine engine, unsigned lanes);

// Makes a finished function runnable as it stands.
Ref<Routine> make_routine(const simd::Function& function, Engine engine, const std::string& name);

} // namespace tepui::cpu
