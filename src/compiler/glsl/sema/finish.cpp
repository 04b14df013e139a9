// The checks and repairs that need the whole shader.
#include "compiler/glsl/sema/declarations.h"

namespace tepui::glsl {
namespace {

using Callees = std::vector<std::vector<const CallSite*>>; // by Function::index

// Lists each function after those that it calls, and fails on recursion. It keeps its own stack, as a chain
// of calls may be long.
std::vector<const Function*> callees_first(const Context& c, const Callees& callees) {
    enum class State : uint8_t { New, Open, Done };
    std::vector<State> states(c.functions.size());
    std::vector<const Function*> order;
    std::vector<std::pair<const Function*, size_t>> stack;
    const auto open = [&](const Function* function) {
        if (states[function->index] == State::New) {
            states[function->index] = State::Open;
            stack.emplace_back(function, 0);
        }
    };
    for (const Function* root : c.functions) {
        for (open(root); !stack.empty();) {
            auto& [function, next] = stack.back();
            if (next == callees[function->index].size()) {
                states[function->index] = State::Done;
                order.push_back(function);
                stack.pop_back();
                continue;
            }
            const CallSite& site = *callees[function->index][next++];
            if (states[site.callee->index] == State::Open)
                fail(site.offset, "the call of '%s' is recursive", site.callee->name->c_str());
            open(site.callee);
        }
    }
    return order;
}

void terminate_at_discards(ir::Function& function) {
    ir::for_each_instr(function.body, [](ir::Instr* instr) {
        if (instr->op == ir::Op::demote)
            instr->op = ir::Op::terminate;
    });
}

// A discard cannot break out of a caller's loop, which may have no other end. There it terminates.
void check_calls(const Context& c) {
    const bool may_be_called_elsewhere = !c.shader.entry;
    if (c.calls.empty() && !may_be_called_elsewhere)
        return;
    Callees callees(c.functions.size());
    for (const CallSite& site : c.calls) {
        if (site.caller)
            callees[site.caller->index].push_back(&site);
    }
    const std::vector<const Function*> order = callees_first(c, callees);
    std::vector<bool> runs_in_loop(order.size(), may_be_called_elsewhere);
    for (auto function = order.rbegin(); function != order.rend(); ++function) {
        const uint32_t index = (*function)->index;
        for (const CallSite* site : callees[index]) {
            if (site->is_in_loop || runs_in_loop[index])
                runs_in_loop[site->callee->index] = true;
        }
        if (runs_in_loop[index] && c.is_stage(kFragment))
            terminate_at_discards(*(*function)->code);
    }
}

void update_sizes(ir::Shader& shader, ir::Function& function) {
    ir::for_each_instr(function.body, [&](ir::Instr* instr) {
        if (ir::Deref* deref = instr->as<ir::Deref>(); deref && deref->op != ir::Op::deref_param)
            deref->type =
                deref->variable ? deref->variable->type : deref->parent()->type->child(deref->index);
        if (instr->op != ir::Op::array_length)
            return;
        // Another shader of the stage may make a global longer, so that is left to the linker.
        const ir::Deref* array = instr->source(0)->as<ir::Deref>();
        const bool is_settled = array->mode == ir::Mode::function_temp || array->parent();
        if (const uint32_t length = array->type->length; length && is_settled) {
            ir::Builder b(shader, function);
            b.move_before(instr);
            instr->replace_uses(b.imm(length));
            instr->remove();
        }
    });
}

void size_arrays(Context& c) {
    bool has_changed = finish_buffer_blocks(c);
    for (const Symbol* symbol : c.variables) {
        const Type* type = variable_type(c, *symbol, true);
        const bool lacks_size =
            is_unsized(symbol->type) || (symbol->instance && is_unsized(symbol->instance->type));
        if (lacks_size && symbol->depth == 0)
            c.unit.implicitly_sized.push_back(symbol->variable);
        has_changed |= std::exchange(symbol->variable->type, type) != type;
    }
    if (!has_changed)
        return;
    for (const auto& function : c.shader.functions)
        update_sizes(c.shader, *function);
}

void check_written_outputs(Context& c) {
    // A shader writes its colours in only one of three ways: gl_FragColor, gl_FragData or its own outputs.
    const Symbol* color = nullptr;
    const auto way = [](const Symbol* symbol) {
        return !symbol->name->is_builtin()                                      ? 0
               : symbol->name->text.find("FragColor") != std::string_view::npos ? 1
                                                                                : 2;
    };
    for (const Symbol* symbol : c.variables) {
        if (symbol->storage != Storage::Out || !symbol->is_written)
            continue;
        c.unit.written_outputs.push_back(symbol->variable);
        if (!c.is_stage(kFragment) ||
            (symbol->name->is_builtin() && symbol->type->without_arrays() != float_type(4)))
            continue;
        if (color && way(color) != way(symbol))
            c.fail("a shader cannot write both '%s' and '%s'", color->name->c_str(), symbol->name->c_str());
        color = symbol;
    }
}

void check_distances(const Context& c) {
    for (Storage storage : {Storage::In, Storage::Out}) {
        uint32_t count = 0;
        for (const Symbol* symbol : c.variables) {
            const ir::Builtin builtin = symbol->variable->builtin;
            if (symbol->storage == storage &&
                (builtin == ir::Builtin::ClipDistance || builtin == ir::Builtin::CullDistance))
                count += std::max(symbol->type->length, symbol->used_length);
        }
        if (std::cmp_greater(count, c.limits().clip_planes))
            c.fail("gl_ClipDistance and gl_CullDistance together have more than %d elements",
                   c.limits().clip_planes);
    }
}

// Constant expressions at global scope leave instructions there that nothing needs.
void finish_global_initializer(Context& c) {
    c.b().return_();
    if (!c.unit.global_initializer)
        c.shader.functions.erase(c.shader.functions.begin());
}

} // namespace

void finish_shader(Context& c) {
    finish_global_initializer(c);
    check_calls(c);
    size_arrays(c);
    check_written_outputs(c);
    check_distances(c);
    mark_exact_arithmetic(c);
}

} // namespace tepui::glsl
