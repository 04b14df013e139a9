#include "gl/dispatch/normalize.h"
#include "gl/dispatch/slots.h"
#include "gl/window_api.h"
#include "util/float_mode.h"
#include "util/half.h"

#include <algorithm>

namespace tepui::gl {
namespace {

// Holds the share group's lock if another thread could want it.
class CallScope {
public:
    explicit CallScope(ShareGroup& group) : group_(group) {
        group.in_unlocked_call.store(true, std::memory_order_relaxed);
        std::atomic_signal_fence(std::memory_order_seq_cst);
        locked_ = group.needs_lock.load(std::memory_order_relaxed);
        if (locked_) [[unlikely]] {
            group.in_unlocked_call.store(false, std::memory_order_relaxed);
            group.mutex.lock();
        }
    }
    ~CallScope() {
        if (locked_) [[unlikely]]
            group_.mutex.unlock();
        group_.in_unlocked_call.store(false, std::memory_order_release);
    }

private:
    ShareGroup& group_;
    bool locked_;
};

// Frequent functions that do no arithmetic on floats, or that set the mode themselves where they do. Saving
// the application's mode would take them longer than their work.
constexpr Slot kWithoutFloats[] = {
    Slot::DrawArrays,
    Slot::DrawElements,
    Slot::DrawElementsBaseVertex,
    Slot::DrawRangeElements,
    Slot::DrawRangeElementsBaseVertex,
    Slot::ActiveTexture,
    Slot::BindTexture,
    Slot::BindBuffer,
    Slot::BindBufferBase,
    Slot::BindBufferRange,
    Slot::BindVertexArray,
    Slot::VertexAttribPointer,
    Slot::UseProgram,
    Slot::Uniform1i,
    Slot::Uniform1f,
    Slot::Uniform4f,
    Slot::Uniform3fv,
    Slot::Uniform4fv,
    Slot::UniformMatrix4fv,
};

template <typename Signature>
struct Stubs;

template <typename Result, typename... Args>
struct Stubs<Result(Context&, Args...)> {
    [[gnu::always_inline]] static Result run(Context& context, Args... args, Slot slot) noexcept {
        const CallScope scope(*context.shared);
        try {
            return enter<Result(Context&, Args...)>(context, slot)(context, args...);
        } catch (...) {
            report_exception(context);
            return Result();
        }
    }

    [[gnu::noinline]] static Result call(Args... args, Slot slot) noexcept {
        Context* context = current_context;
        if (!context)
            return Result();
        const DefaultFloatMode float_mode;
        return run(*context, args..., slot);
    }

    template <Slot slot>
    static Result stub(Args... args) {
        // The other tables may first draw what waits.
        if constexpr (std::ranges::count(kWithoutFloats, slot) != 0) {
            if (Context* context = current_context;
                context && context->dispatch == context->execute_table.data())
                return run(*context, args..., slot);
        }
        return call(args..., slot);
    }
};

// The result serves any function that returns an integer or a pointer, and so does the empty parameter list.
[[gnu::noinline]] intptr_t report_missing(const char* name) {
    if (current_context)
        report_error(*current_context, name, {GL_INVALID_OPERATION, "not implemented"});
    return 0;
}

#define MISSING(name)                                                                                        \
    intptr_t missing_##name() {                                                                              \
        return report_missing("gl" #name);                                                                   \
    }
#include "gl/dispatch/entry_points.def"

struct NamedFunction {
    const char* name;
    void* address;
};

// Sorted by name.
const NamedFunction kNamedFunctions[] = {
#define NAME(name, function)                                                                                 \
    {"gl" #name, reinterpret_cast<void*>(Stubs<decltype(api::function)>::stub<Slot::function>)},
#define MISSING(name) {"gl" #name, reinterpret_cast<void*>(missing_##name)},
#include "gl/dispatch/entry_points.def"
};

const NamedFunction kFunctions[] = {
#define FUNCTION(name) {"gl" #name, reinterpret_cast<void*>(api::name)},
#include "gl/dispatch/entry_points.def"
};

constexpr Provision kProvisions[] = {
#define PROVISION(function, flavors, version, ext)                                                           \
    {static_cast<uint16_t>(Slot::function), Flavors::from_bits(flavors), version, Ext::ext},
#include "gl/dispatch/entry_points.def"
};

} // namespace

// Through the table, so that the other tables need only the widest function of each family.
#define CONVERSION(name, parameters, target, ...)                                                            \
    void api::name parameters {                                                                              \
        DISPATCH(context_, target, __VA_ARGS__);                                                             \
    }
#include "gl/dispatch/entry_points.def"

bool is_conversion(Slot slot) {
    switch (slot) {
#define CONVERSION(name, ...) case Slot::name:
#include "gl/dispatch/entry_points.def"
        return true;
    default: return false;
    }
}

DispatchTable make_dispatch_table(const Profile& profile) {
    DispatchTable table(static_cast<size_t>(Slot::Count));
    for (const Provision& provision : kProvisions) {
        if (profile.has(provision))
            table[provision.item] = reinterpret_cast<Function>(kFunctions[provision.item].address);
    }
    return table;
}

const char* function_name(unsigned slot) {
    return kFunctions[slot].name;
}

void* get_proc_address(const char* name) {
    const auto name_of = [](const NamedFunction& function) { return std::string_view(function.name); };
    const auto* found = std::ranges::lower_bound(kNamedFunctions, name, {}, name_of);
    return found != std::end(kNamedFunctions) && name_of(*found) == name ? found->address : nullptr;
}

} // namespace tepui::gl
