#include "gl/context/scoped.h"
#include "gl/dispatch/slots.h"
#include "gl/fixed/compatibility.h"

#include <tuple>

namespace tepui::gl {
namespace {

template <typename T>
int64_t as_integer(T value) {
    if constexpr (std::is_integral_v<T>)
        return value;
    return 0;
}

std::string_view bare_name(unsigned slot) {
    return std::string_view(function_name(slot)).substr(std::string_view("gl").size());
}

// A function with a result, or that writes through a pointer, runs at once.
template <typename Signature>
struct Recorder {
    static constexpr bool kHasPointer = false;
    static Function function() { return nullptr; }
};

template <typename T>
constexpr bool kIsInput = std::is_arithmetic_v<T> || std::is_const_v<std::remove_pointer_t<T>>;

// One recorder serves all functions of a signature, since the context says which was called.
template <typename... Args>
requires(kIsInput<Args>&&...) struct Recorder<void(Context&, Args...)> {
    using Target = void (*)(Context&, Args...);
    static constexpr bool kHasPointer = (std::is_pointer_v<Args> || ...);

    struct Call : ListCommand {
        std::tuple<Args...> arguments;
    };

    static void replay(Context& context, Function function, const ListCommand& command) {
        std::apply([&](Args... args) { reinterpret_cast<Target>(function)(context, args...); },
                   static_cast<const Call&>(command).arguments);
    }

    static void record(Context& context, Args... args) {
        ListState& lists = context.compatibility->lists;
        Call call{{replay, context.running, false}, {args...}};
        const ScopedValue executing(lists.is_recording, false);
        if constexpr (kHasPointer) {
            const int64_t integers[] = {as_integer(args)...};
            if (bypasses_list(lists.functions[call.slot], integers))
                return run_command(context, call);
            auto& last = std::get<sizeof...(Args) - 1>(call.arguments);
            capture_pointer(context, call, integers, last);
        }
        compile_vertex_commands(context);
        lists.open->commands.push_back(lists.open->arena.make<Call>(call));
        if (lists.mode == GL_COMPILE_AND_EXECUTE)
            run_command(context, call);
    }

    template <typename T>
    static void capture_pointer(Context& context, ListCommand& call, CallArguments integers, T& pointer) {
        if constexpr (std::is_pointer_v<T>) {
            using Element =
                std::conditional_t<std::is_same_v<T, const void*>, char, std::remove_pointer_t<T>>;
            ListState& lists = context.compatibility->lists;
            const Captured captured = capture(context, lists.open->arena, lists.functions[call.slot],
                                              integers, pointer, sizeof(Element));
            pointer = static_cast<T>(captured.data);
            call.has_pixels = captured.is_pixels;
        }
    }

    static Function function() { return reinterpret_cast<Function>(record); }
};

struct RecorderRow {
    Function (*function)();
    bool has_pointer;
};

constexpr RecorderRow kRecorders[] = {
#define FUNCTION(name) {Recorder<decltype(api::name)>::function, Recorder<decltype(api::name)>::kHasPointer},
#include "gl/dispatch/entry_points.def"
};

struct GeometryCommand : ListCommand {
    const ListGeometry* geometry;
};

void replay_geometry(Context& context, Function, const ListCommand& command) {
    static_cast<const GeometryCommand&>(command).geometry->run(context);
}

} // namespace

// Like glCallList, it may stand between glBegin and glEnd.
void append_geometry(Context& context, Ref<ListGeometry> geometry) {
    DisplayList& list = *context.compatibility->lists.open;
    list.geometry.push_back(geometry);
    const GeometryCommand command{{replay_geometry, static_cast<uint16_t>(Slot::CallList), false},
                                  geometry.get()};
    list.commands.push_back(list.arena.make<GeometryCommand>(command));
}

void make_recording_table(ListState& lists, const DispatchTable& execute) {
    lists.functions.resize(execute.size());
    lists.table = execute;
    for (unsigned slot = 0; slot < execute.size(); ++slot) {
        const Function recorder = kRecorders[slot].function();
        if (!execute[slot] || !recorder || is_conversion(static_cast<Slot>(slot)) ||
            sends_vertex_commands(slot))
            continue;
        if (const auto listed = find_listed_function(bare_name(slot), kRecorders[slot].has_pointer)) {
            lists.table[slot] = recorder;
            lists.functions[slot] = *listed;
        }
    }
}

} // namespace tepui::gl
